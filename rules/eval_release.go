package rules

import (
	"fmt"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
)

var noEvalEvidence = Rule{
	ID: "opex.release.no_eval_evidence", Title: "No eval run backs this release",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: releaseSource,
	Release: BlocksRelease, Check: checkEvalEvidence,
}

var noBaseline = Rule{
	ID: "opex.release.no_baseline", Title: "There is no baseline to catch a regression with",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: releaseSource, Needs: needsRuns,
	Check: checkBaseline,
}

func checkEvalEvidence(p *Pass) {
	runs, status := p.Evals.Runs, p.Status[sources.ResultsID]
	summary := "No eval run was found, so nothing shows how well the agent answers."
	advice := "Let Doctor run your eval, with --eval COMMAND. Or run it first, with its output in .agentops/results, " +
		"or pass its output to --results."
	switch {
	case slices.ContainsFunc(runs, func(run *evals.Run) bool { return run.File != "" || !p.RequireEval }):
		return
	case len(runs) == 0 && !p.RequireEval && p.Cloud.RunsUnread != "":
		p.NotChecked(p.Cloud.RunsUnread)
		return
	case len(runs) > 0:
		summary = "Only runs stored in Foundry were found, and --require-eval demands one that this job wrote."
	case !p.RequireEval && !expectsEvals(p):
		p.NotApplicable(nothingToRelease)
		return
	case status.State == sources.Disabled:
		summary = "Eval runs are not read, so nothing shows how well the agent answers."
		advice = "Remove sources.results_history.enabled: false from .agentops/agent.yaml."
	case len(p.Evals.Unreadable) > 0:
		summary = "No eval run could be read, so nothing shows how well the agent answers."
	}
	p.Report(Finding{Severity: criticalIf(p.RequireEval), Summary: summary, Recommendation: advice})
}

const nothingToRelease = "there is no agentops.yaml, eval run or pull-request gate"

func expectsEvals(p *Pass) bool {
	return p.Workspace.Project.Present || len(p.Workspace.CI.Where(sources.Workflow.IsGate)) > 0
}

func checkBaseline(p *Pass) {
	for _, s := range currentSeries(p) {
		if len(s.Baselines) > 0 {
			continue
		}
		committed := "none is committed"
		switch {
		case s.Committed != nil:
			committed = s.Committed.File + " did not finish or has none of its metrics"
		case len(p.Evals.Baselines) > 0:
			committed = "no committed one is of this agent and dataset"
		}
		rolling := fmt.Sprintf("a rolling one takes %d runs, not %d", p.Config.Regression.MinRuns, len(s.Runs))
		if len(s.Runs) >= p.Config.Regression.MinRuns {
			rolling = "no earlier run is fit to be one"
		}
		reportRun(p, s, Finding{
			Summary: fmt.Sprintf("The newest run of %s was compared with no baseline: %s, and %s.",
				s.Label, committed, rolling),
			Recommendation: "After a good eval, " + acceptStep(p, s.Newest()) + ". For a sharper gate, " +
				`record several runs with 'agentops baseline record --eval "COMMAND"'.`,
		})
	}
}
