package evals

import (
	"slices"
)

// Comparison is two runs side by side.
type Comparison struct {
	Before, After *Run
	// Changes has every metric of both, by name. Its Rows are those that moved most, either way, and its Grade is the
	// one that a check would give if Before were the baseline.
	Changes      []MetricChange
	Lost, Gained []string // the metrics that only Before, or only After, has
	SharedInputs int      // the cases that pair
}

// Compare measures every metric of a run against an earlier one.
func Compare(before, after *Run, thresholds []Threshold, policy Policy) Comparison {
	return CompareEach([]Comparison{{Before: before, After: after}}, thresholds, policy)[0]
}

// CompareEach completes comparisons that have only their runs. Like the series of a check, they share one budget of
// false alarms.
func CompareEach(comparisons []Comparison, thresholds []Threshold, policy Policy) []Comparison {
	cr := newComparer(Results{}, thresholds, policy, 0)
	trials := make([]*trial, len(comparisons))
	for i, c := range comparisons {
		trials[i] = cr.newTrial(cr.view(c.After), []baseline{{runs: []*view{cr.view(c.Before)}}})
	}
	shared := budgetOf(trials...)
	for i, t := range trials {
		comparisons[i] = cr.compare(t, shared)
	}
	return comparisons
}

func (cr *comparer) compare(t *trial, shared budget) Comparison {
	only := t.baselines[0]
	before := only.runs[0]
	comparison := Comparison{Before: before.Run, After: t.run.Run}
	byID := cr.casesOf(t.run).idsAgree(cr.casesOf(before))
	comparison.SharedInputs = t.run.match(t.run.cases.index(byID), before.cases.index(byID)).shared

	graded := t.contrasts()
	for _, metric := range metricsToCompare(t.run, t.baselines) {
		i := slices.IndexFunc(graded, func(c *contrast) bool { return c.Metric == metric })
		if i >= 0 {
			comparison.Changes = append(comparison.Changes, graded[i].sideBySide(shared))
		} else if c := cr.newContrast(t.run, only, metric); c != nil {
			change := c.sideBySide(shared)
			change.Grade = Grade{}
			comparison.Changes = append(comparison.Changes, change)
		} else if slices.Contains(t.run.metrics, metric) {
			comparison.Gained = append(comparison.Gained, metric)
		}
	}
	comparison.Lost = slices.DeleteFunc(slices.Clone(before.metrics), func(metric string) bool {
		return slices.ContainsFunc(comparison.Changes, func(c MetricChange) bool { return c.Metric == metric })
	})
	nameCases(comparison.After, comparison.Changes)
	return comparison
}

func (c *contrast) sideBySide(shared budget) MetricChange {
	change := c.withGain(c.graded(shared.of(c)), shared.of(c))
	change.Broken, change.Fixed = c.brokenAndFixed()
	if KindOf(c.Metric) != OtherMetric || change.Reported() && IsUsage(c.Metric) {
		change.Rows = c.movedCases()
	}
	return change
}
