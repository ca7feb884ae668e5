package evals

import (
	"cmp"
	"math"
	"slices"
)

// view is a run with what has been worked out about it so far. Rows are put in order only on demand.
type view struct {
	*Run
	metrics []string // all of them, by name
	checked []string // its quality metrics, and the harms that it measures

	columns map[string]*column
	cases   runCases
	matches map[[2]*caseIndex]matching
	slices  map[*caseIndex][]slice
}

// column is one metric of a run.
type column struct {
	value     float64   // the aggregate
	scores    []float64 // by row; nil if no row has one
	bySlot    []float64 // the same in the order of the cases, if that was asked for
	isMean    bool      // the aggregate is the plain mean of the scores
	low, high float64
	whole     bool // every score is a whole number
}

func (cr *comparer) view(run *Run) *view {
	v := cr.views[run]
	if v == nil {
		v = cr.newView(run)
		cr.views[run] = v
	}
	return v
}

func (cr *comparer) newView(run *Run) *view {
	v := &view{
		Run:     run,
		metrics: run.MetricNames(),
		columns: map[string]*column{},
		matches: map[[2]*caseIndex]matching{},
		slices:  map[*caseIndex][]slice{},
	}
	for _, metric := range v.metrics {
		if KindOf(metric) != OtherMetric {
			v.checked = append(v.checked, cmp.Or(HarmOf(metric), metric))
		}
	}
	return v
}

// casesOf indexes a run's rows, unless the last run to be indexed has the same ones in the same order.
func (cr *comparer) casesOf(v *view) runCases {
	if v.cases.byID != nil {
		return v.cases
	}
	last := cr.lastIndexed
	if last != nil && v.Rows.areInOrderOf(&last.Rows) {
		v.cases = last.cases
	} else {
		v.cases = indexCases(&v.Rows)
	}
	cr.lastIndexed = v
	return v.cases
}

// match remembers its answers, since every metric asks for the same. It gives no slots where the cases are the same.
func (v *view) match(mine, theirs *caseIndex) matching {
	if mine.named == len(mine.keys) && (mine == theirs || slices.Equal(mine.keys, theirs.keys)) {
		return matching{shared: mine.named}
	}
	key := [2]*caseIndex{mine, theirs}
	if _, known := v.matches[key]; !known {
		v.matches[key] = mine.match(theirs)
	}
	return v.matches[key]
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
	var scores []float64
	if own := run.Rows.Scores[metric]; own != nil {
		scores = own.Values
	}
	if !ok && metric == Answered {
		scores = answeredScores(run.Rows.Errored)
		value, ok = Mean(scores)
	}
	if !ok {
		return nil
	}
	c := &column{value: value, low: value, high: value}
	mean, scored := Mean(scores)
	if !scored {
		return c
	}
	const rounding = 0.01 // some runners store two decimals
	c.scores, c.isMean = scores, math.Abs(mean-value) <= rounding*max(1, math.Abs(value))
	c.low, c.high, c.whole = mean, mean, true
	for _, score := range scores { // NaN fails every comparison
		if score < c.low {
			c.low = score
		} else if score > c.high {
			c.high = score
		}
		if c.whole && score > math.Floor(score) {
			c.whole = false
		}
	}
	return c
}

func answeredScores(errored []bool) []float64 {
	scores := make([]float64, len(errored))
	for row, failed := range errored {
		if !failed {
			scores[row] = 1
		}
	}
	return scores
}

func (c *column) isUnit() bool { return c.low >= 0 && c.high <= 1 }
