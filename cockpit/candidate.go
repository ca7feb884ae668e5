package cockpit

import (
	"time"

	"github.com/agentops/agentops/guard/inspect"
	"github.com/agentops/agentops/reporters/html"
)

type candidateView struct {
	candidateRow
	Proposal *inspect.Candidate
	Notices  []html.Item
	Waiting  []waitingRow
	Facts    []html.Figure
	Steps    []step
}

// step is one receipt.
type step struct {
	html.Item
	Seq                     int
	Time                    time.Time
	Subject, Policy         string
	Failures, PassingChecks []html.Item
}

// candidate returns nil if no candidate has the id.
func (g *guardFolder) candidate(id string, now time.Time) (*candidateView, error) {
	if g.Folder == nil {
		return nil, nil
	}
	c, err := g.Candidate(id, now)
	if c == nil || err != nil {
		return nil, err
	}
	view := &candidateView{candidateRow: candidateRowOf(c.Summary), Proposal: c, Notices: g.notices}
	view.Facts = []html.Figure{
		{Label: "Target", Value: c.Target},
		{Label: "Environment", Value: c.Environment},
		{Label: "Agent", Value: c.Agent},
		{Label: "Tool", Value: c.Tool},
		{Label: "Ticket", Value: c.Ticket},
		{Label: "Risk", Value: c.Risk},
	}
	if c.Waiting != nil {
		row := waitingRowOf(*c.Waiting)
		row.CandidateID = "" // this is its page
		view.Waiting = []waitingRow{row}
	}
	for _, receipt := range c.Receipts {
		view.Steps = append(view.Steps, stepOf(receipt))
	}
	return view, nil
}

func stepOf(receipt inspect.Receipt) step {
	s := step{
		Item: html.Item{Tone: toneOfLevel(receipt.Level), Label: html.Capital(receipt.Event), Detail: receipt.Text},
		Seq:  receipt.Seq, Time: receipt.Time, Subject: receipt.Subject, Policy: receipt.Policy,
	}
	if receipt.Recovered {
		s.Label += " (recovered after a crash)"
	}
	for _, sentence := range receipt.Passed {
		s.PassingChecks = append(s.PassingChecks, html.Item{Tone: html.Good, Label: sentence})
	}
	for _, check := range receipt.Failed {
		s.Failures = append(s.Failures, html.Item{Tone: s.Tone, Label: check.Problem, Detail: check.Fix})
	}
	return s
}
