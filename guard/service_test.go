package guard

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/crypto/ssh"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

const settleTime = time.Minute

const servicePolicy = `policy_id: pool
policy_version: 1
owner: owner@example.com
target: {resource: pool, environment: production, tools: [scale]}
intent: {text: Size the pool}
read: {http: GET SERVER/state}
write: {http: PATCH SERVER/state, body: {min: "${/min}", max: "${/max}"}}
notify: {http: POST SERVER/notices}
allow:
  - {op: replace, path: /min, value: {type: integer}}
  - {op: replace, path: /max, value: {type: integer, maximum: 64}}
postcondition: {min: {path: /min, is: requested}, max: {path: /max, is: requested}}
settle: {timeout: 1m, every: 10s, stable: 2}
evidence: {sources: ["runbook:*"], max_age: 24h}
approval: {by: [lead@example.com], per: candidate, ttl: 1h}
`

// wholeDocument edits the policy so that a write replaces the state.
var wholeDocument = []string{
	`PATCH SERVER/state, body: {min: "${/min}", max: "${/max}"}`,
	`PUT SERVER/state, body: "${state}"`,
}

// settings are a service's state, or part of it.
type settings = map[string]any

// service is a guarded target, and the clock of both: time passes only when guard sleeps.
type service struct {
	*testing.T
	guard Guard
	key   string

	mutex   sync.Mutex
	now     time.Time
	live    settings
	saved   settings // goes live with the next restart
	due     []event
	writes  []settings
	notices []notice
	crashIn int // the sleep in which guard dies, counted down

	onWrite  func(n int, body settings) (status int) // nil lands each write
	readable func() bool
}

type event struct {
	at     time.Time
	happen func()
}

// hangUp, as a status, drops the connection.
const hangUp = -1

// newService takes edits to the policy, in pairs of old and new.
func newService(t *testing.T, edits ...string) *service {
	s := &service{
		T: t, now: time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC), key: filepath.Join(t.TempDir(), "key"),
		live: settings{"min": 4.0, "max": 32.0, "require_auth": true}, saved: settings{},
		readable: func() bool { return true },
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.guard = Guard{Dir: t.TempDir(), Getenv: func(string) string { return "" }, Clock: s, Agent: "ops"}
	s.must(s.guard.makeFolders())

	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	private, err := ssh.MarshalPrivateKey(key, "")
	s.must(err)
	public, err := ssh.NewPublicKey(key.Public())
	s.must(err)
	s.must(os.WriteFile(s.key, pem.EncodeToMemory(private), 0o600))
	signer := "lead@example.com " + string(ssh.MarshalAuthorizedKey(public))
	s.must(os.WriteFile(s.path(approval.SignersFile), []byte(signer), 0o600))
	policy := strings.ReplaceAll(strings.NewReplacer(edits...).Replace(servicePolicy), "SERVER", server.URL)
	s.must(os.WriteFile(s.path("policy/pool.yaml"), []byte(policy), 0o600))
	return s
}

func (s *service) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *service) path(name string) string { return filepath.Join(s.guard.Dir, name) }

func (s *service) Now() time.Time {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.now
}

func (s *service) Sleep(d time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.now = s.now.Add(max(d, 0))
	slices.SortStableFunc(s.due, func(a, b event) int { return a.at.Compare(b.at) })
	for len(s.due) > 0 && !s.due[0].at.After(s.now) {
		s.due[0].happen()
		s.due = s.due[1:]
	}
	s.crashIn--
	if s.crashIn == 0 {
		runtime.Goexit()
	}
}

func (s *service) later(delay time.Duration, happen func()) {
	s.due = append(s.due, event{s.now.Add(delay), happen})
}

// land makes values live, and replaces those that were only saved.
func (s *service) land(values settings) {
	maps.Copy(s.live, values)
	maps.Copy(s.saved, values)
}

