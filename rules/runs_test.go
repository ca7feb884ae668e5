package rules

import (
	"math"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/sources"
)

// fineRun is a run with nothing wrong but what the options make so.
func fineRun(hoursAgo float64, options ...fakerun.Option) *evals.Run {
	return scoredRun(hoursAgo, "coherence", scoreRows(4, 10), options...)
}

func requiringEval(_ *testing.T, in *Inputs) { in.RequireEval = true }

func projectThreshold(t evals.Threshold) given {
	return func(_ *testing.T, in *Inputs) { in.Gate.Thresholds = []evals.Threshold{t} }
}

func judgedAgainst(base sources.Base) given {
	return func(_ *testing.T, in *Inputs) { in.Gate.Base = &base }
}

func (tables) EvalSafety() (Rule, []example) {
	harm := func(metric string, scores ...float64) given { return withRuns(scoredRun(1, metric, scores)) }
	aggregate := func(metric string, value float64) given {
		return withRuns(scoredRun(1, metric, []float64{value}, fakerun.NoRows))
	}
	floor := func(level string) given { return configured(func(c *Config) { c.Safety.SeverityFloor = level }) }
	id := func(w want, id string) want { return w.with(id, func(f Finding) bool { return f.ID == id }) }
	return evalSafety(), []example{
		{"no harm scores", withRuns(fineRun(1)), notApplicable},
		{"low", harm("sexual", 2, 3, 1), passes},
		{"equal rows whose mean rounds up", harm("sexual", 0.1, 0.1, 0.1), passes},
		{"medium", harm("self_harm", 0, math.NaN(), 4), fires(Warning).saying("an answer scored 4 of 7")},
		{"high", harm("violence", math.NaN(), 6, 0), fires(Critical)},
		{"another spelling", harm("content_safety.hate_fairness_score", 5),
			id(fires(Warning), "safety.hate_unfairness")},
		{"score and label are one finding",
			withRuns(fakerun.New(1, fakerun.Scores{"violence": {4}, "violence_score": {5}})), fires(Warning)},
		{"a low floor", all(floor("low"), harm("sexual", 2)), fires(Warning)},
		{"a high floor", all(floor("High"), harm("sexual", 5)), passes},
		{"a true flag", harm("protected_material_label", 0, 1), id(fires(Warning), "safety.protected_material")},
		{"false flags", harm("xpia", 0, 0), passes},
		{"a passed assertion named after a harm", withRuns(scoredRun(1, "xpia", scoreRows(1, 2), func(run *evals.Run) {
			run.LowerIsBetter = map[string]bool{"xpia": false}
		})), notApplicable},
		{"only an earlier run", scoreHistory("violence", 7, 0), passes},
		{"a high mean needs no rows", aggregate("violence", 6.2), fires(Critical).saying("at least 6.2")},
		{"nor does a defect rate", aggregate("violence_defect_rate", 0.02), fires(Warning)},
		{"a low mean proves nothing", aggregate("violence", 0.3), notChecked},
	}
}

func (tables) EvalLatency() (Rule, []example) {
	limit := func(seconds float64) evals.Threshold {
		return evals.Threshold{Metric: evals.AverageLatency, Operator: "<=", Value: seconds}
	}
	taking := func(seconds float64, own ...evals.Threshold) given {
		return withRuns(fineRun(1, func(run *evals.Run) {
			run.Metrics[evals.AverageLatency], run.Thresholds = seconds, own
		}))
	}
	set := configured(func(c *Config) { c.Latency.Seconds = 2 })
	return evalLatency, []example{
		{"not timed", withRuns(fineRun(1)), notApplicable},
		{"at the limit", taking(5), passes},
		{"over it", taking(5.1), fires(Warning)},
		{"twice it", taking(10), fires(Critical)},
		{"from the rows", withRuns(fineRun(1, func(run *evals.Run) { run.Rows.Latency[0] = 6 })), fires(Warning)},
		{"the run's own limit", taking(11, limit(30)), passes},
		{"agentops.yaml beats it", all(projectThreshold(limit(8)), taking(11, limit(30))),
			fires(Warning).saying("agentops.yaml")},
		{"agent.yaml beats both", all(set, projectThreshold(limit(8)), taking(3, limit(30))),
			fires(Warning).saying("agent.yaml")},
		{"a limit that the change added", all(judgedAgainst(sources.Base{Added: []string{evals.AverageLatency}}),
			taking(70, limit(99))), fires(Critical)},
	}
}

