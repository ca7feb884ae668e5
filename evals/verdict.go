package evals

import (
	"math"
	"strings"
)

// DeriveVerdict is for a runner that stores none: such a run has failed only if most of its rows did.
func (r *Run) DeriveVerdict(passed, total int) {
	r.ItemsPassed = passed
	r.VerdictFromRows = true
	switch {
	case 2*passed < total:
		r.Verdict = VerdictFailed
	case passed < total:
		r.Verdict = VerdictSomeRowsFailed
	default:
		r.Verdict = VerdictPassed
	}
}

// CountsPasses reports whether ItemsPassed means what it says. A runner that passes or fails no row has only answered.
func (r *Run) CountsPasses() bool {
	hasOwnCount := strings.HasPrefix(r.Runner, "agentops") && r.Verdict != VerdictUnknown
	return r.ItemsTotal > 0 && (r.VerdictFromRows || r.Rows.Scores[PassRate] != nil || hasOwnCount)
}

// countPasses derives the verdict from the rows. Without a verdict on each row, it counts those that were answered.
// A row that the evaluator failed on is neither a pass nor a failure.
func (r *Run) countPasses() {
	passes := r.Rows.Scores[PassRate]
	passed, total := 0, 0
	for position, errored := range r.Rows.Errored {
		switch {
		case passes == nil && !errored, passes != nil && passes.Values[position] == 1:
			passed++
			total++
		case passes == nil, !math.IsNaN(passes.Values[position]), errored:
			total++
		}
	}
	r.ItemsPassed = passed
	if passes != nil {
		r.DeriveVerdict(passed, total)
	}
}
