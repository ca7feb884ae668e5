package guard

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

func TestWhatFollowsAWrite(t *testing.T) {
	t.Parallel()
	before, wanted := settings{"min": 4, "max": 32}, settings{"min": 8, "max": 48}
	answers := func(status int, act func(*service, settings)) func(*service, settings) int {
		return func(s *service, body settings) int {
			act(s, body)
			return status
		}
	}
	nothing := func(*service, settings) {}
	saves := func(s *service, body settings) { maps.Copy(s.saved, body) }
	losesRace := func(s *service, _ settings) { s.land(settings{"max": 10}) }
	landsAfter := func(delay time.Duration) func(*service, settings) {
		return func(s *service, body settings) { s.later(delay, func() { s.land(body) }) }
	}
	halfDone := func(s *service, body settings) {
		s.land(settings{"min": body["min"]})
		s.later(time.Hour, func() { s.land(settings{"max": body["max"]}) })
	}
	sideEffect := func(s *service, body settings) {
		s.land(body)
		s.land(settings{"require_auth": false})
	}
	for _, c := range []struct {
		name   string
		write  func(*service, settings) int
		result verdict.Result
		says   string
		writes int
		ends   settings
	}{
		{"lands within the settle time", answers(200, landsAfter(settleTime/2)), verdict.Verified, "", 1, wanted},
		{"waits for a restart", answers(200, saves), verdict.Compensated, "reads as before", 2, before},
		{"is saved, and does not load", answers(422, saves), verdict.Compensated, "", 2, before},
		{"overtakes its undo", answers(200, landsAfter(settleTime*3/2)), verdict.Compensated, "restored", 3, before},
		{"is cut off half done", answers(hangUp, halfDone), verdict.Escalated, "may yet land", 2, settings{"min": 4}},
		{
			"has a side effect", answers(200, sideEffect),
			verdict.Escalated, "/require_auth went from true to false", 1, wanted,
		},
		{"is forbidden", answers(403, nothing), verdict.NotApplied, "HTTP 403", 1, before},
		{"is forbidden, and lands in part", answers(403, halfDone), verdict.Escalated, "and yet /min", 1, nil},
		{"loses with 409", answers(409, losesRace), verdict.NotApplied, "", 1, settings{"max": 10}},
		{"loses with 412", answers(412, losesRace), verdict.NotApplied, "", 1, settings{"max": 10}},
		{"loses with 423", answers(423, losesRace), verdict.NotApplied, "", 1, settings{"max": 10}},
		{"loses with 428", answers(428, losesRace), verdict.NotApplied, "", 1, settings{"max": 10}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newService(t)
			s.firstWrite(func(body settings) int { return c.write(s, body) })
			id := s.approved("/min", 8, "/max", 48)
			s.gives(c.result, c.says)(s.apply(id))
			if c.result != verdict.Verified {
				s.gives(c.result, c.says)(s.apply(id))
				s.gives(verdict.OK, c.says)(s.guard.Show(t.Context(), id, ""))
				if last := s.notices[len(s.notices)-1]; len(s.notices) != 2 || !strings.Contains(last.Text, c.says) {
					t.Errorf("the notices are %+v", s.notices)
				}
			}
			s.ends(c.writes, c.ends)
		})
	}
}

func TestAnUndoThatIsNotAcceptedEscalates(t *testing.T) {
	t.Parallel()
	s := newService(t)
	s.onWrite = func(n int, body settings) int {
		if n == 2 {
			return http.StatusTooManyRequests
		}
		maps.Copy(s.saved, body)
		return http.StatusOK
	}
	id := s.approved("/max", 48)
	s.gives(verdict.Escalated, "not accepted")(s.apply(id))
	s.gives(verdict.Compensated, "stay stopped")(s.rollback(id))
	s.ends(3, settings{"max": 32})
}

