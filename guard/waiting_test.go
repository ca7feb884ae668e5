package guard

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/verdict"
)

func (s *service) shows(phrases ...string) {
	s.Helper()
	s.gives(verdict.OK, phrases...)(s.guard.Show(s.Context(), "", ""))
}

func (s *service) hasTold(events ...string) {
	s.Helper()
	var got []string
	for _, n := range s.notices {
		got = append(got, n.Event)
	}
	if !slices.Equal(got, events) {
		s.Errorf("the notices are %+v, want %v", s.notices, events)
	}
}

func TestADraftWaitsForAPerson(t *testing.T) {
	s := newService(t)
	id := s.gives(verdict.Draft, "lead@example.com has run")(s.propose(s.short("/max", 48))).CandidateID
	s.gives(verdict.Draft)(s.apply(id))
	s.hasTold(draftWaits)
	command := "agentops guard approve " + id + " --dir " + ShellWord(s.guard.Dir) + " --key "
	if text := s.notices[0].Text; !strings.Contains(text, command) || !strings.Contains(text, "/max from 32 to 48") {
		t.Errorf("the notice says %s", text)
	}
	s.shows(`"for":"lead@example.com"`, "needs an approval")

	s.gives(verdict.Approved)(s.approve(id))
	s.shows(`"for":"ops"`, `"state":"publish"`)
	s.Sleep(time.Hour)
	s.shows(`"for":"lead@example.com"`, `"state":"draft"`, "it expired at")
	s.gives(verdict.Draft, "expired")(s.apply(id))
	s.hasTold(draftWaits, draftWaits)

	s.Sleep(24 * time.Hour)
	s.shows(`"waiting":[]`)
	s.gives(verdict.OK, `"state":"stale"`)(s.guard.Show(t.Context(), id, ""))
	s.ends(0, nil)
}

func TestANoticeThatFailsIsTriedAgain(t *testing.T) {
	s := newService(t, "POST SERVER/notices", "POST SERVER/state")
	s.onWrite = func(int, settings) int { return http.StatusBadGateway }
	id := s.gives(verdict.Draft, "notify call failed", "owner@example.com")(s.propose(s.short("/max", 48))).CandidateID
	s.gives(verdict.Draft, "notify call failed")(s.apply(id))
}

func TestANoticeCarriesNoMarkup(t *testing.T) {
	s := newService(t, "/min, value: {type: integer}", "/min")
	s.gives(verdict.Draft)(s.propose(s.short("/min", "<!channel> [see](here)")))
	if text := s.notices[0].Text; strings.Contains(text, "<!") || strings.Contains(text, "](") {
		t.Errorf("the notice says %s", text)
	}
}

func TestAnInterruptedRunWaitsForItsOwner(t *testing.T) {
	s := newService(t)
	id := s.approved("/max", 48)
	s.applyAndCrash(id, 1)
	interrupted := []string{`"for":"owner@example.com"`, `"state":"interrupted"`, "agentops guard apply " + id}
	s.shows(interrupted...)
	// While its lock is held, only the time tells.
	unlock, err := s.guard.lock(t.Context(), "pool")
	s.must(err)
	s.shows(`"waiting":[]`, `"state":"pending"`)
	s.Sleep(2 * settleTime)
	s.shows(interrupted...)
	unlock()
	for range 2 {
		s.gives(verdict.Recompute, "was interrupted")(s.propose(s.short("/min", 8)))
	}
	s.hasTold(draftWaits, runInterrupted)
	s.gives(verdict.Verified)(s.apply(id))
	s.hasTold(draftWaits, runInterrupted, runInterrupted)
	s.ends(1, settings{"max": 48})
}

func TestAHeldLockAsksToRecompute(t *testing.T) {
	s := newService(t)
	id := s.approved("/max", 48)
	unlock, err := s.guard.lock(t.Context(), "pool")
	s.must(err)
	s.gives(verdict.Recompute, "has held the target for 10s")(s.apply(id))
	unlock()
	s.gives(verdict.Verified)(s.apply(id))
}

