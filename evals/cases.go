package evals

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

// noCase is the match of a case that the other run lacks.
const noCase = -1

type caseKey struct{ input, id uint64 }

func (k caseKey) compare(other caseKey) int {
	if k.input != other.input {
		return cmp.Compare(k.input, other.input)
	}
	return cmp.Compare(k.id, other.id)
}

// caseIndex groups a run's rows into cases, in the order of their keys, so that row order changes nothing.
type caseIndex struct {
	keys      []caseKey
	starts    []int32 // where each case begins in positions, and then the end
	positions []int32
	named     int // how many cases have an input or an id; each other row is a case that pairs with nothing
}

// rows returns the positions of a case's rows.
func (x *caseIndex) rows(slot int) []int32 { return x.positions[x.starts[slot]:x.starts[slot+1]] }

// runCases is the two ways to group a run's rows. They are the same index unless an input has several ids.
type runCases struct{ byID, byInput *caseIndex }

func (r *Rows) keyAt(position int32) caseKey {
	return caseKey{r.Input[position], r.ID.At(int(position))}
}

// areInOrderOf reports whether two runs have the same cases, row for row, so that one index serves both.
func (r *Rows) areInOrderOf(other *Rows) bool {
	return slices.Equal(r.Input, other.Input) && slices.Equal(r.ID, other.ID)
}

func indexCases(rows *Rows) runCases {
	positions := positionsByKey(rows)
	byID := groupCases(rows, positions, true)
	for slot := 1; slot < len(byID.keys); slot++ {
		if input := byID.keys[slot].input; input != 0 && input == byID.keys[slot-1].input {
			return runCases{byID, groupCases(rows, positions, false)}
		}
	}
	return runCases{byID, byID}
}

// positionsByKey sorts the rows by key, and then by position. Inputs are hashes, so dealing the rows into buckets by
// their first bits leaves next to nothing to sort.
func positionsByKey(rows *Rows) []int32 {
	width := max(bits.Len(uint(rows.Len()))-1, 0)
	bucketOf := func(input uint64) uint64 { return input >> (64 - width) }
	next := make([]int32, 1<<width+1) // where each bucket's next row goes
	for _, input := range rows.Input {
		next[bucketOf(input)+1]++
	}
	for bucket := 1; bucket < len(next); bucket++ {
		next[bucket] += next[bucket-1]
	}
	positions := make([]int32, rows.Len())
	for position, input := range rows.Input {
		positions[next[bucketOf(input)]] = int32(position)
		next[bucketOf(input)]++
	}
	start := int32(0)
	for _, end := range next {
		slices.SortFunc(positions[start:end], func(a, b int32) int {
			if rows.Input[a] != rows.Input[b] { // which spares most a look at their ids
				return cmp.Compare(rows.Input[a], rows.Input[b])
			}
			return cmp.Or(rows.keyAt(a).compare(rows.keyAt(b)), cmp.Compare(a, b))
		})
		start = end
	}
	return positions
}

// groupCases finds where each case starts among the sorted rows.
func groupCases(rows *Rows, positions []int32, byID bool) *caseIndex {
	x := &caseIndex{positions: positions, keys: make([]caseKey, len(positions))}
	for i, position := range positions {
		x.keys[i] = rows.keyAt(position)
	}
	x.starts = make([]int32, 0, len(positions)+1)
	var last caseKey
	for i, key := range x.keys {
		isNamed := key != caseKey{}
		if isNamed && key.input == last.input && (key.id == last.id || !byID && key.input != 0) {
			continue
		}
		x.keys[len(x.starts)], last = key, key
		x.starts = append(x.starts, int32(i))
		if isNamed {
			x.named++
		}
	}
	x.keys = x.keys[:len(x.starts)]
	x.starts = append(x.starts, int32(len(positions)))
	if len(x.keys) <= len(positions)/2 { // cases with many draws leave most of the room unused
		x.keys, x.starts = slices.Clone(x.keys), slices.Clone(x.starts)
	}
	return x
}

func (c runCases) index(byID bool) *caseIndex {
	if byID {
		return c.byID
	}
	return c.byInput
}

