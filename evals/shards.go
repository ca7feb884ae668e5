package evals

import (
	"slices"
	"time"
)

// ShardWindow is how long before a series' file another may have been written, and still be part of the same run.
const ShardWindow = 6 * time.Hour

// poolShards makes one run of a file that lacks cases and the files just before it that have them.
func poolShards(files []*Run, committed *Run) (runs []*Run) {
	sums := map[*Run]uint64{}
	for _, file := range files {
		sums[file] = rowSum(file)
	}
	if !slices.ContainsFunc(files, func(file *Run) bool { return sums[file] != sums[files[0]] }) {
		return files
	}
	numbering := newCaseNumbering(sums, committed)
	pooled := map[*Run]bool{}
	for i, newest := range slices.Backward(files) {
		if pooled[newest] {
			continue
		}
		window := []*Run{newest}
		for _, earlier := range slices.Backward(files[:i]) {
			if newest.Fresh || isCloud(newest) || newest.Time.Sub(earlier.Time) > ShardWindow {
				break
			}
			mayJoin := !pooled[earlier] && SetupDifference(earlier, newest) == ""
			if mayJoin && !numbering.isOtherEdition(earlier, newest) {
				window = append(window, earlier)
			}
		}
		slices.Reverse(window)
		parts := numbering.lastRound(window)
		for _, part := range parts {
			pooled[part] = true
		}
		runs = append(runs, Pool(parts))
	}
	slices.Reverse(runs)
	return runs
}

// caseNumbering gives a case the same number in every file of a series.
type caseNumbering struct {
	sums      map[*Run]uint64
	committed *Run
	seen      Run // has a row for each case, at the position that is its number
	listed    int // the cases below this number are the committed baseline's
	bySum     map[uint64][]int32
}

func newCaseNumbering(sums map[*Run]uint64, committed *Run) *caseNumbering {
	n := &caseNumbering{sums: sums, committed: committed, bySum: map[uint64][]int32{}}
	if committed != nil {
		n.sums[committed] = rowSum(committed)
		n.listed = len(n.of(committed))
	}
	return n
}

// of returns the numbers of a file's cases, ascending.
func (n *caseNumbering) of(file *Run) []int32 {
	numbers, known := n.bySum[n.sums[file]]
	if known {
		return numbers
	}
	var unseen []int
	for mine, seen := range Pairs(file, &n.seen) {
		switch {
		case len(mine) == 0, !file.Rows.isNamed(int(mine[0])):
		case len(seen) > 0:
			numbers = append(numbers, seen[0])
		default:
			unseen = append(unseen, int(mine[0]))
		}
	}
	for _, position := range unseen {
		numbers = append(numbers, int32(n.seen.Rows.Len()))
		n.seen.Rows.addCaseOf(&file.Rows, position)
	}
	slices.Sort(numbers)
	n.bySum[n.sums[file]] = numbers
	return numbers
}

// isOtherEdition is true of a file from before the suite was edited: one whose cases were partly replaced, or whose
// further cases a later baseline has dropped. Its scores would only blur the newest.
func (n *caseNumbering) isOtherEdition(earlier, newest *Run) bool {
	if n.sums[earlier] == n.sums[newest] {
		return false
	}
	then, now := n.of(earlier), n.of(newest)
	shared, stillListed := 0, false
	for _, number := range then {
		if _, found := slices.BinarySearch(now, number); found {
			shared++
		} else if int(number) < n.listed {
			stillListed = true
		}
	}
	if shared == len(then) {
		return false
	}
	isReworked := shared < len(now) && 2*shared > max(len(then), len(now))
	return isReworked || n.listed > 0 && predates(earlier, n.committed) && !stillListed
}

// lastRound returns the files from the last round that had all their cases on. A whole new round replaces the one
// before it, as a whole new run does; anything less adds draws to it, so that a retry erases no failure.
func (n *caseNumbering) lastRound(window []*Run) []*Run {
	last := len(window) - 1
	if last == 0 || len(n.of(window[last])) == 0 {
		return window[last:]
	}
	all := map[int32]bool{}
	for _, alike := range groupBy(window, func(file *Run) uint64 { return n.sums[file] }) {
		for _, number := range n.of(alike[0]) {
			all[number] = true
		}
	}
	complete, open, covered := 0, 0, map[int32]bool{}
	for i, file := range window {
		if len(n.of(file)) == len(all) {
			complete, open = i, i+1
			clear(covered)
			continue
		}
		for _, number := range n.of(file) {
			covered[number] = true
		}
		if len(covered) == len(all) {
			complete, open = open, i+1
			clear(covered)
		}
	}
	return window[complete:]
}

// isNamed reports whether a row has an input or an id, without which it pairs with nothing.
func (r *Rows) isNamed(position int) bool { return r.Input[position] != 0 || r.ID.At(position) != 0 }

// addCaseOf appends a row that has only what Pairs needs.
func (r *Rows) addCaseOf(other *Rows, position int) {
	r.ID.Set(r.Len(), other.ID.At(position))
	r.Input = append(r.Input, other.Input[position])
}
