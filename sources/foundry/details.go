package foundry

import (
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// A cloud run's text cannot be read again without the network, so it stays in memory, within these limits in bytes.
const (
	longText     = 2000 // an input or an answer
	shortText    = 400  // an id, an error, a reason or a call's arguments
	briefText    = 200  // what is left of an input once a budget is spent
	mostListed   = 20   // reasons, or calls of tools, in one row
	detailBudget = 4 << 20
)

// details keeps the text of a run's rows. Those that did not pass have a budget of their own, since they get shown.
type details struct {
	rows                []evals.Detail
	spentGood, spentBad int
}

func (d *details) add(whole evals.Detail, passed bool) {
	spent := &d.spentBad
	if passed {
		spent = &d.spentGood
	}
	if *spent >= detailBudget {
		d.rows = append(d.rows, evals.Detail{ID: cut(whole.ID, briefText), Input: cut(whole.Input, briefText)})
		return
	}
	keep := func(text string, limit int) string {
		text = cut(text, limit)
		*spent += len(text)
		return text
	}
	kept := evals.Detail{
		ID: keep(whole.ID, shortText), Input: keep(whole.Input, longText), Expected: keep(whole.Expected, longText),
		Answer: keep(whole.Answer, longText), Error: keep(whole.Error, shortText),
	}
	for _, reason := range whole.Reasons[:min(len(whole.Reasons), mostListed)] {
		reason.Text = keep(reason.Text, shortText)
		kept.Reasons = append(kept.Reasons, reason)
	}
	for _, call := range whole.ToolCalls[:min(len(whole.ToolCalls), mostListed)] {
		call.Name, call.Arguments = keep(call.Name, briefText), keep(call.Arguments, shortText)
		kept.ToolCalls = append(kept.ToolCalls, call)
	}
	d.rows = append(d.rows, kept)
}

func (d *details) at(position int) evals.Detail { return d.rows[position] }

// cut redacts a text that it shortens, since half of a secret is no longer recognised.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = redact.Start(text, limit)
	return strings.ToValidUTF8(text[:min(len(text), limit)], "") + "…"
}