// idsAgree reports whether ids tell apart the cases that share an input. They do not if the runner makes them up anew
// for each row, or if only one side has them: such rows are draws of one case.
func (c runCases) idsAgree(other runCases) bool {
	if c.byID == c.byInput && other.byID == other.byInput {
		return false
	}
	repeated, agreeing := 0, 0
	for mine, theirs := range sameInputs(c.byID.keys, other.byID.keys) {
		if mine.length == 1 && theirs.length == 1 || c.byID.keys[mine.start].input == 0 {
			continue
		}
		repeated++
		if slices.ContainsFunc(mine.of(c.byID.keys), func(key caseKey) bool {
			_, found := slices.BinarySearchFunc(theirs.of(other.byID.keys), key, caseKey.compare)
			return found
		}) {
			agreeing++
		}
	}
	return 2*agreeing > repeated
}

// stretch is the neighbouring keys that have one input.
type stretch struct{ start, length int }

func (s stretch) of(keys []caseKey) []caseKey { return keys[s.start:][:s.length] }

func stretchAt(keys []caseKey, start int) stretch {
	s := stretch{start, 1}
	for start+s.length < len(keys) && keys[start+s.length].input == keys[start].input {
		s.length++
	}
	return s
}

// sameInputs yields both sides' keys for each input that they share.
func sameInputs(a, b []caseKey) iter.Seq2[stretch, stretch] {
	return func(yield func(mine, theirs stretch) bool) {
		for i, k := 0, 0; i < len(a) && k < len(b); {
			switch {
			case a[i].input < b[k].input:
				i++
			case a[i].input > b[k].input:
				k++
			default:
				mine, theirs := stretchAt(a, i), stretchAt(b, k)
				if !yield(mine, theirs) {
					return
				}
				i, k = i+mine.length, k+theirs.length
			}
		}
	}
}

// matching has, for each case of a run, its slot in another run or noCase.
type matching struct {
	slots  []int32
	shared int
}

// match pairs cases by input, and by id where the input is absent, repeats or has no match.
func (x *caseIndex) match(other *caseIndex) matching {
	m := matching{slots: slices.Repeat([]int32{noCase}, len(x.keys))}
	taken := make([]bool, len(other.keys))
	pair := func(mine, theirs int) {
		m.slots[mine], taken[theirs] = int32(theirs), true
		m.shared++
	}
	for mine, theirs := range sameInputs(x.keys, other.keys) {
		if mine.length == 1 && theirs.length == 1 && x.keys[mine.start].input != 0 {
			pair(mine.start, theirs.start)
			continue
		}
		for i, key := range mine.of(x.keys) {
			k, found := slices.BinarySearchFunc(theirs.of(other.keys), key, caseKey.compare)
			if found && key != (caseKey{}) {
				pair(mine.start+i, theirs.start+k)
			}
		}
	}
	if m.shared == min(x.named, other.named) {
		return m
	}
	mine := x.slotsByID(func(slot int) bool { return m.slots[slot] == noCase })
	theirs := other.slotsByID(func(slot int) bool { return !taken[slot] })
	for id, slot := range mine {
		if match, found := theirs[id]; found && slot != noCase && match != noCase {
			pair(slot, match)
		}
	}
	return m
}

// slotsByID finds the cases that are still free by their ids. An id that several of them have gives noCase.
func (x *caseIndex) slotsByID(isFree func(slot int) bool) map[uint64]int {
	slots := map[uint64]int{}
	for slot, key := range x.keys {
		if key.id == 0 || !isFree(slot) {
			continue
		}
		if _, repeats := slots[key.id]; repeats {
			slots[key.id] = noCase
		} else {
			slots[key.id] = slot
		}
	}
	return slots
}

// Pairs yields the positions of each case's rows in a run and in a baseline, as comparisons pair them. One side is
// empty for a case that only the other has. Cached rows are among them. The slices must not be changed.
func Pairs(run, baseline *Run) iter.Seq2[[]int32, []int32] {
	return func(yield func(runRows, baselineRows []int32) bool) {
		now := indexCases(&run.Rows)
		then := now
		if !run.Rows.areInOrderOf(&baseline.Rows) {
			then = indexCases(&baseline.Rows)
		}
		byID := now.idsAgree(then)
		mine, theirs := now.index(byID), then.index(byID)
		paired := make([]bool, len(theirs.keys))
		for slot, match := range mine.match(theirs).slots {
			var earlier []int32
			if match != noCase {
				earlier, paired[match] = theirs.rows(int(match)), true
			}
			if !yield(mine.rows(slot), earlier) {
				return
			}
		}
		for slot := range theirs.keys {
			if !paired[slot] && !yield(nil, theirs.rows(slot)) {
				return
			}
		}
	}
}
