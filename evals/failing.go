package evals

import (
	"cmp"
	"slices"
)

// FailingCases returns, in the run's order, a row that shows the failure of each case that fails in any draw. The
// baseline, which may be nil, tells whether the ids are those of cases or of draws.
func (marks PassMarks) FailingCases(run, baseline *Run) (positions []int) {
	rows, anyFails := &run.Rows, false
	for position := 0; position < rows.Len() && !anyFails; position++ {
		anyFails = marks.ofRow(rows, position) == Failed
	}
	if !anyFails { // which spares a large run the sorting
		return nil
	}
	for draws := range Pairs(run, cmp.Or(baseline, run)) {
		if outcome, position := marks.OfCase(rows, draws); outcome == Failed {
			positions = append(positions, position)
		}
	}
	slices.Sort(positions)
	return positions
}

// FailingRows is the rows of a run that its runner failed, by how their cases did in a baseline.
type FailingRows struct {
	PassedBefore int // in most of the baseline's draws
	FailedBefore int
	New          int // the baseline lacks the case
}

// SortFailingRows is for a run whose runner says of each row whether it passed.
func SortFailingRows(run, baseline *Run) (failing FailingRows) {
	var runnersOwn PassMarks
	count := func(rows *Rows, draws []int32, outcome Outcome) (n int) {
		for _, draw := range draws {
			if runnersOwn.ofRow(rows, int(draw)) == outcome {
				n++
			}
		}
		return n
	}
	for now, before := range Pairs(run, baseline) {
		switch failed := count(&run.Rows, now, Failed); {
		case len(before) == 0:
			failing.New += failed
		case 2*count(&baseline.Rows, before, Passed) > len(before):
			failing.PassedBefore += failed
		default:
			failing.FailedBefore += failed
		}
	}
	return failing
}
