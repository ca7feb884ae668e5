package evals

import (
	"iter"
	"slices"
)

// Detail is the text of a row. It is too large to keep, so it is read again for the rows that are shown or stored.
// It is as the runner wrote it: of any length, and not redacted.
type Detail struct {
	ID        string // the runner's name for the case
	Input     string
	Expected  string
	Answer    string
	Error     string // the agent's
	Reasons   []Reason
	ToolCalls []ToolCall
}

// Reason is what an evaluator or an assertion said of an answer.
type Reason struct {
	Metric string // or the kind of assertion; empty for the row as a whole
	Text   string
	Failed bool // the file says that this check failed
}

// ToolCall is one use of a tool by the agent.
type ToolCall struct {
	Name      string
	Arguments string
}

// DetailReader yields the details of the rows at some ascending positions, in that order and in one pass. It may leave
// out rows, as it does when their file has gone.
type DetailReader func(positions []int) iter.Seq2[int, Detail]

// SetDetails tells a run where its details are.
func (r *Run) SetDetails(read DetailReader) { r.details = read }

// AmendDetails adds what another file knows to each detail that is read.
func (r *Run) AmendDetails(amend func(position int, detail *Detail)) {
	own := &Run{details: r.details}
	r.details = func(positions []int) iter.Seq2[int, Detail] {
		return func(yield func(int, Detail) bool) {
			for position, detail := range own.Details(positions) {
				amend(position, &detail)
				if !yield(position, detail) {
					return
				}
			}
		}
	}
}

// Details reads the details of the rows at some positions, in ascending order. It may read a file, so it is for the
// analyzer and the cockpit, not for rules or reporters.
func (r *Run) Details(positions []int) iter.Seq2[int, Detail] {
	if r.details == nil || len(positions) == 0 {
		return func(func(int, Detail) bool) {}
	}
	return r.details(slices.Compact(slices.Sorted(slices.Values(positions))))
}

// AllDetails is Details for every row.
func (r *Run) AllDetails() iter.Seq2[int, Detail] {
	positions := make([]int, r.Rows.Len())
	for i := range positions {
		positions[i] = i
	}
	return r.Details(positions)
}

// DetailsInMemory is a DetailReader for text that is at hand.
func DetailsInMemory(detailAt func(position int) Detail) DetailReader {
	return func(positions []int) iter.Seq2[int, Detail] {
		return func(yield func(int, Detail) bool) {
			for _, position := range positions {
				if !yield(position, detailAt(position)) {
					return
				}
			}
		}
	}
}
