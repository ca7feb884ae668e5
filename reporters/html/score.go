package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// runBadge is the worst finding about a run.
func runBadge(point analyzer.Point) Item {
	matters := func(f analyzer.Finding) bool { return f.Effect() != rules.NoEffect }
	switch findings := analyzer.Where(point.Findings, matters); {
	case len(findings) > 0:
		return findingBadge(findings[0], "")
	case point.IsBaseline:
		return Item{Tone: Info, Label: "Committed"}
	case len(point.Series.Baselines) == 0:
		return Item{Tone: Unknown, Label: "Not compared"}
	}
	return Item{Tone: Good, Label: "No findings"}
}

// findingBadge names a change from the baseline in a word or two, and then says how large it is.
func findingBadge(f analyzer.Finding, size string) Item {
	badge := Item{Tone: severityTone(f.Severity), Label: f.Title}
	if f.Change != nil {
		words := map[rules.Severity]string{
			rules.Info: "Unsettled", rules.Warning: "Regression", rules.Critical: "Critical regression",
		}
		badge.Label = joined(": ", words[f.Severity], size)
	}
	if f.Waiver != nil {
		badge.Tone, badge.Label = Unknown, badge.Label+" (waived)"
	}
	return badge
}

// scoreView is one metric of one run.
type scoreView struct {
	analyzer.Score
	Standing Item
}

func newScoreView(point analyzer.Point, score analyzer.Score) scoreView {
	view := scoreView{Score: score}
	switch {
	case len(score.Findings) > 0:
		view.Standing = findingBadge(score.Findings[0], loss(score.Findings[0].Change))
	case score.Change != nil && !isUnsound(point):
		view.Standing = Item{Tone: Good, Label: "No regression"}
	}
	return view
}

// isUnsound reports whether a critical finding is about a run as a whole, so that none of its scores is good news.
func isUnsound(point analyzer.Point) bool {
	return slices.ContainsFunc(point.Findings, func(f analyzer.Finding) bool {
		return f.Severity == rules.Critical && f.Metric == ""
	})
}

// loss is empty for no change, and for one that left the average no worse.
func loss(change *evals.MetricChange) string {
	if change == nil || change.Drop <= 0 {
		return ""
	}
	return text.Percent(change.Drop) + " worse"
}

func (s scoreView) caption() string {
	var parts []string
	if change := s.Change; change != nil {
		parts = append(parts, fmt.Sprintf("%s vs %s", difference(change.Before, change.After), baselineOf(*change)))
	}
	if s.Threshold != nil {
		parts = append(parts, "needs "+bound(*s.Threshold))
	} else if s.LowerIsBetter {
		parts = append(parts, "lower is better")
	}
	return strings.Join(parts, " · ")
}

func baselineOf(change evals.MetricChange) string {
	name := map[evals.BaselineKind]string{
		evals.CommittedBaseline: "committed", evals.RollingBaseline: "rolling", evals.InRunBaseline: "stored",
	}[change.Baseline] + " " + text.Number(change.Before)
	if change.SharedOnly {
		name += " (shared inputs)"
	}
	return name
}

func bound(t evals.Threshold) string {
	return strings.NewReplacer(">=", "≥", "<=", "≤", "==", "=").Replace(t.Operator) + " " + text.Number(t.Value)
}

// versionOf puts a v before a bare number.
func versionOf(run *evals.Run) string {
	if version := run.Target.Version; version != "" && strings.Trim(version, "0123456789.") == "" {
		return "v" + version
	}
	return run.Target.Version
}

// byKind puts quality before harms, and those before latency and cost.
func byKind(a, b string) int {
	return cmp.Or(cmp.Compare(evals.KindOf(a), evals.KindOf(b)), strings.Compare(a, b))
}

// joined leaves out the empty parts.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
