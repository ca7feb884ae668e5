package evals

import "slices"

// WasBetter reports whether every recent run of a series is a drop of ThresholdDrop from an earlier one, in the same
// metric. It looks at aggregates alone: it only says whether the runs in between are worth reading and comparing.
func (c Config) WasBetter(earlier *Run, recent, baselines []*Run, thresholds []Threshold) bool {
	hasBetter := slices.ContainsFunc(earlier.MetricNames(), func(metric string) bool {
		before, _ := earlier.Value(metric)
		sign := 1.0
		if LowerIsBetter(earlier, thresholds, c, metric) {
			sign = -1
		}
		holdsUp := func(run *Run) bool {
			after, has := run.Value(metric)
			return !has || sign*(before-after) <= c.ThresholdDrop*max(before, -before)-slack || after == before
		}
		return KindOf(metric) != OtherMetric && len(recent) > 0 && !slices.ContainsFunc(recent, holdsUp)
	})
	return hasBetter && !slices.ContainsFunc(baselines, func(baseline *Run) bool { // accepting one starts afresh
		return predates(earlier, baseline) && Key(baseline) == Key(earlier)
	})
}
