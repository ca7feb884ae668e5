package evals

import (
	"slices"

	"github.com/agentops/agentops/evals/noise"
)

// budget is how many ways the false alarms of a check are split. Cost varies in nearly every run and seldom by enough
// to matter, so it takes no share from the scores.
type budget struct{ scores, costs int }

func budgetOf(trials ...*trial) budget {
	var b budget
	for _, t := range trials {
		b.scores += shares(t.scores)
		b.costs += shares(t.costs)
	}
	return budget{scores: max(b.scores, 1), costs: max(b.scores+b.costs, 1)}
}

func shares(byMetric [][]*contrast) int {
	var all []*noise.Evidence
	for _, c := range slices.Concat(byMetric...) {
		if c.testable {
			all = append(all, c.test().suite)
		}
	}
	return noise.Shares(all)
}

func (b budget) of(c *contrast) int {
	if c.isUsage {
		return b.costs
	}
	return b.scores
}
