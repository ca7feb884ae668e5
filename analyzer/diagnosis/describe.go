package diagnosis

import (
	"cmp"

	"github.com/agentops/agentops/evals"
)

// RowText is as much of a row's text as a Case keeps.
type RowText struct {
	id, input, expected string
	answer              Answer
}

// NewRowText redacts and bounds the detail of a row.
func NewRowText(run *evals.Run, position int, detail evals.Detail) *RowText {
	return &RowText{
		id: bounded(detail.ID, longestName), input: bounded(detail.Input, longestText),
		expected: bounded(detail.Expected, longestText), answer: answerOf(run, position, detail),
	}
}

// Describe completes a case that no diagnosis chose, from the text of its row on each side. Either may be nil.
func Describe(c Case, now, before *RowText) *Case {
	named := cmp.Or(now, before, &RowText{})
	c.ID, c.Input, c.Expected = named.id, named.input, named.expected
	if now != nil {
		c.After = now.answer
	}
	if before != nil && before.answer.isKept() {
		c.Before = &before.answer
	}
	c.finish()
	return &c
}

// isKept is false for a row of a baseline that has only its scores.
func (a Answer) isKept() bool { return a.Text != "" || a.Error != "" || a.ToolCalls != nil }
