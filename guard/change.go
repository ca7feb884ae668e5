package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// change is a write from the moment that it is on record. Its methods return no errors: whatever goes wrong now
// is part of the result.
type change struct {
	*session
	check.Change
	subject    receipt.Row
	ticket     string
	last       check.State // the latest read that worked
	outcome    *Outcome
	byPerson   bool  // it is a rollback
	unrecorded error // why a receipt could not be written
}

// record appends a receipt. The run goes on without it, since the target matters more, but cannot end well.
func (c *change) record(event receipt.Event, detail any) {
	row, err := c.writer.Append(c.subject.With(event, detail))
	c.outcome.Receipt, c.unrecorded = cmp.Or(row, c.outcome.Receipt), cmp.Or(c.unrecorded, err)
}

func (c *change) execute(ctx context.Context, write request) receipt.Reply {
	seam.reached("before_write")
	reply := c.send(ctx, write)
	seam.reached("after_write")
	c.last.ETag = cmp.Or(reply.etag, c.last.ETag) // for an undo that no read comes before
	c.record(receipt.WriteExecuted, reply.Reply)
	c.outcome.step(5, "%s: %s (reply recorded, not trusted)", write.account, reply.brief())
	return reply.Reply
}

// pollUntil says when a poll ends.
type pollUntil bool

const (
	firstSettled    pollUntil = false
	wholeSettleTime pollUntil = true
)

// poll reads the target, and reports whether enough of the last reads were good. The error is that of the last read.
func (c *change) poll(ctx context.Context, good func(check.State) bool, until pollUntil) (settled bool, err error) {
	settle := c.Policy.Settle
	end := c.Clock.Now().Add(settle.Timeout)
	for reads, streak := 1, 0; ; reads++ {
		state, err := c.readTarget(ctx, c.Policy)
		if err == nil {
			c.last = state
		}
		if err == nil && good(state) {
			streak++
		} else {
			streak = 0
		}
		settled = streak >= settle.Stable
		// However slow the reads are, the target gets as many as it needs to pass.
		left := end.Sub(c.Clock.Now())
		if settled && until == firstSettled || reads >= settle.Stable && left <= 0 {
			return settled, err
		}
		pause := settle.Every
		if reads >= settle.Stable {
			pause = min(pause, left)
		}
		c.Clock.Sleep(pause)
	}
}

// undisturbed returns an error if what the run relies on has been edited since it was loaded.
func (c *change) undisturbed() error {
	if now, _ := policy.Load(c.FS, c.Policy.File); policy.StampOf(now) != c.Policy.Stamp {
		return errors.New(c.Policy.File + " changed during the run")
	}
	if now, err := approval.LoadSigners(c.FS, approval.SignersFile); err != nil || !now.Equal(c.Signers) {
		return errors.New(approval.SignersFile + " changed during the run")
	}
	return c.Unchanged()
}

func (c *change) readBack(ctx context.Context) receipt.Reading {
	if seam.skipsVerification() {
		return receipt.Reading{Status: receipt.Pass}
	}
	settled, err := c.poll(ctx, c.Landed, firstSettled)
	if err != nil {
		unreadable := !errors.Is(err, errSecretInState)
		return receipt.Reading{Status: receipt.Unknown, Reason: err.Error(), Unreadable: unreadable}
	}
	return c.Verify(c.last, settled, c.secrets)
}

func (c *change) verify(ctx context.Context) receipt.Reading {
	reading := c.readBack(ctx)
	if err := c.undisturbed(); err != nil {
		reading.Status, reading.Reason, reading.Unreadable = receipt.Unknown, err.Error(), false
	}
	c.record(receipt.PostChangeValidated, reading)
	c.outcome.Checks = append(c.outcome.Checks, reading.Checks...)
	c.outcome.Drift = reading.Drift
	c.outcome.step(6, "%s (%s v%d)", reading, c.Policy.ID, c.Policy.Version)
	if reading.Status == receipt.Pass {
		const note = "write_started has the state that 'guard rollback' restores"
		c.record(receipt.RollbackReady, receipt.Note{Text: note})
	}
	return reading
}

// close ends the run, and tells those who have to know.
func (c *change) close(ctx context.Context, closing receipt.Closing) {
	if closing.Reason != "" {
		c.outcome.step(7, "%s", closing.Reason)
	}
	seam.reached("before_close")
	if closing.Result != verdict.Escalated && c.unrecorded == nil {
		closing.ExitCode = closing.Result.ExitCode()
		c.record(receipt.Closed, closing)
	}
	if closing.Result != verdict.Escalated && c.unrecorded != nil {
		closing.Reason = fmt.Sprintf("the run would be %s, but its receipts are incomplete: %v",
			closing.Result, c.unrecorded)
		closing.Result = verdict.Escalated
		c.outcome.step(7, "%s", closing.Reason)
	}
	c.outcome.end(closing.Result).explain(closing.Reason)
	if closing.Result == verdict.Escalated {
		c.closeEscalated(ctx, closing)
	}
	c.notifyOfClosing(ctx, closing)
	c.outcome.Next = c.nextStep(c.outcome, c.subject.Target)
}

// closeEscalated stops the target by a file too, which holds even if the log does not.
func (c *change) closeEscalated(ctx context.Context, closing receipt.Closing) {
	closing.ExitCode = closing.Result.ExitCode()
	stop := c.subject.Target + " is stopped until an approver resumes it"
	if err := c.writeStopFile(c.subject.Target); err != nil {
		stop += fmt.Sprintf(", though it has no stop file (%v)", err)
	}
	c.record(receipt.Closed, closing)
	if last := c.outcome.Receipt; last == nil || last.Event != receipt.Closed {
		c.outcome.Receipt = new(c.subject.With(receipt.Closed, closing)) // so that people hear of it all the same
	}
	c.outcome.addMessage(stop + ".")
	c.outcome.addMessage(c.escalate(ctx, c.Policy, c.ticket, c.outcome.Receipt))
}
