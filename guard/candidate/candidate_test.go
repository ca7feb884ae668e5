package candidate

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/internal/secret"
	"github.com/agentops/agentops/guard/verdict"
)

func sample(t testing.TB) string {
	data, err := os.ReadFile("../testdata/candidate.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Replace(string(data), "WINDOW", "2026-07-31T07:40:00Z/2026-07-31T08:20:00Z", 1)
}

func freeze(text string) *Frozen { return Freeze([]byte(text), secret.Detector{}) }

func problems(f *Frozen) string {
	var details []string
	for _, check := range verdict.Failures(f.Checks()) {
		details = append(details, check.Detail)
	}
	return strings.Join(details, " | ")
}

func TestEverySpellingHasOneHash(t *testing.T) {
	yaml := sample(t)
	want := freeze(yaml)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(yaml)
	for name, text := range map[string]string{
		"YAML":             yaml,
		"JSON with a BOM":  "\ufeff" + want.Content.String(),
		"UTF-16":           utf16,
		"CRLF":             strings.ReplaceAll(yaml, "\n", "\r\n"),
		"an unquoted date": strings.Replace(yaml, `"2026-07-31"`, "2026-07-31", 1),
		"wrapped":          "change_candidate:\n  " + strings.ReplaceAll(yaml, "\n", "\n  "),
		"aliases": strings.NewReplacer("\nid:", "\ncandidate_id:",
			"target_resource:", "target_resource_id:", "\nevidence:", "\nsource_evidence:",
			"validation_checks:", "validation:", "rollback_patch:", "rollback:").Replace(yaml),
	} {
		if got := freeze(text); got.Hash != want.Hash || problems(got) != "" {
			t.Errorf("%s: %s %s", name, got.Content, problems(got))
		}
	}
}

func TestFaultsNameTheField(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"agent: ops-assistant", "agent: 7", "agent: must be a string"},
		{"agent: ops-assistant", "agent: ' '", "agent: is required"},
		{"agent:", "agent: a\nagent:", "candidate:4: agent: a key must be plain text and appear once"},
		{"agent:", "candidate_id: other\nagent:", "candidate_id: another spelling of id, which is given too"},
		{"id: cand-0001", "id: --force", "id: may hold letters, digits and _-.: and cannot start with -"},
		{"CHG-1001", "../admin", "change_ticket: may hold letters, digits, _ and -"},
		{
			"production\ntarget_resource: db-pool-prod\nchange_ticket: CHG-1001",
			"staging\ntarget_resource: db-pool-prod", "",
		},
		{
			"[{op: replace, path: /pool_max, value: 60", "[{op: move, path: /pool_max, value: 60",
			"proposed_diff/0/op: must be one of: add, replace, remove",
		},
		{"path: /pool_max, value: 60", "value: 60", "proposed_diff/0/path: must be a JSON Pointer such as /pool_max"},
		{"value: 60, ", "", "proposed_diff/0/value: is required for add and replace, and not allowed for remove"},
		{"value: 60", "value: null", ""},
		{"value: 60", "value: 60, url: x", "proposed_diff/0/url: unknown field"},
		{
			"[pool_is_requested]", "pool_is_requested",
			"validation_checks: must be a list | validation_checks is absent or empty",
		},
		{
			"kind: runbook", "kind: log",
			"evidence/1/time_window: must be a start and a later end, as in 2026-07-31T07:40:00Z/2026-07-31T08:20:00Z",
		},
		{"path: /pool_max, value: 60", "path: /execute_now, value: 60", "execute_now is a forbidden key"},
		{"value: 60", "value: {password: hunter2}", "/proposed_diff/0/value/password holds what looks like a secret"},
		{
			"path: /pool_max, value: 60", "path: /db/password, value: hunter2",
			"the value for /db/password holds what looks like a secret",
		},
		{
			"value: 60", "value: {secret_value: x}",
			"secret_value is a forbidden key | /proposed_diff/0/value/secret_value holds what looks like a secret",
		},
		{"db-pool-prod:60", "web:restart_token:2026-07-31-1", ""},
		{
			"value: 60", "value: " + strings.Repeat("[", 101) + strings.Repeat("]", 101),
			"candidate:18: nested deeper than the limit of 100 levels",
		},
		{"id:", strings.Repeat("#", MaxSize) + "\nid:", "the candidate is larger than the limit of 1 MiB"},
	} {
		if got := problems(freeze(strings.Replace(sample(t), c.old, c.new, 1))); got != c.want {
			t.Errorf("with %.60q: %s", c.new, got)
		}
	}
	for text, want := range map[string]string{
		`{"a": {"id": 1, "id": 2}}`: "candidate:1: a/id: not valid JSON: duplicate object member name",
		"{\n\"value\": NaN}":        "candidate:2: value: not valid JSON: invalid character 'N' at start of value",
	} {
		if got := problems(freeze(text)); got != want {
			t.Errorf("with %s: %s", text, got)
		}
	}
}

func TestAliasesCannotBlowUp(t *testing.T) {
	bomb := "a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + strings.Repeat("*a,", 100_000) + "]"
	if got := problems(freeze(bomb)); !strings.Contains(got, "limit") {
		t.Errorf("got %.200s", got)
	}
}

func FuzzFreeze(f *testing.F) {
	f.Add(sample(f))
	f.Add(freeze(sample(f)).Content.String())
	f.Fuzz(func(t *testing.T, text string) {
		frozen := freeze(text)
		if problems(frozen) != "" {
			return
		}
		// What is approved and applied is the copy in the receipts.
		stored, err := document.Parse(document.Canonical(frozen.Content))
		if again := Thaw(stored); err != nil || again.Hash != frozen.Hash || problems(again) != "" {
			t.Fatalf("it comes back as %s: %v", again.Content, err)
		}
	})
}
