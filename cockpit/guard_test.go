package cockpit

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/receipt"
)

const poolPolicy = `policy_id: pool
policy_version: 1
owner: dba@example.com
target: {resource: pool-test, environment: test, tools: [scale]}
intent: {text: Size the pool}
read: {http: GET %s}
write: {http: PUT %[1]s, body: "${state}"}
allow: [{op: replace, path: /size, value: {type: integer, maximum: 64}}]
postcondition: {landed: {path: /size, is: requested}}
settle: {timeout: 300ms, every: 10ms, stable: 2}
evidence: {sources: ["runbook:*"], max_age: 24h}
approval: {by: [dba@example.com], per: candidate, ttl: 1h}
`

const poolCandidate = `{schema_version: "2026-07-31", id: %s, agent: ops, conversation_id: c1,
  tool: scale, transport: cli,
  environment: test, target_resource: pool-test, requested_intent: Size the pool, proposed_write: "Grow it <b>now</b>",
  operation: create_draft_patch, execution_mode: draft_only, risk_level: low, human_approval: required,
  idempotency_key: %[1]s,
  current_config_hash: "%s", proposed_diff: [{op: replace, path: /size, value: %d, because: [a, b]}],
  rollback_patch: [{op: replace, path: /size, value: 32}], validation_checks: [landed],
  approved_sources: [a, b], unsupported_claims: [],
  evidence: [{kind: runbook, source_id: a, claim: Requests wait}, {kind: runbook, source_id: b, claim: There is room}]}`

// guardClock lets guard act some time before the cockpit's today.
type guardClock struct{ now time.Time }

func (c *guardClock) Now() time.Time        { return c.now }
func (c *guardClock) Sleep(d time.Duration) { c.now = c.now.Add(d) }

// guardedWrites has the real guard block one candidate, and undo another that its target silently caps.
// The approval of a third has expired.
func (s *site) guardedWrites() guard.Guard {
	var state atomic.Value
	state.Store(`{"size":32}`)
	pool := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPut {
			state.Store(strings.Replace(string(body), "60", "56", 1))
		}
		fmt.Fprint(w, state.Load())
	}))
	defer pool.Close()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	private, err := ssh.MarshalPrivateKey(key, "")
	must(s, err)
	public, err := ssh.NewPublicKey(key.Public())
	must(s, err)
	must(s, os.WriteFile(s.dir.Abs("key"), pem.EncodeToMemory(private), 0o600))
	s.write(guard.DefaultDir+"/"+approval.SignersFile, "dba@example.com "+string(ssh.MarshalAuthorizedKey(public)))
	s.write(guard.DefaultDir+"/policy/pool.yaml", fmt.Sprintf(poolPolicy, pool.URL))

	getenv, ctx := func(string) string { return "" }, s.Context()
	g := guard.Guard{Dir: s.dir.Abs(guard.DefaultDir), Getenv: getenv, Clock: &guardClock{today.Add(-2 * time.Hour)}}
	done := func(outcome *guard.Outcome, err error) *guard.Outcome { must(s, err); return outcome }
	hash := done(g.Show(ctx, "pool-test", "")).Hash
	done(g.Propose(ctx, guard.Input{Data: fmt.Appendf(nil, poolCandidate, "too-big", hash, 99)}))
	done(g.Propose(ctx, guard.Input{Data: fmt.Appendf(nil, poolCandidate, "capped", hash, 60)}))
	done(g.Approve(ctx, "capped", approval.Apply, guard.Signing{
		Key: s.dir.Abs("key"), Confirm: func(*guard.Review) bool { return true },
	}))
	done(g.Apply(ctx, guard.Input{ID: "capped"}))
	done(g.Propose(ctx, guard.Input{Data: fmt.Appendf(nil, poolCandidate, "late", hash, 48)}))
	done(g.Approve(ctx, "late", approval.Apply, guard.Signing{Key: s.dir.Abs("key")}))
	return g
}

func TestGuard(t *testing.T) {
	s := newSite(t).steady()
	s.page("/guard").has("agentops guard init")
	s.get("/guard/capped", http.StatusNotFound)

	g := s.guardedWrites()
	s.doctor(0).page("/").has("<h1>Ready with warnings", `href="/guard/late"`, "Waiting for dba@example.com")
	s.page("/guard").has("Intact, not signed", `href="/guard/too-big"`, "Blocked</span>", "Undone</span>")
	for _, path := range []string{"/guard", "/guard/late"} {
		s.page(path).has("it expired at", "agentops guard approve late --key", "Needs approval</span>")
	}
	s.page("/guard/too-big").has("The policy does not allow the change: ", "No secret was found in it.", "− 32", "+ 99")
	page := s.page("/guard/capped").has("Grow it &lt;b&gt;now", "− 32", "+ 60", "/size reads 56").lacks("<form",
		"<button")
	for _, event := range []string{"Output generated", "Output approved", "Write started", "Post change validated",
		"Compensation started", "Closed"} {
		_, page.text, _ = strings.Cut(page.has(event+"</h3>").text, event+"</h3>")
	}

	_, err := g.Reject("late", guard.Signing{Key: s.dir.Abs("key")})
	must(t, err)
	s.page("/guard").has("Nothing waits")
	s.page("/").has(`href="/guard/capped"`, "Undone: pool-test")
	_, err = g.Stop("pool-test")
	must(t, err)
	s.page("/guard").has("Waiting for dba@example.com", "agentops guard resume pool-test --key")

	log := guard.DefaultDir + "/" + receipt.File
	receipts, err := os.ReadFile(s.dir.Abs(log))
	must(t, err)
	s.write(log, strings.Replace(string(receipts), "Requests wait", "All is well", 1))
	s.page("/guard").has("The receipt log is corrupt", "Broken at line 2").lacks("Intact")
	s.page("/").has("<h1>Blocked", "guard.receipts_tampered")
}
