package rules

import (
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/sources"
)

func guardHas(change func(*sources.Guard)) given {
	return func(_ *testing.T, in *Inputs) { change(&in.Guard) }
}

// poolPolicy adds a policy that no rule has anything against, and then changes it.
func poolPolicy(change func(*sources.GuardPolicy)) given {
	return guardHas(func(g *sources.Guard) {
		p := sources.GuardPolicy{
			ID: "db-pool", Target: "db-pool-prod", Production: true, Used: true, HasApprover: true,
			Allow: []sources.GuardAllow{{Op: "replace", Path: "/pool_max", HasSchema: true, Verified: true}},
			Calls: []sources.GuardCall{{Key: "write", Argv: []string{"/usr/bin/poolctl", "sh"}}},
		}
		change(&p)
		g.Policies = append(g.Policies, p)
	})
}

// poolRun adds a run that was approved and verified an hour ago, and then changes it.
func poolRun(change func(*sources.GuardRun)) given {
	return guardHas(func(g *sources.Guard) {
		then := today.Add(-time.Hour)
		run := &sources.GuardRun{
			Candidate: "c" + strings.Repeat("1", 1+len(g.Runs)), Target: "db-pool-prod",
			Started: then, ApprovedUntil: today, Passed: true, Verified: true, Closed: then, Due: then,
		}
		change(run)
		g.Runs = append(g.Runs, run)
	})
}

var (
	soundPolicy  = poolPolicy(func(*sources.GuardPolicy) {})
	soundRun     = poolRun(func(*sources.GuardRun) {})
	brokenPolicy = guardHas(func(g *sources.Guard) {
		g.Faults = []sources.GuardProblem{{At: sources.Location{File: "p.yaml", Line: 4}, Text: "unknown key"}}
	})
	brokenLog = guardHas(func(g *sources.Guard) {
		g.Damage = &sources.GuardProblem{At: sources.Location{File: "log.jsonl", Line: 7}, Text: "not a receipt"}
	})
)

func stoppedBy(escalation bool) given {
	return guardHas(func(g *sources.Guard) {
		g.Stops = []sources.GuardStop{{Target: "db-pool-prod", Escalation: escalation}}
	})
}

func (tables) PolicyInvalid() (Rule, []example) {
	return policyInvalid, []example{
		{"loads", soundPolicy, passes},
		{"does not", brokenPolicy, fires(Critical).at("p.yaml", 4)},
	}
}

func (tables) NoPostcondition() (Rule, []example) {
	return noPostcondition, []example{
		{"no policy", all(), notApplicable},
		{"covered", soundPolicy, passes},
		{"a broken policy is no pass", all(soundPolicy, brokenPolicy), notChecked},
		{"two rules for one path", poolPolicy(func(p *sources.GuardPolicy) {
			p.Allow = []sources.GuardAllow{{Op: "add", Path: "/a"}, {Op: "remove", Path: "/a"}}
		}), fires(Critical)},
	}
}

func (tables) VersionNotBumped() (Rule, []example) {
	return versionNotBumped, []example{
		{"unchanged", soundPolicy, passes},
		{"the pins may be past the damage", all(soundPolicy, brokenLog), notChecked},
		{
			"since the receipts",
			poolPolicy(func(p *sources.GuardPolicy) { p.UnbumpedSinceReceipts = "edited" }),
			fires(Critical),
		},
		{
			"since both",
			poolPolicy(
				func(p *sources.GuardPolicy) { p.UnbumpedSinceReceipts, p.UnbumpedSinceBase = "edited", "edited" },
			),
			fires(Critical),
		},
	}
}

func (tables) PathsWritable() (Rule, []example) {
	return pathsWritable, []example{
		{"none", soundPolicy, passes},
		{"modes unknown", guardHas(func(g *sources.Guard) { g.Writable.Unread = "Windows" }), notChecked},
		{
			"a folder and a program",
			guardHas(func(g *sources.Guard) { g.Writable.Value = []string{"control", "/bin/poolctl"} }),
			fires(Critical, Critical),
		},
	}
}

func (tables) BroadScope() (Rule, []example) {
	runs := func(argv ...string) given { return poolPolicy(func(p *sources.GuardPolicy) { p.Calls[0].Argv = argv }) }
	return broadScope, []example{
		{"narrow", soundPolicy, passes},
		{"any value", poolPolicy(func(p *sources.GuardPolicy) { p.Allow[0].HasSchema = false }), fires(Warning)},
		{
			"any value in staging",
			poolPolicy(func(p *sources.GuardPolicy) { p.Allow[0].HasSchema, p.Production = false, false }),
			passes,
		},
		{
			"a remove has no value",
			poolPolicy(func(p *sources.GuardPolicy) { p.Allow[0].HasSchema, p.Allow[0].Op = false, "remove" }),
			passes,
		},
		{"the root", poolPolicy(func(p *sources.GuardPolicy) { p.Allow[0].Path = "" }), fires(Warning)},
		{"a shell", runs("/bin/sh", "-c", "x"), fires(Warning)},
		{"a shell behind env", runs("/usr/bin/env", "bash", "x"), fires(Warning)},
		{"PowerShell", runs(`C:\Tools\PWSH.exe`), fires(Warning)},
		{
			"a workspace file",
			poolPolicy(func(p *sources.GuardPolicy) { p.Calls[0].InWorkspace = "tool.py" }),
			fires(Warning),
		},
	}
}

