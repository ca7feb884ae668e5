package evals

import (
	"math"
	"slices"
	"strings"
)

// contrast is one metric of a run beside the same metric of a baseline. Making one measures the size of the change,
// which is cheap. Whether it is real is tested on demand.
type contrast struct {
	MetricChange
	policy   *Policy
	previous *trial // of the run before, in a series that is long enough to be a scheduled job's

	now      side
	partners []side // the baseline's runs whose cases pair with the run's
	unpaired *draws // each case's mean on either side, if none pairs

	span     float64 // the length of the metric's scale
	top      float64 // the worst score of a scale on which lower is better, if it is known; else 0
	whole    bool    // every score is a whole number
	canBreak bool    // as tokens and seconds cannot
	isUsage  bool
	testable bool

	sliceCount int
	fallen     []fallenSlice
	tested     *tested
}

// caseMeans is a case's mean on either side, or NaN.
type caseMeans struct{ before, after float64 }

// newContrast returns nil if the baseline lacks the metric.
func (cr *comparer) newContrast(run *view, b baseline, metric string) *contrast {
	now := run.column(metric)
	holders := slices.DeleteFunc(slices.Clone(b.runs), func(v *view) bool { return !measureAlike(run, v, metric) })
	if len(holders) == 0 {
		return nil
	}
	c := &contrast{policy: &cr.policy, canBreak: KindOf(metric) != OtherMetric, isUsage: IsUsage(metric)}
	c.MetricChange = MetricChange{Metric: metric, Baseline: b.kind, Attempts: max(run.Attempts, 1)}
	c.LowerIsBetter = LowerIsBetter(run.Run, cr.thresholds, cr.policy.Config, metric)
	c.findScale(now, holders)
	cr.findPartners(c, run, holders)
	if len(c.partners) > 0 {
		cr.measurePairs(c)
	}
	if c.Pairs == 0 {
		cr.measureUnpaired(c, run, holders)
	}
	if c.isUsage && c.Before <= 0 { // no price is a percentage of that
		return nil
	}
	return c
}

// measureAlike reports whether two runs have a metric, and mean the same by it.
func measureAlike(run, earlier *view, metric string) bool {
	now, then := run.column(metric), earlier.column(metric)
	if now == nil || then == nil {
		return false
	}
	lowerNow, shownNow := run.LowerIsBetter[metric]
	lowerThen, shownThen := earlier.LowerIsBetter[metric]
	turned := shownNow && shownThen && lowerNow != lowerThen
	// This evaluator moved from scores of 1 to 5 to pass or fail, which is no drop.
	rescaled := metric == taskAdherence && now.isUnit() && !then.isUnit()
	return !turned && !rescaled
}

// findScale guesses the scale from the scores on both sides, since no runner states it.
func (c *contrast) findScale(now *column, holders []*view) {
	all := *now
	for _, v := range holders {
		then := v.column(c.Metric)
		all.low, all.high, all.whole = min(all.low, then.low), max(all.high, then.high), all.whole && then.whole
	}
	isHarm := KindOf(c.Metric) == HarmMetric
	isRate := strings.HasSuffix(metricWords(c.Metric), "defect_rate")
	c.whole = all.whole
	c.IsDefect = isHarm || isRate || c.LowerIsBetter && c.canBreak && all.isUnit() && all.whole
	switch {
	case !c.canBreak || all.low < 0 || all.high > 100:
		c.span = max(all.high, -all.low, all.high-all.low, slack)
	case !isRate && isGradedHarm(c.Metric, c.LowerIsBetter):
		c.span = max(harmScale.span(), all.high)
		c.top = c.span
	case all.high <= 1:
		c.span, c.top = 1, 1
	default:
		c.span = usualScale(all.high).span()
	}
}

// findPartners keeps the runs that share most cases with the run: as a dataset that grew does, or a sample of it.
func (cr *comparer) findPartners(c *contrast, run *view, holders []*view) {
	if run.column(c.Metric).scores == nil {
		return
	}
	byID := cr.casesOf(run).idsAgree(cr.casesOf(holders[len(holders)-1]))
	c.now = newSide(run, c.Metric, run.cases.index(byID), nil)
	for _, v := range holders {
		if v.column(c.Metric).scores == nil {
			continue
		}
		index := cr.casesOf(v).index(byID)
		m := run.match(c.now.index, index)
		if 2*m.shared > min(c.now.index.named, index.named) {
			c.partners = append(c.partners, newSide(v, c.Metric, index, m.slots))
			c.SharedOnly = c.SharedOnly || m.shared < len(index.keys)
		}
	}
}

