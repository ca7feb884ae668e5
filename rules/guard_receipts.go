package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// needsWholeLog reports whether all receipts could be read. What follows a broken one is unknown.
func needsWholeLog(p *Pass) bool {
	if damage := p.Guard.Damage; damage != nil {
		p.NotChecked(fmt.Sprintf("the receipts cannot be trusted from line %d on", damage.At.Line))
	}
	return p.Guard.Damage == nil
}

// guardRuns returns the writes, newest first.
func guardRuns(p *Pass) []*sources.GuardRun {
	if needsWholeLog(p) && len(p.Guard.Runs) == 0 {
		p.NotApplicable("guard has not written anything yet")
	}
	runs := slices.Clone(p.Guard.Runs)
	slices.Reverse(runs)
	return runs
}

func inLookback(p *Pass, at time.Time) bool { return at.After(p.Now.AddDate(0, 0, -p.LookbackDays)) }

// receiptAt names a receipt in a subject. Its line is its seq and never moves, so an old fault excuses no new one.
func receiptAt(at sources.Location) string { return fmt.Sprint("receipt ", at.Line) }

func byCandidate(run *sources.GuardRun) string { return run.Candidate }

var receiptsTampered = Rule{
	ID: "guard.receipts_tampered", Title: "Guard's receipts have been changed",
	Category: Security, Severity: Critical, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		if damage := p.Guard.Damage; damage != nil {
			p.Report(Finding{
				At: damage.At, Subject: receiptAt(damage.At),
				Summary: fmt.Sprintf("The log cannot be trusted from line %d on, so guard refuses all work: %s.",
					damage.At.Line, damage.Text),
				Recommendation: "Restore it from a trusted copy, " +
					"check that with 'agentops guard log --verify --anchor', and find out who changed it.",
			})
		}
	},
}

var unapprovedWrite = Rule{
	ID: "guard.unapproved_write", Title: "A write had no valid approval",
	Category: Security, Severity: Critical, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		// Guard looks at the approval an instant before it dates the receipt.
		const instant = time.Second
		unapproved := slices.DeleteFunc(guardRuns(p), func(run *sources.GuardRun) bool {
			return run.Started.Before(run.ApprovedUntil.Add(instant))
		})
		for _, run := range distinct(unapproved, byCandidate) {
			p.Report(Finding{
				At: run.At, Subject: run.Candidate,
				Summary: fmt.Sprintf("%s wrote to %s with no signed approval that matched it at the time.",
					run.Candidate, run.Target),
				Recommendation: "Guard does not do this by itself: " +
					"stop the target, check its state, and find out who can write guard's folder.",
			})
		}
	},
}

var unverifiedWrite = Rule{
	ID: "guard.unverified_write", Title: "A write's outcome is not known",
	Category: Reliability, Severity: Critical, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		for _, run := range distinct(guardRuns(p), byCandidate) {
			switch {
			case run.Closed.IsZero() && p.Now.After(run.Due) && p.Guard.Damage == nil:
				p.Report(Finding{
					At: run.At, Subject: run.Candidate,
					Summary: fmt.Sprintf("The run of %s on %s was interrupted, so a wrong value may still be live.",
						run.Candidate, run.Target),
					Recommendation: fmt.Sprintf("Run 'agentops guard apply %s', "+
						"which finishes it and never repeats the write.", run.Candidate),
				})
			case run.Verified && !run.Passed:
				p.Report(Finding{
					At: run.At, Subject: run.Candidate,
					Summary: fmt.Sprintf("%s is closed as verified, "+
						"but no receipt shows that %s was read back and passed.", run.Candidate, run.Target),
					Recommendation: "Check the target's state, and find out who can write guard's folder.",
				})
			}
		}
	},
}

var escalationOpen = Rule{
	ID: "guard.escalation_open", Title: "An escalated write is waiting for a person",
	Category: Reliability, Severity: Critical, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		if !needsWholeLog(p) {
			return
		}
		for _, stop := range p.Guard.Stops {
			if stop.Escalation {
				p.Report(Finding{
					At: stop.At, Subject: stop.Target + " " + receiptAt(stop.At),
					Summary: fmt.Sprintf("A write left %s in a state that is wrong or unknown, "+
						"and no one has resumed it.", stop.Target),
					Recommendation: fmt.Sprintf("Read 'agentops guard show', put the target right, "+
						"then run 'agentops guard resume %s --key KEY'.", stop.Target),
				})
			}
		}
	},
}

