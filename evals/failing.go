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