// settleForGood lets everything land that is on its way, and restarts the service.
func (s *service) settleForGood() {
	s.crashIn = 0
	s.Sleep(24 * time.Hour)
	maps.Copy(s.live, s.saved)
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	data, _ := io.ReadAll(r.Body)
	status := http.StatusOK
	switch {
	case r.URL.Path == "/notices":
		var n notice
		_ = json.Unmarshal(data, &n) // the tests look at what it holds
		s.notices = append(s.notices, n)
		return
	case r.Method != http.MethodGet:
		status = s.write(r.Method, data)
	case !s.readable():
		status = http.StatusServiceUnavailable
	}
	if status == hangUp {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%d"`, len(s.writes)))
	w.WriteHeader(status)
	_, _ = w.Write(document.Canonical(s.live))
}

func (s *service) write(method string, data []byte) (status int) {
	var body settings
	if json.Unmarshal(data, &body) != nil {
		return http.StatusBadRequest
	}
	s.writes = append(s.writes, body)
	if s.onWrite != nil {
		return s.onWrite(len(s.writes), body)
	}
	if method == http.MethodPut {
		s.live, s.saved = settings{}, settings{}
	}
	s.land(body)
	return http.StatusOK
}

// firstWrite gives the forward write a behaviour, and lets later ones land.
func (s *service) firstWrite(behave func(body settings) int) {
	s.onWrite = func(n int, body settings) int {
		if n == 1 {
			return behave(body)
		}
		s.land(body)
		return http.StatusOK
	}
}

// gives demands a result, and phrases in the outcome's JSON.
func (s *service) gives(result verdict.Result, phrases ...string) func(*Outcome, error) *Outcome {
	return func(outcome *Outcome, err error) *Outcome {
		s.Helper()
		s.must(err)
		said := string(document.Canonical(outcome))
		if outcome.Result != result {
			s.Fatalf("the result is not %s: %s", result, said)
		}
		for _, phrase := range phrases {
			if !strings.Contains(said, phrase) {
				s.Errorf("%q is missing from %s", phrase, said)
			}
		}
		return outcome
	}
}

// short is a proposal for the target as it is now, from pairs of path and value.
func (s *service) short(change ...any) *ShortProposal {
	s.Helper()
	shown := s.gives(verdict.OK)(s.guard.Show(s.Context(), "pool", ""))
	short := &ShortProposal{Target: "pool", Hash: shown.Hash, Reason: "Requests wait", Evidence: []candidate.Evidence{
		{Kind: "runbook", SourceID: "a", Claim: "It is needed"}, {Kind: "runbook", SourceID: "b", Claim: "It is safe"},
	}}
	for pair := range slices.Chunk(change, 2) {
		short.Change = append(
			short.Change,
			document.Op{Path: document.Pointer(fmt.Sprint(pair[0])), Value: document.Of(pair[1])},
		)
	}
	return short
}

func (s *service) propose(short *ShortProposal) (*Outcome, error) {
	return s.guard.Propose(s.Context(), Input{Short: short})
}

func (s *service) approve(id string) (*Outcome, error) {
	return s.guard.Approve(s.Context(), id, approval.Apply, Signing{Key: s.key})
}

// approved returns the id of a new candidate that may be applied.
func (s *service) approved(change ...any) string {
	s.Helper()
	id := s.gives(verdict.Draft)(s.propose(s.short(change...))).CandidateID
	s.gives(verdict.Approved)(s.approve(id))
	return id
}

func (s *service) standing() {
	s.gives(verdict.Approved)(s.guard.ApprovePolicy("pool", approval.Approve, approval.Apply, Signing{Key: s.key}))
}

func (s *service) apply(id string) (*Outcome, error) {
	return s.guard.Apply(s.Context(), Input{ID: id})
}

func (s *service) rollback(id string) (*Outcome, error) {
	return s.guard.Rollback(s.Context(), id, Signing{Key: s.key})
}

// applyAndCrash returns nil if guard died in its nth sleep.
func (s *service) applyAndCrash(id string, n int) (outcome *Outcome) {
	var err error
	var applying sync.WaitGroup
	s.crashIn = n
	applying.Go(func() { outcome, err = s.apply(id) })
	applying.Wait()
	s.must(err)
	s.crashIn = 0
	return outcome
}

// ends demands a number of writes, and some values once everything has landed.
func (s *service) ends(writes int, want settings) {
	s.Helper()
	s.settleForGood()
	for name, value := range want {
		if !document.Of(s.live[name]).Equal(document.Of(value)) {
			s.Errorf("%s is %v, want %v", name, s.live[name], value)
		}
	}
	if len(s.writes) != writes {
		s.Errorf("%d writes, want %d: %v", len(s.writes), writes, s.writes)
	}
}

func (s *service) log() string {
	data, err := os.ReadFile(s.path(receipt.File))
	s.must(err)
	return string(data)
}
