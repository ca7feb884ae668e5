package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
)

// mostRowsAtFault bounds Finding.Rows, whose text is read again.
const mostRowsAtFault = 100

// worstRows returns the positions of the rows with a bad score for a metric, the worst first.
func worstRows(run *evals.Run, metric string, lowerIsBetter bool, isBad func(score float64) bool) []int {
	scores := cmp.Or(run.Rows.Scores[metric], &evals.Scores{}).Values
	var positions []int
	for position, score := range scores {
		if !math.IsNaN(score) && isBad(score) {
			positions = append(positions, position)
		}
	}
	slices.SortStableFunc(positions, func(a, b int) int {
		if lowerIsBetter {
			a, b = b, a
		}
		return cmp.Compare(scores[a], scores[b])
	})
	return firstRows(positions)
}

// failedRows returns the positions of the rows that a run's runner failed, or that score badly if it fails none.
func failedRows(p *Pass, run *evals.Run) (positions []int) {
	marks := evals.NewPassMarks(run, nil, p.Gate.Thresholds, p.Config.Regression)
	for position := range run.Rows.Len() {
		if outcome, _ := marks.OfCase(&run.Rows, []int32{int32(position)}); outcome == evals.Failed {
			positions = append(positions, position)
		}
	}
	return firstRows(positions)
}

func firstRows(positions []int) []int { return positions[:min(len(positions), mostRowsAtFault)] }