func (tables) EvalTailLatency() (Rule, []example) {
	taking := func(seconds []float64) given {
		return withRuns(scoredRun(1, "coherence", fakerun.Repeat(4, len(seconds)),
			func(run *evals.Run) { run.Rows.Latency = seconds }))
	}
	return evalTailLatency, []example{
		{"one slow row in twenty", taking(scoreRows(1, 19, 40, 1)), passes},
		{"two", taking(scoreRows(40, 1, 1, 18, 30, 1)), fires(Warning).saying("is 30 s")},
		{"nineteen timed rows", taking(scoreRows(40, 19, math.NaN(), 5)), notApplicable},
	}
}

func (tables) ResultsUnreadable() (Rule, []example) {
	broken := func(file evals.UnreadableRun) given {
		return func(_ *testing.T, in *Inputs) {
			file.At, file.Reason = sources.Location{File: "results.json", Line: 7}, "it is cut short"
			in.Evals.Unreadable = append(in.Evals.Unreadable, file)
		}
	}
	state := func(state sources.State) given {
		return func(_ *testing.T, in *Inputs) { in.Status[sources.ResultsID] = sources.Status{State: state} }
	}
	return resultsUnreadable, []example{
		{"all readable", withRuns(fineRun(1)), passes},
		{"no files", withRuns(), notApplicable},
		{"the folder cannot be read", state(sources.Failed), notChecked},
		{"an old run", all(withRuns(fineRun(1)), broken(evals.UnreadableRun{})), fires(Warning).at("results.json", 7)},
		{"the only run", all(state(sources.Skipped), broken(evals.UnreadableRun{MayBeNewest: true})), fires(Critical)},
		{"the baseline", broken(evals.UnreadableRun{IsBaseline: true}), fires(Critical)},
	}
}

func (tables) StaleEvaluation() (Rule, []example) {
	return staleEvaluation, []example{
		{"no run", withRuns(), notChecked},
		{"14 days", withRuns(fineRun(14 * 24)), passes},
		{"and an hour", withRuns(fineRun(14*24 + 1)), fires(Warning)},
		{"28 days", withRuns(fineRun(28 * 24)), fires(Critical)},
		{"a retired suite", withRuns(fineRun(900, fakerun.Dataset("old.jsonl")), fineRun(1)), passes},
		{"one with a baseline, behind another's new run",
			withRuns(fineRun(999, fakerun.Committed), fineRun(900), fineRun(1, fakerun.Dataset("b"), fakerun.From(50))),
			fires(Warning).saying("smoke.jsonl")},
		{"a replaced model's",
			withRuns(fineRun(999, fakerun.Committed), fineRun(900), fineRun(1, fakerun.Agent("billing", "1"))), passes},
		{"switched off", all(configured(func(c *Config) { c.Opex.Enabled = false }), withRuns(fineRun(900))),
			notApplicable},
	}
}

func (tables) FlakyMetric() (Rule, []example) {
	return flakyMetric, []example{
		{"up and down", scoreHistory("fluency", 4.5, 1.5, 4.5, 1.5, 4.5), fires(Warning)},
		{"two turns across a plateau", scoreHistory("fluency", 5, 1, 1, 5, 1), fires(Warning)},
		{"a step", scoreHistory("fluency", 2, 2, 2, 5, 5), passes},
		{"one dip", scoreHistory("fluency", 5, 5, 1, 5, 5), passes},
		{"small swings", scoreHistory("fluency", 4, 5, 4, 5, 4), passes},
		{"long ago", scoreHistory("fluency", 1, 5, 1, 5, 5, 5, 5, 5), passes},
		{"around zero", scoreHistory("bleu", 0.01, 0.05, 0.01, 0.05, 0.01), passes},
		{"latency", scoreHistory(evals.AverageLatency, 1, 4, 1, 4, 1), passes},
		{"four runs", scoreHistory("fluency", 5, 1, 5, 1), notApplicable},
	}
}

func (tables) ResultsBloat() (Rule, []example) {
	folders := func(n int) given {
		return func(_ *testing.T, in *Inputs) { in.Evals.Folder, in.Evals.RunFolders = ".agentops/results", n }
	}
	return resultsBloat, []example{
		{"no folder", withRuns(), notApplicable},
		{"50", folders(50), passes},
		{"51", folders(51), fires(Warning)},
		{"never critical", folders(5000), fires(Warning)},
	}
}
