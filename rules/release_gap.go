package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

const releaseGapID = "opex.release.gap"

// releaseGap reports what a release needs and a merge does not, where no earlier rule has spoken.
func releaseGap() Rule {
	checks := slices.DeleteFunc(ReleaseChecks(), func(c ReleaseCheck) bool { return c.gap == nil })
	var keys []string
	for _, check := range checks {
		keys = append(keys, string(check.Key))
	}
	return Rule{
		ID: releaseGapID, Family: "<check>", Members: keys, Title: "The release evidence has a gap",
		Category: OperationalExcellence, Severity: Info, Release: HoldsRelease,
		Origin: FromRelease, Source: releaseSource,
		Check: func(p *Pass) {
			for _, check := range checks {
				check.gap(p, check)
			}
		},
	}
}

// reportGap reports a gap, unless the check's own rules have lowered it as far already.
func reportGap(p *Pass, check ReleaseCheck, gap Finding) {
	gap.Member, gap.Subject = string(check.Key), check.Name
	gap.Release = cmp.Or(gap.Release, HoldsRelease)
	saysAsMuch := func(f Finding) bool { return f.Effect() >= gap.Release }
	for _, rule := range check.Rules {
		if slices.ContainsFunc(p.Earlier[rule.ID].Findings, saysAsMuch) {
			return
		}
	}
	p.Report(gap)
}

// uncheckedGap reports the first of a check's rules that was not checked. A source that is not ok speaks for itself.
func uncheckedGap(p *Pass, check ReleaseCheck) {
	if check.Source != "" && p.Status[check.Source].State != sources.OK {
		return
	}
	for _, rule := range check.Rules {
		if reportUnchecked(p, check, rule) {
			return
		}
	}
}

func reportUnchecked(p *Pass, check ReleaseCheck, rule Rule) (unchecked bool) {
	conclusion := p.Earlier[rule.ID]
	if conclusion.Outcome != NotChecked {
		return false
	}
	reportGap(p, check, Finding{
		StandsFor: rule.ID, Title: check.Name + " could not be checked",
		Summary:        fmt.Sprintf("Doctor could not check %s: %s", rule.ID, text.Sentence(conclusion.Reason)),
		Recommendation: fmt.Sprintf("Remove that cause or, if it has to stay, waive %s.%s.", releaseGapID, check.Key),
	})
	return true
}

func evalGap(p *Pass, check ReleaseCheck) {
	gap := Finding{
		Release: BlocksRelease, Title: "There is no eval run to release on",
		Summary: "There is no eval run, so nothing shows that the agent works.",
		Recommendation: "Run your eval before Doctor, with its output in .agentops/results, " +
			"or pass its output to --results.",
	}
	switch {
	case p.Status[sources.ResultsID].State == sources.Disabled:
	case len(p.Evals.Current()) > 0, p.Earlier[latestEvalFailed.ID].Outcome != NotChecked:
		reportUnchecked(p, check, latestEvalFailed)
	case p.Workspace.OfficialEval.Status == sources.FileOK:
		gap.Member, gap.Subject = string(check.Key), check.Name
		gap.Summary = "The only eval is one of Microsoft's evaluation action, " +
			"which records no scores to hold to thresholds."
		p.Report(gap) // the rule that finds no run does not know why this one is of no use
	case p.Cloud.RunsUnread != "":
		gap.Summary = "There is no local eval run, and Doctor cannot tell whether Foundry has one: " +
			text.Sentence(p.Cloud.RunsUnread)
		reportGap(p, check, gap)
	default:
		reportGap(p, check, gap)
	}
}

func thresholdsGap(p *Pass, check ReleaseCheck) {
	if len(p.Gate.Thresholds) > 0 || len(p.Evals.Runs) == 0 || p.Evals.FromAnotherRunner() {
		return
	}
	reportGap(p, check, Finding{
		StandsFor: noThresholds.ID, Title: "No threshold backs the release",
		Summary:        "No agentops.yaml sets thresholds, so the eval runner's defaults decide what passes.",
		Recommendation: "Add a thresholds section to agentops.yaml; 'agentops init' writes one.",
	})
}

