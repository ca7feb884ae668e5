package evals

import (
	"math"
	"slices"
)

// view is a run with what has been worked out about it so far. Most comparisons need no more than its aggregates, so
// rows are put in order only on demand.
type view struct {
	*Run
	quality []string // its quality metrics
	checked []string // those, and its harms
	sound   bool     // it did not fail, and is not critically incomplete

	lowerIsBetter map[string]bool
	columns       map[string]*column
	overlaps      map[*Run]overlap
	inputs        *inputs
}

// column is one metric of a run.
type column struct {
	value  float64
	unit   bool      // every score is between 0 and 1
	digest uint64    // of the scored rows' inputs, in any order
	scores []float64 // by row; nil unless the value is their mean, since only then do they say anything about it
	means  []float64 // by distinct input
}

func (j *comparer) view(run *Run) *view {
	v := j.views[run]
	if v == nil {
		v = j.newView(run)
		j.views[run] = v
		// Runs of one dataset nearly always list it in the same order, and can share one index.
		if j.lastInputs != nil && slices.Equal(j.lastInputs.rows, run.Rows.Input) {
			v.inputs = j.lastInputs
		}
		j.lastInputs = v.inputs
	}
	return v
}

func (j *comparer) newView(run *Run) *view {
	v := &view{
		Run:           run,
		sound:         run.Verdict != VerdictFailed && run.Completeness().Level != Severe,
		lowerIsBetter: map[string]bool{},
		columns:       map[string]*column{},
		overlaps:      map[*Run]overlap{},
		inputs:        &inputs{rows: run.Rows.Input},
	}
	for _, metric := range run.MetricNames() {
		if harm := HarmOf(metric); harm != "" {
			v.checked = append(v.checked, harm)
		} else if KindOf(metric) == QualityMetric {
			v.quality, v.checked = append(v.quality, metric), append(v.checked, metric)
			v.lowerIsBetter[metric] = LowerIsBetter(run, j.thresholds, metric)
		}
	}
	return v
}

// column returns nil if the run lacks the metric.
func (v *view) column(metric string) *column {
	c, known := v.columns[metric]
	if !known {
		c = newColumn(v.Run, metric)
		v.columns[metric] = c
	}
	return c
}

func newColumn(run *Run, metric string) *column {
	value, ok := run.Value(metric)
	if !ok {
		return nil
	}
	c := &column{value: value, unit: value >= 0 && value <= 1}
	scores := run.Rows.Scores[metric]
	if scores == nil {
		return c
	}
	for row, score := range scores.Values {
		if !math.IsNaN(score) {
			c.digest += run.Rows.Input[row]
			c.unit = c.unit && score >= 0 && score <= 1
		}
	}
	const rounding = 0.01 // some runners store two decimals
	if mean, ok := Mean(scores.Values); ok && c.digest != 0 && math.Abs(mean-value) <= rounding*max(1, math.Abs(value)) {
		c.scores = scores.Values
	}
	return c
}

// means returns a metric's score for each distinct input, with repeats averaged and NaN for no score.
func (v *view) means(metric string) []float64 {
	c := v.column(metric)
	if c.means != nil {
		return c.means
	}
	c.means = make([]float64, len(v.inputs.distinct()))
	counts := make([]int32, len(c.means))
	for row, slot := range v.inputs.slots {
		if score := c.scores[row]; slot >= 0 && !math.IsNaN(score) {
			c.means[slot] += score
			counts[slot]++
		}
	}
	for slot, count := range counts {
		c.means[slot] /= float64(count) // 0/0 is NaN
	}
	return c.means
}
