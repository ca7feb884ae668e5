package policy

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/agentops/agentops/guard/document"
)

func sample(t testing.TB) string {
	data, err := os.ReadFile("../testdata/policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "DATABASE", "https://db.example.com")
}

func edited(t testing.TB, pairs ...string) (*Policy, error) {
	return Parse("p.yaml", []byte(strings.NewReplacer(pairs...).Replace(sample(t))))
}

const write = `http: PUT https://db.example.com/pool, body: {max_conns: "${/pool_max}"}`

func TestFaultsHaveFileAndLine(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"version: 3", "version: 3.5", "p.yaml:2: policy_version: 3.5 is not a whole number"},
		{"resource: db-pool-prod", "resource: db-*", "p.yaml:4: target.resource: must name one resource"},
		{"{text:", "{ticket: {run: [t]}, text:", "p.yaml:5: intent: needs either text or ticket"},
		{"GET https", "GET http", "p.yaml:6: read: the URL must be https"},
		{"GET https://", "GET https://me:pw@", "p.yaml:6: read: the URL holds credentials"},
		{write, "http: GET https://db.example.com/pool", "p.yaml:6: read: is the same call as one that writes"},
		{"GET https", "PUT https", "p.yaml:6: read: is the same call as one that writes"},
		{"ignore:", "dry_run: {" + write + "}\nignore:", "p.yaml:8: dry_run: is the same call as one that writes"},
		{write, `http: "PUT https://db.example.com${/host}/x"`, "p.yaml:7: write: the URL needs a scheme and a host"},
		{write, `http: "PUT https://db.example.com/${env:KEY}"`, "${env:KEY} is for headers only"},
		{write, `run: ["${/program}"]`, "the program must be named in full"},
		{write, `run: [ctl, "--size=${/pool_max}"]`, "must be a whole argument"},
		{write, `run: [ctl], body: {"${/key}": 1}`, "a key of the body cannot be a placeholder"},
		{write, `run: [ctl, "${stat}"]`, "${stat} is not a placeholder"},
		{write, `run: [ctl], ` + write, "needs one of run, http and mcp"},
		{
			"path: /pool_max, value", "path: pool_max, value",
			`p.yaml:9: allow[0].path: "pool_max" is not a JSON Pointer`,
		},
		{"path: /pool_max, value", "value", "p.yaml:9: allow[0].path: is required"},
		{"value: {", "pinned: [host], value: {", "allow[0].pinned: needs intent.ticket"},
		{"type: integer, ", "", "p.yaml:9: allow[0].value: a schema needs type, const or enum"},
		{"maximum: 64", "not: {anyOf: [{properties: {a: {maximun: 1}}}]}", `unknown schema keyword "maximun"`},
		{"type: integer", "type: int", `type "int" is not one of`},
		{"maximum: 64", "format: hostname", "never checked"},
		{"maximum: 64", `$ref: "https://example.com/s.json"`, "cannot be remote"},
		{"maximum: 64", `allOf: [{$ref: "#"}]`, "refer to itself"},
		{"is: requested", "is: requestd", "p.yaml:10: postcondition.pool_is_requested.is: must be requested"},
		{"path: /pool_max, value", "path: /in_use, value", "/in_use is ignored"},
		{write, `mcp: {tool: set}`, "mcp needs either run or url"},
		{write, `mcp: {run: [server]}`, "write.mcp.tool: is required"},
		{write, `mcp: {url: "http://db.example.com/mcp", tool: set}`, "must be https"},
		{write, `mcp: {run: [server], tool: set}, body: [1]`, "must be a mapping"},
		{write, write + `, refused: {exit_codes: [3]}`, "exit_codes belong to run"},
		{write, `run: [ctl], refused: {exit_codes: [0]}`, "cannot hold 0"},
		{write, `run: [ctl], refused: {reply: ".*"}`, "matches an empty reply"},
		{"ignore:", "notify: {run: [tell], body: {a: 1}}\nignore:", "p.yaml:8: notify.body: remove it"},
		{"ignore:", "only: [/pool]\nignore:", "allow[0].path: /pool_max is not kept"},
		{"ignore:", "only: []\nignore:", "p.yaml:8: only: names no path"},
		{"ignore:", "only: [/*]\nignore:", "only[0]: takes no wildcard"},
		{"ttl: 1h", "ttl: 1h, always: [/pool_mx]", "approval.always[0]: no allow rule reaches /pool_mx"},
		{"stable: 2", "stable: 20", "p.yaml:11: settle.timeout: is too short"},
		{"max_age: 30m", "max_age: 30m, min: 1", "p.yaml:12: evidence.min: 1 is out of range"},
	} {
		if _, err := edited(t, c.old, c.new); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("with %s: %v", c.new, err)
		}
	}
}

