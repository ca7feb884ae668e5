package rules

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

var staleEvaluation = Rule{
	ID: "opex.stale_evaluation", Title: "The newest eval is old",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkStaleEvaluation,
}

var flakyMetric = Rule{
	ID: "opex.flaky_metric", Family: "<metric>", Title: "A metric swings from run to run",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkFlakyMetric,
}

var resultsBloat = Rule{
	ID: "opex.results_dir_bloat", Title: "Old eval runs are piling up",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: "opex_workspace",
	Check: checkResultsBloat,
}

const opexSwitchedOff = "checks.opex.enabled is false"

func checkStaleEvaluation(p *Pass) {
	if !p.Config.Opex.Enabled {
		p.NotApplicable(opexSwitchedOff)
		return
	}
	current := currentSeries(p)
	if len(current) == 0 {
		return
	}
	byTime := func(a, b *evals.Series) int { return a.Newest().Time.Compare(b.Newest().Time) }
	if newest := slices.MaxFunc(current, byTime).Newest(); p.IsStale(newest.Time) {
		p.Report(staleRun(p, newest, "eval run"))
		return
	}
	// A suite with a committed baseline is judged however old its run is, and the others would hide that age.
	inUse := map[*evals.Run]bool{}
	for _, s := range current {
		inUse[s.Committed] = inUse[s.Committed] || !p.IsStale(s.Newest().Time)
	}
	for _, s := range current {
		if s.Committed != nil && !inUse[s.Committed] && p.Evals.Scope.Includes(s.Suite()) {
			f := staleRun(p, s.Newest(), "run of "+s.Label)
			f.Severity = Warning
			reportRun(p, s, f)
		}
	}
}

func staleRun(p *Pass, run *evals.Run, which string) Finding {
	days, limit := p.Now.Sub(run.Time).Hours()/24, p.Config.Opex.StaleAfterDays
	dated := run.Time.UTC().Format(time.DateOnly)
	if run.TimeFrom != "" {
		dated += ", by its " + run.TimeFrom
	}
	return Finding{
		At: sources.Location{File: run.File}, Severity: criticalIf(days >= float64(2*limit)),
		Summary: fmt.Sprintf("The newest %s is %s days old (%s), over the limit of %d, "+
			"so it may not describe the agent as it is now.", which, text.Number(roundTo(1, days)), dated, limit),
		Recommendation: "Run the eval again, and put it on a schedule: " +
			"'agentops workflow generate --kinds doctor' writes a nightly job.",
		Evidence: struct {
			RunID     string    `json:"latest_run_id"`
			Timestamp time.Time `json:"latest_timestamp"`
			AgeDays   float64   `json:"age_days"`
			Threshold int       `json:"threshold_days"`
		}{run.ID, run.Time.UTC(), roundTo(2, days), limit},
	}
}

func checkFlakyMetric(p *Pass) {
	config := p.Config.Opex
	if !config.Enabled {
		p.NotApplicable(opexSwitchedOff)
		return
	}
	const minMean = 0.05 // around zero, any change is a large share of the mean
	tooFew := fmt.Sprintf("no judged series has %d runs in the window", config.MinRunsForFlaky)
	eachCurrent(p, tooFew, func(s *evals.Series) bool {
		if len(s.Runs) < config.MinRunsForFlaky {
			return false
		}
		for _, metric := range qualityMetrics(s.Newest()) {
			var samples []float64
			for _, run := range s.Runs[len(s.Runs)-config.MinRunsForFlaky:] {
				if value, ok := run.Value(metric); ok {
					samples = append(samples, value)
				}
			}
			mean, deviation := meanAndDeviation(samples)
			// One step up or down is a change, not flakiness.
			if len(samples) == config.MinRunsForFlaky && mean > minMean && turns(samples) >= 2 &&
				roundTo(9, deviation/mean) >= config.FlakyCVThreshold {
				reportFlaky(p, s, metric, samples, mean, deviation/mean)
			}
		}
		return true
	})
}

// meanAndDeviation takes the values for the whole population.
func meanAndDeviation(values []float64) (mean, deviation float64) {
	mean, _ = evals.Mean(values)
	squares := 0.0
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return mean, math.Sqrt(squares / float64(len(values)))
}

// turns counts how often a sequence changes direction.
func turns(values []float64) int {
	count, direction := 0, 0.0
	for i := 1; i < len(values); i++ {
		if step := roundTo(9, values[i]-values[i-1]); step != 0 {
			if step*direction < 0 {
				count++
			}
			direction = step
		}
	}
	return count
}

func reportFlaky(p *Pass, s *evals.Series, metric string, samples []float64, mean, variation float64) {
	reportRun(p, s, Finding{
		Member: metric, Title: metric + " swings from run to run",
		Summary: fmt.Sprintf("Over the last %d runs of %s, %s went up and down between %s and %s, "+
			"varying by %s of its mean.", len(samples), s.Label, metric,
			text.Number(slices.Min(samples)), text.Number(slices.Max(samples)), text.Percent(variation)),
		Recommendation: "Add rows to the dataset, pin the versions of the agent and the judge model, " +
			"and lower their temperature.",
		Evidence: struct {
			Metric  string    `json:"metric"`
			CV      float64   `json:"cv"`
			Mean    float64   `json:"mean"`
			Samples []float64 `json:"samples"`
		}{metric, roundTo(4, variation), roundTo(4, mean), samples},
	})
}

func checkResultsBloat(p *Pass) {
	const limit = 50
	switch folder, count := p.Evals.Folder, p.Evals.RunFolders; {
	case folder == "":
		p.NotApplicable("no results folder was read")
	case count > limit:
		p.Report(Finding{
			Subject: folder, At: sources.Location{File: folder},
			Summary: fmt.Sprintf("%s holds %d run folders, over the limit of %d.", folder, count, limit),
			Recommendation: fmt.Sprintf("Archive or delete all but the newest 30 or so in %s. "+
				"Doctor needs only lookback_runs of each series.", folder),
			Evidence: struct {
				RunCount  int `json:"run_count"`
				Threshold int `json:"threshold"`
			}{count, limit},
		})
	}
}
