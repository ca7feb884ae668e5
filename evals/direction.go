package evals

import "slices"

// LowerIsBetter takes a metric's direction from the file, else from the known metrics, else from its thresholds.
func LowerIsBetter(run *Run, thresholds []Threshold, metric string) bool {
	if lower, shown := run.LowerIsBetter[metric]; shown {
		return lower
	}
	if lower, known := KnownDirection(metric); known {
		return lower
	}
	for _, threshold := range slices.Concat(run.Thresholds, thresholds) {
		if MetricName(threshold.Metric) == metric && threshold.Operator != "==" {
			return threshold.IsCeiling()
		}
	}
	return false
}
