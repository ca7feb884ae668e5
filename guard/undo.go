package guard

import (
	"cmp"
	"context"
	"strings"

	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// compensate is step 7. It writes guard's own copy of the earlier values, never the agent's rollback patch.
// With a doubt, the run escalates even if the undo works.
func (c *change) compensate(ctx context.Context, doubt string) {
	goal, failed := c.UndoGoal(c.last), c.last.Stable
	closing := c.undo(ctx, goal, doubt)
	// A slow write can overtake its own undo. Now that it has landed, a second undo comes after it for certain.
	if c.LandedLate(failed, c.last) && c.UndoGoal(c.last).Equal(goal) && c.undisturbed() == nil {
		c.outcome.step(7, "%s; the write has landed late", closing.Reason)
		if closing.Undo != nil && closing.Undo.Lost {
			doubt = cmp.Or(doubt, "someone else may have written in between, and been overwritten by the late write")
		}
		closing = c.undo(ctx, goal, doubt)
	}
	c.close(ctx, closing)
}

// undo sends the undo once, and says how the run would close.
func (c *change) undo(ctx context.Context, goal document.Value, doubt string) receipt.Closing {
	request, err := c.request(c.Policy.Undo, "undo", goal)
	if err != nil {
		return receipt.Closing{Result: verdict.Escalated, Reason: err.Error()}
	}
	failed := c.last.Stable
	attempt := receipt.Compensation{Failed: failed, Goal: goal, Doubt: doubt, Deadline: c.after(request.Timeout)}
	c.record(receipt.CompensationStarted, attempt)
	seam.reached("before_undo")
	reply := c.send(ctx, request)
	seam.reached("after_undo")

	// HTTP 202 is only a promise, which reads can bear out only if they had shown the write.
	if reply.Unclear && failed.Equal(goal) {
		doubt = cmp.Or(doubt, "nothing shows that the undo was carried out ("+reply.Status+")")
	}
	problem := c.watchUndo(ctx, goal)
	restored := "the target reads as before"
	if reads := check.Reads(failed, goal); reads != "" && failed.Exists() {
		restored = reads + ", restored"
	}
	closing := receipt.Closing{Result: verdict.Escalated, Undo: &reply.Reply}
	switch {
	case !reply.accepted:
		closing.Reason = "the undo was not accepted (" + reply.brief() + "); " + cmp.Or(problem, "the write may remain")
		closing.Reason = joinClauses(closing.Reason, doubt)
	case problem != "":
		closing.Reason = joinClauses(problem, doubt)
	case doubt != "":
		closing.Reason = restored + ", but " + doubt
	default:
		closing.Result, closing.Reason = verdict.Compensated, restored
	}
	closing.Reason = request.account + ": " + closing.Reason
	return closing
}

func joinClauses(first, second string) string { return strings.TrimSuffix(first+"; "+second, "; ") }

// watchUndo reads for a whole settle time, since the write may still be on its way. It says what is wrong, or "".
func (c *change) watchUndo(ctx context.Context, goal document.Value) (problem string) {
	blind := !c.last.Stable.Exists()
	restored := func(state check.State) bool {
		if blind { // what else the target holds was not known
			reverted, _ := document.Revert(c.Before, c.Want, state.Stable)
			return reverted.Equal(state.Stable)
		}
		return state.Stable.Equal(goal)
	}
	settled, err := c.poll(ctx, restored, wholeSettleTime)
	if err := cmp.Or(err, c.undisturbed()); err != nil {
		return err.Error()
	}
	if !settled {
		return cmp.Or(check.Reads(goal, c.last.Stable), "the target has not settled") + ", not restored"
	}
	return ""
}
