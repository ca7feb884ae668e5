package guard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// Waiting is something that goes no further until someone acts.
type Waiting struct {
	For         string `json:"for"`
	What        string `json:"what"`
	Command     string `json:"command,omitempty"`
	CandidateID string `json:"candidate_id,omitempty"`
	Urgent      bool   `json:"urgent"` // a wrong value may be live
}

// Status is where a candidate stands at one time, which its last receipt alone does not tell: approvals expire.
type Status struct {
	State   verdict.Result
	Waiting *Waiting // nil if it waits for no one
}

// Waiting lists what waits for whom: stops and interrupted runs, then drafts, then what agents have yet to do.
func (r *Records) Waiting(now time.Time) ([]Waiting, error) {
	stops, err := r.Stops()
	if err != nil {
		return nil, err
	}
	var urgent, forPeople, forAgents []Waiting
	for _, stop := range stops {
		waiting, err := r.waitingOnStop(stop)
		if err != nil {
			return nil, err
		}
		urgent = append(urgent, waiting)
	}
	for _, c := range r.Candidates {
		status, err := r.Status(c, now)
		switch {
		case err != nil:
			return nil, err
		case status.Waiting == nil:
		case status.Waiting.Urgent:
			urgent = append(urgent, *status.Waiting)
		case status.Waiting.For == c.Agent:
			forAgents = append(forAgents, *status.Waiting)
		default:
			forPeople = append(forPeople, *status.Waiting)
		}
	}
	return append(append(urgent, forPeople...), forAgents...), nil
}

func (r *Records) waitingOnStop(stop Stop) (Waiting, error) {
	waiting := Waiting{
		For: anyApprover(r.Policies.For(stop.Target)), What: stop.String() + ".",
		Command: r.commands.signed("resume", stop.Target),
	}
	if !stop.Escalation {
		return waiting, nil
	}
	row, err := r.Row(r.Target(stop.Target).Escalation)
	if err != nil {
		return waiting, err
	}
	closing, err := receipt.Detail[receipt.Closing](row)
	waiting.CandidateID, waiting.Urgent = row.CandidateID, true
	waiting.What = fmt.Sprintf("%s is stopped, since %s escalated: %s. Put it right, then resume it.",
		stop.Target, row.CandidateID, closing.Reason)
	if r.Candidate(row.CandidateID).Result == verdict.Compensated {
		waiting.What += " The patch has been rolled back."
	}
	return waiting, err
}

// Status works out where a candidate stands from the receipts, without reading its target.
func (r *Records) Status(c *receipt.Candidate, now time.Time) (Status, error) {
	status, p := Status{State: c.State()}, r.Policies.For(c.Target)
	switch {
	case c.Result == verdict.Pending:
		return r.statusOfRun(c, p, now)
	case !status.State.Viable():
		return status, nil
	case p == nil || !c.Open(now, p.Evidence.MaxAge) || r.Overtaken(c):
		return Status{State: verdict.Stale}, nil
	}
	facts, changes, err := r.recordedFacts(c, p, now)
	if err != nil {
		return status, err
	}
	waiting := &Waiting{For: c.Agent, CandidateID: c.ID}
	if len(facts.UnsupportedClaims) > 0 {
		waiting.What = fmt.Sprintf("%s cannot be approved until it has evidence for every claim.", c.ID)
		return Status{verdict.Draft, waiting}, nil
	}
	state, reason, err := r.approvalOf(facts, approval.Apply)
	if reason == "" {
		waiting.What = fmt.Sprintf("%s is approved, and has yet to be applied to %s.", c.ID, c.Target)
		waiting.Command = r.commands.line("apply", c.ID)
		return Status{verdict.Publish, waiting}, err
	}
	waiting.For, waiting.Command = anyApprover(p), r.commands.signed("approve", c.ID)
	waiting.What = fmt.Sprintf("%s from %s needs an approval to change %s", c.ID, c.Agent, c.Target)
	if len(changes) > 0 {
		waiting.What += " (" + check.Asked(changes) + ")"
	}
	if state != check.Unapproved || p.Approval.Standing() {
		waiting.What += ": " + reason
	}
	waiting.What += "."
	return Status{verdict.Draft, waiting}, err
}

// recordedFacts rebuilds from the receipts what step 4 needs, and also returns guard's own diff.
func (r *Records) recordedFacts(
	c *receipt.Candidate, p *policy.Policy, now time.Time,
) (*check.Facts, []document.Difference, error) {
	frozen, err := r.thaw(c)
	if err != nil {
		return nil, nil, err
	}
	facts := &check.Facts{Frozen: frozen, Policy: p, Signers: r.Signers, Ledger: &r.Ledger, Entry: c, Now: now}
	facts.Before = r.seen(c.ConfigHash)
	facts.Want, _, _ = facts.Before.Patch(candidate.Ops(frozen.Diff)) // missing, if guard no longer has that state
	described, err := r.describeRows(c)
	if err != nil {
		return nil, nil, err
	}
	return facts, described.Review.Changes, nil
}

// statusOfRun takes a run for interrupted if it has been found so, or has had more time than its calls could take.
func (r *Records) statusOfRun(c *receipt.Candidate, p *policy.Policy, now time.Time) (Status, error) {
	started, err := r.Row(c.LastWrite)
	if err != nil {
		return Status{}, err
	}
	found := slices.Contains(r.interrupted, c) || c.Notified > c.LastWrite
	if !found && now.Before(started.Time.Add(policy.LongestStep(p))) {
		return Status{State: verdict.Pending}, nil
	}
	return Status{verdict.Interrupted, &Waiting{
		For: cmp.Or(p, &policy.Policy{Owner: "an operator"}).Owner, CandidateID: c.ID, Urgent: true,
		What:    fmt.Sprintf("The run of %s on %s was interrupted, so a wrong value may be live.", c.ID, c.Target),
		Command: r.commands.line("apply", c.ID),
	}}, nil
}
