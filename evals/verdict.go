package evals

import "math"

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

// CountsPasses reports whether the runner passed or failed each row. If not, ItemsPassed counts those it answered.
func (r *Run) CountsPasses() bool {
	return r.ItemsTotal > 0 && (r.VerdictFromRows || r.Rows.Scores[PassRate] != nil)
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
