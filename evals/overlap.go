package evals

import (
	"cmp"
	"slices"
)

// caseSet is a run's cases, each by its input or, without one, its id. That is enough to tell which suite a run is of.
type caseSet struct {
	keys []uint64 // distinct, and in order
	sum  uint64   // of the keys, so that equal sets are known at a glance
}

// caseSets works out each set once, since the runs of a suite nearly always have the same rows.
type caseSets map[uint64]*caseSet

func (known caseSets) of(run *Run) *caseSet {
	sum := rowSum(run)
	if known[sum] != nil {
		return known[sum]
	}
	keys := make([]uint64, 0, run.Rows.Len())
	for position, input := range run.Rows.Input {
		if key := cmp.Or(input, run.Rows.ID.At(position)); key != 0 {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	set := &caseSet{keys: slices.Compact(keys)}
	for _, key := range set.keys {
		set.sum += key
	}
	known[sum] = set
	return set
}

// rowSum is the same for two runs that have the same inputs and ids, in any order.
func rowSum(run *Run) (sum uint64) {
	const odd = 0x9e3779b97f4a7c15 // keeps an input apart from an id of the same text
	for position, input := range run.Rows.Input {
		sum += input + odd*run.Rows.ID.At(position)
	}
	return sum
}

// overlap counts the cases of two sets.
type overlap struct{ mine, theirs, shared int }

func (s *caseSet) overlapWith(other *caseSet) overlap {
	o := overlap{mine: len(s.keys), theirs: len(other.keys)}
	rest := other.keys
	for _, key := range s.keys {
		for len(rest) > 0 && rest[0] < key {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0] == key {
			o.shared++
		}
	}
	return o
}

// isSameSuite holds for a dataset that grew, and for a run on a sample of it.
func (o overlap) isSameSuite() bool {
	return 2*o.shared > min(o.mine, o.theirs) || o.mine+o.theirs == 0
}

// likeness is 1 for the same cases and 0 for none in common.
func (o overlap) likeness() float64 {
	if o.mine+o.theirs == 0 {
		return 1
	}
	return float64(o.shared) / float64(o.mine+o.theirs-o.shared)
}

// holders finds, among many runs or series, those that have some cases, without trying each in turn.
type holders[T comparable] struct {
	items   []T
	sizes   []int
	numbers map[T]int32
	added   map[[2]uint64]bool // an item's number, and the sum of a set that it has
	empty   []int32            // the items that were added with no case

	// The first set is indexed only once there is a second. Most suites have one, and it may be large.
	lone    *caseSet
	last    map[uint64]int32 // for each case, its last entry, counted from 1
	entries []holding
}

// holding says that an item has a case. The holdings of a case are a linked list, which spares it a slice of its own.
type holding struct{ item, previous int32 }

func newHolders[T comparable]() *holders[T] {
	return &holders[T]{numbers: map[T]int32{}, added: map[[2]uint64]bool{}, last: map[uint64]int32{}}
}

// add gives an item some cases, beside those that it has.
func (h *holders[T]) add(item T, set *caseSet) {
	number, known := h.numbers[item]
	if !known {
		number = int32(len(h.items))
		h.numbers[item], h.items, h.sizes = number, append(h.items, item), append(h.sizes, 0)
	}
	pair := [2]uint64{uint64(number), set.sum}
	if h.added[pair] {
		return
	}
	h.added[pair] = true
	if len(set.keys) == 0 {
		h.empty = append(h.empty, number)
	}
	if len(h.added) == 1 {
		h.lone = set
		return
	}
	if h.lone != nil {
		h.index(0, h.lone)
		h.lone = nil
	}
	h.index(number, set)
}

func (h *holders[T]) index(number int32, set *caseSet) {
	isFirst := h.sizes[number] == 0
	for _, key := range set.keys {
		if isFirst || !h.holds(number, key) {
			h.entries = append(h.entries, holding{number, h.last[key]})
			h.last[key] = int32(len(h.entries))
			h.sizes[number]++
		}
	}
}

func (h *holders[T]) holds(number int32, key uint64) bool {
	for at := h.last[key]; at > 0; at = h.entries[at-1].previous {
		if h.entries[at-1].item == number {
			return true
		}
	}
	return false
}

// holder is an item, and how its cases overlap those that were looked for.
type holder[T any] struct {
	item T
	overlap
}

// sharing returns the items that are of the same suite as a set, in the order in which they were added.
func (h *holders[T]) sharing(set *caseSet) (found []holder[T]) {
	if h.lone != nil {
		if o := set.overlapWith(h.lone); o.isSameSuite() {
			found = append(found, holder[T]{h.items[0], o})
		}
		return found
	}
	shared := make([]int, len(h.items))
	var touched []int32
	if len(set.keys) == 0 {
		touched = slices.Clone(h.empty)
	}
	for _, key := range set.keys {
		for at := h.last[key]; at > 0; at = h.entries[at-1].previous {
			number := h.entries[at-1].item
			if shared[number] == 0 {
				touched = append(touched, number)
			}
			shared[number]++
		}
	}
	slices.Sort(touched)
	for _, number := range touched {
		o := overlap{mine: len(set.keys), theirs: h.sizes[number], shared: shared[number]}
		if o.isSameSuite() {
			found = append(found, holder[T]{h.items[number], o})
		}
	}
	return found
}
