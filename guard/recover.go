package guard

import (
	"context"
	"time"

	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// reopen rebuilds a candidate's change from its receipts.
func (s *session) reopen(entry *receipt.Candidate) (*change, receipt.Rows, error) {
	frozen, err := s.thaw(entry)
	if err != nil {
		return nil, nil, err
	}
	rows, err := s.RowsOf(entry)
	if err != nil {
		return nil, nil, err
	}
	start, err := receipt.Last[receipt.Start](rows, receipt.WriteStarted)
	if err != nil {
		return nil, nil, err
	}
	return &change{
		session: s, Change: check.Change{Policy: s.Policies.For(entry.Target), Before: start.Before, Want: start.Want},
		subject: *rows.Last(receipt.WriteStarted, receipt.CompensationStarted),
		ticket:  frozen.Ticket, outcome: &Outcome{CandidateID: entry.ID},
	}, rows, nil
}

// recover finishes a run whose process died. It never repeats the forward write.
func (s *session) recover(ctx context.Context, entry *receipt.Candidate) (*Outcome, error) {
	c, rows, err := s.reopen(entry)
	if err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	interrupted := c.subject
	c.subject.Recovered = true
	c.outcome.say("%s was interrupted after %s, and has now been finished.", entry.ID, interrupted.Event)
	switch {
	case policy.StampOf(c.Policy) != interrupted.Stamp:
		const reason = "the policy has changed since the run was interrupted"
		c.close(ctx, receipt.Closing{Result: verdict.Escalated, Reason: reason})
	case interrupted.Event == receipt.WriteStarted:
		err = c.recoverWrite(ctx, rows)
	default:
		err = c.recoverCompensation(ctx, rows)
	}
	return c.outcome, err
}

func (c *change) recoverWrite(ctx context.Context, rows receipt.Rows) error {
	start, err := receipt.Last[receipt.Start](rows, receipt.WriteStarted)
	reply := receipt.Reply{Status: "no reply was recorded"}
	if err == nil && rows.Last(receipt.WriteExecuted) != nil {
		reply, err = receipt.Last[receipt.Reply](rows, receipt.WriteExecuted)
	}
	if err != nil {
		return err
	}
	c.waitOut(start.Deadline, c.Policy.Write)
	c.outcome.step(5, "%s: %s (not repeated)", c.subject.Tool, reply.Status)
	// No one has watched the target since the crash, so only a refusal is still certain.
	reply.Unclear = true
	reply.Status += ", and guard was interrupted"
	c.conclude(ctx, reply)
	return nil
}

// recoverCompensation sends the undo once more even if the target looks restored: nothing shows that it was accepted.
func (c *change) recoverCompensation(ctx context.Context, rows receipt.Rows) error {
	attempt, err := receipt.Last[receipt.Compensation](rows, receipt.CompensationStarted)
	if err != nil {
		return err
	}
	goal := attempt.Goal
	if !goal.Exists() {
		goal = c.Before
	}
	c.waitOut(attempt.Deadline, c.Policy.Undo)
	attempts := len(rows.Since(receipt.Closed).Of(receipt.CompensationStarted))
	_, err = c.poll(ctx, func(check.State) bool { return true }, firstSettled)
	closing := receipt.Closing{Result: verdict.Escalated}
	switch now := c.last.Stable; {
	case err != nil:
		closing.Reason = err.Error()
	case attempts > 1:
		closing.Reason = "its second undo was interrupted, and may not have been accepted"
	case !now.Equal(goal) && !now.Equal(attempt.Failed):
		closing.Reason = "the target has moved since its undo was interrupted: " + check.Reads(goal, now)
	default:
		closing = c.undo(ctx, goal, attempt.Doubt)
	}
	c.close(ctx, closing)
	return nil
}

// waitOut lets a call that outlived guard come to its end. A clock that was set back cannot make that take longer.
func (c *change) waitOut(deadline time.Time, interrupted *policy.Call) {
	c.Clock.Sleep(min(deadline.Sub(c.Clock.Now()), interrupted.Timeout))
}