// baselineGap asks for a baseline that stays put. The mean of earlier runs follows a slow slide down.
func baselineGap(p *Pass, check ReleaseCheck) {
	current := p.Evals.Current()
	var lacking []string
	for _, series := range current {
		if series.Committed == nil && series.Newest().Comparison == nil {
			lacking = append(lacking, series.Label)
		}
	}
	switch {
	case len(lacking) > 0:
		reportGap(p, check, Finding{
			StandsFor: noBaseline.ID, Title: "No baseline is committed",
			Summary:        "No baseline is committed for " + text.List(lacking) + ", so a slow slide would go unseen.",
			Recommendation: "After a good eval, run 'agentops baseline accept' and commit .agentops/baseline.",
		})
	case len(current) > 0:
		reportUnchecked(p, check, regression)
	}
}

func pullRequestGap(p *Pass, check ReleaseCheck) {
	if !slices.ContainsFunc(p.Workspace.CI.Workflows, sources.Workflow.IsGate) {
		reportNoWorkflow(p, check, noPRGate, checksPullRequests)
	}
}

func deployGap(p *Pass, check ReleaseCheck) {
	if usesAzure(p) && !slices.ContainsFunc(p.Workspace.CI.Workflows, sources.Workflow.IsDeploy) {
		reportNoWorkflow(p, check, noDeployWorkflow, shipsReleases)
	}
}

func reportNoWorkflow(p *Pass, check ReleaseCheck, rule Rule, job string) {
	if !reportUnchecked(p, check, rule) {
		reportGap(p, check, Finding{
			StandsFor: rule.ID, Title: "No workflow " + job,
			Summary:        "Doctor found no workflow that " + job + ".",
			Recommendation: "Run 'agentops workflow generate', which writes one.",
		})
	}
}

func observabilityGap(p *Pass, check ReleaseCheck) {
	tracing := p.Workspace.Tracing()
	var lacking []string
	need := func(inPlace bool, what string) {
		if !inPlace {
			lacking = append(lacking, what)
		}
	}
	need(tracing.MultiTurn, "a multi-turn dataset")
	need(tracing.RubricsCount > 0, "a rubric")
	need(tracing.Sampling, "trace sampling")
	need(len(tracing.ReplayURLs) > 0, "a trace replay link")
	if tracing.Status == sources.FileOK && len(lacking) > 0 {
		reportGap(p, check, Finding{
			StandsFor: "observability", Title: "Foundry observability is set up in part",
			Summary:        "Foundry observability still lacks " + text.List(lacking) + ".",
			Recommendation: "Add what is lacking to dataset_kind, rubrics and observability in agentops.yaml.",
		})
	}
}

func tracesGap(p *Pass, check ReleaseCheck) {
	if traces := p.Workspace.Traces; traces.Status == sources.FileInvalid {
		reportGap(p, check, Finding{
			StandsFor: noTraceManifest.ID, Title: "The manifest of promoted traces is not valid",
			At:      sources.Location{File: sources.TraceManifestFile},
			Summary: "The manifest of promoted traces is not valid: " + text.Sentence(traces.Error),
			Recommendation: "Promote the traces again with your eval runner, or delete " + sources.TraceManifestFile +
				".",
		})
	}
}

func identityGap(p *Pass, check ReleaseCheck) {
	if identity := p.Workspace.Identity; identity.Declared && identity.AgentID == "" {
		reportGap(p, check, Finding{
			StandsFor: "agent_identity", Title: "No identity backs the release", At: identity.At,
			Summary:        "No Entra identity is recorded for the agent.",
			Recommendation: "Commit its app_id in " + sources.IdentityRecordFile + ", or set AGENTOPS_ENTRA_AGENT_ID.",
		})
	}
}