func (cr *comparer) measurePairs(c *contrast) {
	cr.means = slices.Grow(cr.means[:0], len(c.now.index.keys))
	var d draws
	var mostDraws, repeated, repeatedBefore int
	var baselineIsNoisy bool
	var largestMove float64
	for slot := range c.now.index.keys {
		c.gather(slot, &d)
		means := caseMeans{d.before.mean(), d.after.mean()}
		cr.means = append(cr.means, means)
		if !d.paired() {
			c.SharedOnly = c.SharedOnly || len(d.before.scores)+len(d.after.scores) > 0
			continue
		}
		c.Pairs++
		c.Before += means.before
		c.After += means.after
		mostDraws = max(mostDraws, len(d.after.scores))
		repeated += min(len(d.after.scores)-1, 1)
		repeatedBefore += min(len(d.before.scores)-1, 1)
		baselineIsNoisy = baselineIsNoisy || c.Pairs < MinPairs && d.before.spread() > 0
		move := math.Abs(means.before - means.after)
		largestMove = max(largestMove, move)
		if move < breakShare*c.span { // which spares most cases a closer look
			continue
		}
		if c.broke(&d) {
			c.BrokenCount++
			c.AllBroken = append(c.AllBroken, c.now.index.rows(slot)[0])
		} else if c.wasFixed(&d) {
			c.FixedCount++
			c.AllFixed = append(c.AllFixed, c.now.index.rows(slot)[0])
		}
	}
	if c.Pairs == 0 {
		return
	}
	c.setAverages(c.Before/float64(c.Pairs), c.After/float64(c.Pairs))
	c.Attempts, c.OneDraw = min(c.Attempts, mostDraws), 2*repeatedBefore <= c.Pairs
	c.testable = c.Pairs >= MinPairs || 2*repeated > c.Pairs || baselineIsNoisy
	var runs []*view
	for _, earlier := range c.partners {
		runs = append(runs, earlier.view)
	}
	c.countRuns(runs)
	c.considerAggregates(runs, largestMove > 0)
	if c.canBreak {
		c.measureSlices(cr.means)
	}
}

// considerAggregates is for a metric that is no plain mean of its rows, such as a weighted score. The rows still say
// whether it moved by more than luck, but they must not hide how far.
func (c *contrast) considerAggregates(runs []*view, rowsMoved bool) {
	isOtherAggregate := func(v *view) bool { return !v.column(c.Metric).isMean }
	if c.SharedOnly || c.isUsage || !isOtherAggregate(c.now.view) && !slices.ContainsFunc(runs, isOtherAggregate) {
		return
	}
	before, after := meanAggregate(runs, c.Metric), c.now.column(c.Metric).value
	if c.drop(before, after) > c.Drop+slack {
		c.setAverages(before, after)
		c.testable = c.testable && rowsMoved
	}
}

// measureUnpaired is for runs with no rows, and for those that each sample their own inputs.
func (cr *comparer) measureUnpaired(c *contrast, run *view, holders []*view) {
	c.SharedOnly = false
	c.countRuns(holders)
	meansOf := func(views ...*view) (all sample, arePlain bool) {
		for _, v := range views {
			column := v.column(c.Metric)
			if column.scores == nil || !column.isMean && !c.isUsage {
				return all, false
			}
			own := newSide(v, c.Metric, cr.casesOf(v).byInput, nil)
			for _, mean := range own.caseMeans(c.isUsage) {
				all.add(mean)
			}
		}
		return all, true
	}
	before, plainBefore := meansOf(holders...)
	after, plainAfter := meansOf(run)
	if plainBefore && plainAfter && min(len(before.scores), len(after.scores)) >= MinPairs {
		c.unpaired, c.testable = &draws{before, after}, true
		c.setAverages(before.mean(), after.mean())
		return
	}
	c.setAverages(meanAggregate(holders, c.Metric), run.column(c.Metric).value)
}

func meanAggregate(runs []*view, metric string) (mean float64) {
	for _, v := range runs {
		mean += v.column(metric).value
	}
	return mean / float64(len(runs))
}

func (c *contrast) countRuns(runs []*view) {
	c.Earlier = make([]*Run, len(runs))
	for i, v := range runs {
		c.Earlier[i] = v.Run
	}
	c.BaselineRuns = len(runs)
	if c.Baseline != RollingBaseline {
		c.BaselineRuns = max(runs[0].Attempts, 1)
	}
}

func (c *contrast) setAverages(before, after float64) {
	c.Before, c.After, c.Drop = before, after, c.drop(before, after)
}

// loss is how much worse a score got.
func (c *contrast) loss(before, after float64) float64 {
	if c.LowerIsBetter {
		return after - before
	}
	return before - after
}

// drop is a loss as a share of what there was to lose.
func (c *contrast) drop(before, after float64) float64 {
	return c.loss(before, after) / c.stake(before, after)
}

func (c *contrast) stake(before, after float64) float64 {
	stake := math.Abs(before)
	// A rise in defects from 1% to 2% is a fall in good answers from 99% to 98%, not a doubling.
	if c.LowerIsBetter && c.top > 0 {
		stake = c.top - before
	}
	if stake < slack { // any move away from nothing is a whole one
		return max(math.Abs(after-before), 1)
	}
	return stake
}

// breakShare is the part of the scale by which a case must fall to have broken.
const breakShare = 0.5 - slack

func (c *contrast) broke(d *draws) bool    { return c.leapt(d, c.LowerIsBetter) }
func (c *contrast) wasFixed(d *draws) bool { return c.leapt(d, !c.LowerIsBetter) }

// leapt reports whether a case was steady, and is now higher, or lower, by half the scale in every draw.
func (c *contrast) leapt(d *draws, up bool) bool {
	leap := d.before.mean() - slices.Max(d.after.scores)
	if up {
		leap = slices.Min(d.after.scores) - d.before.mean()
	}
	half := breakShare * c.span
	return c.canBreak && leap >= half && d.before.spread() < half
}