func (tables) NoApprover() (Rule, []example) {
	standing := func(days int) given {
		return poolPolicy(
			func(p *sources.GuardPolicy) { p.Standing, p.StandingUntil = true, today.AddDate(0, 0, days) },
		)
	}
	return noApprover, []example{
		{"has a key", soundPolicy, passes},
		{"no key", poolPolicy(func(p *sources.GuardPolicy) { p.HasApprover = false }), fires(Warning)},
		{"four days left", standing(4), passes},
		{"three days left", standing(3), fires(Warning)},
		{
			"none given",
			poolPolicy(func(p *sources.GuardPolicy) { p.Standing, p.NoStanding = true, "there is none" }),
			fires(Warning),
		},
		{"it may be past the damage", all(standing(1), brokenLog), notChecked},
	}
}

func (tables) ReceiptsTampered() (Rule, []example) {
	return receiptsTampered, []example{
		{"intact", soundRun, passes},
		{"broken", brokenLog, fires(Critical).at("log.jsonl", 7)},
	}
}

func (tables) UnapprovedWrite() (Rule, []example) {
	return unapprovedWrite, []example{
		{"no write", all(), notApplicable},
		{"approved", soundRun, passes},
		{"only part was read", all(soundRun, brokenLog), notChecked},
		{"no approval", poolRun(func(r *sources.GuardRun) { r.ApprovedUntil = time.Time{} }), fires(Critical)},
		{
			"expired",
			poolRun(func(r *sources.GuardRun) { r.ApprovedUntil = r.Started.Add(-time.Minute) }),
			fires(Critical),
		},
	}
}

func (tables) UnverifiedWrite() (Rule, []example) {
	open := func(due time.Duration) given {
		return poolRun(func(r *sources.GuardRun) { r.Closed, r.Verified, r.Due = time.Time{}, false, today.Add(due) })
	}
	return unverifiedWrite, []example{
		{"verified", soundRun, passes},
		{"still running", open(time.Second), passes},
		{"overdue", open(-time.Second), fires(Critical)},
		{"its end may be past the damage", all(open(-time.Second), brokenLog), notChecked},
		{"no PASS", poolRun(func(r *sources.GuardRun) { r.Passed = false }), fires(Critical)},
	}
}

func (tables) EscalationOpen() (Rule, []example) {
	return escalationOpen, []example{
		{"only stopped", stoppedBy(false), passes},
		{"escalated", stoppedBy(true), fires(Critical)},
	}
}

func (tables) FailingWrites() (Rule, []example) {
	failed := func(target string, daysAgo int) given {
		return poolRun(
			func(r *sources.GuardRun) { r.Target, r.Undone, r.Closed = target, true, today.AddDate(0, 0, -daysAgo) },
		)
	}
	return failingWrites, []example{
		{"one", all(soundRun, failed("a", 1)), passes},
		{"one on each of two targets", all(failed("a", 1), failed("b", 1)), passes},
		{"one is old", all(failed("a", 8), failed("a", 1)), passes},
		{"two", all(failed("a", 2), failed("a", 1)), fires(Warning)},
	}
}

func (tables) WriteDrift() (Rule, []example) {
	drifted := func(daysAgo int) given {
		return poolRun(
			func(r *sources.GuardRun) { r.Drift, r.Closed = []string{"/timeout"}, today.AddDate(0, 0, -daysAgo) },
		)
	}
	return writeDrift, []example{
		{"none", soundRun, passes},
		{"long ago", drifted(8), passes},
		{"escalated", poolRun(func(r *sources.GuardRun) {
			r.Drift, r.Closed, r.Verified = []string{"/timeout"}, today, false
		}), fires(Warning)},
		{"twice", all(drifted(2), drifted(1)), fires(Warning)},
	}
}

func (tables) UnsafeOutput() (Rule, []example) {
	blocked := func(agent string, daysAgo int) given {
		return guardHas(func(g *sources.Guard) {
			g.Unsafe = append(
				g.Unsafe,
				sources.GuardBlock{Agent: agent, Check: "protected_path", Time: today.AddDate(0, 0, -daysAgo)},
			)
		})
	}
	return unsafeOutput, []example{
		{"long ago", blocked("ops", 8), passes},
		{
			"a finding for each agent",
			all(blocked("ops", 1), blocked("ops", 2), blocked("", 1)),
			fires(Warning, Warning),
		},
	}
}

func (tables) GuardStopped() (Rule, []example) {
	return guardStopped, []example{
		{"an escalation is the other rule's", stoppedBy(true), passes},
		{"on", stoppedBy(false), fires(Info)},
	}
}

func (tables) ReceiptsUnsigned() (Rule, []example) {
	return receiptsUnsigned, []example{
		{"no receipts", poolPolicy(func(p *sources.GuardPolicy) { p.Used = false }), notApplicable},
		{"staging", poolPolicy(func(p *sources.GuardPolicy) { p.Production = false }), notApplicable},
		{"signed", all(soundPolicy, guardHas(func(g *sources.Guard) { g.Signed = true })), passes},
		{"unsigned", soundPolicy, fires(Info)},
	}
}
