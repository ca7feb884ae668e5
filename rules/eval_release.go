package rules

import (
	"fmt"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

var noEvalEvidence = Rule{
	ID: "opex.release.no_eval_evidence", Title: "No eval run backs this release",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: releaseSource,
	Release: BlocksRelease, Check: checkEvalEvidence,
}

var latestEvalFailed = Rule{
	ID: "opex.release.latest_eval_failed", Title: "The newest eval failed",
	Category: OperationalExcellence, Severity: Critical, Origin: FromRuns, Source: releaseSource, Needs: needsRuns,
	Check: checkLatestEval,
}

var noBaseline = Rule{
	ID: "opex.release.no_baseline", Title: "There is no baseline to catch a regression with",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: releaseSource, Needs: needsRuns,
	Check: checkBaseline,
}

func checkEvalEvidence(p *Pass) {
	runs, status := p.Evals.Runs, p.Status[sources.ResultsID]
	summary := "No eval run was found, so nothing shows how well the agent answers."
	advice := "Run your eval before Doctor, with its output in .agentops/results, or pass its output to --results."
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

func checkLatestEval(p *Pass) {
	for _, s := range judgedSeries(p) {
		run := s.Newest()
		finding := Finding{
			Recommendation: fmt.Sprintf("Read the failing rows in %s, fix the agent, and run the eval again.", runPlace(run)),
			Evidence: struct {
				RunID   string `json:"run_id"`
				RunPass bool   `json:"run_pass"`
			}{RunID: run.ID},
		}
		noteUnappliedThresholds(p, s)
		overridden := missedBaseThresholds(p, run)
		switch {
		case len(overridden) > 0:
			finding.Summary = fmt.Sprintf("The newest run of %s misses thresholds of %s that this change loosens or removes: %s.",
				s.Name, p.Gate.Base.Ref, text.List(overridden))
			finding.Recommendation = "Fix the agent, or have a maintainer accept the new thresholds (--accept-gate-changes)."
		case run.Verdict == evals.VerdictFailed:
			finding.Summary = fmt.Sprintf("The newest run of %s failed%s.", s.Name, whyFailed(run))
		case run.Verdict == evals.VerdictSomeRowsFailed:
			finding.Severity, finding.Title = Warning, "Some rows of the newest eval failed"
			finding.Summary = fmt.Sprintf("In the newest run of %s, only %d of %d rows passed.", s.Name, run.ItemsPassed, run.ItemsTotal)
		case run.Verdict == evals.VerdictUnknown:
			p.NotChecked("the newest run of " + s.Name + " does not say whether it passed")
			continue
		default:
			continue
		}
		reportRun(p, s, finding)
	}
}

// noteUnappliedThresholds raises no finding, since another runner's metric of the same name may be on another scale.
func noteUnappliedThresholds(p *Pass, s *evals.Series) {
	if !p.Evals.FromAnotherRunner() {
		return
	}
	run := s.Newest()
	measured := slices.DeleteFunc(slices.Clone(p.Gate.Thresholds), func(t evals.Threshold) bool { return !measures(run, t) })
	if missed := missedThresholds(run, measured); len(missed) > 0 {
		p.Note("%s does not apply the thresholds of agentops.yaml, by which %s in %s. Set them in that runner.", run.Runner, text.List(missed), s.Name)
	}
}

func measures(run *evals.Run, t evals.Threshold) bool {
	return slices.Contains(run.MetricNames(), evals.MetricName(t.Metric))
}

func whyFailed(run *evals.Run) string {
	if missed := missedThresholds(run, run.Thresholds); len(missed) > 0 {
		return ": " + text.List(missed)
	}
	if run.ItemsPassed < run.ItemsTotal {
		return fmt.Sprintf(": %d of %d rows passed", run.ItemsPassed, run.ItemsTotal)
	}
	return ""
}

// missedBaseThresholds tests a run again, since the eval passed it by the pull request's own thresholds. A metric that
// another series measures is left to that one, and other runners never knew of agentops.yaml, so they may lack one.
func missedBaseThresholds(p *Pass, run *evals.Run) []string {
	if p.Gate.Base == nil {
		return nil
	}
	return missedThresholds(run, slices.DeleteFunc(slices.Clone(p.Gate.Base.Overridden), func(t evals.Threshold) bool {
		elsewhere := slices.ContainsFunc(p.Evals.Current(), func(s *evals.Series) bool { return measures(s.Newest(), t) })
		return !measures(run, t) && (elsewhere || run.Target.Kind == "")
	}))
}

func missedThresholds(run *evals.Run, thresholds []evals.Threshold) (missed []string) {
	for _, t := range thresholds {
		actual := "missing"
		if value, ok := run.Value(evals.MetricName(t.Metric)); ok {
			if t.MetBy(value) {
				continue
			}
			actual = text.Number(value)
		}
		missed = append(missed, fmt.Sprintf("%s is %s (needs %s%s)", t.Metric, actual, t.Operator, text.Number(t.Value)))
	}
	return missed
}

func checkBaseline(p *Pass) {
	for _, s := range judgedSeries(p) {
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
			Summary:        fmt.Sprintf("The newest run of %s was compared with no baseline: %s, and %s.", s.Name, committed, rolling),
			Recommendation: "After a good eval, " + acceptStep(p, s.Newest()) + " and commit .agentops/baseline.",
		})
	}
}