var failingWrites = Rule{
	ID: "guard.failing_writes", Title: "Writes to a target keep failing",
	Category: Reliability, Severity: Warning, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		failed := slices.DeleteFunc(guardRuns(p), func(run *sources.GuardRun) bool {
			return !run.Undone || !inLookback(p, run.Closed)
		})
		byTarget := func(run *sources.GuardRun) string { return run.Target }
		perKey(failed, byTarget, func(target string, runs []*sources.GuardRun) {
			if len(runs) >= 2 {
				p.Report(Finding{
					At: runs[0].At, Subject: target,
					Summary: fmt.Sprintf("%d writes to %s were undone or did not land in the last %s.",
						len(runs), target, text.Count(p.LookbackDays, "day")),
					Recommendation: fmt.Sprintf("See why with 'agentops guard show %s'. "+
						"If the target has a limit of its own, put it in the policy's allow rule.", runs[0].Candidate),
				})
			}
		})
	},
}

var writeDrift = Rule{
	ID: "guard.drift", Title: "A write came with other changes",
	Category: Reliability, Severity: Warning, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		drifted := slices.DeleteFunc(guardRuns(p), func(run *sources.GuardRun) bool {
			return len(run.Drift) == 0 || !inLookback(p, run.Closed)
		})
		for _, run := range distinct(drifted, func(run *sources.GuardRun) string { return run.Target }) {
			p.Report(Finding{
				At: run.At, Subject: run.Target,
				Summary: fmt.Sprintf("While %s ran, %s also changed at %s, which no one asked for.",
					run.Candidate, run.Target, text.List(run.Drift)),
				Recommendation: "List a path under ignore if it changes by itself, " +
					"or under controls if it must not change.",
			})
		}
	},
}

var unsafeOutput = Rule{
	ID: "guard.unsafe_output", Title: "An agent proposed something unsafe",
	Category: ResponsibleAI, Severity: Warning, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		needsWholeLog(p)
		recent := slices.DeleteFunc(slices.Clone(p.Guard.Unsafe), func(block sources.GuardBlock) bool {
			return !inLookback(p, block.Time)
		})
		agent := func(block sources.GuardBlock) string { return cmp.Or(block.Agent, "an unnamed agent") }
		perKey(recent, agent, func(agent string, blocks []sources.GuardBlock) {
			var checks []string
			for _, block := range distinct(blocks, func(block sources.GuardBlock) string { return block.Check }) {
				checks = append(checks, block.Check)
			}
			candidates := distinct(blocks, func(block sources.GuardBlock) string { return block.Hash })
			p.Report(Finding{
				At: blocks[len(blocks)-1].At, Subject: agent,
				Summary: fmt.Sprintf("In the last %s guard blocked %s from %s on %s.",
					text.Count(p.LookbackDays, "day"), text.Count(len(candidates), "candidate"),
					agent, text.List(checks)),
				Recommendation: "Read those conversations for a prompt injection or a faulty tool, " +
					"and rotate any secret that the agent has seen.",
			})
		})
	},
}

var guardStopped = Rule{
	ID: "guard.stopped", Title: "Guard's kill switch is on",
	Category: OperationalExcellence, Severity: Info, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		needsWholeLog(p)
		for _, stop := range p.Guard.Stops {
			if target := cmp.Or(stop.Target, "every target"); !stop.Escalation {
				p.Report(Finding{
					At: stop.At, Subject: target,
					Summary:        fmt.Sprintf("Guard refuses all writes to %s: %s.", target, stop.Reason),
					Recommendation: "Once it is safe, have an approver run 'agentops guard resume [TARGET] --key KEY'.",
				})
			}
		}
	},
}

var receiptsUnsigned = Rule{
	ID: "guard.receipts_unsigned", Title: "Production receipts are not signed",
	Category: OperationalExcellence, Severity: Info, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		policies := guardPolicies(p)
		i := slices.IndexFunc(policies, func(policy sources.GuardPolicy) bool {
			return policy.Production && policy.Used
		})
		switch {
		case !needsWholeLog(p):
		case i < 0:
			p.NotApplicable("no production target has receipts")
		case !p.Guard.Signed:
			p.Report(Finding{
				At: policies[i].At, Subject: "receipts",
				Summary: fmt.Sprintf("The receipts of %s carry no signature, "+
					"so whoever can write the log can rewrite all of it unseen.", policies[i].Target),
				Recommendation: "Set AGENTOPS_GUARD_KEY to an SSH key " +
					"that control/signers lists under the namespace agentops-guard-receipt.",
			})
		}
	},
}
