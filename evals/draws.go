package evals

import (
	"iter"
	"math"
)

// side is one run's scores for a metric, by the slots of the newer run's cases.
type side struct {
	*view
	scores []float64
	index  *caseIndex
	slots  []int32 // nil for the newer run itself
}

// rows returns the positions of a case's rows.
func (s *side) rows(slot int) []int32 {
	if s.slots != nil {
		slot = int(s.slots[slot])
	}
	if slot == noCase {
		return nil
	}
	return s.index.rows(slot)
}

// sample is a case's scores on one side of a comparison.
type sample struct {
	scores         []float64
	sum, low, high float64
	cached         float64 // a score that came from a cache, or NaN
}

func (s *sample) reset() {
	s.scores, s.sum, s.low, s.high, s.cached = s.scores[:0], 0, math.Inf(1), math.Inf(-1), math.NaN()
}

func (s *sample) add(score float64) {
	s.scores = append(s.scores, score)
	s.sum += score
	if score < s.low {
		s.low = score
	}
	if score > s.high {
		s.high = score
	}
}

func (s *sample) mean() float64 { return s.sum / float64(len(s.scores)) }

// take adds a run's scores for a case. It sets cached ones aside, since a copy is no new draw.
func (s *sample) take(from *side, slot int) {
	for _, position := range from.rows(slot) {
		switch score := from.scores[position]; {
		case math.IsNaN(score):
		case from.Rows.Cached.At(int(position)):
			s.cached = score
		default:
			s.add(score)
		}
	}
}

// fallBackOnCache counts one cached score for a case that has no other. A cached answer that cost nothing says nothing
// of what the agent costs.
func (s *sample) fallBackOnCache(isUsage bool) {
	if len(s.scores) == 0 && !math.IsNaN(s.cached) && (!isUsage || s.cached > 0) {
		s.add(s.cached)
	}
}

// draws is a case's scores in the baseline and in the run.
type draws struct{ before, after sample }

func (d *draws) paired() bool { return len(d.before.scores) > 0 && len(d.after.scores) > 0 }

func (c *contrast) gather(slot int, d *draws) {
	d.before.reset()
	d.after.reset()
	for i := range c.partners {
		d.before.take(&c.partners[i], slot)
	}
	d.after.take(&c.now, slot)
	isUsage := IsUsage(c.Metric)
	d.before.fallBackOnCache(isUsage)
	d.after.fallBackOnCache(isUsage)
}

// pairs yields each case that both sides scored. The draws are reused for the next one.
func (c *contrast) pairs() iter.Seq2[int, *draws] {
	return func(yield func(int, *draws) bool) {
		if c.Pairs == 0 {
			return
		}
		var d draws
		for slot := range c.now.index.keys {
			c.gather(slot, &d)
			if d.paired() && !yield(slot, &d) {
				return
			}
		}
	}
}

// caseMeans returns the mean score of each of a run's cases, for when they pair with none.
func (s *side) caseMeans(isUsage bool) (means []float64) {
	var one sample
	for slot := range s.index.keys {
		one.reset()
		one.take(s, slot)
		one.fallBackOnCache(isUsage)
		if len(one.scores) > 0 {
			means = append(means, one.mean())
		}
	}
	return means
}
