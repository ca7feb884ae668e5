package guard

import (
	"context"

	"github.com/agentops/agentops/guard/receipt"
)

// Propose is draft mode: steps 1 to 4, and never a write.
func (g Guard) Propose(ctx context.Context, input Input) (*Outcome, error) {
	return g.start(ctx, proposing, input)
}

// Plan is plan mode: steps 1 to 4 with approval, then the calls that Apply would make, and the policy's dry run.
func (g Guard) Plan(ctx context.Context, input Input) (*Outcome, error) {
	return g.start(ctx, planning, input)
}

// Apply is apply mode: steps 1 to 7 on fresh state.
func (g Guard) Apply(ctx context.Context, input Input) (*Outcome, error) {
	return g.start(ctx, applying, input)
}

// qualify is steps 1 to 4.
func (r *run) qualify(ctx context.Context) error {
	return r.until(ctx,
		r.checkContract, // 1: the candidate alone
		r.lockTarget,
		r.finishInterrupted,
		r.repeatFailure, // a candidate that has run never runs again
		r.replayVerified,
		r.checkPolicy,   // 2: the candidate against its policy
		r.checkState,    // 3: against a fresh read
		r.checkApproval, // 4: against what people have signed
	)
}

// until takes steps until one decides the run. A draft goes on, so that all that is wrong comes out at once.
func (r *run) until(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil || !r.outcome.Result.Viable() {
			return err
		}
	}
	return nil
}

// apply is steps 5 to 7 for a candidate that has qualified.
func (r *run) apply(ctx context.Context) error {
	change, request, err := r.begin(ctx)
	if change == nil {
		return err
	}
	// write_started is on disk. From here on nothing may cut the run short, and it ends as 0, 5 or 6.
	ctx = context.WithoutCancel(ctx)
	reply := change.execute(ctx, request) // 5: one write, never retried
	change.conclude(ctx, reply)
	return nil
}

// conclude is steps 6 and 7. Recovery from a crash joins here.
func (c *change) conclude(ctx context.Context, reply receipt.Reply) {
	reading := c.verify(ctx) // 6: fresh reads decide, whatever the write replied
	remedy := c.Remedy(reply, reading, c.last)
	if remedy.Undo {
		c.compensate(ctx, remedy.Reason) // 7: undo, and watch that too
		return
	}
	c.close(ctx, receipt.Closing{Result: remedy.Result, Reason: remedy.Reason})
}
