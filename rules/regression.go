package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/evals/noise"
	"github.com/agentops/agentops/internal/text"
)

var regression = Rule{
	ID: "regression", Family: "<metric>", Title: "A quality metric got worse",
	Category: Quality, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkRegression,
}

var baselineBehind = Rule{
	ID: "opex.baseline_behind", Title: "The agent is better than its committed baseline",
	Category: OperationalExcellence, Severity: Info, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkBaselineBehind,
}

// RegressionEvidence is the evidence of a regression finding.
type RegressionEvidence struct {
	Metric       string             `json:"metric"`
	Current      float64            `json:"current"`
	BaselineAvg  float64            `json:"baseline_avg"`
	DropRatio    float64            `json:"drop_ratio"`
	BaselineRuns int                `json:"baseline_runs"`
	LatestRunID  string             `json:"latest_run_id"`
	Baseline     evals.BaselineKind `json:"baseline"`
	Pairs        int                `json:"pairs"`
	Interval     []float64          `json:"interval,omitempty"` // 95%, of Current - BaselineAvg
	WorstRows    []evals.CaseChange `json:"worst_rows,omitempty"`

	Broken      []evals.CaseChange  `json:"broken"`
	Fixed       []evals.CaseChange  `json:"fixed"`
	BrokenCount int                 `json:"broken_count"` // the lists stop at 200
	FixedCount  int                 `json:"fixed_count"`
	Slices      []evals.SliceChange `json:"slices"`
	Attempts    int                 `json:"attempts"`
	Settled     bool                `json:"settled"`
}

func checkRegression(p *Pass) {
	config := p.Config.Regression
	absent := slices.Clone(config.Metrics)
	eachCurrent(p, "no judged run has a quality metric", func(s *evals.Series) bool {
		quality := qualityMetrics(s.Newest())
		absent = slices.DeleteFunc(absent, func(name string) bool {
			return slices.ContainsFunc(quality, evals.Config{Metrics: []string{name}}.Watches)
		})
		noteUncompared(p, s, quality)
		for _, change := range s.Changes {
			if change.Reported() {
				reportRegression(p, s, change)
			}
		}
		noteLoneCases(p, s)
		noteBlindSpot(p, s)
		return len(quality)+len(s.Changes) > 0
	})
	if len(absent) > 0 && len(p.Evals.Runs) > 0 {
		p.Note("checks.regression.metrics names %s, which no judged run has as a quality metric.", text.List(absent))
	}
}

func noteUncompared(p *Pass, s *evals.Series, quality []string) {
	watched := slices.DeleteFunc(slices.Clone(quality), func(metric string) bool {
		return !p.Config.Regression.Watches(metric)
	})
	uncompared := slices.DeleteFunc(slices.Clone(watched), func(metric string) bool {
		return slices.ContainsFunc(s.Changes, func(c evals.MetricChange) bool { return c.Metric == metric })
	})
	switch {
	case len(quality) > 0 && len(watched) == 0: // a mistyped name must not switch the rule off without a word
		p.NotChecked("checks.regression.metrics names no metric of " + s.Label)
	case len(uncompared) == 0:
	case len(uncompared) < len(watched):
		p.Note("No baseline of %s has %s yet.", s.Label, text.List(uncompared))
	default:
		p.NotChecked(s.Label + " has no baseline to compare with")
	}
}

func qualityMetrics(run *evals.Run) []string {
	return slices.DeleteFunc(run.MetricNames(), func(metric string) bool {
		return evals.KindOf(metric) != evals.QualityMetric
	})
}

func reportRegression(p *Pass, s *evals.Series, c evals.MetricChange) {
	reportChange(p, s, c, Finding{
		Member:         c.Metric,
		Title:          regressionTitle(p.Config, c),
		Summary:        regressionSummary(s, c),
		Recommendation: regressionAdvice(p, s, c),
		Evidence: RegressionEvidence{
			Metric: c.Metric, Current: c.After, BaselineAvg: c.Before, DropRatio: roundTo(9, c.Drop),
			Baseline: c.Baseline, BaselineRuns: c.BaselineRuns, LatestRunID: s.Newest().ID,
			Pairs: c.Pairs, Interval: c.Interval(), WorstRows: c.Rows,
			Broken: c.Broken, BrokenCount: c.BrokenCount, Fixed: c.Fixed, FixedCount: c.FixedCount,
			Slices: c.Slices, Attempts: c.Attempts, Settled: !c.Unsettled,
		},
	})
}

