package rules

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

var regression = Rule{
	ID: "regression", Family: "<metric>", Title: "A quality metric got worse",
	Category: Quality, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkRegression,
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
	WorstRows    []evals.RowChange  `json:"worst_rows,omitempty"`
}

func checkRegression(p *Pass) {
	config := p.Config.Regression
	absent := slices.Clone(config.Metrics)
	eachJudged(p, "no judged run has a quality metric", func(s *evals.Series) bool {
		quality := qualityMetrics(s.Newest())
		absent = slices.DeleteFunc(absent, func(name string) bool {
			return slices.ContainsFunc(quality, evals.Config{Metrics: []string{name}}.Watches)
		})
		uncompared := slices.DeleteFunc(slices.Clone(quality), func(metric string) bool {
			return !config.Watches(metric) || slices.ContainsFunc(s.Changes, func(c evals.MetricChange) bool { return c.Metric == metric })
		})
		switch {
		case len(uncompared) > 0 && len(s.Changes) > 0:
			p.Note("No baseline of %s has %s yet.", s.Name, text.List(uncompared))
		case len(uncompared) > 0:
			p.NotChecked(s.Name + " has no baseline to compare with")
		case len(quality) > 0 && len(s.Changes) == 0: // a mistyped name must not switch the rule off without a word
			p.NotChecked("checks.regression.metrics names no metric of " + s.Name)
		}
		for _, change := range s.Changes {
			if change.Level != evals.Fine {
				reportRegression(p, s, change)
			}
		}
		noteBlindSpot(p, s)
		return len(quality) > 0
	})
	noteIdleBaselines(p)
	if len(absent) > 0 && len(p.Evals.Runs) > 0 {
		p.Note("checks.regression.metrics names %s, which no judged run has as a quality metric.", text.List(absent))
	}
}

// noteIdleBaselines names the suites that have a baseline and did not run, since a pass says nothing about them.
func noteIdleBaselines(p *Pass) {
	judged := p.Evals.Current()
	var idle []string
	for _, baseline := range p.Evals.Baselines {
		if !slices.ContainsFunc(judged, func(s *evals.Series) bool { return s.Committed != nil && s.Committed.File == baseline.File }) {
			idle = append(idle, baseline.File)
		}
	}
	if len(idle) > 0 && len(judged) > 0 {
		p.Note("No judged run was compared with %s. Run that suite too, or delete a baseline that is out of use.", text.List(slices.Compact(idle)))
	}
}

func qualityMetrics(run *evals.Run) []string {
	return slices.DeleteFunc(run.MetricNames(), func(metric string) bool { return evals.KindOf(metric) != evals.QualityMetric })
}

func reportRegression(p *Pass, s *evals.Series, c evals.MetricChange) {
	evidence := RegressionEvidence{
		Metric: c.Metric, Current: c.After, BaselineAvg: c.Before, DropRatio: roundTo(9, c.Drop), BaselineRuns: c.BaselineRuns,
		LatestRunID: s.Newest().ID, Baseline: c.Baseline, Pairs: c.Pairs, Interval: c.Interval(), WorstRows: c.Rows,
	}
	moved, measuredOn := "fell", ""
	if c.LowerIsBetter {
		moved = "rose"
	}
	if c.SharedOnly {
		measuredOn = ", on the " + text.Count(c.Pairs, "input") + " that both scored"
	}
	reportRun(p, s, Finding{
		Member: c.Metric, Severity: criticalIf(c.Level == evals.Severe), Evidence: evidence, Change: &c,
		Title: fmt.Sprintf("%s %s from %s to %s", c.Metric, moved, text.Number(c.Before), text.Number(c.After)),
		Summary: fmt.Sprintf("For %s, %s is %s worse than %s%s. %s",
			s.Name, c.Metric, text.Percent(c.Drop), baselineName(s, c), measuredOn, certainty(s.Newest(), c)),
		Recommendation: regressionAdvice(p, s, c),
	})
}

func baselineName(s *evals.Series, c evals.MetricChange) string {
	switch c.Baseline {
	case evals.CommittedBaseline:
		return "the committed baseline " + s.Committed.File
	case evals.RollingBaseline:
		return "the rolling baseline, the mean of " + text.Count(c.BaselineRuns, "earlier run")
	default:
		return "the baseline in the run's own comparison"
	}
}

func certainty(run *evals.Run, c evals.MetricChange) string {
	if c.Bars == nil {
		if rows := max(len(run.Rows.Input), run.ItemsTotal); c.Pairs == 0 && (rows == 0 || rows >= evals.MinPairs) {
			return "Its rows cannot be paired with the baseline's, so the thresholds alone decide."
		}
		return fmt.Sprintf("The dataset is too small to tell a drop from noise: that takes %d paired inputs.", evals.MinPairs)
	}
	interval := fmt.Sprintf("Over %d paired inputs, the 95%% interval of the change is %s to %s",
		c.Pairs, text.Number(c.Bars.Low), text.Number(c.Bars.High))
	if !c.Bars.Significant {
		return interval + ", so it may be noise."
	}
	return interval + "."
}

func regressionAdvice(p *Pass, s *evals.Series, c evals.MetricChange) string {
	advice := "Find what changed in the prompt, model or tools"
	if c.Bars != nil && !c.Bars.Significant {
		advice = "Run the eval again and, if the drop stays, find what changed"
	}
	if len(c.Rows) > 0 {
		var rows []string
		for _, row := range c.Rows {
			rows = append(rows, strconv.Itoa(row.RowIndex))
		}
		advice += ", starting with the answers at row_index " + text.List(rows)
	}
	if c.Baseline == evals.RollingBaseline && s.Committed == nil {
		return advice + ". Commit a baseline of a good run with 'agentops baseline accept RUN', or this drop becomes the new " +
			"normal once it fills the window."
	}
	return advice + ". If the drop is intended, " + acceptStep(p, s.Newest()) + " and commit the new baseline."
}

// noteBlindSpot says what a series that passed could have shown, if that is more than a 5% drop.
func noteBlindSpot(p *Pass, s *evals.Series) {
	const wanted = 0.05
	threshold := p.Config.Regression.ThresholdDrop
	var blind []string
	for _, c := range s.Changes {
		smallest := threshold
		if c.Bars != nil {
			smallest = min(threshold, c.Bars.Detectable)
		}
		if c.Level == evals.Fine && smallest > wanted {
			blind = append(blind, fmt.Sprintf("%s in %s", text.Percent(math.Ceil(smallest*1000-1e-6)/1000), c.Metric))
		}
	}
	if len(blind) > 0 {
		p.Note("The dataset of %s is too small to show a 5%% drop. The smallest that it could show is %s.",
			s.Name, text.List(blind))
	}
}
