package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/sources"
)

// guardRules lists the rules about the write guard.
func guardRules() []Rule {
	return []Rule{
		policyInvalid, noPostcondition, versionNotBumped,
		receiptsTampered, unapprovedWrite, unverifiedWrite, escalationOpen,
		pathsWritable, broadScope, noApprover, failingWrites, writeDrift, unsafeOutput, guardStopped, receiptsUnsigned,
	}
}

var needsGuard = []sources.ID{sources.GuardID}

const guardSource = string(sources.GuardID)

// guardPolicies returns the policies that load. One that does not may have any fault.
func guardPolicies(p *Pass) []sources.GuardPolicy {
	if faults := p.Guard.Faults; len(faults) > 0 {
		p.NotChecked(faults[0].At.File + " does not load")
	} else if len(p.Guard.Policies) == 0 {
		p.NotApplicable("guard has no policy yet")
	}
	return p.Guard.Policies
}

var policyInvalid = Rule{
	ID: "guard.policy_invalid", Title: "A guard policy does not load",
	Category: OperationalExcellence, Severity: Critical, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		for _, fault := range p.Guard.Faults {
			p.Report(Finding{
				At: fault.At, Subject: fault.At.File,
				Summary: fmt.Sprintf("Guard refuses all work while %s is invalid: %s.",
					path.Base(fault.At.File), fault.Text),
				Recommendation: "Correct it; 'agentops guard show' lists every fault.",
			})
		}
	},
}

var noPostcondition = Rule{
	ID: "guard.no_postcondition", Title: "An allowed write could not be verified",
	Category: Reliability, Severity: Critical, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		for _, policy := range guardPolicies(p) {
			for _, rule := range distinct(policy.Allow, func(rule sources.GuardAllow) string { return rule.Path }) {
				if !rule.Verified {
					p.Report(Finding{
						At: rule.At, Subject: policy.ID + " " + rule.Path,
						Summary: fmt.Sprintf("%s allows patches to %q, but no postcondition reads them back, "+
							"so guard blocks each one.", policy.ID, rule.Path),
						Recommendation: "Add a postcondition with 'is: requested' at or above that path, " +
							"and raise policy_version.",
					})
				}
			}
		}
	},
}

var versionNotBumped = Rule{
	ID: "guard.version_not_bumped", Title: "A guard policy was edited without a new version",
	Category: Security, Severity: Critical, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		needsWholeLog(p)
		for _, policy := range guardPolicies(p) {
			against := "the base revision"
			if policy.UnbumpedSinceBase == "" {
				against = "the receipts"
			}
			if edit := cmp.Or(policy.UnbumpedSinceBase, policy.UnbumpedSinceReceipts); edit != "" {
				p.Report(Finding{
					// The revision is in the subject, so that an older edit does not excuse this one.
					At: policy.At, Subject: policy.ID + " " + policy.Revision,
					Summary: fmt.Sprintf("Compared with %s, %s.", against, edit),
					Recommendation: "Raise policy_version above every version in use, or undo the edit. " +
						"Approvals then have to be given again.",
				})
			}
		}
	},
}

var pathsWritable = Rule{
	ID: "guard.paths_writable", Title: "Anyone can write a file that guard trusts",
	Category: Security, Severity: Critical, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		paths, _ := known(p, p.Guard.Writable)
		for _, name := range paths {
			finding := Finding{
				Subject: name,
				Summary: name + " is world-writable, " +
					"so any account on the host can change what guard allows, runs or records.",
				Recommendation: "Run chmod o-w on it, and let only guard's own account write it.",
			}
			if !path.IsAbs(name) {
				finding.At.File = name
			}
			p.Report(finding)
		}
	},
}

var broadScope = Rule{
	ID: "guard.broad_scope", Title: "A guard policy allows more than it has to",
	Category: Security, Severity: Warning, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		for _, policy := range guardPolicies(p) {
			findings := slices.Concat(broadRules(policy), broadCalls(policy))
			for _, finding := range distinct(findings, func(f Finding) string { return f.Subject }) {
				p.Report(finding)
			}
		}
	},
}

func broadRules(policy sources.GuardPolicy) (findings []Finding) {
	for _, rule := range policy.Allow {
		finding := Finding{At: rule.At, Subject: fmt.Sprintf("%s %s %s", policy.ID, rule.Op, rule.Path)}
		switch {
		case rule.Path == "" || rule.Path == "/*":
			finding.Summary = fmt.Sprintf("%s lets an agent %s anything in %s.", policy.ID, rule.Op, policy.Target)
			finding.Recommendation = "Allow each path that agents need by a rule of its own."
		case policy.Production && rule.Op != "remove" && !rule.HasSchema:
			finding.Summary = fmt.Sprintf("%s lets an agent put any value at %s in production.", policy.ID, rule.Path)
			finding.Recommendation = "Give the rule a value schema with the type and the bounds that are safe."
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

func broadCalls(policy sources.GuardPolicy) (findings []Finding) {
	for _, call := range policy.Calls {
		finding := Finding{At: call.At, Subject: policy.ID + " " + call.Key}
		switch shell := shellOf(call.Argv); {
		case shell != "":
			finding.Summary = fmt.Sprintf("The %s call of %s runs %s, where an agent's value can become a command.",
				call.Key, policy.ID, shell)
			finding.Recommendation = "Call the program itself, with each value as an argument or in the body."
		case call.InWorkspace != "":
			finding.Summary = fmt.Sprintf("The %s call of %s uses %s, "+
				"which an agent that works in this workspace can edit.", call.Key, policy.ID, call.InWorkspace)
			finding.Recommendation = "Install it outside the workspace, where only guard's account can write."
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

// shellOf returns the shell that a command runs, directly or through a launcher, or "".
func shellOf(argv []string) string {
	program := func(word string) string {
		return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/"))), ".exe")
	}
	if !slices.Contains(strings.Fields("env sudo doas busybox nice nohup timeout"), program(argv[0])) {
		argv = argv[:1]
	}
	for _, word := range argv {
		shells := strings.Fields("sh bash dash ash zsh ksh fish csh tcsh cmd powershell pwsh")
		if slices.Contains(shells, program(word)) {
			return program(word)
		}
	}
	return ""
}

var noApprover = Rule{
	ID: "guard.no_approver", Title: "A guard policy lacks an approver",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository, Source: guardSource, Needs: needsGuard,
	Check: func(p *Pass) {
		const notice = 3 * 24 * time.Hour
		for _, policy := range guardPolicies(p) {
			finding := Finding{
				// A standing approval is for one revision.
				At: policy.ApprovalAt, Subject: policy.ID + " " + policy.Revision,
				Recommendation: fmt.Sprintf("Have an approver run 'agentops guard approve --policy %s --key KEY'.",
					policy.Target),
			}
			switch {
			case !policy.HasApprover:
				finding.Subject = policy.ID
				finding.Summary = fmt.Sprintf("No name in approval.by of %s has a key, "+
					"so nothing can be approved or resumed.", policy.ID)
				finding.Recommendation = "Add a line with each approver's name and public key " +
					"to .agentops/guard/control/signers."
			case !policy.Standing || !needsWholeLog(p):
				continue
			case policy.NoStanding != "":
				finding.Summary = fmt.Sprintf("Unattended writes to %s wait for a person: %s.",
					policy.Target, policy.NoStanding)
			case policy.StandingUntil.Sub(p.Now) <= notice:
				finding.Summary = fmt.Sprintf("The standing approval of %s expires at %s.",
					policy.ID, policy.StandingUntil.Format(time.RFC3339))
			default:
				continue
			}
			p.Report(finding)
		}
	},
}
