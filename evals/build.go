package evals

import (
	"slices"
)

// Build returns the series of some runs, each cut to its newest lookbackRuns, with the current ones assessed.
func Build(results Results, thresholds []Threshold, policy Policy, lookbackRuns int) []*Series {
	cr := newComparer(results, thresholds, policy, lookbackRuns)
	all := Assemble(results)
	cr.assessCurrent(all)
	for _, s := range all {
		s.Runs = slices.Clip(s.Runs[max(0, len(s.Runs)-lookbackRuns):])
	}
	return all
}

// assessCurrent holds all the current series to one budget, so that more suites do not mean more false alarms.
func (cr *comparer) assessCurrent(all []*Series) {
	findShortfalls(all)
	var current []*Series
	var trials []*trial
	for _, s := range all {
		if s.Current {
			current, trials = append(current, s), append(trials, cr.newestTrial(s))
		}
	}
	shared := budgetOf(trials...)
	for i, s := range current {
		s.Assessment = trials[i].assess(shared)
		if s.Committed == nil {
			s.Shortfall = trials[i].rollingShortfall()
		}
	}
}

// Trend is a whole series, with each run assessed as it would be if it were the newest.
type Trend struct {
	*Series
	Points []Assessment // one for each of Runs; empty but for the last
}

// Trends is Build for charts: it cuts no series, and assesses the last runs of each. A run from before the committed
// baseline is not held to it, unless it is still the newest.
func Trends(results Results, thresholds []Threshold, policy Policy, lookbackRuns, last int) []Trend {
	cr := newComparer(results, thresholds, policy, lookbackRuns)
	all := Assemble(results)
	cr.assessCurrent(all)
	var trends []Trend
	for _, s := range all {
		r := rolling{comparer: cr, committed: s.Committed}
		points := make([]Assessment, len(s.Runs))
		for i, run := range s.Runs {
			t := r.trial(run, run == s.Newest())
			if i >= len(s.Runs)-last {
				points[i] = t.assess(budgetOf(t))
			}
			r.pass(t)
		}
		if s.Current {
			points[len(points)-1] = s.Assessment
		}
		trends = append(trends, Trend{s, points})
	}
	return trends
}
