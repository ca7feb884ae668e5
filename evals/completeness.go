package evals

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// Completeness is how much of a run was really scored.
type Completeness struct {
	Rows, Errored int // a row has errored if it, or any of its quality or harm scores, did
	Level         Level
	Gaps          []string // why it is not Fine; each continues the sentence "The run ..."
}

// Completeness counts the rows that errored. At Severe the run is critically incomplete.
func (r *Run) Completeness() Completeness {
	errored := r.ErroredRows()
	c := Completeness{Rows: len(errored)}
	for _, failed := range errored {
		if failed {
			c.Errored++
		}
	}
	gap := func(level Level, what string) { c.Level, c.Gaps = max(c.Level, level), append(c.Gaps, what) }
	if r.Unfinished != "" {
		gap(Severe, "did not finish ("+r.Unfinished+")")
	}
	if !slices.ContainsFunc(r.MetricNames(), func(metric string) bool { return KindOf(metric) != OtherMetric }) {
		gap(Severe, "has no quality or harm score at all")
	}
	if level := GapLevel(c.Errored, c.Rows); level != Fine {
		gap(level, fmt.Sprintf("has an error or a missing score in %d of %d rows", c.Errored, c.Rows))
	}
	return c
}

// ErroredRows marks the rows on which the agent or an evaluator gave an error.
func (r *Run) ErroredRows() []bool {
	errored := slices.Clone(r.Rows.Errored)
	for row, ungraded := range r.Rows.Ungraded {
		errored[row] = errored[row] || ungraded
	}
	for metric, scores := range r.Rows.Scores {
		if slices.Contains(scores.Errored, true) && KindOf(metric) != OtherMetric {
			for row, failed := range scores.Errored {
				errored[row] = errored[row] || failed
			}
		}
	}
	return errored
}

// GapLevel grades a part that is missing from a whole: over a tenth is Mild, and over half is Severe.
func GapLevel(missing, total int) Level {
	switch {
	case 2*missing > total:
		return Severe
	case 10*missing > total:
		return Mild
	}
	return Fine
}

// MetricNames lists, in order, the metrics that have an aggregate or a scored row.
func (r *Run) MetricNames() []string {
	names := slices.Collect(maps.Keys(r.Metrics))
	for metric, scores := range r.Rows.Scores {
		if slices.ContainsFunc(scores.Values, func(score float64) bool { return !math.IsNaN(score) }) {
			names = append(names, metric)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Value returns a metric's aggregate or, if the runner stored none, the mean of its scored rows.
func (r *Run) Value(metric string) (float64, bool) {
	if value, ok := r.Metrics[metric]; ok {
		return value, true
	}
	if scores := r.Rows.Scores[metric]; scores != nil {
		return Mean(scores.Values)
	}
	return 0, false
}

// Mean averages the values that are not NaN, and reports whether there were any.
func Mean(values []float64) (float64, bool) {
	sum, count := 0.0, 0
	for _, value := range values {
		if !math.IsNaN(value) {
			sum += value
			count++
		}
	}
	return sum / float64(max(count, 1)), count > 0
}
