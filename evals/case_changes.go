package evals

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/internal/text"
)

const (
	rowsShown   = 5
	mostListed  = 200 // broken cases, and fixed ones
	inputLength = 120
)

// brokenAndFixed lists those cases, the furthest moved first.
func (c *contrast) brokenAndFixed() (broken, fixed []CaseChange) {
	if c.BrokenCount > 0 {
		broken = c.topCases(mostListed, c.broke, c.lossOf)
	}
	if c.FixedCount > 0 {
		fixed = c.topCases(mostListed, c.wasFixed, func(d *draws) float64 { return -c.lossOf(d) })
	}
	return broken, fixed
}

// worstCases returns the few whose score fell most.
func (c *contrast) worstCases() []CaseChange {
	return c.topCases(rowsShown, func(d *draws) bool { return c.lossOf(d) > slack*c.span }, c.lossOf)
}

// movedCases returns the few whose score moved most, either way.
func (c *contrast) movedCases() []CaseChange {
	move := func(d *draws) float64 { return math.Abs(c.lossOf(d)) }
	return c.topCases(rowsShown, func(d *draws) bool { return move(d) > slack*c.span }, move)
}

func (c *contrast) lossOf(d *draws) float64 { return c.loss(d.before.mean(), d.after.mean()) }

// topCases returns the wanted cases that weigh most, with no text yet. Among equals, the earlier row comes first.
func (c *contrast) topCases(most int, wanted func(*draws) bool, weigh func(*draws) float64) []CaseChange {
	type candidate struct {
		slot                  int
		weight, before, after float64
	}
	heavier := func(a, b candidate) int {
		firstRow := func(slot int) int32 { return c.now.index.rows(slot)[0] }
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(firstRow(a.slot), firstRow(b.slot)))
	}
	var top []candidate
	for slot, d := range c.pairs() {
		if !wanted(d) {
			continue
		}
		next := candidate{slot, weigh(d), d.before.mean(), d.after.mean()}
		if place, _ := slices.BinarySearchFunc(top, next, heavier); place < most {
			top = slices.Insert(top, place, next)[:min(len(top)+1, most)]
		}
	}
	var changes []CaseChange
	for _, t := range top {
		change := CaseChange{Before: t.before, After: t.after, FirstRow: int(c.now.index.rows(t.slot)[0])}
		change.Position = c.now.extremeRow(t.slot, !c.LowerIsBetter)
		change.RowIndex = int(c.now.Rows.Index[change.Position])
		for _, earlier := range c.partners {
			if position := earlier.extremeRow(t.slot, c.LowerIsBetter); position >= 0 {
				change.Earlier, change.EarlierPosition = earlier.Run, position
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// extremeRow is the position of a case's lowest or highest score, or -1 if it has none.
func (s *side) extremeRow(slot int, lowest bool) int {
	found := -1
	for _, position := range s.rows(slot) {
		score := s.scores[position]
		if !math.IsNaN(score) && (found < 0 || score != s.scores[found] && score < s.scores[found] == lowest) {
			found = int(position)
		}
	}
	return found
}

// Name gives a case its id and input.
func (c *CaseChange) Name(detail Detail) {
	c.ID, c.Input = text.Excerpt(detail.ID, inputLength), text.Excerpt(detail.Input, inputLength)
}

// nameCases fills in the ids and inputs of the cases that some changes list, in one more read of their run.
func nameCases(run *Run, changes []MetricChange) {
	byPosition := map[int][]*CaseChange{}
	var positions []int
	for _, change := range changes {
		for _, list := range [][]CaseChange{change.Rows, change.Broken, change.Fixed} {
			for i := range list {
				position := list[i].Position
				byPosition[position] = append(byPosition[position], &list[i])
				positions = append(positions, position)
			}
		}
	}
	for position, detail := range run.Details(positions) {
		for _, c := range byPosition[position] {
			c.Name(detail)
		}
	}
}
