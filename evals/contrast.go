package evals

import (
	"math"
	"slices"
)

// contrast is one metric of a run beside the same metric of a baseline.
type contrast struct {
	MetricChange
	run      *view
	partners []*view // the baseline's runs whose rows pair with the run's
	scale    float64 // what Drop is a share of
	pairs    []pair
}

// pair is an input that both sides scored.
type pair struct {
	slot          int // its place among the run's distinct inputs
	before, after float64
	runs          int     // how many of the baseline's runs scored it
	scatter       float64 // the sum of their squared distances from before
}

// newContrast measures the drop, or returns nil if the baseline lacks the metric.
func newContrast(run *view, b baseline, metric string, lowerIsBetter bool) *contrast {
	now := run.column(metric)
	holders := slices.DeleteFunc(slices.Clone(b.runs), func(v *view) bool {
		then := v.column(metric)
		// This evaluator moved from scores of 1 to 5 to pass or fail, which is no drop.
		return then == nil || metric == "task_adherence" && now.unit && !then.unit
	})
	if len(holders) == 0 {
		return nil
	}
	c := &contrast{run: run, MetricChange: MetricChange{Metric: metric, LowerIsBetter: lowerIsBetter, Baseline: b.kind, After: now.value}}
	for _, v := range holders {
		then := v.column(metric)
		if now.scores != nil && then.scores != nil && (now.digest == then.digest || run.overlap(v).mostOfEither()) {
			c.partners = append(c.partners, v)
			c.SharedOnly = c.SharedOnly || now.digest != then.digest
		}
	}
	if len(c.partners) > 0 {
		holders = c.partners
	}
	unit := now.unit
	for _, v := range holders {
		c.Before += v.column(metric).value
		unit = unit && v.column(metric).unit
	}
	c.BaselineRuns = len(holders)
	c.Before /= float64(len(holders))
	if c.SharedOnly = c.SharedOnly && len(c.pairUp()) > 0; c.SharedOnly {
		c.Before, c.After = meansOf(c.pairs)
	}

	// A rise in defects from 1% to 2% is a fall in good answers from 99% to 98%, not a doubling.
	if c.scale = math.Abs(c.Before); lowerIsBetter && unit {
		c.scale = 1 - c.Before
	}
	if c.scale < slack { // any move away from nothing is a whole one
		c.scale = max(math.Abs(c.After-c.Before), 1)
	}
	c.Drop = c.loss(c.Before, c.After) / c.scale
	return c
}

// loss is how much worse a score got.
func (c *contrast) loss(before, after float64) float64 {
	if c.LowerIsBetter {
		return after - before
	}
	return before - after
}

// pairUp sets the run's score of each input beside that input's mean over the baseline.
func (c *contrast) pairUp() []pair {
	if c.pairs != nil || len(c.partners) == 0 {
		return c.pairs
	}
	after := c.run.means(c.Metric)
	pairs := make([]pair, len(after))
	for _, partner := range c.partners {
		before := partner.means(c.Metric)
		c.run.inputs.eachShared(partner.inputs, func(mine, theirs int) {
			if p, score := &pairs[mine], before[theirs]; !math.IsNaN(score) {
				p.runs++
				step := score - p.before // Welford's update
				p.before += step / float64(p.runs)
				p.scatter += step * (score - p.before)
			}
		})
	}
	c.pairs = pairs[:0]
	for slot, p := range pairs {
		if p.slot, p.after = slot, after[slot]; p.runs > 0 && !math.IsNaN(p.after) {
			c.pairs = append(c.pairs, p)
		}
	}
	return c.pairs
}

func meansOf(pairs []pair) (before, after float64) {
	for _, p := range pairs {
		before, after = before+p.before, after+p.after
	}
	return before / float64(len(pairs)), after / float64(len(pairs))
}
