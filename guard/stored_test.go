package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// stored is a signed log with every event, as the first release wrote it. It must never be regenerated.
var stored = Guard{
	Dir:    filepath.Join("testdata", "stored"),
	Getenv: func(string) string { return "" },
	Clock:  SystemClock{},
}

func TestStoredReceiptsOpen(t *testing.T) {
	if outcome, err := stored.VerifyLog(""); err != nil || outcome.Result != verdict.OK || outcome.Head.Seq != 24 {
		t.Fatalf("%+v, %v", outcome, err)
	}
	s, err := stored.read()
	if err != nil {
		t.Fatal(err)
	}
	var states []string
	for _, c := range s.Candidates {
		outcome, err := s.Describe(c, c.Proposed)
		if err != nil {
			t.Fatal(err)
		}
		states = append(states, fmt.Sprint(c.ID, " ", c.State(), " ", outcome.Review.Changes))
	}
	want := []string{
		"capped compensated [/pool_max: 32 -> 60]",
		"refused rejected [/pool_max: 32 -> 40]",
		"good verified [/pool_max: 32 -> 48]",
	}
	if !slices.Equal(states, want) {
		t.Errorf("the candidates are %q", states)
	}
	// If a release hashed the same policy differently, every stored pin and approval would stop matching.
	if now := s.Policies[0].Stamp; now != s.Pinned(now.PolicyID) {
		t.Errorf("the policy is now %+v", now)
	}
	if stops, err := s.Stops(); err != nil || len(stops) > 0 {
		t.Errorf("its resume no longer counts: %v, %v", stops, err)
	}
}

// The sample has the receipts that came with notify, and an undo that records its goal. It must never be regenerated.
func TestStoredNoticesOpen(t *testing.T) {
	g := stored
	g.Dir += "-notify"
	s, err := g.read()
	if err != nil {
		t.Fatal(err)
	}
	c := s.Candidate("capped")
	rows, err := s.RowsOf(c)
	if err != nil || c.Result != verdict.Compensated || c.Notified != 11 || s.Policies[0].Stamp != s.Pinned("db-pool") {
		t.Fatalf("%+v, %v", c, err)
	}
	undo, err := receipt.Last[receipt.Compensation](rows, receipt.CompensationStarted)
	if err != nil || undo.Goal.String() != `{"pool_max":32}` {
		t.Errorf("%+v, %v", undo, err)
	}
}

// longLog makes a guard folder whose log repeats the stored receipts under new ids.
func longLog(b *testing.B, receipts int) Guard {
	var rows []receipt.Row
	err := stored.Receipts("good", func(row *receipt.Row) error {
		rows = append(rows, row.With(row.Event, row.Detail))
		return nil
	})
	g := Guard{Dir: b.TempDir(), Getenv: stored.Getenv, Clock: stored.Clock}
	if err == nil {
		err = g.makeFolders()
	}
	if err != nil {
		b.Fatal(err)
	}
	var log []byte
	prev := document.FormatHash([32]byte{})
	for i := range receipts {
		row := rows[i%len(rows)]
		row.Seq, row.Prev, row.CandidateID = i+1, prev, fmt.Sprint("c", i/len(rows))
		line := document.Canonical(row)
		log, prev = append(append(log, line...), '\n'), document.HashBytes(line)
	}
	if err := os.WriteFile(filepath.Join(g.Dir, receipt.File), log, 0o644); err != nil {
		b.Fatal(err)
	}
	return g
}

// BenchmarkOpen is what every command pays before its first step.
func BenchmarkOpen(b *testing.B) {
	for _, receipts := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint(receipts, " receipts"), func(b *testing.B) {
			g := longLog(b, receipts)
			for b.Loop() {
				if _, err := g.open(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The sample has a lost race, a refusal and an undo in doubt, under a policy with only, refused and approval.always.
// It must never be regenerated.
func TestStoredRepliesOpen(t *testing.T) {
	g := stored
	g.Dir += "-replies"
	s, err := g.read()
	if err != nil {
		t.Fatal(err)
	}
	if now := s.Policies[0].Stamp; now != s.Pinned(now.PolicyID) {
		t.Errorf("the policy is now %+v", now)
	}
	var got []string
	for _, c := range s.Candidates {
		rows, err := s.RowsOf(c)
		if err != nil {
			t.Fatal(err)
		}
		reply, err := receipt.Last[receipt.Reply](rows, receipt.WriteExecuted)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(c.State(), " ", reply.Lost, reply.Refused))
		if c.Undos > 0 {
			undo, err := receipt.Last[receipt.Compensation](rows, receipt.CompensationStarted)
			got = append(got, fmt.Sprint(undo.Doubt, " ", err))
		}
	}
	want := []string{
		"not_applied true false", "not_applied false true",
		"escalated false false", "the write may yet land, whole or in part (HTTP 500) <nil>",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
