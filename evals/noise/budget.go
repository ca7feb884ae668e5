package noise

import "slices"

// These are the parts of a metric's budget of false alarms that go to its slices, if it has any, and to the suite.
const sliceShare, suiteShare = 1.0 / 3, 0.8

// Chances answers two questions about a whole suite: did the average fall, and did steady cases break? Each answer is
// charged for its share of the metric's budget. The shares add up to a little over one, since the same bad luck sets
// off both tests; the simulations measure the sum.
func (e *Evidence) Chances(hasSlices bool) (average, breaks float64) {
	// Pass or fail mostly changes in a few cases, and a grade a little in many.
	averageShare, lowsShare := 0.35, 0.75
	if e.graded {
		averageShare, lowsShare = 0.65, 0.4
	}
	left := 1.0
	if hasSlices {
		left = suiteShare
	}
	return e.average / (averageShare * left), min(e.lows/(lowsShare*left), e.sweep)
}

// SliceChance answers whether one of so many slices fell, charged for its share of the metric's budget.
func (e *Evidence) SliceChance(count int) float64 {
	return min(e.average, e.sweep) * float64(count) / sliceShare
}

// Shares counts the metrics that need a share of a check's budget. One that never varies can raise no false
// alarm, and one that moves in step with another raises the same ones, so neither takes a share.
func Shares(metrics []*Evidence) int {
	var distinct []*Evidence
	for _, e := range metrics {
		if e.varied && !slices.ContainsFunc(distinct, e.inStepWith) {
			distinct = append(distinct, e)
		}
	}
	return len(distinct)
}

func (e *Evidence) inStepWith(other *Evidence) bool {
	const correlation = 0.9
	var both, mine, theirs float64
	for i, loss := range e.losses {
		both += loss * other.losses[i]
		mine += loss * loss
		theirs += other.losses[i] * other.losses[i]
	}
	return both > 0 && both*both >= correlation*correlation*mine*theirs
}

// Certainty is how well a loss stands out from noise.
type Certainty int

// The certainties, from least to most.
const (
	Noise    Certainty = iota // luck does this all the time
	Possible                  // another attempt could show it to be real
	Likely
	Sure
	Certain // no further attempt would overturn it
)

// bars are the largest chances that give each certainty.
type bars struct{ sure, likely, possible float64 }

const (
	sureAtOnce = 0.0055
	certain    = 0.00005
)

// CertaintyOf grades a chance that has been charged for all its shares. A run of one attempt gets the larger budget:
// it has little evidence to spend, whereas a team that reruns can have both fewer false alarms and more finds.
func CertaintyOf(chance float64, attempts int) Certainty {
	bar := bars{sureAtOnce, 0.0175, 0.22}
	if attempts > 1 {
		// One steady case that fails three times after five passes, which is 1 in 199, is likely.
		bar = bars{0.005, 0.0051, 0.07}
	}
	switch {
	case chance <= certain:
		return Certain
	case chance <= bar.sure:
		return Sure
	case chance <= bar.likely:
		return Likely
	case chance <= bar.possible:
		return Possible
	}
	return Noise
}
