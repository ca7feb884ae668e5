package guard

import (
	"context"
	"fmt"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// Approve signs for one candidate. Steps 1 to 3 run first, so that the approver sees guard's own diff of fresh state.
func (g Guard) Approve(ctx context.Context, id string, mode approval.Mode, signing Signing) (*Outcome, error) {
	r, err := g.newRun(ctx, approving, Input{ID: id})
	if err != nil {
		return nil, err
	}
	err = r.qualify(ctx)
	r.release() // a person may take a while
	if err != nil {
		return nil, err
	}
	if r.outcome.Result != verdict.Publish {
		return r.outcome, r.recordDecision(ctx)
	}
	r.outcome.Review = &Review{
		Policy: r.subject.Stamp, Intent: &r.facts.Intent, Candidate: &r.facts.Candidate, Changes: r.changes(),
	}
	rejected, err := r.rejectionOf(&r.facts)
	if err != nil {
		return nil, err
	}
	if rejected != nil {
		r.outcome.Review.Warning = "The same change was rejected before, as " + rejected.ID + "."
	}
	r.subject.Decision, r.subject.ApprovalState = verdict.Publish, check.Approved
	if mode == approval.Plan {
		r.subject.Decision, r.subject.ApprovalState = verdict.Draft, check.PlanOnly
	}
	entered, err := r.ask(r.outcome, signing, r.signingRequest(receipt.OutputApproved, r.facts.Question(mode)))
	if entered {
		r.outcome.end(verdict.Approved)
	}
	if entered && mode == approval.Apply {
		r.outcome.Next = r.nextStep(r.outcome, r.facts.Target)
	}
	return r.outcome, err
}

// signingRequest asks about the run's candidate. An answer must be newer than every other, so each enters once.
func (r *run) signingRequest(event receipt.Event, q check.Question) signingRequest {
	return signingRequest{subject: r.subject, event: event, question: func() check.Question {
		q.CandidateHash, q.Since = r.facts.Hash, max(r.facts.Entry.Seq(), r.facts.Entry.LastAnswer)
		return q
	}}
}

// governed starts a run for a command that needs the candidate's policy, and none of the steps.
func (g Guard) governed(command command, id string) (*run, error) {
	r, err := g.newRun(context.Background(), command, Input{ID: id})
	if err != nil {
		return nil, err
	}
	r.facts.Entry = r.Candidate(id)
	if r.facts.Policy == nil {
		return nil, fmt.Errorf("no policy governs %s, so no one can sign for it", id)
	}
	return r, nil
}

// Reject closes a candidate for good, and keeps a standing approval from covering its change under another id.
// It needs neither the target nor its lock, so it works when those do not.
func (g Guard) Reject(id string, signing Signing) (*Outcome, error) {
	r, err := g.governed(approving, id)
	if err != nil {
		return nil, err
	}
	r.subject.Decision, r.subject.ApprovalState = verdict.Block, check.Rejected
	entered := false
	if !r.facts.Entry.Ran() {
		question := check.Ask(r.facts.Policy, approval.Reject, approval.Apply)
		entered, err = r.ask(r.outcome, signing, r.signingRequest(receipt.Rejected, question))
	}
	// Its write may also have started while the person was signing.
	if r.facts.Entry.Ran() {
		return nil, fmt.Errorf("%s has run already; 'agentops guard rollback' undoes it", id)
	}
	if entered {
		r.outcome.end(verdict.Rejected)
	}
	return r.outcome, err
}

// ApprovePolicy gives a target's policy its standing approval, or with approval.Reject withdraws that.
func (g Guard) ApprovePolicy(
	name string, action approval.Action, mode approval.Mode, signing Signing,
) (*Outcome, error) {
	s, err := g.open()
	if err != nil {
		return nil, err
	}
	target, p := resolve(s.Policies, name)
	switch {
	case p == nil:
		return nil, unknownTarget(s.Policies, name)
	case !p.Approval.Standing():
		return nil, fmt.Errorf("%s has 'per: candidate', so each candidate needs its own approval", p.File)
	}
	outcome, subject := new(Outcome), receipt.Row{Target: target, Stamp: p.Stamp}
	event, result := receipt.Rejected, verdict.Rejected
	if action == approval.Approve {
		if version := check.Version(p, &s.Ledger); !version.OK {
			s.addChecks(outcome, 2, version)
			outcome.Receipt, err = s.writer.Append(s.refused(subject, "", outcome.Checks))
			return outcome, err
		}
		event, result = receipt.OutputApproved, verdict.Approved
		outcome.Review = &Review{Policy: p.Stamp, Scope: scopeOf(p)}
	}
	question := func() check.Question {
		q := check.Ask(p, action, mode)
		q.Since = s.Target(target).Standing
		return q
	}
	entered, err := s.ask(outcome, signing, signingRequest{subject: subject, event: event, question: question})
	if entered {
		outcome.end(result)
	}
	return outcome, err
}
