package check

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/internal/secret"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/sshsign"
)

var now = time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)

const poolState = `{"pool_max":32,"mode":"strict","in_use":7}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stateOf(p *policy.Policy, text string) State {
	whole := must(document.Parse([]byte(text)))
	return State{Whole: whole, Stable: p.Stable(whole)}
}

// edits are pairs of old and new text, for the sample policy and the sample candidate alike.
type edits []string

// factsOf gives the sample candidate, which asks for a pool of 60, as the only one in a new log.
func factsOf(t *testing.T, e edits) *Facts {
	edited := func(file string, pairs ...string) []byte {
		text := strings.NewReplacer(e...).Replace(string(must(os.ReadFile("../testdata/" + file))))
		return []byte(strings.NewReplacer(pairs...).Replace(text))
	}
	p := must(policy.Parse("p.yaml", edited("policy.yaml", "DATABASE", "http://127.0.0.1:1")))
	hash := document.Hash(stateOf(p, poolState).Stable)
	text := edited("candidate.yaml", "HASH", hash, "WINDOW", "2026-08-01T11:40:00Z/2026-08-01T11:50:00Z")
	frozen := candidate.Freeze(text, secret.Detector{})
	if failures := verdict.Failures(frozen.Checks()); len(failures) > 0 {
		t.Fatal(failures)
	}
	row := receipt.Row{
		Seq: 1, Prev: document.FormatHash([32]byte{}), Time: now, Target: frozen.Target, Stamp: p.Stamp,
		Trace: &receipt.Trace{CandidateID: frozen.ID, DiffHash: document.Hash(candidate.Ops(frozen.Diff))},
	}.With(receipt.OutputGenerated, receipt.Proposal{})
	log := must(receipt.Read(fstest.MapFS{receipt.File: {Data: document.Canonical(row)}}, receipt.Options{}))
	return &Facts{
		Frozen: frozen, Policy: p, Ledger: &log.Ledger, Entry: log.Candidate(frozen.ID), Now: now,
		Intent: policy.Intent{Text: p.Intent.Text},
	}
}

// fails demands that exactly one check fails, or with the zero Rule that none does.
func fails(t *testing.T, checks []verdict.Check, rule verdict.Rule, detail string) {
	t.Helper()
	failures := verdict.Failures(checks)
	if rule.ID == "" && len(failures) == 0 {
		return
	}
	if len(failures) != 1 || failures[0].ID != rule.ID || !strings.Contains(failures[0].Detail, detail) {
		t.Errorf("want %q to fail with %q: %+v", rule.ID, detail, failures)
	}
}

func TestAgainstPolicy(t *testing.T) {
	for _, c := range []struct {
		edits  edits
		stops  []string
		rule   verdict.Rule
		detail string
	}{
		{},
		{stops: []string{"it is stopped"}, rule: verdict.NotStopped, detail: "it is stopped"},
		{edits{"is: requested", "is: unchanged"}, nil, verdict.PostconditionDeclared, "/pool_max lies under no"},
		{edits{"[pool_is_requested]", "[fine]"}, nil, verdict.PostconditionDeclared, `no postcondition "fine"`},
		{edits{"value: 60", "value: 64"}, nil, verdict.Rule{}, ""},
		{edits{"value: 60", "value: 65"}, nil, verdict.DiffInScope, "65 is greater than 64"},
		{edits{"value: 60", "value: keys", "integer", "string"}, nil, verdict.ProtectedPath, "guard's own folders"},
		{edits{", because: [pool-waits, pool-sizing]", ""}, nil, verdict.ExplainedBySources, "cites no listed"},
		{edits{"kind: runbook", "kind: ticket"}, nil, verdict.ExplainedBySources, "ticket:pool-sizing is not among"},
		{edits{"max_age: 30m", "max_age: 30m, min: 3"}, nil, verdict.EnoughEvidence, "has 2 sources"},
		{edits{"max_age: 30m", "max_age: 10m"}, nil, verdict.Rule{}, ""},
		{edits{"max_age: 30m", "max_age: 9m"}, nil, verdict.EvidenceFresh, "ended 10m0s ago"},
		{edits{"WINDOW", "2026-08-01T11:00:00Z/2026-08-01T12:01:00Z"}, nil, verdict.EvidenceFresh, "in the future"},
		{edits{"requested_intent: Keep", "requested_intent: Drop"}, nil, verdict.IntentUnchanged, "is not"},
		{edits{"claims: []", "claims: [It will double]"}, nil, verdict.ClaimsSupported, "1 unsupported claim"},
	} {
		t.Run(fmt.Sprint(c.edits, c.stops), func(t *testing.T) {
			around := Circumstances{Stops: c.stops, Protected: func(path string) bool { return path == "keys" }}
			fails(t, factsOf(t, c.edits).AgainstPolicy(around), c.rule, c.detail)
		})
	}
}

func TestAgainstState(t *testing.T) {
	const undo = "{op: replace, path: /pool_max, value: 32}"
	for _, c := range []struct {
		edits        edits
		state, rival string
		rule         verdict.Rule
		detail       string
	}{
		{state: poolState},
		{state: `{"pool_max":32,"mode":"strict","in_use":30}`},
		{nil, `{"pool_max":32,"mode":"lax"}`, "", verdict.HashMatches, `/mode went from "strict" to "lax"`},
		{edits{"ignore: [/in_use]", "only: [/pool_max]"}, `{"pool_max":32,"mode":"lax"}`, "", verdict.Rule{}, ""},
		{nil, poolState, "older", verdict.NoParallelChange, "older open candidate older"},
		{edits{"/pool_max, value: 60", "/pool/max, value: 60"}, poolState, "", verdict.HashMatches, "does not apply"},
		{edits{undo, strings.Replace(undo, "32", "33", 1)}, poolState, "", verdict.RollbackRestores, "left as 33"},
		{edits{undo, undo + ", " + undo}, poolState, "", verdict.RollbackNarrow, "2 operations"},
		{
			edits{"[{op: replace, path: /pool_max, value: 60", "[{op: add, path: /pool_max, value: 65"},
			poolState, "", verdict.KeepsControls, "would overwrite 32",
		},
		{edits{"ignore:", "controls: [/absent]\nignore:"}, poolState, "", verdict.Rehearsed, "missing from both"},
		{edits{"${/pool_max}", "${/version}"}, poolState, "", verdict.Rehearsed, "has no value"},
		{edits{"${/pool_max}", "${/in_use}"}, poolState, "", verdict.Rule{}, ""},
	} {
		t.Run(fmt.Sprint(c.edits, c.state), func(t *testing.T) {
			f := factsOf(t, c.edits)
			seen := stateOf(f.Policy, poolState).Stable
			fails(t, f.AgainstState(stateOf(f.Policy, c.state), seen, c.rival), c.rule, c.detail)
		})
	}
}

// signer lists a new key for the sample's approver, and returns a way to sign with it.
func signer(t *testing.T, f *Facts) func(Question, func(*approval.Statement)) *receipt.Answer {
	key, file := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, ""))), 0o600); err != nil {
		t.Fatal(err)
	}
	line := "dba@example.com " + string(ssh.MarshalAuthorizedKey(must(ssh.NewPublicKey(key.Public()))))
	f.Signers = must(approval.LoadSigners(fstest.MapFS{"signers": {Data: []byte(line)}}, "signers"))
	return func(q Question, edit func(*approval.Statement)) *receipt.Answer {
		q.Approver, q.ExpiresAt = "dba@example.com", now.Add(time.Hour)
		edit(&q.Statement)
		text := document.Canonical(q.Statement)
		signature := must(must(sshsign.LoadKey(file)).Sign(text, approval.Namespace))
		return &receipt.Answer{
			Signed:  approval.Signed{Text: string(text), Signature: signature},
			Entered: now,
			HeadSeq: 1,
		}
	}
}

func TestOwnApproval(t *testing.T) {
	type statement = *approval.Statement
	for name, c := range map[string]struct {
		edit  func(statement, *Facts)
		state string
	}{
		"sound":             {func(statement, *Facts) {}, Approved},
		"for plan mode":     {func(s statement, _ *Facts) { s.Mode = approval.Plan }, PlanOnly},
		"another candidate": {func(s statement, _ *Facts) { s.CandidateHash = "other" }, Invalid},
		"another target":    {func(s statement, _ *Facts) { s.Target = "other" }, Invalid},
		"another action":    {func(s statement, _ *Facts) { s.Action = approval.Rollback }, Invalid},
		"another approver":  {func(s statement, _ *Facts) { s.Approver = "other@example.com" }, Invalid},
		"another policy":    {func(s statement, _ *Facts) { s.PolicyHash = "other" }, Outdated},
		"another intent":    {func(s statement, _ *Facts) { s.IntentHash = "other" }, Outdated},
		"past its own end":  {func(s statement, _ *Facts) { s.ExpiresAt = now }, Expired},
		"past the ttl": {
			func(s statement, f *Facts) { s.ExpiresAt, f.Now = now.AddDate(1, 0, 0), now.Add(time.Hour) }, Expired,
		},
		"rejected": {func(_ statement, f *Facts) { f.Entry.Rejected = true }, Rejected},
		"older than a twin's rejection": {
			func(_ statement, f *Facts) { f.Rejection = &receipt.Candidate{LastAnswer: 2} }, Outdated,
		},
		"given after that rejection": {
			func(_ statement, f *Facts) { f.Rejection = &receipt.Candidate{LastAnswer: 1} }, Approved,
		},
	} {
		f := factsOf(t, nil)
		answer := signer(t, f)(f.Question(approval.Apply), func(s statement) { c.edit(s, f) })
		state, reason := f.AgainstApprovals(approval.Apply, []receipt.Answer{*answer}, nil)
		if state != c.state || (reason == "") != (state == Approved) {
			t.Errorf("%s: %s, %s", name, state, reason)
		}
	}
}

func TestStandingApproval(t *testing.T) {
	for _, c := range []struct {
		edits  edits
		reason string
	}{
		{nil, ""},
		{edits{"risk_level: medium", "risk_level: high"}, "risk_level high"},
		{edits{"approval: required", "approval: required"}, "asks for its own"},
		{edits{"ttl: 1h", "ttl: 1h, max_writes_per_hour: 0"}, "more than 0 writes"},
		{edits{"ttl: 1h", "ttl: 1h, always: [/pool_max]"}, "always asks a person"},
		{edits{"ttl: 1h", `ttl: 1h, always: ["/*"]`}, "always asks a person"},
	} {
		f := factsOf(t, append(c.edits, "per: candidate", "per: policy", "approval: required", "approval: standing"))
		standing := signer(t, f)(Ask(f.Policy, approval.Approve, approval.Apply), func(*approval.Statement) {})
		state, reason := f.AgainstApprovals(approval.Apply, nil, standing)
		if !strings.Contains(reason, c.reason) || (state == Standing) != (c.reason == "") {
			t.Errorf("with %v: %s, %s", c.edits, state, reason)
		}
	}
}

func TestRemedy(t *testing.T) {
	const (
		before  = `{"pool_max":32,"mode":"strict","idle":1}`
		wanted  = `{"pool_max":60,"mode":"strict","idle":1}`
		capped  = `{"pool_max":56,"mode":"strict","idle":1}`
		flipped = `{"pool_max":60,"mode":"lax","idle":1}`
		drifted = `{"pool_max":60,"mode":"strict","idle":2}`
		other   = `{"pool_max":32,"mode":"strict","idle":2}`
	)
	p := factsOf(t, edits{"ignore:", "controls: [/mode]\nignore:"}).Policy
	change := Change{Policy: p, Before: stateOf(p, before).Stable, Want: stateOf(p, wanted).Stable}
	unclear, refused, lost := receipt.Reply{Unclear: true}, receipt.Reply{Refused: true}, receipt.Reply{Lost: true}
	for _, c := range []struct {
		reply  receipt.Reply
		read   string
		result verdict.Result
		undoTo string
	}{
		{receipt.Reply{}, wanted, verdict.Verified, ""},
		{unclear, wanted, verdict.Verified, ""},
		{receipt.Reply{}, before, verdict.Compensated, before},
		{receipt.Reply{}, capped, verdict.Compensated, before},
		{unclear, before, verdict.Escalated, before},
		{unclear, capped, verdict.Escalated, before},
		{refused, before, verdict.NotApplied, ""},
		{refused, other, verdict.NotApplied, ""},
		{refused, capped, verdict.Escalated, ""},
		{lost, capped, verdict.NotApplied, ""},
		{receipt.Reply{}, drifted, verdict.Escalated, ""},
		{receipt.Reply{}, other, verdict.Escalated, other},
		{receipt.Reply{}, flipped, verdict.Escalated, before},
	} {
		last := stateOf(p, c.read)
		remedy := change.Remedy(c.reply, change.Verify(last, change.Landed(last), secret.Detector{}), last)
		if remedy.Result != c.result || remedy.Undo != (c.undoTo != "") {
			t.Errorf("%+v and %s: %+v", c.reply, c.read, remedy)
		} else if remedy.Undo && !change.UndoGoal(last).Equal(stateOf(p, c.undoTo).Stable) {
			t.Errorf("%s is undone to %s", c.read, change.UndoGoal(last))
		}
	}
}
