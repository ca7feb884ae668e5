package evals

import (
	"cmp"
	"slices"

	"github.com/agentops/agentops/evals/noise"
)

const slicesShown = 10

// Reaches reports whether there is a drop, and one of at least a threshold.
func Reaches(drop, threshold float64) bool { return drop > slack && drop+slack >= threshold }

// tested is what the noise tests found, before the budget of the whole check is known.
type tested struct {
	suite  *noise.Evidence
	slices []float64 // the chance of each fallen slice
}

func (c *contrast) test() *tested {
	if c.tested != nil {
		return c.tested
	}
	c.tested = &tested{suite: c.measureNoise(nil, c.LowerIsBetter)}
	for _, s := range c.fallen {
		c.tested.slices = append(c.tested.slices, c.measureNoise(s.slots, c.LowerIsBetter).SliceChance(c.sliceCount))
	}
	return c.tested
}

// measureNoise tests the cases in some slots, or all, for a fall or a rise. It hands over shares of the scale.
func (c *contrast) measureNoise(slots []int32, forRise bool) *noise.Evidence {
	factor := 1 / c.span
	if forRise {
		factor = -factor
	}
	var before, after []float64
	scaled := func(d *draws) ([]float64, []float64) {
		before = appendScaled(before[:0], d.before.scores, factor)
		after = appendScaled(after[:0], d.after.scores, factor)
		return before, after
	}
	return noise.Measure(func(yield func(before, after []float64) bool) {
		if c.unpaired != nil { // any answer could have been on either side, so all are draws of one case
			yield(scaled(c.unpaired))
			return
		}
		count := len(c.now.index.keys)
		if slots != nil {
			count = len(slots)
		}
		var d draws
		for slot := range count {
			if slots != nil {
				slot = int(slots[slot])
			}
			c.gather(slot, &d)
			if !yield(scaled(&d)) {
				return
			}
		}
	}, breakShare)
}

func appendScaled(to, scores []float64, factor float64) []float64 {
	for _, score := range scores {
		to = append(to, score*factor)
	}
	return to
}

func (c *contrast) certainty(chance float64, shares int) noise.Certainty {
	// A nightly job tries its luck every night, so its false alarms add up. With reruns, and the many draws that a
	// rolling baseline has, a real loss can afford a higher bar.
	const nightly = 3
	if c.Attempts > 1 && (c.Baseline == RollingBaseline || c.previous != nil) {
		shares *= nightly
	}
	return noise.CertaintyOf(chance*float64(shares), c.Attempts)
}

// graded tests the change, on one of so many shares of the budget, and asks the rules what they make of it.
//
// A job that makes one attempt every night would fail by luck within weeks. So there, a loss that is near the bar is
// unsettled until the next run, which stands in for a second attempt.
func (c *contrast) graded(shares int) MetricChange {
	change := c.gradedAlone(shares)
	if change.Level == Fine || c.previous == nil || c.Attempts > 1 {
		return change
	}
	const margin = 10 // how far under the bar a chance must be to count at first sight
	strict := c.gradedAlone(shares * margin)
	if strict.Level == Fine && !c.previous.reaches(Mild) {
		change.Grade = Grade{Unsettled: true, InDoubt: true, AwaitsNextRun: true}
	}
	return change
}

func (c *contrast) gradedAlone(shares int) MetricChange {
	change := c.MetricChange
	if c.testable {
		suite := c.test().suite
		average, breaks := suite.Chances(c.sliceCount > 0)
		change.Average, change.Breaks = c.certainty(average, shares), c.certainty(breaks, shares)
		change.Slices = c.collapsedSlices(shares)
		change.Bars = c.errorBars(suite)
	}
	change.Grade = c.policy.Grade(change)
	return change
}

// ifCertain is the worst that a test could make of the change.
func (c *contrast) ifCertain() MetricChange {
	change := c.MetricChange
	if c.testable {
		change.Bars, change.Average, change.Breaks = &ErrorBars{}, noise.Certain, noise.Certain
		for _, s := range c.fallen {
			s.Certainty = noise.Certain
			change.Slices = append(change.Slices, s.SliceChange)
		}
	}
	return change
}

func (c *contrast) collapsedSlices(shares int) (collapsed []SliceChange) {
	for i, s := range c.fallen {
		s.Certainty = c.certainty(c.test().slices[i], shares)
		if s.Certainty > noise.Noise {
			collapsed = append(collapsed, s.SliceChange)
		}
	}
	slices.SortStableFunc(collapsed, func(a, b SliceChange) int {
		return cmp.Or(cmp.Compare(b.Certainty, a.Certainty), cmp.Compare(b.Drop, a.Drop))
	})
	return collapsed[:min(len(collapsed), slicesShown)]
}

func (c *contrast) errorBars(suite *noise.Evidence) *ErrorBars {
	var step float64
	if c.whole && c.unpaired == nil {
		step = 1 / c.span
	}
	margin, stake := suite.Margin()*c.span, c.stake(c.Before, c.After)
	return &ErrorBars{
		Low:        c.After - c.Before - margin,
		High:       c.After - c.Before + margin,
		Margin:     margin / stake,
		Detectable: suite.Detectable(step) * c.span / stake,
	}
}

// withGain runs the same test the other way round, for a metric that looks better.
func (c *contrast) withGain(change MetricChange, shares int) MetricChange {
	if c.testable && c.Drop < 0 {
		average, fixes := c.measureNoise(nil, !c.LowerIsBetter).Chances(false)
		change.Gain = c.certainty(min(average, fixes), shares)
	}
	return change
}
