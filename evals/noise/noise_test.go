package noise

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

type testCase struct{ before, after []float64 }

func each(cases []testCase) Cases {
	return func(yield func(before, after []float64) bool) {
		for _, c := range cases {
			if !yield(c.before, c.after) {
				return
			}
		}
	}
}

// alike is so many cases whose scores are written as digits.
func alike(count int, before, after string) []testCase {
	digits := func(text string) (scores []float64) {
		for _, digit := range text {
			scores = append(scores, float64(digit-'0'))
		}
		return scores
	}
	return slices.Repeat([]testCase{{digits(before), digits(after)}}, count)
}

func drawCases(count, before, after int, score func(position int) float64) []testCase {
	cases := make([]testCase, count)
	for i := range cases {
		scores := make([]float64, before+after)
		for k := range scores {
			scores[k] = score(i)
		}
		cases[i] = testCase{scores[:before], scores[before:]}
	}
	return cases
}

// dealEveryWay is the definition of the average's chance, by brute force.
func dealEveryWay(cases []testCase) float64 {
	losses, seen := []float64{0}, 0.0
	for _, c := range cases {
		seen += summarize(c.before).mean - summarize(c.after).mean
		pool := slices.Concat(c.before, c.after)
		var next []float64
		for hand := range uint(1) << len(pool) {
			if bits.OnesCount(hand) != len(c.after) {
				continue
			}
			var sides [2][]float64
			for i, score := range pool {
				sides[hand>>i&1] = append(sides[hand>>i&1], score)
			}
			for _, loss := range losses {
				next = append(next, loss+summarize(sides[0]).mean-summarize(sides[1]).mean)
			}
		}
		losses = next
	}
	var worse float64
	for _, loss := range losses {
		if math.Abs(loss-seen) < 1e-9 {
			worse += 0.5
		} else if loss > seen {
			worse++
		}
	}
	return worse / float64(len(losses))
}

func TestTheAverageIsExactForAFewCases(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		cases := drawCases(4, 3, 2, func(int) float64 { return float64(1 + rng.IntN(5)) })
		got, want := Measure(each(cases), 2).average, dealEveryWay(cases)
		if want < 0.4 && math.Abs(got-want) > 1e-9 {
			t.Fatalf("%v: got %v, want %v", cases, got, want)
		}
	}
}

