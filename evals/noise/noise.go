// Package noise says how often luck alone would make a set of cases look as much worse as they do.
//
// If nothing changed, a case's old and new scores are interchangeable: every way of dealing them into "old" and "new"
// is as likely as the one that happened. So each case is measured against its own scores. One that always gave the
// same score adds no noise, and a flaky one adds just as much as it has shown. Nothing here is random.
//
// docs/regressions.md explains the method and has the measured rates.
package noise

import (
	"iter"
	"math"
	"slices"
)

const (
	clearStep = 3   // how many times its own range a case must fall to count as broken outright
	diveSize  = 1.5 // in breaks: from 5 to 2, or from 4 to 1
)

// Cases yields each case's old and new scores, of which higher is better. A case that lacks either counts for nothing.
// The slices may be reused for the next case.
type Cases = iter.Seq2[[]float64, []float64]

// Evidence is what a set of cases shows. Each chance is that of luck alone giving a result this bad or worse.
type Evidence struct {
	average float64 // the fall of the mean
	lows    float64 // the cases whose new scores are the lowest that they ever had
	sweep   float64 // the cases that broke outright, while next to nothing else moved

	cases         int
	standardError float64 // of the mean loss
	before, after int     // the draws of all cases

	varied bool // some case has two different scores
	graded bool // some score is neither a pass nor a failure
	// losses is the cases' losses, folded to a fixed size. It shows which metrics move in step.
	losses [128]float64
}

// Measure tests the cases in one pass. A fall by breakSize or more is a break.
func Measure(cases Cases, breakSize float64) *Evidence {
	e := &Evidence{}
	t := tally{Evidence: e, breakSize: breakSize, lowest: math.Inf(1), highestNow: math.Inf(-1)}
	position := 0
	for before, after := range cases {
		if len(before) > 0 && len(after) > 0 {
			t.add(position, before, after)
		}
		position++
	}
	wipedOut := t.highestNow == t.lowest
	e.average, e.lows, e.sweep = t.totalLoss.chance(), t.totalLows.chance(), t.breaks.chance(e.cases, wipedOut)
	if t.dives != t.breaks {
		e.sweep = min(e.sweep, t.dives.chance(e.cases, wipedOut))
	}
	e.standardError = math.Sqrt(t.totalLoss.all().variance) / float64(max(e.cases, 1))
	return e
}

// tally is what Measure keeps from one case to the next.
type tally struct {
	*Evidence
	breakSize            float64
	totalLoss, totalLows total
	breaks, dives        sweep
	lowest, highestNow   float64
	pool                 []float64 // a buffer
}

func (t *tally) add(position int, before, after []float64) {
	t.cases++
	t.before += len(before)
	t.after += len(after)
	old, now := summarize(before), summarize(after)
	all := summary{low: min(old.low, now.low), high: max(old.high, now.high)}
	t.lowest, t.highestNow = min(t.lowest, all.low), max(t.highestNow, now.high)
	if all.low == all.high {
		return
	}
	t.pool = append(append(t.pool[:0], before...), after...)
	t.varied = true
	t.graded = t.graded || slices.ContainsFunc(t.pool, isGrade)
	t.losses[position%len(t.losses)] += old.mean - now.mean

	all.mean = (old.mean*float64(len(before)) + now.mean*float64(len(after))) / float64(len(t.pool))
	t.totalLoss.addLoss(t.pool, len(after), all)
	if all.width() >= t.breakSize {
		t.totalLows.addLow(t.pool, len(after), now.high <= old.low, t.breakSize)
	}
	// Two scores that differ are no surprise, but a step far out of a narrow range is, however small.
	gap := old.low - now.high
	stepped := len(t.pool) > 2 && gap > clearStep*(old.width()+now.width())
	t.breaks.add(len(before), len(after), stepped || gap >= t.breakSize)
	// A judge moves most grades a little. That says nothing of how rare it is to cross nearly the whole scale.
	if depth := diveSize * t.breakSize; all.width() >= depth {
		t.dives.add(len(before), len(after), gap >= depth)
	}
}

// Margin is how far luck moves the mean, either way, 95 times in 100.
func (e *Evidence) Margin() float64 { return 1.96 * e.standardError }

