package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
)

// Level is how a state or a receipt should strike a reader.
type Level int

// The levels.
const (
	Closed Level = iota // over, with nothing written
	Progress
	Good
	Attention
	Bad
)

// Summary is one candidate in a list.
type Summary struct {
	ID, Target, Agent string
	Proposed          time.Time
	State             string // in words, such as "Needs approval"
	Level             Level
}

// Candidate is one candidate in full.
type Candidate struct {
	Summary
	Waiting                         *Waiting
	Environment, Tool, Ticket, Risk string
	Intent, ProposedWrite           string
	Evidence                        []candidate.Evidence
	Diff                            []Difference
	OwnDiff                         bool // guard worked it out; otherwise it is the agent's patch, with no Before
	Receipts                        []Receipt
}

// Difference is one place of a diff, fit to be shown.
type Difference struct{ Path, Before, After string }

// Receipt is one row of the log in words.
type Receipt struct {
	Seq                          int
	Time                         time.Time
	Event, Subject, Policy, Text string
	Level                        Level
	Recovered                    bool // it was written while a run was being finished after a crash
	Failed                       []FailedCheck
	Passed                       []string
}

// FailedCheck is a sentence on what is wrong, and one on what to do.
type FailedCheck struct{ Problem, Fix string }

// CandidateCount is how many candidates the receipts have.
func (f *Folder) CandidateCount() int { return len(f.records.Candidates) }

// Candidates lists some of the candidates, counted from the newest.
func (f *Folder) Candidates(first, end int, now time.Time) (list []Summary, err error) {
	all := f.records.Candidates
	for _, c := range slices.Backward(all[max(0, len(all)-end):max(0, len(all)-first)]) {
		status, err := f.records.Status(c, now)
		if err != nil {
			return nil, err
		}
		list = append(list, summarize(c, status.State))
	}
	return list, nil
}

func summarize(c *receipt.Candidate, state verdict.Result) Summary {
	words := map[verdict.Result]string{
		verdict.Draft: "Needs approval", verdict.Publish: "Ready to apply", verdict.Pending: "In progress",
		verdict.Block: "Blocked", verdict.Recompute: "Needs recomputing", verdict.Compensated: "Undone",
		verdict.AlreadyApplied: "Already applied", verdict.NotApplied: "Not applied",
	}
	return Summary{c.ID, c.Target, c.Agent, c.Proposed, cmp.Or(words[state], string(state)), levelOf(state)}
}

func levelOf(result verdict.Result) Level {
	switch result {
	case verdict.Verified, verdict.AlreadyApplied:
		return Good
	case verdict.Publish, verdict.Planned, verdict.Pending:
		return Progress
	case verdict.Draft, verdict.Compensated, verdict.NotApplied, verdict.Recompute:
		return Attention
	case verdict.Block, verdict.Escalated, verdict.Interrupted:
		return Bad
	}
	return Closed
}

// Candidate returns nil if no candidate has the id.
func (f *Folder) Candidate(id string, now time.Time) (*Candidate, error) {
	entry := f.records.Candidate(id)
	if entry == nil {
		return nil, nil
	}
	described, err := f.records.Describe(entry, now)
	if err != nil {
		return nil, err
	}
	review, proposal := described.Review, described.Review.Candidate
	c := &Candidate{
		Summary: summarize(entry, review.State), Waiting: review.Waiting,
		Environment: proposal.Environment, Tool: proposal.Tool, Ticket: proposal.Ticket, Risk: proposal.Risk,
		Intent: proposal.RequestedIntent, ProposedWrite: proposal.ProposedWrite, Evidence: proposal.Evidence,
		Diff: diffOf(review), OwnDiff: len(review.Changes) > 0,
	}
	rows, err := f.records.RowsOf(entry)
	for _, row := range rows {
		c.Receipts = append(c.Receipts, receiptOf(row))
	}
	return c, err
}

func diffOf(review *guard.Review) (diff []Difference) {
	for _, d := range review.Changes {
		diff = append(diff, Difference{string(d.Path), valueAt(d.Path, d.Before), valueAt(d.Path, d.After)})
	}
	if len(diff) > 0 {
		return diff
	}
	for _, operation := range review.Candidate.Diff {
		diff = append(diff, Difference{Path: string(operation.Path), After: valueAt(operation.Path, operation.Value)})
	}
	return diff
}

// valueAt masks a value that only its path gives away, as at /db/password.
func valueAt(path document.Pointer, value document.Value) string {
	const longest = 2000
	if value.Exists() && !redact.HasSecret(value.String()) && redact.HasSecret(string(path)+"="+value.String()) {
		return redact.Mask
	}
	return text.Excerpt(value.String(), longest)
}

// Newest returns the newest receipts, newest first.
func (f *Folder) Newest(most int) (list []Receipt, err error) {
	for seq := f.Head.Seq; seq > max(0, f.Head.Seq-most); seq-- {
		row, err := f.records.Row(seq)
		if err != nil {
			return nil, err
		}
		list = append(list, receiptOf(row))
	}
	return list, nil
}

func receiptOf(row *receipt.Row) Receipt {
	r := Receipt{
		Seq: row.Seq, Time: row.Time, Event: string(row.Event), Subject: row.Target, Recovered: row.Recovered,
		Policy: fmt.Sprintf("%s v%d", row.PolicyID, row.PolicyVersion),
	}
	if row.Trace != nil {
		r.Subject = cmp.Or(row.CandidateID, r.Subject)
	}
	account, err := receipt.Explain(row)
	if err != nil {
		r.Event, r.Text, r.Level = "corrupt receipt", err.Error(), Bad
		return r
	}
	r.Text, r.Level = account.Text, levelOfRow(row)
	for _, check := range account.Checks {
		if check.OK {
			r.Passed = append(r.Passed, check.Sentence())
		} else {
			r.Failed = append(r.Failed, FailedCheck{check.Sentence(), check.Fix})
		}
	}
	return r
}

// levelOfRow is given a row whose detail has been read once already.
func levelOfRow(row *receipt.Row) Level {
	switch row.Event {
	case receipt.OutputValidated:
		return levelOf(cmp.Or(row.Trace, &receipt.Trace{Decision: verdict.Block}).Decision)
	case receipt.PostChangeValidated:
		if reading, _ := receipt.Detail[receipt.Reading](row); reading.Status != receipt.Pass {
			return Bad
		}
		return Good
	case receipt.Closed:
		closing, _ := receipt.Detail[receipt.Closing](row)
		return levelOf(closing.Result)
	case receipt.OutputApproved, receipt.Resumed:
		return Good
	case receipt.Rejected, receipt.Stopped, receipt.CompensationStarted, receipt.LogRepaired:
		return Attention
	}
	return Progress
}
