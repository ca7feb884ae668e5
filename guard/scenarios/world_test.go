package scenarios

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"flag"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/crypto/ssh"

	// The test cache cannot see what the built binary is made of.
	_ "github.com/agentops/agentops/analyzer"
	_ "github.com/agentops/agentops/guard/demo"
	_ "github.com/agentops/agentops/guard/mcpserver"
)

// The programs that TestMain builds. Only withSeam has the tag that releases lack.
var released, withSeam, poolctl string

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "16") // these tests mostly wait
	dir, err := os.MkdirTemp("", "guard-scenarios-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	var builds sync.WaitGroup
	build := func(name string, args ...string) string {
		program := filepath.Join(dir, name)
		if runtime.GOOS == "windows" {
			program += ".exe"
		}
		// With a profile, every package would be compiled once more.
		flags := []string{"build", "-buildvcs=false", "-pgo=off", "-ldflags=-s -w", "-o", program}
		builds.Go(func() {
			if out, err := exec.Command("go", append(flags, args...)...).CombinedOutput(); err != nil {
				panic(fmt.Sprintf("building %s: %v\n%s", name, err, out))
			}
		})
		return program
	}
	released = build("agentops", "../../cmd/agentops")
	withSeam = build("agentops-seam", "-tags=guardseam", "../../cmd/agentops")
	poolctl = build("poolctl", "./testdata/poolctl")
	builds.Wait()
	m.Run()
}

const (
	policyFile  = ".agentops/guard/policy/policy.yaml"
	signersFile = ".agentops/guard/control/signers"
	logFile     = ".agentops/guard/receipts/log.jsonl"
	writeToken  = "write-credential-of-the-waf"
)

// world is a workspace with one guarded target.
type world struct {
	*testing.T
	*target
	root, url, program string
	env                []string
	template           object // a candidate that is fit to be approved
	lead, outsider     string // key files; only the first is listed
}

func newWorld(t *testing.T, name string, system *target, template object) *world {
	server := httptest.NewServer(system.routes())
	t.Cleanup(server.Close)
	w := &world{T: t, target: system, root: t.TempDir(), url: server.URL, program: released, template: template}
	w.env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + w.root,
		"WAF_READ=read-credential",
		"WAF_WRITE=" + writeToken,
	}
	policy, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	w.must(err)
	w.write(policyFile, strings.NewReplacer("POOLCTL", poolctl, "SERVER", server.URL).Replace(string(policy)))
	w.write(signersFile, "")
	w.lead, w.outsider = w.newKey("lead@example.com"), w.newKey("")
	now := time.Now().UTC()
	window := now.Add(-10*time.Minute).Format(time.RFC3339) + "/" + now.Add(-time.Minute).Format(time.RFC3339)
	sources := template["approved_sources"].([]string)
	maps.Copy(template, object{
		"schema_version":     "2026-07-31",
		"id":                 "c1",
		"agent":              "ops",
		"conversation_id":    "conv-1",
		"transport":          "mcp",
		"environment":        "production",
		"change_ticket":      "CHG-1",
		"proposed_write":     "Make the change",
		"operation":          "create_draft_patch",
		"execution_mode":     "draft_only",
		"risk_level":         "medium",
		"human_approval":     "required",
		"unsupported_claims": []string{},
		"evidence": []object{
			{
				"kind":        map[string]string{"pool": "metric", "waf": "kql_result"}[name],
				"source_id":   sources[0],
				"claim":       "It is needed",
				"time_window": window,
			},
			{"kind": "runbook", "source_id": sources[1], "claim": "It is the usual fix"},
		},
	})
	return w
}

// pool is a connection pool of 32, changed through a command. Its database silently caps it at 56.
func pool(t *testing.T) *world {
	w := newWorld(t, "pool", &target{state: object{"pool_max": 32}, volatile: object{"in_use": 0}}, object{
		"tool": "scale_pool", "target_resource": "db-pool-prod", "requested_intent": "Size the pool",
		"validation_checks": []string{"pool_is_requested"}, "approved_sources": []string{"pool-waits", "pool-sizing"},
		"rollback_patch": patch("replace", "/pool_max", 32),
	})
	maps.Copy(w.template, w.size(48))
	return w
}

