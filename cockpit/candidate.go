package cockpit

import (
	"cmp"
	"fmt"
	"time"

	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
)

type candidateView struct {
	candidateRow
	Notices  []item
	Facts    []figure
	Proposal *candidate.Candidate
	Changes  []changedValue
	Steps    []step
}

type changedValue struct{ Path, Before, After string }

// step is one receipt.
type step struct {
	item
	Seq                     int
	Time                    time.Time
	Subject, Policy         string
	Failures, PassingChecks []item
}

func (g *guardFolder) candidate(c *receipt.Candidate) (candidateView, error) {
	described, err := g.Describe(c)
	if err != nil {
		return candidateView{}, err
	}
	proposal := described.Review.Candidate
	view := candidateView{candidateRow: rowOf(c), Notices: g.notices, Proposal: proposal, Facts: []figure{
		{"Target", c.Target}, {"Environment", proposal.Environment}, {"Agent", c.Agent}, {"Tool", proposal.Tool},
		{"Ticket", proposal.Ticket}, {"Risk", proposal.Risk},
	}}
	for _, change := range described.Review.Changes {
		view.Changes = append(view.Changes, changedValue{string(change.Path), valueAt(change.Path, change.Before), valueAt(change.Path, change.After)})
	}
	rows, err := g.History(c)
	for _, row := range rows {
		view.Steps = append(view.Steps, stepOf(row))
	}
	return view, err
}

// valueAt masks a value that only its path gives away, as at /db/password.
func valueAt(path document.Pointer, value document.Value) string {
	const longest = 2000
	if value.Exists() && !redact.HasSecret(value.String()) && redact.HasSecret(string(path)+"="+value.String()) {
		return redact.Mask
	}
	return text.Excerpt(value.String(), longest)
}

func stepOf(row *receipt.Row) step {
	s := step{Seq: row.Seq, Time: row.Time, Subject: row.Target, Policy: fmt.Sprintf("%s v%d", row.PolicyID, row.PolicyVersion)}
	if row.Trace != nil {
		s.Subject = cmp.Or(row.CandidateID, s.Subject)
	}
	account, err := receipt.Explain(row)
	if err != nil {
		s.item = item{Tone: critical, Label: "Corrupt receipt", Detail: err.Error()}
		return s
	}
	s.item = item{Tone: stepTone(row), Label: capital(string(row.Event)), Detail: account.Text}
	if row.Recovered {
		s.Label += " (recovered after a crash)"
	}
	for _, check := range account.Checks {
		if check.OK {
			s.PassingChecks = append(s.PassingChecks, item{Tone: good, Label: check.ID})
		} else {
			s.Failures = append(s.Failures, item{Tone: s.Tone, Label: check.ID + ": " + check.Detail, Detail: check.Fix})
		}
	}
	return s
}

// stepTone is given a row whose detail has been read once already.
func stepTone(row *receipt.Row) tone {
	switch row.Event {
	case receipt.OutputValidated:
		return resultBadge(cmp.Or(row.Trace, &receipt.Trace{Decision: verdict.Block}).Decision).Tone
	case receipt.PostChangeValidated:
		if reading, _ := receipt.Detail[receipt.Reading](row); reading.Status != receipt.Pass {
			return critical
		}
		return good
	case receipt.Closed:
		closing, _ := receipt.Detail[receipt.Closing](row)
		return resultBadge(closing.Result).Tone
	case receipt.OutputApproved, receipt.Resumed:
		return good
	case receipt.Rejected, receipt.Stopped, receipt.CompensationStarted, receipt.LogRepaired:
		return warning
	}
	return info
}
