package evals

import (
	"slices"
)

// inputs is the distinct inputs of a run in order, so that two runs pair up in one walk whatever their row order.
type inputs struct {
	rows   []uint64
	sorted []uint64
}

func (in *inputs) distinct() []uint64 {
	if in.sorted == nil {
		in.sorted = slices.Clone(in.rows)
		slices.Sort(in.sorted)
		in.sorted = slices.DeleteFunc(slices.Compact(in.sorted), func(input uint64) bool { return input == 0 })
	}
	return in.sorted
}

// eachShared calls visit with the places, on both sides, of each input that both have.
func (in *inputs) eachShared(other *inputs, visit func(mine, theirs int)) {
	a, b := in.distinct(), other.distinct()
	for i, k := 0, 0; i < len(a) && k < len(b); {
		switch {
		case a[i] < b[k]:
			i++
		case a[i] > b[k]:
			k++
		default:
			visit(i, k)
			i, k = i+1, k+1
		}
	}
}

// overlap counts the distinct inputs of two runs.
type overlap struct{ mine, theirs, shared int }

func (v *view) overlap(other *view) overlap {
	o, known := v.overlaps[other.Run]
	if !known {
		o = overlap{mine: len(v.inputs.distinct()), theirs: len(other.inputs.distinct())}
		v.inputs.eachShared(other.inputs, func(int, int) { o.shared++ })
		v.overlaps[other.Run] = o
	}
	return o
}

// mostOfEither holds for a dataset that grew, and for a run on a sample of it.
func (o overlap) mostOfEither() bool { return 2*o.shared > min(o.mine, o.theirs) }

// likeness is 1 for the same inputs and 0 for none in common.
func (o overlap) likeness() float64 {
	return float64(o.shared) / float64(max(1, o.mine+o.theirs-o.shared))
}
