package rules

import (
	"fmt"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/evals/noise"
	"github.com/agentops/agentops/internal/text"
)

var costRule = Rule{
	ID: "cost", Family: "<measure>", Members: []string{"spend", "tokens"}, Title: "A case costs more than it did",
	Category: Performance, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkCost,
}

// CostConfig is checks.cost.
type CostConfig struct {
	ThresholdRise float64 `yaml:"threshold_rise" above:"0"`
}

func (c CostConfig) grade(change evals.MetricChange) evals.Grade {
	const doubling = 1.0
	critical := max(doubling, c.ThresholdRise) // whoever allows more than a doubling is not blocked by one
	if !change.Tested() {
		return gradeBySize(change, c.ThresholdRise, critical)
	}
	var severe, mild noise.Certainty
	rose := max(change.Average, change.Breaks)
	if evals.Reaches(change.Drop, c.ThresholdRise) {
		mild = rose
	}
	doubled := evals.Reaches(change.Drop, critical)
	if doubled {
		severe = rose
	}
	return gradeByCertainty(change, severe, mild, doubled)
}

func costMember(metric string) string {
	if metric == evals.Cost {
		return "spend"
	}
	return "tokens"
}

func checkCost(p *Pass) {
	eachCurrent(p, "no judged run and its baseline both record tokens or cost", func(s *evals.Series) bool {
		for _, change := range s.Costs {
			if change.Reported() {
				reportCost(p, s, change)
			}
		}
		return len(s.Costs) > 0
	})
}

func reportCost(p *Pass, s *evals.Series, c evals.MetricChange) {
	what := "Tokens per case"
	if c.Metric == evals.Cost {
		what = "Cost per case"
	}
	advice := "Look for a longer prompt or context, more tool calls or a dearer model. If the rise is intended, " +
		acceptStep(p, s.Newest()) + "."
	if c.Unsettled {
		advice = settleAdvice(c)
	}
	reportChange(p, s, c, Finding{
		Member: costMember(c.Metric),
		Title:  what + " " + Move(c.Before, c.After),
		Summary: fmt.Sprintf("For %s, a case takes %s more than in %s%s. %s",
			s.Label, text.Percent(c.Drop), baselineName(s, c), measuredOn(c), certainty(s.Newest(), c)),
		Recommendation: advice,
		Evidence: struct {
			Metric       string             `json:"metric"`
			Current      float64            `json:"current"`
			BaselineAvg  float64            `json:"baseline_avg"`
			RiseRatio    float64            `json:"rise_ratio"`
			Baseline     evals.BaselineKind `json:"baseline"`
			BaselineRuns int                `json:"baseline_runs"`
			LatestRunID  string             `json:"latest_run_id"`
			Pairs        int                `json:"pairs"`
			WorstRows    []evals.CaseChange `json:"worst_rows,omitempty"`
			Attempts     int                `json:"attempts"`
			Settled      bool               `json:"settled"`
		}{
			c.Metric, c.After, c.Before, roundTo(9, c.Drop), c.Baseline, c.BaselineRuns, s.Newest().ID,
			c.Pairs, c.Rows, c.Attempts, !c.Unsettled,
		},
	})
}