// reportChange completes a finding about a change. One that may be noise blocks nothing, but no release is ready on it.
func reportChange(p *Pass, s *evals.Series, c evals.MetricChange, f Finding) {
	f.Metric, f.Change, f.Severity = c.Metric, &c, SeverityOf(c.Grade)
	if f.Severity == Info {
		f.Release = HoldsRelease
	}
	if c.Pairs == 0 { // no case can be set beside its old self, so the worst stand for the drop
		isBad := func(score float64) bool { return score != c.Before && score > c.Before == c.LowerIsBetter }
		f.Rows = worstRows(s.Newest(), c.Metric, c.LowerIsBetter, isBad)
	}
	for _, cases := range [][]evals.CaseChange{c.Rows, c.Broken, c.Fixed} {
		for i := range cases {
			request := DetailRequest{Run: s.Newest(), Position: cases[i].Position, Fill: cases[i].Name}
			f.Details = append(f.Details, request)
		}
	}
	reportRun(p, s, f)
}

// noteLoneCases speaks of the few cases that broke in a series that passed.
func noteLoneCases(p *Pass, s *evals.Series) {
	if advice := LoneCaseAdvice(s.Changes); advice != "" {
		c := mostBroken(s.Changes)
		p.Note("In %s, %s. %s", s.Label, casesBroke(c), advice)
	}
}

// noteBlindSpot says what a series that passed could have shown, if that is more than a 5% drop.
func noteBlindSpot(p *Pass, s *evals.Series) {
	const wanted = 0.05
	var blind []string
	for _, c := range s.Changes {
		smallest := p.Config.Regression.ThresholdDrop
		if c.Tested() {
			smallest = min(c.Bars.Detectable, 1)
		}
		if !c.Reported() && smallest > wanted && !c.IsDefect && c.Metric != evals.Answered {
			blind = append(blind, fmt.Sprintf("%s in %s", text.Percent(math.Ceil(smallest*100-1e-6)/100), c.Metric))
		}
	}
	if len(blind) > 0 {
		p.Note("The dataset of %s is too small to show a 5%% drop. The smallest that it could show is about %s.",
			s.Label, text.List(blind))
	}
}

func checkBaselineBehind(p *Pass) {
	eachCurrent(p, "no judged series has a committed baseline", func(s *evals.Series) bool {
		// Accepting the run would accept its losses too.
		if slices.ContainsFunc(slices.Concat(s.Changes, s.Costs), evals.MetricChange.Reported) {
			return true
		}
		var metrics, moves []string
		for _, c := range s.Gains {
			if p.Config.isRealGain(c) {
				metrics = append(metrics, c.Metric)
				moves = append(moves, metricMove(c))
			}
		}
		if len(metrics) > 0 {
			reportBaselineBehind(p, s, metrics, moves)
		}
		return s.Committed != nil
	})
}

func (c Config) isRealGain(change evals.MetricChange) bool {
	if !change.Tested() {
		return evals.Reaches(-change.Drop, c.Regression.ThresholdDrop)
	}
	matters := evals.Reaches(-change.Drop, smallDrop) || change.FixedCount > 2*change.BrokenCount
	return matters && change.Gain >= noise.Sure
}

func reportBaselineBehind(p *Pass, s *evals.Series, metrics, moves []string) {
	reportRun(p, s, Finding{
		Summary: fmt.Sprintf("For %s, %s since the committed baseline %s. Losing that gain would still pass.",
			s.Label, text.List(moves), s.Committed.File),
		Recommendation: "To protect the gain, " + acceptStep(p, s.Newest()) + ".",
		Evidence: struct {
			Metrics  []string `json:"metrics"`
			Baseline string   `json:"baseline_file"`
			RunID    string   `json:"latest_run_id"`
		}{metrics, s.Committed.File, s.Newest().ID},
	})
}