func TestTheAverageIsCloseForManyCases(t *testing.T) {
	// Each of 400 cases failed once in five draws, so the count of new failures is binomial.
	const count, failed = 400, 105
	want := 0.0
	for k := failed; k <= count; k++ {
		p := choose(count, k) * math.Pow(0.2, float64(k)) * math.Pow(0.8, float64(count-k))
		if k == failed {
			p /= 2
		}
		want += p
	}
	cases := slices.Concat(alike(failed, "1111", "0"), alike(count-failed, "1011", "1"))
	if got := Measure(each(cases), 0.5).average; math.Abs(got/want-1) > 0.05 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCertainty(t *testing.T) {
	steady := alike(40, "11111", "111")
	flaky := slices.Concat(alike(9, "10101", "010"), alike(9, "11101", "111"))
	for _, test := range []struct {
		name  string
		cases []testCase
		want  Certainty
	}{
		{"nothing moved", steady, Noise},
		{"no cases", nil, Noise},
		{"a fluke", slices.Concat(steady, alike(1, "11111", "011")), Noise},
		{"one steady case, once", slices.Concat(alike(40, "11111", "1"), alike(1, "11111", "0")), Possible},
		{"one steady case, three times", slices.Concat(steady, alike(1, "11111", "000")), Likely},
		{"one steady case, five times", slices.Concat(steady, alike(1, "11111", "00000")), Sure},
		{"two steady cases", slices.Concat(steady, alike(2, "11111", "000")), Certain},
		{"two among flaky ones", slices.Concat(alike(2, "11111", "000"), flaky), Sure},
		{"fixes excuse no breaks", slices.Concat(alike(3, "11111", "000"), alike(12, "00000", "111")), Certain},
		{"uneven draws", slices.Concat(alike(1, "1111111", "00"), alike(2, "111", "0000"), alike(3, "", "0")), Certain},
		{"three dive among wobbling grades", slices.Concat(alike(3, "5", "112"), alike(19, "4", "543")), Sure},
		{"three grades step down", alike(3, "5", "444"), Sure},
		{"five flips to one", slices.Concat(alike(5, "1", "0"), alike(1, "0", "1"), alike(16, "1", "1")), Possible},
	} {
		t.Run(test.name, func(t *testing.T) {
			attempts, breakSize := 1, 0.5
			if len(test.cases) > 0 {
				attempts, breakSize = len(test.cases[0].after), max(0.5, (test.cases[0].before[0]-1)/2)
			}
			chance := min2(Measure(each(test.cases), breakSize).Chances(false))
			if got := CertaintyOf(chance, attempts); got != test.want {
				t.Errorf("got %v at a chance of %v, want %v", got, chance, test.want)
			}
		})
	}
}

func min2(a, b float64) float64 { return min(a, b) }

func TestOneFlakyCaseDoesNotHideACollapsedSlice(t *testing.T) {
	cases := slices.Concat(alike(8, "1", "0"), alike(1, "0", "1"))
	if chance := Measure(each(cases), 0.5).SliceChance(5); CertaintyOf(chance, 1) < Sure {
		t.Errorf("the chance is %v", chance)
	}
}

func TestASliceWithNothingLeftIsRarerThanItsBreaks(t *testing.T) {
	for others, want := range map[string]Certainty{"0": Sure, "1": Likely} {
		cases := slices.Concat(alike(7, "1", "0"), alike(3, others, others))
		if chance := Measure(each(cases), 0.5).SliceChance(5); CertaintyOf(chance, 1) != want {
			t.Errorf("beside three cases at %s, the chance is %v", others, chance)
		}
	}
}

func TestOneOutlierDoesNotHideASmallFallEverywhere(t *testing.T) {
	small, outlier := testCase{[]float64{0.8}, []float64{0.75}}, testCase{[]float64{90}, []float64{0}}
	cases := append(slices.Repeat([]testCase{small}, 30), outlier)
	if average, _ := Measure(each(cases), 45).Chances(false); CertaintyOf(average, 1) != Certain {
		t.Errorf("the chance is %v", average)
	}
}

func TestLuckIsAsRareAsItsChanceSays(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	passes := func(rate float64) func(int) float64 {
		return func(int) float64 { return math.Floor(rng.Float64() + rate) }
	}
	grade := func(int) float64 { return float64(rng.IntN(5)) }
	for name, draw := range map[string]func() []testCase{
		"coins":       func() []testCase { return drawCases(12, 1, 1, passes(0.5)) },
		"rare flakes": func() []testCase { return drawCases(200, 5, 1, passes(0.97)) },
		"grades":      func() []testCase { return drawCases(10, 3, 2, grade) },
		"long tails": func() []testCase {
			return drawCases(50, 2, 1, func(int) float64 { return -math.Exp(rng.NormFloat64()) })
		},
		"many repeats": func() []testCase { return drawCases(3, 40, 20, passes(0.9)) },
	} {
		const trials, level = 1000, 0.02
		alarms := 0
		for range trials {
			if min2(Measure(each(draw()), 0.5).Chances(false)) <= level {
				alarms++
			}
		}
		if alarms > 1.5*level*trials {
			t.Errorf("%s: %d alarms in %d trials", name, alarms, trials)
		}
	}
}

func TestShares(t *testing.T) {
	flips := Measure(each(slices.Concat(alike(2, "1", "0"), alike(2, "1", "1"))), 0.5)
	inStep := Measure(each(slices.Concat(alike(2, "5", "1"), alike(2, "5", "5"))), 2)
	others := Measure(each(slices.Concat(alike(2, "1", "1"), alike(2, "1", "0"))), 0.5)
	steady := Measure(each(alike(4, "1", "1")), 0.5)
	if got := Shares([]*Evidence{steady, flips, inStep, others}); got != 2 {
		t.Errorf("got %d shares, want 2", got)
	}
}

func BenchmarkMeasure(b *testing.B) {
	rng := rand.New(rand.NewPCG(3, 3))
	cases := drawCases(10_000, 9, 1, func(int) float64 { return math.Round(4 + rng.NormFloat64()/2) })
	for b.Loop() {
		Measure(each(cases), 2)
	}
}
