package rules

import (
	"math"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

func (tables) EvalIncomplete() (Rule, []example) {
	nan := math.NaN()
	unscored := func(n float64, options ...fakerun.Option) given {
		return withRuns(scoredRun(1, "coherence", scoreRows(nan, n, 4, 10-n), options...))
	}
	didNotApply := func(run *evals.Run) { clear(run.Rows.Scores["coherence"].Errored) }
	beside := func(metric string) *evals.Run {
		scores := fakerun.Scores{"coherence": scoreRows(4, 10), metric: scoreRows(1, 10)}
		return fakerun.New(9, scores, fakerun.Committed)
	}
	blank := fakerun.New(2, nil, fakerun.Dataset(""))
	ran := func(cases float64, options ...fakerun.Option) given {
		return againstBaseline("coherence", scoreRows(4, 100), scoreRows(4, cases), options...)
	}
	partial := func(_ *testing.T, in *Inputs) { in.Evals.Scope.Partial = true }
	holds := func(w want) want {
		return w.with("a held release", func(f Finding) bool { return f.Release == HoldsRelease })
	}
	lowerIsBetter := func(lower bool) fakerun.Option {
		return func(run *evals.Run) { run.LowerIsBetter = map[string]bool{"tone": lower} }
	}
	reversed := withRuns(
		scoredRun(9, "tone", scoreRows(0, 10), fakerun.Committed, lowerIsBetter(true)),
		scoredRun(1, "tone", scoreRows(0.5, 10), lowerIsBetter(false)),
	)
	lastCaseOnly := fakerun.Scores{"coherence": scoreRows(4, 20), "tone": scoreRows(nan, 19, 1, 1)}
	withoutLastCase := withRuns(fakerun.New(9, lastCaseOnly, fakerun.Committed),
		scoredRun(1, "coherence", scoreRows(4, 19)))
	return evalIncomplete, []example{
		{"a blank run may be any suite's", withRuns(blank, fineRun(1)), fires(Critical).saying("no later run")},
		{"10%", unscored(1), passes},
		{"another scale than in earlier runs", scoreHistory("task_adherence", 5, 5, 1, 1),
			fires(Warning).saying("another scale")},
		{"a rise from the bottom", againstBaseline("coherence", scoreRows(1, 10), scoreRows(4, 10)), passes},
		{"a drift past 10", againstBaseline("perplexity", scoreRows(9.8, 10), scoreRows(10.1, 10)), passes},
		{"a baseline that did not finish",
			withRuns(fineRun(9, fakerun.Committed, func(run *evals.Run) { run.Unfinished = "cancelled" }), fineRun(1)),
			fires(Warning).saying("not compared")},
		{"20%", unscored(2), fires(Warning).saying("2 of 10 rows")},
		{"50%", unscored(5), fires(Warning)},
		{"60%", unscored(6), fires(Critical)},
		{"the evaluator did not apply", unscored(9, didNotApply), passes},
		{"a row's own error counts too", unscored(1, func(r *evals.Run) { r.Rows.Errored[9] = true }), fires(Warning)},
		{"but once", unscored(1, func(run *evals.Run) { run.Rows.Errored[0] = true }), passes},
		{"latency alone", scoreHistory(evals.AverageLatency, 1), fires(Critical).saying("no quality or harm score")},
		{"harms alone", scoreHistory("violence", 0), passes},
		{"cancelled", withRuns(fineRun(1, func(run *evals.Run) { run.Unfinished = "cancelled" })), fires(Critical)},
		{"a lost metric", withRuns(beside("fluency"), fineRun(1)), fires(Warning).saying("lacks fluency")},
		{"a lost harm", withRuns(beside("violence_score"), fineRun(1)),
			fires(Warning).saying("lacks violence,")},
		{"lost token counts", withRuns(beside("total_tokens"), fineRun(1)), passes},
		{"a lost metric, demanded", all(requiringEval, withRuns(beside("fluency"), fineRun(1))), fires(Critical)},
		{"a metric that went with its only case", withoutLastCase, fires(Warning).saying("lacks tone")},
		{"unless that was meant", all(partial, withoutLastCase), fires(Info)},

		{"90 of the baseline's 100 cases", ran(90), passes},
		{"89", ran(89), fires(Warning).saying("lacks 11 of the 100 cases")},
		{"50", ran(50), fires(Warning)},
		{"49", ran(49), fires(Critical)},
		{"as many, but others", ran(100, fakerun.From(20)), fires(Warning)},
		{"counted, where a run has no rows", ran(3, fakerun.NoRows), fires(Critical)},
		{"on purpose", all(partial, requiringEval, ran(1)), holds(fires(Info))},
		{"on purpose, with none absent", all(partial, ran(100)), holds(fires(Info))},
		{"empty cells", againstBaseline("coherence", scoreRows(4, 10), scoreRows(4, 4, nan, 6), didNotApply),
			fires(Critical).saying("no score of coherence for 6 cases")},

		{"from 0-1 to 1-5", againstBaseline("tone", scoreRows(0.9, 10), scoreRows(1, 2, 2, 8)),
			fires(Warning).saying("scale")},
		{"from 1-5 to percent", againstBaseline("tone", scoreRows(5, 10), scoreRows(20, 10)), fires(Warning)},
		{"from 1-5 to 0-1", againstBaseline("tone", scoreRows(4, 10), scoreRows(0.8, 10)), fires(Warning)},
		{"a fall is for the comparison", againstBaseline("tone", scoreRows(5, 10), scoreRows(1, 10)), passes},
		{"which skips this one", againstBaseline("task_adherence", scoreRows(5, 10), scoreRows(1, 10)), fires(Warning)},
		{"a count that fell", againstBaseline("errors", scoreRows(2, 10), scoreRows(1, 10)), passes},
		{"one outlier", againstBaseline("steps", scoreRows(4, 10), scoreRows(4, 9, 12, 1)), passes},
		{"a direction that turned", reversed, fires(Warning).saying("whether higher is better")},
		{"which a setting decides",
			all(configured(func(c *Config) { c.Regression.LowerIsBetter = []string{"Tone"} }), reversed),
			passes},
	}
}

func (tables) SuiteMissing() (Rule, []example) {
	tools := func(hoursAgo float64, options ...fakerun.Option) *evals.Run {
		return fineRun(hoursAgo, append(options, fakerun.Dataset("tools.jsonl"), fakerun.From(50))...)
	}
	only := func(parts ...string) given { return func(_ *testing.T, in *Inputs) { in.Evals.Scope.Suites = parts } }
	smoke, other := fineRun(900, fakerun.Committed), fakerun.Agent("billing", "1")
	withoutTools := withRuns(smoke, tools(900, fakerun.Committed), fineRun(1))
	cutShort := func(_ *testing.T, in *Inputs) { in.Evals.Unreadable = []evals.UnreadableRun{{MayBeNewest: true}} }
	failedBefore := func(_ *testing.T, in *Inputs) {
		in.Evals.Series[0].Faults = []string{latestEvalFailed.ID}
		in.Evals.Suites = evals.Account(in.Evals)
	}
	return suiteMissing, []example{
		{"all ran", withRuns(smoke, fineRun(1)), passes},
		{"none ran, which another rule says", all(requiringEval, withRuns(smoke)), notChecked},
		{"or the only file is broken", all(cutShort, withRuns(smoke)), fires(Warning)},
		{"one did not", withoutTools, fires(Warning).saying("tools.jsonl")},
		{"demanded", all(requiringEval, withoutTools), fires(Critical)},
		{"on purpose", all(requiringEval, only("SMOKE"), withoutTools), passes},
		{"though it was named", all(requiringEval, only("smoke", "tools"), withoutTools), fires(Critical)},
		{"a mistyped name", all(requiringEval, only("smoek"), withoutTools), fires(Critical).saying("smoek")},
		{"another model took it", all(requiringEval, withRuns(smoke, fineRun(1, other))), passes},
		{"and has its own now", all(requiringEval,
			withRuns(smoke, fineRun(2, other, fakerun.Committed), fineRun(1, other))),
			fires(Warning).saying("out of use")},
		{"a weekly suite", withRuns(tools(900, fakerun.Committed), tools(150), fineRun(1)), passes},
		{"a replaced model's old run", withRuns(smoke, fineRun(400), fineRun(1, other)), passes},
		{"a retired suite", withRuns(tools(30), fineRun(1)), passes},
		{"that had failed", all(requiringEval, withRuns(tools(30), fineRun(1)), failedBefore), fires(Warning)},
	}
}
