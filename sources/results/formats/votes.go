package formats

import (
	"math"

	"github.com/agentops/agentops/evals"
)

// directionVotes counts, for each metric, the rows that show lower to be better, less those that show the opposite.
type directionVotes map[string]int

// add takes a row's word on a score. Passed is 1, 0 or NaN.
func (v directionVotes) add(metric string, score, threshold, passed float64) {
	switch {
	case math.IsNaN(score+threshold+passed) || score == threshold:
	case (score < threshold) == (passed == 1):
		v[metric]++
	default:
		v[metric]--
	}
}

// of returns whether lower is better, for the columns on which the rows agree.
func (v directionVotes) of(columns map[string]*evals.Scores) map[string]bool {
	lowerIsBetter := map[string]bool{}
	for name := range columns {
		if v[name] != 0 {
			lowerIsBetter[name] = v[name] > 0
		}
	}
	return lowerIsBetter
}
