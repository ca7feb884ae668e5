package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

var evalLatency = Rule{
	ID: "latency.eval_avg", Title: "The agent answered slowly in its eval",
	Category: Performance, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkEvalLatency,
}

var evalTailLatency = Rule{
	ID: "latency.eval_p95", Title: "The slowest answers of the eval are over the limit",
	Category: Performance, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkEvalTailLatency,
}

const latencyAdvice = "Cut tool calls, prompt size or answer length, or use a faster model. " +
	"If this speed is fine, raise "

func checkEvalLatency(p *Pass) {
	eachCurrent(p, "no judged run records latency", func(s *evals.Series) bool {
		run := s.Newest()
		seconds, timed := run.Value(evals.AverageLatency)
		if !timed {
			seconds, timed = evals.Mean(run.Rows.Latency)
		}
		if limit, setting := latencyLimit(p, run); timed && roundTo(9, seconds) > limit {
			reportRun(p, s, Finding{
				Metric: evals.AverageLatency, Severity: criticalIf(roundTo(9, seconds) >= 2*limit),
				Summary: fmt.Sprintf(
					"In the newest run of %s, an answer took %s s on average, over the limit of %s s.",
					s.Label, text.Number(seconds), text.Number(limit)),
				Recommendation: latencyAdvice + setting + ".",
				Evidence: struct {
					Metric    string  `json:"metric"`
					RunID     string  `json:"run_id"`
					Seconds   float64 `json:"avg_latency_seconds"`
					Threshold float64 `json:"threshold_seconds"`
				}{evals.AverageLatency, run.ID, seconds, limit},
			})
		}
		return timed
	})
}

func checkEvalTailLatency(p *Pass) {
	const minRows = 20 // with fewer, the p95 is just the slowest row
	eachCurrent(p, fmt.Sprintf("no judged run has the latency of %d rows", minRows), func(s *evals.Series) bool {
		run := s.Newest()
		limit, setting := latencyLimit(p, run)
		var slow []float64
		timed := 0
		for _, seconds := range run.Rows.Latency {
			if !math.IsNaN(seconds) {
				timed++
			}
			if seconds > limit {
				slow = append(slow, seconds)
			}
		}
		// By nearest rank, the p95 is the slowest row once the slowest twentieth is set aside.
		if spared := timed / 20; timed >= minRows && len(slow) > spared {
			slices.Sort(slow)
			p95 := slow[len(slow)-1-spared]
			reportRun(p, s, Finding{
				Metric: evals.AverageLatency,
				Summary: fmt.Sprintf("In the newest run of %s, the p95 latency is %s s: "+
					"%d of %d answers took longer than the limit of %s s.",
					s.Label, text.Number(p95), len(slow), timed, text.Number(limit)),
				Recommendation: fmt.Sprintf("See what the slow rows of %s have in common. %s%s.",
					runPlace(run), latencyAdvice, setting),
				Evidence: struct {
					Metric    string  `json:"metric"`
					RunID     string  `json:"run_id"`
					Seconds   float64 `json:"p95_seconds"`
					Threshold float64 `json:"threshold_seconds"`
					Rows      int     `json:"rows"`
				}{evals.AverageLatency, run.ID, p95, limit, timed},
			})
		}
		return timed >= minRows
	})
}

// latencyLimit returns the limit of a run in seconds, and the setting that moves it.
func latencyLimit(p *Pass, run *evals.Run) (seconds float64, setting string) {
	const (
		inDoctor      = "checks.latency.p95_threshold_seconds in .agentops/agent.yaml"
		inProject     = "thresholds." + evals.AverageLatency + " in agentops.yaml"
		runnerDefault = 30.0
	)
	if p.Config.Latency.Seconds > 0 {
		return p.Config.Latency.Seconds, inDoctor
	}
	if seconds, ok := latencyCeiling(p.Gate.Thresholds); ok {
		return seconds, inProject
	}
	seconds, ok := latencyCeiling(run.Thresholds)
	if !ok {
		return defaultLatencySeconds, inDoctor
	}
	// A limit that only the pull request has reached the run's thresholds, and must not loosen its gate from there.
	if base := p.Gate.Base; base != nil && slices.Contains(base.Added, evals.AverageLatency) {
		seconds = min(seconds, runnerDefault)
	}
	return seconds, inProject
}

func latencyCeiling(thresholds []evals.Threshold) (float64, bool) {
	for _, threshold := range thresholds {
		if threshold.Metric == evals.AverageLatency && threshold.IsCeiling() {
			return threshold.Value, true
		}
	}
	return 0, false
}
