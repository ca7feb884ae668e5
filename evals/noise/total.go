package noise

import (
	"math"
	"slices"
)

const (
	// mostExact is how many cases, those that can move a total most, are dealt in every possible way. The others are
	// small beside them, or so many that a curve with their spread and skew describes them.
	mostExact = 32
	// mostDealt is the most new scores of a case that are dealt. The mean of more follows the curve by itself.
	mostDealt = 12
	// steps is how finely the largest term is measured. Twelve is exact for scores from 1 to 5.
	steps = 12
)

// total is a sum with one independent term for each case. It takes the same memory for any number of cases.
type total struct {
	largest []term // by reach, the largest first
	rest    moments
}

// moments describes a term, or a sum of terms, as a distance from what is expected of it.
type moments struct{ seen, variance, third float64 }

// term is either the sum of the last `drawn` of its values or, if it has none, its reach with the given odds.
type term struct {
	moments
	reach float64 // how far one score can move it

	values []float64
	drawn  int

	odds     float64
	happened bool
}

func (m *moments) add(other moments) {
	m.seen += other.seen
	m.variance += other.variance
	m.third += other.third
}

func (t *total) wants(part term) bool {
	return len(t.largest) < mostExact || part.reach > t.largest[mostExact-1].reach
}

func (t *total) keep(part term) {
	if len(t.largest) == mostExact {
		t.rest.add(t.largest[mostExact-1].moments)
		t.largest = t.largest[:mostExact-1]
	}
	place := len(t.largest)
	for place > 0 && t.largest[place-1].reach < part.reach {
		place--
	}
	t.largest = slices.Insert(t.largest, place, part)
}

func (t *total) all() moments {
	all := t.rest
	for _, part := range t.largest {
		all.add(part.moments)
	}
	return all
}

// chance is that of a larger total than the one seen, and half that of an equal one.
func (t *total) chance() float64 {
	all := t.all()
	if all.seen <= 0 || len(t.largest) == 0 || t.largest[0].reach == 0 {
		return all.tail(all.seen) // no loss, so no need to be exact
	}
	step, rest := t.largest[0].reach/steps, t.rest
	sums, seen := []float64{1}, 0
	for _, part := range t.largest {
		if part.reach < 2*step { // rounding would lose it
			rest.add(part.moments)
			continue
		}
		outcomes, outcome := part.outcomes(step)
		sums, seen = convolve(sums, outcomes), seen+outcome
	}
	var chance float64
	for sum, p := range sums {
		if p > 0 {
			chance += p * rest.tail(rest.seen+float64(seen-sum)*step)
		}
	}
	return chance
}

// outcomes returns the chance of each size of a term, in whole steps, and the size that it had.
func (t term) outcomes(step float64) (chances []float64, seen int) {
	round := func(value float64) int { return int(math.Round(value / step)) }
	if t.values == nil {
		chances = make([]float64, round(t.reach)+1)
		chances[0], chances[len(chances)-1] = 1-t.odds, t.odds
		if t.happened {
			seen = len(chances) - 1
		}
		return chances, seen
	}
	// Row k of ways counts the choices of k values by their sum.
	width := t.drawn*steps + 1
	ways := make([]float64, (t.drawn+1)*width)
	ways[0] = 1
	for i, value := range t.values {
		size := round(value)
		if i >= len(t.values)-t.drawn {
			seen += size
		}
		for k := min(i, t.drawn-1); k >= 0; k-- {
			for sum, count := range ways[k*width:][:k*steps+1] {
				ways[(k+1)*width+sum+size] += count
			}
		}
	}
	chances = ways[t.drawn*width:]
	for chances[len(chances)-1] == 0 {
		chances = chances[:len(chances)-1]
	}
	all := choose(len(t.values), t.drawn)
	for sum := range chances {
		chances[sum] /= all
	}
	return chances, seen
}

func convolve(a, b []float64) []float64 {
	sums := make([]float64, len(a)+len(b)-1)
	for shift, q := range b {
		if q == 0 {
			continue
		}
		for i, p := range a {
			sums[shift+i] += p * q
		}
	}
	return sums
}

// tail is the chance of lying beyond a distance: on a gamma curve (by Wilson and Hilferty's cube root) where large
// losses are likelier than large gains, and else on the normal curve, which then errs towards silence.
func (m moments) tail(distance float64) float64 {
	if m.variance == 0 {
		switch {
		case distance < 0:
			return 1
		case distance > 0:
			return 0
		}
		return 0.5
	}
	deviation := math.Sqrt(m.variance)
	z := distance / deviation
	const mostSkew = 3 // beyond which the cube root fails
	if skew := min(m.third/(m.variance*deviation), mostSkew); skew > 1e-6 {
		z = 6/skew*(math.Cbrt(1+z*skew/2)-1) + skew/6
	}
	return math.Erfc(z/math.Sqrt2) / 2
}
