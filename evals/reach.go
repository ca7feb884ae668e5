package evals

import "slices"

// WasBetter reports whether every recent run of a series is a drop of ThresholdDrop from an earlier one, in the same
// metric. It looks at aggregates alone: it only says whether the runs in between are worth reading and comparing.
func (c Config) WasBetter(earlier *Run, recent, baselines []*Run, thresholds []Threshold) bool {
	hasBetter := slices.ContainsFunc(earlier.MetricNames(), func(metric string) bool {
		before, _ := earlier.Value(metric)
		isPast := func(sign float64) bool {
			return !slices.ContainsFunc(recent, func(run *Run) bool {
				after, has := run.Value(metric)
				return !has || sign*(before-after) <= c.ThresholdDrop*max(before, -before)-slack || after == before
			})
		}
		isAbove, isBelow := isPast(1), isPast(-1)
		if isAbove == isBelow || KindOf(metric) == OtherMetric { // in that order, since names are slow to work out
			return false
		}
		return isBelow == LowerIsBetter(earlier, thresholds, c, metric)
	})
	return hasBetter && !slices.ContainsFunc(baselines, func(baseline *Run) bool { // accepting one starts afresh
		return predates(earlier, baseline) && Key(baseline) == Key(earlier)
	})
}
