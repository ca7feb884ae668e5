package guard

import (
	"cmp"
	"context"
	"fmt"

	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

func (r *run) change() *change {
	return &change{
		session: r.session, Change: check.Change{Policy: r.facts.Policy, Before: r.state.Stable, Want: r.facts.Want},
		subject: r.subject, ticket: r.facts.Ticket, last: r.state, outcome: r.outcome,
	}
}

// plan shows both calls, and makes the policy's dry run.
func (r *run) plan(ctx context.Context) error {
	c := r.change()
	write, writeErr := c.shown(c.Policy.Write, "write", c.Want)
	undo, undoErr := c.shown(c.Policy.Undo, "undo", c.Before)
	if err := cmp.Or(writeErr, undoErr); err != nil {
		return err
	}
	r.outcome.Plan = &Plan{Write: r.masked(write), Undo: r.masked(undo)}
	r.outcome.end(verdict.Planned)
	if c.Policy.DryRun == nil {
		return nil
	}
	dryRun, err := c.request(c.Policy.DryRun, "dry_run", c.Want)
	if err != nil {
		return err
	}
	reply := c.send(ctx, dryRun)
	r.outcome.Plan.DryRun = &reply.Reply
	if !reply.accepted {
		r.addChecks(r.outcome, 3, verdict.Rehearsed.Check("the dry run failed: "+reply.String()))
	}
	return nil
}

// begin is the last look before the write. It returns no change unless write_started is on disk.
func (r *run) begin(ctx context.Context) (started *change, write request, err error) {
	c := r.change()
	write, err = c.request(c.Policy.Write, "write", c.Want)
	if err != nil {
		return nil, write, err
	}
	// No write may start whose undo lacks something.
	if _, err := c.request(c.Policy.Undo, "undo", c.Before); err != nil {
		return nil, write, err
	}
	if err := c.undisturbed(); err != nil {
		return nil, write, fmt.Errorf("nothing was written: %w", err)
	}
	// Under the log's lock no stop, rejection or successor can be recorded between the look and the receipt.
	err = r.writer.Locked(func() error {
		if err := r.recheck(); err != nil {
			return err
		}
		if r.outcome.Result != verdict.Publish {
			r.outcome.Receipt = nil
			return r.recordDecision(ctx)
		}
		if ctx.Err() != nil {
			return fmt.Errorf("nothing was written: %w", context.Cause(ctx))
		}
		start := receipt.Start{
			Before: c.Before, Want: c.Want, WantHash: document.Hash(c.Want), Deadline: r.after(write.Timeout),
		}
		if _, err := r.writer.Append(r.subject.With(receipt.WriteStarted, start)); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
		started = c
		return nil
	})
	return started, write, err
}

// recheck asks again what may have changed while the target was being read.
func (r *run) recheck() error {
	stops, err := r.stopsOn(r.facts.Target)
	if err != nil {
		return err
	}
	checks, err := r.consent()
	checks = append(checks, verdict.NotStopped.Check(stops...), r.facts.Current(""))
	if failures := verdict.Failures(checks); len(failures) > 0 {
		r.addChecks(r.outcome, 5, failures...)
	}
	return err
}
