package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

var thresholdMissed = Rule{
	ID: "opex.threshold_missed", Title: "A score misses its threshold",
	Category: OperationalExcellence, Severity: Critical, Origin: FromRuns, Source: releaseSource, Needs: needsRuns,
	Check: checkThresholds,
}

// CrossesHardLine reports whether a finding is one that no further attempt of the eval may clear.
func CrossesHardLine(f Finding) bool {
	hardLines := []string{thresholdMissed.ID, mustPass.ID, latestEvalFailed.ID}
	return f.Severity == Critical && slices.Contains(hardLines, f.Rule)
}

func checkThresholds(p *Pass) {
	if len(p.Gate.Thresholds) == 0 {
		p.NotApplicable("agentops.yaml sets no thresholds")
		return
	}
	current := currentSeries(p)
	for _, t := range p.Gate.Thresholds {
		measured := false
		for _, s := range current {
			metric, value, found := boundedValue(s.Newest(), t)
			measured = measured || found
			if found && !t.MetBy(value) {
				reportMiss(p, s, t, metric, value)
			}
		}
		if !measured && len(current) > 0 {
			reportIdleThreshold(p, t, current)
		}
	}
}

// boundedValue finds the metric that a threshold names, in any letter case.
func boundedValue(run *evals.Run, t evals.Threshold) (metric string, value float64, found bool) {
	metric = evals.MetricName(t.Metric)
	value, found = run.Value(metric)
	if found {
		return metric, value, true
	}
	names := []string{metric}
	if strings.EqualFold(metric, evals.PassRate) { // a table calls its verdict what it likes
		names = append(names, "passed", "pass", "success", "correct", "is_correct", "resolved")
	}
	for _, name := range names {
		for _, other := range run.MetricNames() {
			if strings.EqualFold(other, name) {
				value, found = run.Value(other)
				return other, value, found
			}
		}
	}
	return metric, 0, false
}

func measures(run *evals.Run, t evals.Threshold) bool {
	_, _, found := boundedValue(run, t)
	return found
}

// describeMiss shows enough digits to tell the value from the bound.
func describeMiss(t evals.Threshold, value float64) string {
	shown := text.Number(value)
	if rounded, _ := strconv.ParseFloat(shown, 64); t.MetBy(rounded) || rounded == 0 {
		shown = strconv.FormatFloat(value, 'f', -1, 32)
	}
	return fmt.Sprintf("%s is %s (needs %s)", t.Metric, shown, describeBound(t))
}

func describeBound(t evals.Threshold) string {
	return t.Operator + strconv.FormatFloat(t.Value, 'f', -1, 64)
}

type thresholdEvidence struct {
	Metric    string   `json:"metric"`
	Threshold string   `json:"threshold"`
	Value     *float64 `json:"value"`
}

func reportMiss(p *Pass, s *evals.Series, t evals.Threshold, metric string, value float64) {
	misses := func(score float64) bool { return !t.MetBy(score) }
	f := Finding{
		Subject: t.Metric + " of " + s.Name, At: t.At, Metric: metric, Series: s,
		Rows:           worstRows(s.Newest(), metric, t.IsCeiling(), misses),
		Title:          t.Metric + " misses its threshold",
		Summary:        fmt.Sprintf("In the newest run of %s, %s.", s.Label, describeMiss(t, value)),
		Recommendation: "Fix the agent, and run the eval again. If the bar is too high, lower it in agentops.yaml.",
		Evidence:       thresholdEvidence{metric, describeBound(t), &value},
	}
	if base := p.Gate.Base; base != nil && slices.Contains(base.Overridden, t) {
		f.Summary += fmt.Sprintf(" That is the threshold of %s, which this change loosens or removes.", base.Ref)
		f.Recommendation = acceptThresholdsAdvice
	}
	p.Report(f)
}

const acceptThresholdsAdvice = "Fix the agent, or have a maintainer accept the new thresholds (--accept-gate-changes)."

func reportIdleThreshold(p *Pass, t evals.Threshold, current []*evals.Series) {
	hasMetric := func(baseline *evals.Run) bool { return measures(baseline, t) }
	if len(p.Evals.Scope.Suites) > 0 && slices.ContainsFunc(p.Evals.Baselines, hasMetric) {
		p.NotChecked("the threshold for " + t.Metric + " is of a suite that --suite leaves out")
		return
	}
	var metrics []string
	for _, s := range current {
		metrics = append(metrics, s.Newest().MetricNames()...)
	}
	advice := "Add its evaluator to the eval, or correct or remove the threshold in agentops.yaml."
	if len(metrics) > 0 {
		advice += fmt.Sprintf(" The nearest metric is %s.", text.Nearest(t.Metric, metrics))
	}
	p.Report(Finding{
		Subject: t.Metric, At: t.At, Severity: Warning,
		Title: fmt.Sprintf("The threshold for %s has no score to hold", t.Metric),
		Summary: fmt.Sprintf("No judged run has %s, so its threshold of %s was not checked.", t.Metric,
			describeBound(t)),
		Recommendation: advice, Evidence: thresholdEvidence{Metric: t.Metric, Threshold: describeBound(t)},
	})
}