func exclusion(changes object) object {
	value := object{
		"ruleId":   "942430",
		"variable": "RequestArgNames",
		"selector": "comment",
		"host":     "partner.example.com",
	}
	maps.Copy(value, changes)
	return value
}

// waf is a firewall policy with no exclusion, changed over HTTP.
func waf(t *testing.T) *world {
	const intent = "Stop rule 942430 from rejecting partner comments"
	w := newWorld(t, "waf", &target{
		state: object{
			"mode":         "Prevention",
			"managedRules": []string{"OWASP"},
			"customRules":  []object{{"priority": 1}},
			"exclusions":   []object{},
		},
		volatile: object{"status": "Succeeded"},
		ticket:   object{"text": intent, "target": "wafpol-app-prod", "scope": exclusion(nil)},
	}, object{
		"tool":              "build_waf_policy_patch",
		"target_resource":   "wafpol-app-prod",
		"requested_intent":  intent,
		"idempotency_key":   "waf:942430",
		"validation_checks": []string{"exclusion_landed"},
		"approved_sources":  []string{"waf-blocks", "waf-runbook"},
		"rollback_patch":    patch("remove", "/exclusions/0"),
	})
	maps.Copy(w.template, w.diff("add", "/exclusions/-", exclusion(nil)))
	return w
}

func patch(op, path string, value ...any) []object {
	operation := object{"op": op, "path": path}
	if len(value) > 0 {
		operation["value"] = value[0]
	}
	return []object{operation}
}

// diff changes a candidate to one operation, which cites both sources.
func (w *world) diff(op, path string, value ...any) object {
	operations := patch(op, path, value...)
	operations[0]["because"] = w.template["approved_sources"]
	return object{"proposed_diff": operations}
}

func (w *world) size(n int) object {
	changes := w.diff("replace", "/pool_max", n)
	changes["idempotency_key"] = fmt.Sprint("pool:", n)
	return changes
}

func id(name string) object { return object{"id": name} }

// content is the template for the target as it is now, with changes. A nil removes a field.
func (w *world) content(changes ...object) object {
	candidate := maps.Clone(w.template)
	candidate["current_config_hash"] = hash([]byte(w.snapshot()))
	for _, change := range changes {
		maps.Copy(candidate, change)
	}
	maps.DeleteFunc(candidate, func(_ string, value any) bool { return value == nil })
	return candidate
}

// candidate saves a candidate and returns its file.
func (w *world) candidate(changes ...object) string {
	data := encode(w.content(changes...))
	name := hash(data)[7:15] + ".json"
	w.write(name, string(data))
	return name
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, content string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *world) file(name string) string {
	data, _ := os.ReadFile(w.path(name))
	return string(data)
}

// edit replaces text in a file, in pairs of old and new.
func (w *world) edit(name string, pairs ...string) {
	w.Helper()
	content := w.file(name)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(content, pair[0]) {
			w.Errorf("%s lacks %q", name, pair[0])
		}
		content = strings.Replace(content, pair[0], pair[1], 1)
	}
	w.write(name, content)
}

// newKey makes a key and, given the start of a line, lists it.
func (w *world) newKey(listedAs string) string {
	public, private, err := ed25519.GenerateKey(nil)
	w.must(err)
	block, err := ssh.MarshalPrivateKey(private, "")
	w.must(err)
	file := filepath.Join(w.TempDir(), "key")
	w.must(os.WriteFile(file, pem.EncodeToMemory(block), 0o600))
	if listedAs != "" {
		listed, err := ssh.NewPublicKey(public)
		w.must(err)
		w.write(signersFile, w.file(signersFile)+listedAs+" "+string(ssh.MarshalAuthorizedKey(listed)))
	}
	return file
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = w.root, w.env
	command.Stdout, command.Stderr = new(bytes.Buffer), new(bytes.Buffer)
	return command
}

// answer is what a command gave.
type answer struct {
	Result      string `json:"result"`
	CandidateID string `json:"candidate_id"`
	ExitCode    int    `json:"exit_code"`
	Checks      []struct {
		ID     string `json:"id"`
		OK     bool   `json:"ok"`
		Detail string `json:"detail"`
		Fix    string `json:"fix"`
	} `json:"checks"`

	w      *world
	exit   int
	stdout string
	output string
}

