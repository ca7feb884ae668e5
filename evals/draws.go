package evals

import (
	"iter"
	"math"
	"slices"
)

// side is one run's scores for a metric, by the slots of the newer run's cases.
type side struct {
	*view
	scores []float64
	index  *caseIndex
	slots  []int32 // of the newer run's cases in index; nil if they are the same
	// bySlot is a short cut for the usual run, which has the newer run's cases, one fresh row each.
	bySlot []float64
}

func newSide(v *view, metric string, index *caseIndex, slots []int32) side {
	c := v.column(metric)
	s := side{view: v, scores: c.scores, index: index, slots: slots}
	if slots != nil || len(index.keys) < v.Rows.Len() || len(v.Rows.Cached) > 0 {
		return s
	}
	if c.bySlot == nil {
		c.bySlot = make([]float64, len(index.positions))
		for slot, position := range index.positions {
			c.bySlot[slot] = c.scores[position]
		}
	}
	s.bySlot = c.bySlot
	return s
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
	scores []float64
	sum    float64
}

func (s *sample) add(score float64) {
	s.scores = append(s.scores, score)
	s.sum += score
}

func (s *sample) mean() float64   { return s.sum / float64(len(s.scores)) }
func (s *sample) spread() float64 { return slices.Max(s.scores) - slices.Min(s.scores) }

// take replaces the sample with a case's scores in some runs. A copy is no new draw, so a cached score counts only
// once, and only for a case that has no other. One that cost nothing says nothing of what the agent costs.
func (s *sample) take(from []side, slot int, isUsage bool) {
	scores, sum, cached := s.scores[:0], 0.0, math.NaN()
	for i := range from {
		run := &from[i]
		if run.bySlot != nil {
			if score := run.bySlot[slot]; !math.IsNaN(score) {
				scores, sum = append(scores, score), sum+score
			}
			continue
		}
		for _, position := range run.rows(slot) {
			switch score := run.scores[position]; {
			case math.IsNaN(score):
			case run.Rows.Cached.At(int(position)):
				cached = score
			default:
				scores, sum = append(scores, score), sum+score
			}
		}
	}
	s.scores, s.sum = scores, sum
	if len(scores) == 0 && !math.IsNaN(cached) && (!isUsage || cached > 0) {
		s.add(cached)
	}
}

// draws is a case's scores in the baseline and in the run.
type draws struct{ before, after sample }

func (d *draws) paired() bool { return len(d.before.scores) > 0 && len(d.after.scores) > 0 }

func (c *contrast) gather(slot int, d *draws) {
	d.before.take(c.partners, slot, c.isUsage)
	d.after.take([]side{c.now}, slot, c.isUsage)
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
		one.take([]side{*s}, slot, isUsage)
		if len(one.scores) > 0 {
			means = append(means, one.mean())
		}
	}
	return means
}
