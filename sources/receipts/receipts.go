// Package receipts reads the write guard's folder for Doctor. It only reads files, and never makes a policy's call.
package receipts

import (
	"io/fs"
	"time"

	"github.com/agentops/agentops/guard/inspect"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// Request says what to read.
type Request struct {
	Workspace fs.FS
	Base      fs.FS      // the workspace at --base-ref, or nil
	Dir       *files.Dir // the workspace on disk, from which calls name their programs
	Committed bool       // Workspace is a Git revision, which says nothing about permissions on this host
	Now       time.Time
}

// Read returns the signal of the workspace's guard folder.
func Read(request Request) (sources.Guard, sources.Status) {
	signal, err := read(request)
	switch {
	case err != nil:
		nextStep := "Make " + inspect.Dir + " a readable folder inside the workspace."
		return sources.Guard{}, sources.Status{State: sources.Failed, Detail: err.Error(), NextStep: nextStep}
	case signal == nil:
		detail := "there is no " + inspect.Dir + " folder"
		return sources.Guard{}, sources.Status{State: sources.Skipped, Unused: true, Detail: detail}
	}
	detail := text.Count(len(signal.Policies), "guarded target") + ", " + text.Count(len(signal.Runs), "write")
	return *signal, sources.Status{State: sources.OK, Detail: detail}
}

func read(request Request) (*sources.Guard, error) {
	folder, err := inspect.Audit(request.Workspace, request.Base, request.Now)
	if folder == nil {
		return nil, err
	}
	signal := &sources.Guard{Signed: folder.Signed}
	if folder.Damage != nil {
		signal.Damage = &sources.GuardProblem{At: folder.Damage.At, Text: folder.Damage.Text}
	} else if folder.Head.Seq > 0 {
		signal.LogHead = sources.GuardHead(folder.Head)
	}
	for _, fault := range folder.Faults {
		signal.Faults = append(signal.Faults, sources.GuardProblem{At: fault.At, Text: fault.Text})
	}
	for _, p := range folder.Policies {
		signal.Policies = append(signal.Policies, policyOf(p, request))
	}
	for _, run := range folder.Runs {
		signal.Runs = append(signal.Runs, &sources.GuardRun{
			At: run.At, Candidate: run.Candidate, Target: run.Target,
			Started: run.Started, Closed: run.Closed, Due: run.Due, ApprovedUntil: run.ApprovedUntil,
			Passed: run.Passed, Drift: run.Drift, Verified: run.Verified, Undone: run.Undone,
		})
	}
	for _, c := range folder.Unsafe {
		signal.Unsafe = append(signal.Unsafe, sources.GuardBlock{
			At: c.At, Time: c.Time, Agent: c.Agent, Check: c.Check, Hash: c.Hash,
		})
	}
	for _, stop := range folder.Stops {
		signal.Stops = append(signal.Stops, sources.GuardStop{
			At: stop.At, Target: stop.Target, Reason: stop.Reason, Escalation: stop.Escalation,
		})
	}
	if request.Committed {
		return signal, nil
	}
	onDisk, err := fs.Sub(request.Workspace, inspect.Dir)
	if err != nil {
		return nil, err
	}
	signal.Writable = worldWritable(onDisk, signal.Policies, request.Dir)
	return signal, nil
}

func policyOf(p inspect.Policy, request Request) sources.GuardPolicy {
	policy := sources.GuardPolicy{
		ID: p.ID, Target: p.Target, At: p.At, Revision: p.Revision, Production: p.Production, Used: p.Used,
		UnbumpedSinceReceipts: p.UnbumpedSinceReceipts, UnbumpedSinceBase: p.UnbumpedSinceBase,
		ApprovalAt: p.ApprovalAt, HasApprover: p.HasApprover,
		Standing: p.Standing, StandingUntil: p.StandingUntil, NoStanding: p.NoStanding,
	}
	for _, rule := range p.Allow {
		policy.Allow = append(policy.Allow, sources.GuardAllow{
			At: rule.At, Op: rule.Op, Path: rule.Path, HasSchema: rule.HasSchema, Verified: rule.Verified,
		})
	}
	for _, command := range p.Commands {
		policy.Calls = append(policy.Calls, sources.GuardCall{
			At: command.At, Key: command.Key, Argv: command.Argv, InWorkspace: workspaceFile(command.Argv, request),
		})
	}
	return policy
}