func TestAnUndoThatProvesNothingEscalates(t *testing.T) {
	t.Parallel()
	for says, firstUndo := range map[string]int{
		"nothing shows that the undo was carried out": http.StatusAccepted,
		"someone else may have written in between":    http.StatusConflict,
	} {
		s := newService(t)
		s.onWrite = func(n int, body settings) int {
			switch {
			case n == 2:
				return firstUndo
			case n == 3:
				s.land(body)
			case firstUndo == http.StatusConflict:
				s.later(settleTime*3/2, func() { s.land(body) })
			}
			return http.StatusOK
		}
		s.gives(verdict.Escalated, says)(s.apply(s.approved("/max", 48)))
	}
}

func TestHiddenFieldsSurviveAndStayHidden(t *testing.T) {
	t.Parallel()
	const password, licence = "correct horse battery", "plain-looking-value"
	for _, key := range []string{"ignore: [/password, /licence, /version]", "only: [/min, /max]"} {
		t.Run(key, func(t *testing.T) {
			s := newService(t, append([]string{"allow:", key + "\nallow:"}, wholeDocument...)...)
			s.land(settings{"password": password, "licence": licence, "version": 1.0})
			// The service compares the version in the body and swaps, as Kubernetes does.
			s.onWrite = func(_ int, body settings) int {
				if body["version"] != s.live["version"] {
					return http.StatusConflict
				}
				version := s.live["version"].(float64) + 1
				s.live, s.saved = settings{}, settings{}
				s.land(body)
				s.land(settings{"version": version, "max": min(body["max"].(float64), 56)})
				return http.StatusOK
			}
			capped := s.approved("/max", 60)
			outcomes := []*Outcome{
				s.gives(verdict.Planned)(s.guard.Plan(t.Context(), Input{ID: capped})),
				s.gives(verdict.Compensated)(s.apply(capped)),
			}
			id := s.approved("/max", 48)
			outcomes = append(
				outcomes,
				s.gives(verdict.Verified)(s.apply(id)),
				s.gives(verdict.Compensated)(s.rollback(id)),
			)
			s.ends(4, settings{"max": 32, "version": 5, "password": password, "licence": licence, "require_auth": true})

			said := s.log() + fmt.Sprint(s.notices) + string(document.Canonical(outcomes))
			said += fmt.Sprint(outcomes[1].Steps, outcomes[2].Steps, outcomes[3].Steps)
			if strings.Contains(said, password) || strings.Contains(said, licence) {
				t.Errorf("a hidden value is in %s", said)
			}
		})
	}
}

func TestOthersCannotReadTheLog(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	s := newService(t)
	id := s.approved("/max", 48)
	for _, c := range []struct{ set, want os.FileMode }{{0, 0o600}, {0o644, 0o600}, {0o640, 0o640}} {
		if c.set != 0 {
			s.must(os.Chmod(s.path(receipt.File), c.set))
			s.gives(verdict.Approved)(s.approve(id))
		}
		if info, err := os.Stat(s.path(receipt.File)); err != nil || info.Mode() != c.want {
			t.Errorf("after %v the log is %v, %v", c.set, info.Mode(), err)
		}
	}
}

