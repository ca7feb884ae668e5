package evals

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/internal/text"
)

const (
	rowsShown   = 5
	inputLength = 120
)

// worstRows returns the inputs whose score fell most.
func (c *contrast) worstRows() []RowChange {
	return c.topRows(func(p pair) float64 { return c.loss(p.before, p.after) })
}

// movedRows returns the inputs whose score moved most, either way.
func (c *contrast) movedRows() []RowChange {
	return c.topRows(func(p pair) float64 { return math.Abs(p.before - p.after) })
}

// topRows returns the few pairs that weigh most, with no text yet. A repeated input is shown as its first row.
func (c *contrast) topRows(weight func(pair) float64) []RowChange {
	pairs := c.pairUp()
	if len(pairs) == 0 {
		return nil
	}
	positions := make([]int32, len(c.run.inputs.distinct()))
	for position, slot := range slices.Backward(c.run.inputs.slots) {
		if slot >= 0 {
			positions[slot] = int32(position)
		}
	}
	heavier := func(a, b pair) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(positions[a.slot], positions[b.slot]))
	}
	var top []pair
	for _, p := range pairs {
		if weight(p) > slack {
			place, _ := slices.BinarySearchFunc(top, p, heavier)
			top = slices.Insert(top, place, p)[:min(len(top)+1, rowsShown)]
		}
	}
	rows := make([]RowChange, len(top))
	for i, p := range top {
		position := int(positions[p.slot])
		rows[i] = RowChange{Position: position, RowIndex: int(c.run.Rows.Index[position]), Before: p.before, After: p.after}
	}
	return rows
}

// ShowInputs fills in the input text of the changes' rows, in one more read of their run.
func ShowInputs(run *Run, changes []MetricChange) {
	var positions []int
	for _, change := range changes {
		for _, row := range change.Rows {
			positions = append(positions, row.Position)
		}
	}
	inputs := Inputs(run, positions)
	for _, change := range changes {
		for i, row := range change.Rows {
			change.Rows[i].Input = inputs[row.Position]
		}
	}
}

// Inputs returns a short, redacted excerpt of the inputs at some positions of a run's rows.
func Inputs(run *Run, positions []int) map[int]string {
	if len(positions) == 0 {
		return nil
	}
	excerpts := map[int]string{}
	for position, detail := range run.Details(positions) {
		excerpts[position] = text.Excerpt(detail.Input, inputLength)
	}
	return excerpts
}