// Detectable is about the smallest fall of the mean that these cases would show four times in five. Where scores move
// in whole steps, it takes some cases to fall by one even if none has shown any noise.
func (e *Evidence) Detectable(step float64) float64 {
	const deviations = 3.5 // 2.7 to be sure, and 0.8 to get there four times in five
	cases := max(e.cases, 1)
	before, after := max(e.before/cases, 1), max(e.after/cases, 1)
	fallen := max(1, math.Ceil(-math.Log(sureAtOnce)/math.Log(choose(before+after, after))))
	return max(deviations*e.standardError, step*fallen/float64(cases))
}

func isGrade(score float64) bool { return score != 0 && math.Abs(score) != 1 }

type summary struct{ low, high, mean float64 }

func (s summary) width() float64 { return s.high - s.low }

func summarize(scores []float64) summary {
	s := summary{low: scores[0], high: scores[0]}
	for _, score := range scores {
		s.low, s.high = min(s.low, score), max(s.high, score)
		s.mean += score
	}
	s.mean /= float64(len(scores))
	return s
}

// addLoss adds a case's fall in mean. The last `recent` scores of the pool are the new ones.
func (t *total) addLoss(pool []float64, recent int, all summary) {
	n, k := float64(len(pool)), float64(recent)
	// The loss is the sum of the new scores' distances below the pool's mean, times this factor.
	factor := 1/(n-k) + 1/k
	var squares, cubes, seen float64
	for i, score := range pool {
		below := (all.mean - score) * factor
		squares += below * below
		cubes += below * below * below
		if i >= len(pool)-recent {
			seen += below
		}
	}
	// These are the moments of a sum of k values drawn without replacement.
	share := k * (n - k) / (n * (n - 1))
	part := term{moments: moments{seen: seen, variance: squares * share}, reach: all.width() * factor}
	if n > 2 {
		part.third = cubes * share * (n - 2*k) / (n - 2)
	}
	if recent > mostDealt || !t.wants(part) {
		t.rest.add(part.moments)
		return
	}
	part.drawn, part.values = recent, make([]float64, len(pool))
	for i, score := range pool {
		part.values[i] = (all.high - score) * factor
	}
	t.keep(part)
}

// addLow adds a case's weight if its new scores are its lowest, and that is a fall by breakSize. The weight grows with
// how rare that is, and steeply with the fall, so that a steady case outweighs many flaky ones. It reorders the pool.
func (t *total) addLow(pool []float64, recent int, happened bool, breakSize float64) {
	moveLowestFirst(pool, recent)
	edge := pool[recent-1]
	var tiedLow, tied int
	var lowSum, highSum float64
	for i, score := range pool {
		if score == edge {
			tied++
		}
		if i >= recent {
			highSum += score
			continue
		}
		lowSum += score
		if score == edge {
			tiedLow++
		}
	}
	odds := choose(tied, tiedLow) / choose(len(pool), recent)
	if !(odds > 0) { // so many draws that the counts overflow; the average has all the evidence it needs
		return
	}
	loss := highSum/float64(len(pool)-recent) - lowSum/float64(recent)
	if loss < breakSize {
		return
	}
	weight := -math.Log(odds) * loss * loss * loss
	variance := weight * weight * odds * (1 - odds)
	part := term{reach: weight, odds: odds, happened: happened}
	part.moments = moments{seen: -weight * odds, variance: variance, third: variance * weight * (1 - 2*odds)}
	if happened {
		part.seen += weight
	}
	if t.wants(part) {
		t.keep(part)
	} else {
		t.rest.add(part.moments)
	}
}

// moveLowestFirst puts the lowest scores in order at the front.
func moveLowestFirst(pool []float64, count int) {
	if count > 1 {
		slices.Sort(pool)
		return
	}
	for i, score := range pool { // one attempt is the usual run, and needs no sort
		if score < pool[0] {
			pool[0], pool[i] = score, pool[0]
		}
	}
}

func choose(n, k int) float64 {
	ways := 1.0
	for i := range min(k, n-k) {
		ways = ways * float64(n-i) / float64(i+1)
	}
	return ways
}