func TestRollback(t *testing.T) {
	t.Parallel()
	outage := func(s *service) string {
		s.readable = func() bool { return s.live["max"] != 60.0 }
		id := s.approved("/max", 60)
		s.gives(verdict.Escalated, "HTTP 503")(s.apply(id))
		return id
	}
	t.Run("leaves what has moved since", func(t *testing.T) {
		s := newService(t, wholeDocument...)
		id := s.approved("/max", 48)
		s.gives(verdict.Verified)(s.apply(id))
		s.land(settings{"min": 6, "max": 40})
		s.gives(verdict.Recompute, "/max went from 48 to 40")(s.rollback(id))
		s.land(settings{"max": 48})
		s.gives(verdict.Compensated, "/min went from 4 to 6")(s.rollback(id))
		s.ends(2, settings{"min": 6, "max": 32})
	})
	t.Run("takes out its own entry of a list", func(t *testing.T) {
		s := newService(t, append([]string{
			"allow:",
			"allow:\n  - {op: add, path: /hosts/-}",
			"postcondition: {",
			"postcondition: {hosts: {path: /hosts, is: requested}, ",
		}, wholeDocument...)...)
		s.land(settings{"hosts": []string{"a"}})
		first := s.approved("/hosts/-", "b")
		s.gives(verdict.Verified)(s.apply(first))
		s.gives(verdict.Verified)(s.apply(s.approved("/hosts/-", "c")))
		s.gives(verdict.Compensated)(s.rollback(first))
		s.ends(3, settings{"hosts": []string{"a", "c"}})
	})
	t.Run("ends an outage", func(t *testing.T) {
		s := newService(t, "PATCH SERVER/state,", `PATCH SERVER/state, headers: {If-Match: "${etag}"},`)
		s.gives(verdict.Compensated, "last state on record")(s.rollback(outage(s)))
		s.ends(2, settings{"max": 32})
	})
	for _, hidden := range []string{"password", "note"} {
		hiding := append([]string{"allow:", "ignore: [/" + hidden + "]\nallow:"}, wholeDocument...)
		t.Run("ends an outage while it still knows the "+hidden, func(t *testing.T) {
			s := newService(t, hiding...)
			s.land(settings{hidden: "correct horse"})
			id := outage(s)
			s.ends(2, settings{"max": 32, hidden: "correct horse"})
			s.gives(verdict.Compensated)(s.rollback(id))
			s.ends(3, settings{"max": 32, hidden: "correct horse"})
		})
		t.Run("does not erase a "+hidden+" that it cannot read", func(t *testing.T) {
			s := newService(t, hiding...)
			s.land(settings{hidden: "correct horse"})
			id := s.approved("/max", 48)
			s.gives(verdict.Verified)(s.apply(id))
			s.readable = func() bool { return false }
			if _, err := s.rollback(id); !strings.Contains(fmt.Sprint(err), "would erase hidden fields") {
				t.Errorf("got %v", err)
			}
			s.ends(1, settings{hidden: "correct horse"})
		})
	}
}

func TestAPatchCannotDisplaceAHiddenField(t *testing.T) {
	t.Parallel()
	user := settings{"name": "eve"}
	for _, c := range []struct {
		op     document.Op
		result verdict.Result
	}{
		{document.Op{Op: document.Add, Path: "/users/-", Value: document.Of(user)}, verdict.Draft},
		{document.Op{Op: document.Replace, Path: "/db/main", Value: document.Of(user)}, verdict.Draft},
		{document.Op{Op: document.Add, Path: "/users/0", Value: document.Of(user)}, verdict.Block},
		{document.Op{Op: document.Remove, Path: "/users/0"}, verdict.Block},
		{document.Op{Op: document.Remove, Path: "/db/main"}, verdict.Block},
	} {
		rule := fmt.Sprintf("{op: %s, path: %s}", c.op.Op, c.op.Path)
		s := newService(t, append([]string{
			"allow:", "ignore: [/users/0/pin, /db/main/pin]\nallow:\n  - " + rule,
			"postcondition: {", `postcondition: {all: {path: "", is: requested}, `,
		}, wholeDocument...)...)
		ann := settings{"name": "ann", "pin": "4711"}
		s.land(settings{"users": []settings{ann, {"name": "bob"}}, "db": settings{"main": ann}})
		short := s.short()
		short.Change = []document.Op{c.op}
		said := string(document.Canonical(s.gives(c.result)(s.propose(short))))
		if strings.Contains(said, "lose or move the hidden field") != (c.result == verdict.Block) {
			t.Errorf("%s: %s", c.op, said)
		}
	}
}

func TestASchemaRecordsNoHiddenField(t *testing.T) {
	t.Parallel()
	const checks = `postcondition: {a: {path: /db, is: {type: object}}, b: {path: /db/licence, is: {type: string}}, `
	s := newService(t, "allow:", "ignore: [/db/licence]\nallow:", "postcondition: {", checks)
	s.land(settings{"db": settings{"licence": "plain-looking-value"}})
	s.gives(verdict.Verified)(s.apply(s.approved("/max", 48)))
	if strings.Contains(s.log(), "plain-looking-value") {
		t.Errorf("a hidden value is in %s", s.log())
	}
}

