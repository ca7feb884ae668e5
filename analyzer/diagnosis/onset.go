package diagnosis

import (
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
)

// findOnset walks back from the newest run for as long as runs are nearer to it than to the baseline. It is nil for
// a series with no earlier run.
func findOnset(s *evals.Series, change evals.MetricChange) *Onset {
	measure := gaugeOf(s.Newest(), change)
	baseline := change.Earlier[len(change.Earlier)-1]
	good, bad := measure(baseline), measure(s.Newest())
	if change.Baseline == evals.RollingBaseline { // a mild drop joins that baseline, so its last run may be bad
		good = measure(change.Earlier[0])
	}
	if len(s.Runs) == 1 || math.IsNaN(good) || math.IsNaN(bad) || good == bad {
		return nil
	}
	onset := &Onset{FirstBad: refTo(s.Newest()), BadRuns: 1}
	for _, run := range slices.Backward(s.Runs[:len(s.Runs)-1]) {
		switch value := measure(run); {
		case change.Baseline == evals.CommittedBaseline && run.Time.Before(baseline.Time):
			onset.LastGood = new(refTo(baseline))
			return onset
		case math.IsNaN(value):
		case math.Abs(value-good) <= math.Abs(value-bad):
			onset.LastGood = new(refTo(run))
			return onset
		default:
			onset.FirstBad = refTo(run)
			onset.BadRuns++
		}
	}
	return onset
}

// gaugeOf returns what tells a bad run from a good one most clearly: its score on the cases that broke, else on the
// slice that fell, else overall. That is NaN for a run that cannot tell.
func gaugeOf(newest *evals.Run, change evals.MetricChange) func(*evals.Run) float64 {
	broken := map[uint64]bool{}
	for _, firstRow := range change.AllBroken {
		broken[newest.Rows.Input[firstRow]] = true
	}
	delete(broken, 0)
	slice, isLocal := mainSlice(change)
	return func(run *evals.Run) float64 {
		var scores []float64
		tagged := run.Rows.Tags[slice.Tag]
		for position, input := range run.Rows.Input {
			_, inSlice := slices.BinarySearch(tagged, int32(position))
			if broken[input] || len(broken) == 0 && (inSlice || !isLocal) {
				scores = append(scores, scoreAt(run, change.Metric, position))
			}
		}
		value, found := evals.Mean(scores)
		if !found && len(broken) == 0 && !isLocal {
			value, found = run.Value(change.Metric)
		}
		if !found {
			return math.NaN()
		}
		return value
	}
}

func scoreAt(run *evals.Run, metric string, position int) float64 {
	switch column := run.Rows.Scores[metric]; {
	case column != nil:
		return column.Values[position]
	case metric != evals.Answered:
		return math.NaN()
	case run.Rows.Errored[position]:
		return 0
	}
	return 1
}
