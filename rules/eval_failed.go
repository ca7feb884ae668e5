package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

var latestEvalFailed = Rule{
	ID: "opex.release.latest_eval_failed", Title: "The newest eval failed",
	Category: OperationalExcellence, Severity: Critical, Origin: FromRuns, Source: releaseSource, Needs: needsRuns,
	Check: func(p *Pass) {
		for _, s := range currentSeries(p) {
			checkVerdict(p, s)
		}
	},
}

func checkVerdict(p *Pass, s *evals.Series) {
	run := s.Newest()
	f := Finding{
		Recommendation: "Read the failing rows in " + runPlace(run) + ", fix the agent, and run the eval again.",
		Evidence: struct {
			RunID   string `json:"run_id"`
			RunPass bool   `json:"run_pass"`
		}{RunID: run.ID},
	}
	overridden := missedBaseThresholds(p, run)
	switch {
	case len(overridden) > 0:
		f.Summary = fmt.Sprintf("The newest run of %s misses thresholds of %s that this change loosens or removes: %s.",
			s.Label, p.Gate.Base.Ref, text.List(overridden))
		f.Recommendation = acceptThresholdsAdvice
	case run.Verdict == evals.VerdictUnknown && run.Target.Kind == "" && len(s.Changes) > 0:
		return // its runner only scores, and the comparison speaks for those scores
	case run.Verdict == evals.VerdictUnknown:
		p.NotChecked("the newest run of " + s.Label + " does not say whether it passed")
		return
	case run.Verdict == evals.VerdictPassed || failuresAreNoNews(p, s):
		return
	case run.Verdict == evals.VerdictFailed:
		f.Summary = fmt.Sprintf("The newest run of %s failed%s.", s.Label, whyFailed(run))
	default:
		f.Severity, f.Title = Warning, "Some rows of the newest eval failed"
		f.Summary = fmt.Sprintf("In the newest run of %s, only %d of %d rows passed.", s.Label, run.ItemsPassed,
			run.ItemsTotal)
	}
	if run.VerdictFromRows && run.ItemsPassed > 0 && s.Committed == nil && len(overridden) == 0 {
		f.Recommendation += " If they are known failures, " + acceptStep(p, run) + ": only new ones will then count."
	}
	f.Rows = failedRows(p, run)
	reportRun(p, s, f)
}

// failuresAreNoNews reports whether the comparison with a baseline speaks for a run's failing rows.
func failuresAreNoNews(p *Pass, s *evals.Series) bool {
	run := s.Newest()
	isCompared := slices.ContainsFunc(s.Changes, func(c evals.MetricChange) bool { return c.Metric == evals.PassRate })
	if !run.VerdictFromRows || !isCompared {
		return false
	}
	failing := evals.SortFailingRows(run, cmp.Or(s.Committed, bestEarlierRun(s)))
	if failing.New > 0 {
		p.Note("%s of %s failed on cases that its baseline lacks, so no comparison covers them.",
			text.Count(failing.New, "row"), s.Label)
	}
	return run.Verdict != evals.VerdictFailed || failing.PassedBefore <= failing.FailedBefore+failing.New
}

// bestEarlierRun stands in for the rolling baseline. The last run would let a failure become known by being repeated.
func bestEarlierRun(s *evals.Series) *evals.Run {
	best := &evals.Run{}
	for _, run := range s.Runs[:len(s.Runs)-1] {
		if run.Metrics[evals.PassRate] >= best.Metrics[evals.PassRate] {
			best = run
		}
	}
	return best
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
		hasMetric := func(s *evals.Series) bool { return measures(s.Newest(), t) }
		return !measures(run, t) && (slices.ContainsFunc(p.Evals.Current(), hasMetric) || run.Target.Kind == "")
	}))
}

func missedThresholds(run *evals.Run, thresholds []evals.Threshold) (missed []string) {
	for _, t := range thresholds {
		_, value, found := boundedValue(run, t)
		switch {
		case !found:
			missed = append(missed, fmt.Sprintf("%s is missing (needs %s)", t.Metric, describeBound(t)))
		case !t.MetBy(value):
			missed = append(missed, describeMiss(t, value))
		}
	}
	return missed
}
