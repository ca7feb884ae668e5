package guard

import (
	"cmp"
	"context"
	"fmt"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// This file gathers the facts for steps 1 to 4. Package check decides on them.

// checkContract also freezes a new candidate. It holds the log's lock, so that two cannot take the same id.
func (r *run) checkContract(context.Context) error {
	return r.writer.Locked(func() error {
		frozen, entry := r.facts.Frozen, r.Candidate(r.subject.CandidateID)
		var faults []string
		if entry != nil && entry.Hash != frozen.Hash {
			faults = append(faults, fmt.Sprintf("id: %s already names other content", frozen.ID))
		}
		if frozen.Content.Exists() && !r.speaksFor(frozen.Agent) {
			faults = append(faults, "agent: must be "+r.Agent)
		}
		r.addChecks(r.outcome, 1, frozen.Checks(faults...)...)
		if entry == nil || entry.Hash != frozen.Hash {
			proposal := receipt.Proposal{Hash: frozen.Hash}
			if frozen.Secret == "" {
				proposal.Candidate = frozen.Content
			}
			row := r.subject.With(receipt.OutputGenerated, proposal)
			if r.outcome.Result.Viable() {
				row.Supersedes = frozen.Supersedes
			}
			if _, err := r.writer.Append(row); err != nil {
				return err
			}
		}
		r.facts.Entry = r.Candidate(r.subject.CandidateID)
		return nil
	})
}

// lockTarget waits its turn, then catches up with what the holder of the lock has done.
func (r *run) lockTarget(ctx context.Context) (err error) {
	// An agent that makes up targets must not fill the folder with their locks.
	if r.Policies.For(r.facts.Target) == nil && r.Target(r.facts.Target).Running == nil {
		return nil
	}
	r.unlock, err = r.lock(ctx, r.facts.Target)
	if err == nil && r.unlock == nil {
		problem := fmt.Sprintf("another run has held the target for %s", lockWait)
		r.addChecks(r.outcome, 3, verdict.NoParallelChange.Check(problem))
	}
	if err != nil {
		return err
	}
	return r.Refresh()
}

// finishInterrupted deals with a run that is not closed though its lock is free, which means that its process died.
func (r *run) finishInterrupted(ctx context.Context) error {
	running := r.Target(r.facts.Target).Running
	switch {
	case running == nil:
		return nil
	case r.command != applying: // the other commands never write, and finishing it may take an undo
		r.addChecks(r.outcome, 3, verdict.NoParallelChange.Check(
			fmt.Sprintf("the run of %s was interrupted; 'agentops guard apply %[1]s' finishes it", running.ID)))
		return r.notifyOfInterruption(ctx, running)
	}
	recovered, err := r.recover(ctx, running)
	if running == r.facts.Entry && err == nil {
		r.outcome = recovered
	} else {
		r.outcome.Recovered = recovered
	}
	return err
}

func (r *run) repeatFailure(context.Context) error {
	result := r.facts.Entry.Result
	if !result.Failed() {
		return nil
	}
	described, err := r.describeRows(r.facts.Entry)
	if err != nil {
		return err
	}
	r.outcome.Receipt, r.outcome.Reason, r.outcome.Drift = described.Receipt, described.Reason, described.Drift
	r.outcome.end(result).say("%s has run already, and never runs again. %s", r.facts.ID, described.Message)
	return nil
}

func (r *run) replayVerified(ctx context.Context) error {
	if !r.facts.Entry.Ran() {
		return nil
	}
	rows, err := r.RowsOf(r.facts.Entry)
	if err != nil {
		return err
	}
	r.subject.ApprovalState = rows.Last(receipt.Closed).ApprovalState
	if r.facts.Policy == nil {
		r.addChecks(r.outcome, 2, check.Unlisted(r.facts.Frozen))
		return nil
	}
	start, err := receipt.Last[receipt.Start](rows, receipt.WriteStarted)
	if err != nil {
		return err
	}
	if inPlace, err := r.readState(ctx, start.Want); err != nil || inPlace {
		return err
	}
	moved := cmp.Or(check.Moved(document.Diff(start.Want, r.state.Stable)), "a postcondition has ceased to hold")
	r.addChecks(r.outcome, 3, verdict.HashMatches.Check("the candidate has run already, and since then "+moved))
	return nil
}

func (r *run) checkPolicy(ctx context.Context) (err error) {
	if r.facts.Policy == nil {
		r.addChecks(r.outcome, 2, check.Unlisted(r.facts.Frozen))
		return nil
	}
	around := check.Circumstances{Protected: r.protectedPaths()}
	r.facts.Intent, around.NoTicket, err = r.intent(ctx, r.facts.Policy, r.facts.Ticket)
	if err != nil {
		return err
	}
	around.Stops, err = r.stopsOn(r.facts.Target)
	if err != nil {
		return err
	}
	r.facts.Now = r.Clock.Now()
	r.addChecks(r.outcome, 2, r.facts.AgainstPolicy(around)...)
	r.page = len(r.facts.Unverifiable()) > 0 && r.facts.Policy.Escalate != nil && !r.Paged(r.subject.Stamp)
	return nil
}

// readState begins step 3, and ends the run if there is nothing left to write.
func (r *run) readState(ctx context.Context, reached document.Value) (inPlace bool, err error) {
	r.state, err = r.readTarget(ctx, r.facts.Policy)
	if err != nil {
		return false, err
	}
	r.keepSeen(r.state.Stable)
	if !r.facts.InPlace(r.state, reached) {
		return false, nil
	}
	r.outcome.step(3, "every operation is in place and the postconditions hold")
	r.outcome.end(verdict.AlreadyApplied)
	return true, nil
}

func (r *run) checkState(ctx context.Context) error {
	if inPlace, err := r.readState(ctx, document.Value{}); err != nil || inPlace {
		return err
	}
	collidesWith, hash := "", document.Hash(r.state.Stable)
	for _, rival := range r.facts.Rivals(hash) {
		other, err := r.thaw(rival)
		if err != nil {
			return err
		}
		if r.facts.Collides(other) {
			collidesWith = rival.ID
			break
		}
	}
	var seen document.Value
	if hash != r.facts.ConfigHash {
		seen = r.seen(r.facts.ConfigHash)
	}
	r.addChecks(r.outcome, 3, r.facts.AgainstState(r.state, seen, collidesWith)...)
	return nil
}

func (r *run) checkApproval(context.Context) error {
	// An approver is about to supply what this step would miss. Only a rejection cannot be made up for.
	if r.command == approving && !r.facts.Entry.Rejected {
		return nil
	}
	checks, err := r.consent()
	if err == nil {
		r.addChecks(r.outcome, 4, checks...)
	}
	return err
}

func (r *run) consent() ([]verdict.Check, error) {
	r.facts.Now = r.Clock.Now()
	state, reason, err := r.approvalOf(&r.facts, r.mode())
	if err != nil {
		return nil, err
	}
	r.subject.ApprovalState = state
	return check.Consent(state, reason), nil
}

// approvalOf gives a candidate's approval_state and, if that is not enough for the mode, the reason.
func (r *Records) approvalOf(facts *check.Facts, mode approval.Mode) (state, reason string, err error) {
	rows, err := r.RowsOf(facts.Entry)
	if err != nil {
		return "", "", err
	}
	var own []receipt.Answer
	for _, row := range rows.Of(receipt.OutputApproved) {
		answer, err := r.Answer(row.Seq)
		if err != nil {
			return "", "", err
		}
		own = append(own, *answer)
	}
	standing, err := r.Answer(r.Target(facts.Target).Standing)
	if err != nil {
		return "", "", err
	}
	facts.Rejection, err = r.rejectionOf(facts)
	if err != nil {
		return "", "", err
	}
	state, reason = facts.AgainstApprovals(mode, own, standing)
	return state, reason, nil
}

// rejectionOf returns the newest rejected candidate that asked for the same change, or nil.
func (r *Records) rejectionOf(facts *check.Facts) (*receipt.Candidate, error) {
	for _, rejected := range facts.Rejections() {
		other, err := r.thaw(rejected)
		if err != nil {
			return nil, err
		}
		if facts.Repeats(other) {
			return rejected, nil
		}
	}
	return nil, nil
}
