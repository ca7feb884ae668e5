// Package caselist sets out every case of a run, beside the same case of an earlier run, to be filtered, searched and
// read a page at a time. It keeps no text: that is read again from the runs' files, and redacted.
package caselist

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
)

// Request says which cases to list, and what the comparison made of them.
type Request struct {
	Run     *evals.Run
	Earlier *evals.Run           // the run whose answers stand beside; nil for none
	Changes []evals.MetricChange // they say which cases broke or were fixed
	Metrics []Metric             // of quality and harm, the most telling first
	Marks   evals.PassMarks
	// BothSides also lists the cases that only Earlier has, and searches its text.
	BothSides bool
}

// Metric is a column of scores, and which way it points.
type Metric struct {
	Name          string
	LowerIsBetter bool
}

// List is the cases of a run, worst first. Several callers may use it at once.
type List struct {
	Request
	cases []Case
	// The place in cases of each row of the two runs. That of an earlier row whose case is not listed is -1.
	ofRow, ofEarlierRow []int32

	searches searches
}

// Case is one input, with its draws on both sides.
type Case struct {
	Rows, EarlierRows []int32 // the positions of its draws
	States            State

	shown, shownEarlier int32   // the worst draw now and the best before
	loss, shortfall     float32 // as shares of the scale: from the earlier run, and from the run's best score
}

// Number names a case in its run or, if it is Missing, in the earlier one. It counts rows from 1.
func (c Case) Number() int {
	if c.Is(Missing) {
		return int(c.EarlierRows[0]) + 1
	}
	return int(c.Rows[0]) + 1
}

// Is reports whether the case is in any of some states.
func (c Case) Is(states State) bool { return c.States&states != 0 }

// New pairs the cases of a request, and finds their states.
func New(request Request) *List {
	l := &List{Request: request, searches: searches{needsNoRedacting: map[*evals.Run][]bool{}}}
	if l.Earlier == nil || l.Earlier.Rows.Len() == 0 {
		l.Earlier = nil
	}
	earlier := cmp.Or(l.Earlier, &evals.Run{})
	states, columns := l.rowStates(), l.columns()
	l.cases = make([]Case, 0, l.Run.Rows.Len())
	for now, before := range evals.Pairs(l.Run, earlier) {
		if len(now) > 0 || l.BothSides {
			l.cases = append(l.cases, l.newCase(now, before, states, columns))
		}
	}
	slices.SortFunc(l.cases, worstFirst)
	l.ofRow, l.ofEarlierRow = make([]int32, l.Run.Rows.Len()), slices.Repeat([]int32{-1}, earlier.Rows.Len())
	for i, c := range l.cases {
		for _, row := range c.Rows {
			l.ofRow[row] = int32(i)
		}
		for _, row := range c.EarlierRows {
			l.ofEarlierRow[row] = int32(i)
		}
	}
	return l
}

func (l *List) newCase(now, before []int32, rowStates []State, columns []column) Case {
	c := Case{Rows: now, EarlierRows: before}
	if len(before) > 0 {
		passes := func(row int32) bool { return l.Outcome(l.Earlier, row) == evals.Passed }
		c.shownEarlier = before[max(0, slices.IndexFunc(before, passes))]
	}
	if len(now) == 0 {
		c.States = Missing
		return c
	}
	for _, row := range now {
		c.States |= rowStates[row]
	}
	if c.Is(Broken) { // whatever it gained on another metric
		c.States &^= Fixed
	}
	outcome, shown := l.Marks.OfCase(&l.Run.Rows, now)
	c.shown = int32(shown)
	switch outcome {
	case evals.Failed:
		c.States |= Failed
	case evals.Passed:
		c.States |= Passed
	}
	if l.Earlier != nil && len(before) == 0 {
		c.States |= Added
	}
	l.measure(&c, columns)
	return c
}

// measure finds how far a case's scores moved. One that fell on any metric did not rise.
func (l *List) measure(c *Case, columns []column) {
	const rounding = 1e-9
	var loss, gain float64
	for _, column := range columns {
		score := l.score(*c, column.Name)
		if short := column.worseBy(column.best, score.After); short > 0 {
			c.shortfall += float32(short * short) // so that one collapsed score outweighs several middling ones
		}
		if moved := column.worseBy(score.Before, score.After); !math.IsNaN(moved) {
			loss, gain = max(loss, moved), max(gain, -moved)
		}
	}
	switch {
	case loss > rounding:
		c.States, c.loss = c.States|Fell, float32(loss)
	case gain > rounding:
		c.States, c.loss = c.States|Rose, float32(-gain)
	}
}

func worstFirst(a, b Case) int {
	switch {
	case a.States.rank() != b.States.rank():
		return a.States.rank() - b.States.rank()
	case a.loss != b.loss && a.Is(Rose) && b.Is(Rose):
		return cmp.Compare(a.loss, b.loss)
	case a.loss != b.loss:
		return cmp.Compare(b.loss, a.loss)
	case a.shortfall != b.shortfall:
		return cmp.Compare(b.shortfall, a.shortfall)
	}
	return a.Number() - b.Number()
}

// Len counts the cases.
func (l *List) Len() int { return len(l.cases) }

// Find returns the case that a row of the run is a draw of. The number counts from 1.
func (l *List) Find(number int) (Case, bool) {
	if number < 1 || number > len(l.ofRow) {
		return Case{}, false
	}
	return l.cases[l.ofRow[number-1]], true
}

// Outcome says whether one row of a run passed.
func (l *List) Outcome(run *evals.Run, row int32) evals.Outcome {
	outcome, _ := l.Marks.OfCase(&run.Rows, []int32{row})
	return outcome
}