func TestLoadAll(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	set, faults := LoadAll(fstest.MapFS{
		"policy/a.yaml": file(
			"\ufeff" + strings.ReplaceAll(sample(t), "\n", " # a remark\r\n"),
		),
		"policy/b.yml": file(sample(t)),
		"policy/c.yaml": file(
			"# not filled in yet",
		),
		"policy/d.yaml":    file(""),
		"policy/.#a.yaml":  file("["),
		"policy/README.md": file("["),
	}, Folder)
	plain, _ := edited(t)
	if len(set) != 1 || set[0].Stamp != plain.Stamp {
		t.Errorf("loaded %+v", set)
	}
	if len(faults) != 2 || !strings.Contains(faults[0].Error(), "b.yml:4: target.resource: policy/a.yaml already") ||
		!strings.Contains(faults[1].Error(), "d.yaml") {
		t.Errorf("the faults are %v", faults)
	}
}

func TestRender(t *testing.T) {
	desired, _ := document.Parse(
		[]byte(`{"n":48,"name":"a b/c?","dash":"-rf","up":"..","nested":"${env:KEY}","line":"a\nb"}`),
	)
	values := Values{
		Desired: desired,
		ETag:    `"7"`,
		Getenv:  func(name string) string { return map[string]string{"KEY": "k"}[name] },
	}
	for _, c := range []struct{ call, want string }{
		{
			`run: [ctl, --size, "${/n}", "${/name}"], body: {n: ["${/n}"]}`,
			`{"body":{"n":[48]},"run":["ctl","--size","48","a b/c?"]}`,
		},
		{
			`http: "PUT https://h/x/${/name}?q=${/name}"`,
			`{"method":"PUT","url":"https://h/x/a%20b%2Fc%3F?q=a+b%2Fc%3F"}`,
		},
		{
			`http: "PUT https://h/", headers: {A: "${env:KEY} ${etag} ${/nested}"}`,
			`{"headers":{"A":"k \"7\" ${env:KEY}"},"method":"PUT","url":"https://h/"}`,
		},
		{`run: [ctl, "${/dash}"]`, "unsafe value: that of ${/dash} starts with - or holds a NUL"},
		{`http: "PUT https://h/x/${/up}"`, `unsafe value: ".." would lead to another URL`},
		{`http: "PUT https://h/", headers: {A: "${/line}"}`, "unsafe value: a control character in the header A"},
		{`run: [ctl, "${/absent}"]`, "${/absent} has no value"},
		{`http: "PUT https://h/", headers: {A: "${env:GONE}"}`, "${env:GONE} has no value"},
	} {
		call, want := c.call, c.want
		p, err := edited(t, write, call)
		if err != nil {
			t.Fatal(err)
		}
		request, err := p.Write.Render(values)
		if got := string(document.Canonical(request)); err == nil && got != want || err != nil && err.Error() != want {
			t.Errorf("%s gave %s, %v", call, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	f.Add(strings.Replace(sample(f), "maximum: 64", `$defs: {a: {type: integer}}, $ref: "#/$defs/a"`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse("p.yaml", []byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), "p.yaml") {
			t.Fatalf("the error does not name the file: %v", err)
		}
		if p == nil {
			return
		}
		for _, rule := range p.Allow {
			// A rule that loads can be applied, whatever its answer.
			_ = p.Permits(document.Op{Op: rule.Op, Path: *rule.Path, Value: p.Content}, Intent{})
		}
	})
}
