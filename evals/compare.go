package evals

import (
	"slices"
)

// Comparison is two runs side by side.
type Comparison struct {
	Before, After *Run
	// Changes has every metric of both, by name. Its Rows are those that moved most, either way, and only a quality
	// metric has a Level: the one that the gate would give if Before were the baseline.
	Changes      []MetricChange
	Lost, Gained []string // the metrics that only Before, or only After, has
	SharedInputs int
}

// Compare measures every metric of a run against an earlier one.
func Compare(before, after *Run, thresholds []Threshold, config Config) Comparison {
	j := newComparer(Results{}, thresholds, config, 0)
	old, run := j.view(before), j.view(after)
	only := baseline{runs: []*view{old}}
	alpha := alphaOf(j.contrasts(run, []baseline{only}))
	comparison := Comparison{Before: before, After: after, SharedInputs: run.overlap(old).shared}
	for _, metric := range after.MetricNames() {
		c := newContrast(run, only, metric, LowerIsBetter(after, thresholds, metric))
		if c == nil {
			comparison.Gained = append(comparison.Gained, metric)
			continue
		}
		change := j.grade(c, alpha)
		if !slices.Contains(run.quality, metric) || !config.Watches(metric) {
			change.Level = Fine
		}
		if change.Rows = nil; KindOf(metric) != OtherMetric {
			change.Rows = c.movedRows()
		}
		comparison.Changes = append(comparison.Changes, change)
	}
	comparison.Lost = slices.DeleteFunc(before.MetricNames(), func(metric string) bool {
		return slices.ContainsFunc(comparison.Changes, func(c MetricChange) bool { return c.Metric == metric })
	})
	ShowInputs(after, comparison.Changes)
	return comparison
}