func TestARejectionBindsTheChange(t *testing.T) {
	s := newService(t, "per: candidate", "per: policy")
	s.standing()
	risky := s.short("/max", 48)
	risky.Risk = candidate.HighRisk
	rejected := s.gives(verdict.Draft)(s.propose(risky)).CandidateID
	s.gives(verdict.Rejected)(s.guard.Reject(rejected, Signing{Key: s.key}))

	// Another change goes through, and gives the target another hash.
	s.gives(verdict.Verified)(s.guard.Apply(t.Context(), Input{Short: s.short("/min", 6)}))
	var id string
	for _, change := range [][]any{{"/max", 48, "/min", 8}, {"/max", 50, "/max", 48}, {"/max", 48}} {
		again := s.short(change...)
		again.Risk, again.Supersedes = "low", id
		id = s.gives(
			verdict.Draft,
			"rejected, as "+rejected,
		)(
			s.guard.Apply(t.Context(), Input{Short: again}),
		).CandidateID
	}
	s.gives(verdict.Approved, "rejected before")(s.approve(id))
	s.gives(verdict.Verified)(s.apply(id))
	s.ends(2, settings{"min": 6, "max": 48})
}

func TestAPolicyMarksPathsThatNeedAPerson(t *testing.T) {
	s := newService(t, "per: candidate", "always: [/max], per: policy")
	s.standing()
	s.gives(verdict.Verified)(s.guard.Apply(t.Context(), Input{Short: s.short("/min", 6)}))
	short := s.short("/max", 48)
	short.Risk = "low"
	s.gives(verdict.Draft, "/max, for which the policy always asks")(s.guard.Apply(t.Context(), Input{Short: short}))
	s.ends(1, settings{"max": 32})
}

func TestShortProposal(t *testing.T) {
	for name, c := range map[string]struct {
		edit   func(*service, *ShortProposal)
		result verdict.Result
		says   string
	}{
		"the target has moved": {
			func(s *service, _ *ShortProposal) { s.land(settings{"min": 5}) },
			verdict.Recompute, "/min went from 4 to 5",
		},
		"a hash of nothing": {
			func(_ *service, p *ShortProposal) { p.Hash = "sha256:0" },
			verdict.Recompute, "now has the hash",
		},
		"a value out of range": {
			func(_ *service, p *ShortProposal) { p.Change[0].Value = document.Of(65) },
			verdict.Block, "65 is greater than 64",
		},
		"a path with no place": {
			func(_ *service, p *ShortProposal) { p.Change[0].Path = "/a/b" },
			verdict.Block, "fits no allow rule",
		},
		"no value": {
			func(_ *service, p *ShortProposal) { p.Change[0].Value = document.Value{} },
			verdict.Block, "value: is required",
		},
		"one source": {
			func(_ *service, p *ShortProposal) { p.Evidence = p.Evidence[:1] },
			verdict.Recompute, "has 1 source",
		},
		"a secret": {
			func(_ *service, p *ShortProposal) { p.Reason = "password=hunter22" },
			verdict.Block, "looks like a secret",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newService(t)
			short := s.short("/max", 48)
			c.edit(s, short)
			first := s.gives(c.result, c.says)(s.propose(short))
			if again := s.gives(c.result)(s.propose(short)); again.CandidateID != first.CandidateID {
				t.Errorf("the same proposal is %s and %s", first.CandidateID, again.CandidateID)
			}
			if strings.Contains(s.log(), "hunter22") {
				t.Error("the log has the secret")
			}
		})
	}
}

func TestABlockedCandidateShowsItsDiff(t *testing.T) {
	s := newService(t)
	id := s.gives(verdict.Block)(s.propose(s.short("/max", 65))).CandidateID
	s.gives(verdict.OK, `"diff":[{"after":65,"before":32,"path":"/max"}]`)(s.guard.Show(t.Context(), id, ""))
}

func TestAStopThatStopsNothingIsAnError(t *testing.T) {
	s := newService(t)
	if _, err := s.guard.Stop("pol"); !strings.Contains(fmt.Sprint(err), `the nearest is "pool"`) {
		t.Errorf("got %v", err)
	}
	s.shows(`"stops":[]`)

	workspace := t.TempDir()
	s.must(os.CopyFS(filepath.Join(workspace, DefaultDir), os.DirFS(s.guard.Dir)))
	s.must(os.Mkdir(filepath.Join(workspace, "src"), 0o755))
	t.Chdir(filepath.Join(workspace, "src"))
	s.guard.Dir = DefaultDir
	if _, err := s.guard.Stop("pol"); !strings.Contains(fmt.Sprint(err), "agentops guard stop pool --dir ") {
		t.Errorf("got %v", err)
	}
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("it made %v", entries)
	}
}
