package guard

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// Rollback runs step 7 for a change that was verified or has escalated, on the paths that it changed. A person signs
// for it, so it also works while the target is stopped, and when the target cannot be read.
func (g Guard) Rollback(ctx context.Context, id string, signing Signing) (*Outcome, error) {
	r, err := g.governed(rollingBack, id)
	if err != nil {
		return nil, err
	}
	if !r.facts.Entry.Ran() {
		return nil, fmt.Errorf("%s has not run, so there is nothing to roll back", id)
	}
	defer r.release()
	rollBack := func(ctx context.Context) error { return r.rollBack(ctx, signing) }
	if err := r.until(ctx, r.lockTarget, r.finishInterrupted, rollBack); err != nil {
		return nil, err
	}
	if r.outcome.Statement != "" {
		return r.outcome, nil
	}
	return r.outcome, r.recordDecision(ctx)
}

func (r *run) rollBack(ctx context.Context, signing Signing) error {
	escalated := r.facts.Entry.Result == verdict.Escalated
	if !escalated && r.facts.Entry.Result.Failed() {
		return r.repeatFailure(ctx)
	}
	c, _, err := r.reopen(r.facts.Entry)
	if err != nil {
		return err
	}
	c.subject, c.outcome, c.byPerson = r.subject, r.outcome, true
	r.addChecks(r.outcome, 2, check.Version(c.Policy, &r.Ledger))
	if r.outcome.Result != verdict.Publish {
		return nil
	}
	reviewed, err := c.planRollback(ctx, escalated)
	if reviewed == nil {
		return err
	}
	r.outcome.Review = &Review{
		Policy: c.Policy.Stamp, Candidate: &r.facts.Candidate, Changes: reviewed.changes, Warning: reviewed.warning,
	}
	r.subject.Decision, r.subject.ApprovalState = verdict.Publish, check.Approved
	request := r.signingRequest(receipt.OutputApproved, check.Ask(c.Policy, approval.Rollback, approval.Apply))
	entered, err := r.ask(r.outcome, signing, request)
	if !entered {
		return err
	}

	// The lock keeps guard's own runs out while the person signs, but no one else.
	r.outcome.Receipt = nil
	current, err := c.planRollback(ctx, escalated)
	if current == nil {
		return err
	}
	if document.Hash(current.changes) != document.Hash(reviewed.changes) {
		r.addChecks(r.outcome, 3, verdict.HashMatches.Check("it has changed while the rollback was being signed"))
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	c.close(ctx, c.undo(ctx, current.goal, ""))
	if left := document.Diff(c.Before, c.last.Stable); r.outcome.Result == verdict.Compensated && len(left) > 0 {
		r.outcome.say("Only the patch was taken back. Since before the write, %s.", check.Moved(left))
	}
	return nil
}

// rollback is what a rollback would do.
type rollback struct {
	goal    document.Value
	changes []document.Difference
	warning string
}

// planRollback reads the target and works out the undo. It returns nil if that cannot be made, or would overwrite a
// later change. After an escalation it overwrites any value, since the write itself may have left that.
func (c *change) planRollback(ctx context.Context, escalated bool) (*rollback, error) {
	state, err := c.readTarget(ctx, c.Policy)
	if errors.Is(err, errSecretInState) || ctx.Err() != nil {
		return nil, errors.Join(err, context.Cause(ctx))
	}
	plan, now := new(rollback), state.Stable
	c.last = state
	if err != nil {
		c.last.ETag = "*" // in If-Match, any version
		now, plan.warning, err = c.lastKnown(err)
		if err != nil {
			return nil, err
		}
	}
	goal, moved := document.Revert(c.Before, c.Want, now)
	if len(moved) > 0 && !escalated {
		c.addChecks(c.outcome, 3, verdict.HashMatches.Check("since the write, "+check.Moved(moved)))
		return nil, nil
	}
	plan.goal, plan.changes = goal, document.Diff(now, goal)
	if _, err := c.request(c.Policy.Undo, "undo", goal); err != nil {
		return nil, err
	}
	return plan, nil
}

// lastKnown stands in for a read that failed: it returns the state that guard's newest write asked for or left.
func (c *change) lastKnown(unreadable error) (state document.Value, warning string, err error) {
	if c.Policy.UndoCarriesHidden() {
		return state, "", fmt.Errorf("%w; the undo would erase hidden fields, which guard never stores. "+
			"Declare an undo that sends only the patched paths, and raise policy_version", unreadable)
	}
	writes := c.Target(c.subject.Target).Writes
	newest := writes[len(writes)-1].Candidate
	rows, err := c.RowsOf(newest)
	if err != nil {
		return state, "", err
	}
	start, err := receipt.Last[receipt.Start](rows, receipt.WriteStarted)
	if err != nil {
		return state, "", err
	}
	warning = fmt.Sprintf("%v. The undo rests on the last state on record.", unreadable)
	if newest.Result == verdict.Compensated || newest.Result == verdict.NotApplied {
		return start.Before, warning, nil
	}
	return start.Want, warning, nil
}
