package rules

import (
	"slices"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/sources"
)

// afterTheOthers runs the rules that come before the one about gaps.
func afterTheOthers(_ *testing.T, in *Inputs) {
	in.Earlier = map[string]Conclusion{}
	for _, rule := range slices.Concat(runRules(), workspaceRules(), cloudRules()) {
		in.Earlier[rule.ID] = rule.Run(*in)
	}
}

func (tables) ReleaseGap() (Rule, []example) {
	change := func(edit func(*Inputs)) given { return func(_ *testing.T, in *Inputs) { edit(in) } }
	workflow := sources.Workflow{OnPullRequest: true, OnRelease: true, Calls: []sources.Call{{Program: sources.Doctor}}}
	compared := withRuns(fineRun(9, fakerun.Committed), fineRun(1))
	project := func(steps ...given) given {
		equipped := change(func(in *Inputs) {
			in.Gate.Thresholds = []evals.Threshold{{Metric: "coherence", Operator: ">=", Value: 3}}
			in.Workspace.CI.Workflows = []sources.Workflow{workflow}
		})
		return all(equipped, all(steps...), afterTheOthers)
	}
	but := func(edit func(*Inputs)) given { return project(compared, change(edit)) }
	gap := func(key CheckKey, effect Release) want {
		return fires(Info).with("a gap in "+string(key), func(f Finding) bool {
			return f.Member == string(key) && f.Effect() == effect
		})
	}
	noWorkflows := change(func(in *Inputs) { in.Workspace.CI.Workflows = nil })
	noVerdict := func(run *evals.Run) { run.Verdict = evals.VerdictUnknown }
	return releaseGap(), []example{
		{"all in place", project(compared), passes},
		{"no run, which another rule reports", project(), passes},
		{"Foundry's runs are unread", project(change(func(in *Inputs) { in.Cloud.RunsUnread = "not permitted" })),
			gap(EvalCheck, BlocksRelease).saying("not permitted")},
		{"only Microsoft's action", project(change(func(in *Inputs) {
			in.Workspace.OfficialEval.Status = sources.FileOK
		})),
			gap(EvalCheck, BlocksRelease).saying("evaluation action")},
		{"no verdict", project(withRuns(fineRun(1, noVerdict))), gap(EvalCheck, HoldsRelease)},
		{"no thresholds", but(func(in *Inputs) { in.Gate.Thresholds = nil }), gap(ThresholdsCheck, HoldsRelease)},
		{"only a rolling baseline", project(withRuns(fineRun(3), fineRun(2), fineRun(1))),
			gap(BaselineCheck, HoldsRelease)},
		{"no baseline, which another rule reports", project(withRuns(fineRun(1))), passes},
		{"no workflows", project(compared, noWorkflows), fires(Info, Info)},
		{"no workflows and no sign of Azure", project(compared, noWorkflows, noCloudTarget),
			gap(PullRequestCheck, HoldsRelease)},
		{"Foundry's rules are unread", but(func(in *Inputs) {
			in.Cloud.Foundry = sources.Foundry{HasEvaluations: true, Agents: []sources.Agent{{Name: "support"}}}
			in.Cloud.Foundry.Rules.Unread = "not permitted"
		}), gap(FoundryCheck, HoldsRelease).saying("not permitted")},
		{"observability in part", but(func(in *Inputs) {
			in.Workspace.Project.Observability = &sources.Observability{}
		}),
			gap(ObservabilityCheck, HoldsRelease)},
		{"a bad manifest", but(func(in *Inputs) { in.Workspace.Traces.Status = sources.FileInvalid }),
			gap(TracesCheck, HoldsRelease)},
		{"an unread landing zone", but(func(in *Inputs) { in.Workspace.LandingZone.Unread = "locked" }),
			gap(LandingZoneCheck, HoldsRelease)},
		{"an unread governance file", but(func(in *Inputs) {
			in.Workspace.Governance.ACS.Unread, in.Workspace.Governance.ACS.Message = true, "locked"
		}),
			gap(GovernanceCheck, HoldsRelease)},
		{"an identity that was not looked up", but(func(in *Inputs) {
			in.Workspace.Identity.Declared, in.Workspace.Identity.Verify = true, true
		}), gap(IdentityCheck, HoldsRelease)},
	}
}