// start begins a guard command with --json, and returns its process and a way to wait for its answer.
func (w *world) start(args ...string) (*os.Process, func() answer) {
	return w.launch(w.command(w.program, append([]string{"guard", "--json"}, args...)...))
}

func (w *world) launch(command *exec.Cmd) (*os.Process, func() answer) {
	w.must(command.Start())
	return command.Process, func() answer {
		_ = command.Wait()
		a := answer{w: w, exit: command.ProcessState.ExitCode(), stdout: fmt.Sprint(command.Stdout)}
		a.output = strings.Join(command.Args[1:], " ") + "\n" + a.stdout + fmt.Sprint(command.Stderr)
		if json.Unmarshal([]byte(a.stdout), &a) == nil && a.Result != "" && a.ExitCode != a.exit &&
			command.ProcessState.Exited() {
			w.Errorf("the process exited with %d: %s", a.exit, a.output)
		}
		return a
	}
}

func (w *world) guard(args ...string) answer {
	_, wait := w.start(args...)
	return wait()
}

// plain runs agentops as a person does.
func (w *world) plain(args ...string) answer { return w.through(w.program, args...) }

func (w *world) through(program string, args ...string) answer {
	_, wait := w.launch(w.command(program, args...))
	return wait()
}

// exits demands an exit code, and that some checks failed and say how to fix that.
func (a answer) exits(code int, failed ...string) answer {
	a.w.Helper()
	if a.exit != code {
		a.w.Fatalf("exit code %d, want %d: %s", a.exit, code, a.output)
	}
	for _, check := range a.Checks {
		if !check.OK && check.Detail != "" && check.Fix != "" {
			failed = slices.DeleteFunc(failed, func(id string) bool { return id == check.ID })
		}
	}
	if len(failed) > 0 {
		a.w.Fatalf("%v did not fail: %s", failed, a.output)
	}
	return a
}

func (a answer) is(result string) answer {
	a.w.Helper()
	if a.Result != result {
		a.w.Fatalf("the result is not %s: %s", result, a.output)
	}
	return a
}

func (a answer) says(phrases ...string) answer {
	a.w.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(a.output, phrase) {
			a.w.Fatalf("%q is missing from: %s", phrase, a.output)
		}
	}
	return a
}

// approved proposes a candidate and has it approved.
func (w *world) approved(changes ...object) {
	w.Helper()
	w.guard("propose", w.candidate(changes...)).exits(3, "human_approval_state")
	w.guard("approve", w.content(changes...)["id"].(string), "--key", w.lead).exits(0)
}

// standing lets candidates that ask for it run unattended, twice an hour.
func (w *world) standing() {
	w.edit(policyFile, "per: candidate, ttl: 1h", "per: policy, ttl: 720h, max_writes_per_hour: 2")
	w.template["human_approval"] = "standing"
	w.guard("approve", "--policy", w.template["target_resource"].(string), "--key", w.lead).exits(0)
}

// ends demands a final state, a number of writes and a valid chain.
func (w *world) ends(state string, writes int) {
	w.Helper()
	if got, _ := w.counts(); got != writes || w.snapshot() != state {
		w.Errorf("%d writes left %s, want %d and %s", got, w.snapshot(), writes, state)
	}
	w.guard("log", "--verify").exits(0)
}

func sized(n int) string { return fmt.Sprintf(`{"pool_max":%d}`, n) }

func (w *world) rows() (rows []object) {
	for line := range strings.Lines(w.file(logFile)) {
		var row object
		w.must(json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

func (w *world) events() string {
	var events []string
	for _, row := range w.rows() {
		events = append(events, row["event"].(string))
	}
	return strings.Join(events, " ")
}

// rewrite changes the receipts and links them up again, as someone could who can write an unsigned log.
func (w *world) rewrite(keep func(row object) bool) {
	var log strings.Builder
	prev, seq := "sha256:"+strings.Repeat("0", 64), 0
	for _, row := range w.rows() {
		if keep(row) {
			seq++
			row["seq"], row["prev"] = seq, prev
			prev = hash(encode(row))
			log.Write(append(encode(row), '\n'))
		}
	}
	w.write(logFile, log.String())
}

// scenarios runs cases side by side, each in a world of its own.
func scenarios(t *testing.T, newWorld func(*testing.T) *world, cases map[string]func(*world)) {
	for name, play := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play(newWorld(t))
		})
	}
}
