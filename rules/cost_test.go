package rules

import (
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

func (tables) Cost() (Rule, []example) {
	rows := scoreRows
	tokens := func(before, after []float64, options ...fakerun.Option) given {
		return againstBaseline(evals.Tokens, before, after, options...)
	}
	allowing := func(rise float64) given { return configured(func(c *Config) { c.Cost.ThresholdRise = rise }) }
	spend := fires(Critical).
		saying("rose from 0.0002 to 0.0004").
		saying("100% more").
		with("its id", func(f Finding) bool { return f.ID == "cost.spend" })
	cachedForFree := scoredRun(9, evals.Cost, rows(0, 19, 0.01, 1), fakerun.Committed, fromCache)
	var reruns []*evals.Run
	for i, count := range rows(100, 3, 300, 20) {
		scores := fakerun.Scores{"fluency": rows(5, 4), evals.Tokens: rows(count, 4)}
		reruns = append(reruns, fakerun.New(float64(30-i), scores))
	}
	return costRule, []example{
		{"none recorded", scoreHistory("fluency", 5, 5, 5), notApplicable},
		{"a small rise", tokens(rows(100, 20), rows(124, 20)), passes},
		{"a quarter", tokens(rows(100, 20), rows(125, 20)), fires(Warning).saying("25% more")},
		{"a doubling", againstBaseline(evals.Cost, rows(0.0002, 20), rows(0.0004, 20)), spend},
		{"a fall", tokens(rows(100, 20), rows(10, 20)), passes},
		{"one long answer", tokens(rows(100, 20), rows(1000, 1, 100, 19)), passes},
		{"one so long that it doubles the mean", tokens(rows(100, 20), rows(3000, 1, 100, 19)), fires(Info)},
		{"dear cases added", tokens(rows(100, 20), rows(100, 20, 900, 10)), passes},
		{"too few cases to test", tokens(rows(100, 3), rows(250, 3)), fires(Critical)},
		{"a looser threshold", all(allowing(2), tokens(rows(100, 20), rows(250, 20))), passes},
		{"a baseline from a cache", withRuns(cachedForFree, scoredRun(1, evals.Cost, rows(0.01, 20))), passes},
		{"running again does not help", withRuns(reruns...), fires(Critical)},
	}
}