// TestSeededFaults has a target write late, in part or unseen, while guard crashes and someone else writes too. Once
// everything has landed, exit code 0 and exit code 5 must both have been true.
func TestSeededFaults(t *testing.T) {
	t.Parallel()
	runs := 160
	if testing.Short() {
		runs = 60
	}
	exits := map[int]int{}
	var counting sync.Mutex
	t.Run("all", func(t *testing.T) { // which returns once its seeds have run
		for seed := range runs {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				t.Parallel()
				exitCode := breakAtRandom(newService(t), rand.New(rand.NewPCG(uint64(seed), 0)))
				counting.Lock()
				defer counting.Unlock()
				exits[exitCode]++
			})
		}
	})
	// Escalating every run would keep both promises.
	t.Log("exit codes:", exits)
	if len(exits) > 1 && min(exits[0], exits[5]) < runs/10 {
		t.Errorf("too few runs end as 0 or 5: %v", exits)
	}
}

func breakAtRandom(s *service, random *rand.Rand) (exitCode int) {
	truth := maps.Clone(s.live) // as it was, and as other writers have left it
	otherWrites := func(values settings) {
		s.land(values)
		maps.Copy(truth, values)
	}
	s.onWrite = func(_ int, body settings) int { return s.misbehave(random, body, otherWrites) }
	id := s.approved("/min", 8, "/max", 48)
	if random.IntN(8) == 0 {
		s.later(time.Duration(random.Int64N(int64(3*settleTime))), func() { otherWrites(settings{"owner": "someone"}) })
	}
	var outcome *Outcome
	for attempt := 0; outcome == nil; attempt++ {
		crashIn := 0
		if attempt < 2 && random.IntN(4) == 0 {
			crashIn = 1 + random.IntN(14)
		}
		outcome = s.applyAndCrash(id, crashIn)
	}
	s.settleForGood()
	if outcome.ExitCode == 0 {
		maps.Copy(truth, settings{"min": 8.0, "max": 48.0})
	}
	if outcome.ExitCode != 6 && !maps.Equal(s.live, truth) {
		s.Errorf("%s left %v, want %v: %v", outcome.Result, s.live, truth, outcome.Steps)
	}
	for _, later := range s.writes[1:] {
		if later["max"] != 32.0 {
			s.Errorf("a second forward write: %v", s.writes)
		}
	}
	s.gives(verdict.OK)(s.guard.VerifyLog(""))
	return outcome.ExitCode
}

// misbehave handles one write or undo. The target keeps to what guard has to assume of it: a write that it has answered
// clearly lands within two settle times or before any later one, and an undo that it has accepted is not dropped.
func (s *service) misbehave(random *rand.Rand, body settings, otherWrites func(settings)) (status int) {
	pick := func(statuses ...int) int { return statuses[random.IntN(len(statuses))] }
	within := func(limit time.Duration) time.Duration { return time.Duration(random.Int64N(int64(limit))) }
	unclear := pick(http.StatusAccepted, http.StatusInternalServerError, hangUp)
	first, rest := settings{"min": body["min"]}, settings{"max": body["max"]}
	switch random.IntN(12) {
	case 0: // late
		s.later(within(2*settleTime), func() { s.land(body) })
	case 1: // very late
		s.later(within(time.Hour), func() { s.land(body) })
		return unclear
	case 2: // half now, and half late
		s.land(first)
		s.later(within(2*settleTime), func() { s.land(rest) })
	case 3: // half now, and half very late
		s.land(first)
		s.later(within(5*settleTime), func() { s.land(rest) })
		return unclear
	case 4: // hidden until a restart
		maps.Copy(s.saved, body)
		return pick(http.StatusOK, http.StatusBadRequest, unclear)
	case 5: // half hidden
		s.land(first)
		maps.Copy(s.saved, rest)
	case 6: // capped
		s.land(settings{"min": body["min"], "max": min(body["max"].(float64), 40)})
	case 7: // with a side effect
		s.land(body)
		s.land(settings{"require_auth": false})
	case 8: // a lost race
		otherWrites(settings{"max": 10.0})
		return pick(http.StatusConflict, http.StatusPreconditionFailed)
	case 9: // not at all
		return pick(http.StatusForbidden, http.StatusBadRequest, unclear)
	default:
		s.land(body)
		return pick(http.StatusOK, http.StatusOK, http.StatusOK, unclear)
	}
	return http.StatusOK
}
