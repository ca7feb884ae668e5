package rules

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/sources"
)

// passRun has ten cases with a runner's verdict on each, of which those from first up to end fail.
func passRun(hoursAgo float64, first, end int, options ...fakerun.Option) *evals.Run {
	scores := scoreRows(1, 10)
	clear(scores[first:end])
	run := scoredRun(hoursAgo, evals.PassRate, scores, options...)
	run.DeriveVerdict(10-(end-first), 10)
	return run
}

func bounded(metric, operator string, value float64) given {
	return func(_ *testing.T, in *Inputs) {
		in.Gate.Thresholds = append(in.Gate.Thresholds,
			evals.Threshold{Metric: metric, Operator: operator, Value: value})
	}
}

func (tables) ThresholdMissed() (Rule, []example) {
	tone := scoredRun(2, "tone", scoreRows(5, 4), fakerun.Dataset("style.jsonl"))
	toneBaseline := scoredRun(9, "tone", scoreRows(5, 4), fakerun.Dataset("style.jsonl"), fakerun.Committed)
	oneSuite := func(_ *testing.T, in *Inputs) { in.Evals.Scope.Suites = []string{"smoke"} }
	loosened := func(_ *testing.T, in *Inputs) {
		in.Gate.Base = &sources.Base{Ref: "main", Overridden: in.Gate.Thresholds}
	}
	fine := withRuns(fineRun(1))
	return thresholdMissed, []example{
		{"none", fine, notApplicable},
		{"no run", bounded("coherence", ">=", 4), notChecked},
		{"on it", all(bounded("coherence", ">=", 4), fine), passes},
		{"under it", all(bounded("builtin.Coherence", ">", 4), fine), fires(Critical).saying("is 4 (needs >4)")},
		{"only an earlier run", all(bounded("coherence", ">=", 4), scoreHistory("coherence", 1, 4)), passes},
		{"by one case in many",
			all(bounded("refusal", ">=", 1), withRuns(scoredRun(1, "refusal", append(scoreRows(1, 4999), 0)))),
			fires(Critical).saying("is 0.9998")},
		{"a table's own word for passing",
			all(bounded(evals.PassRate, ">=", 0.9), withRuns(scoredRun(1, "passed", []float64{1, 0}))),
			fires(Critical).saying("is 0.5")},
		{"a price", all(bounded("cost", "<=", 0.0001), withRuns(scoredRun(1, evals.Cost, scoreRows(0.0002, 4)))),
			fires(Critical).saying("0.0002 (needs <=0.0001)")},
		{"a metric that no run has", all(bounded("coherense", ">=", 4), fine), fires(Warning).saying("is coherence")},
		{"that another suite has", all(bounded("tone", ">=", 4), withRuns(tone, fineRun(1))), passes},
		{"which is left out", all(bounded("tone", ">=", 4), oneSuite, withRuns(toneBaseline, fineRun(1))), notChecked},
		{"the base's", all(bounded("coherence", ">=", 5), loosened, fine), fires(Critical).saying("loosens")},
	}
}

func (tables) MustPass() (Rule, []example) {
	must := func(entries ...string) given { return configured(func(c *Config) { c.Regression.MustPass = entries }) }
	labelled := func(run *evals.Run) {
		run.Rows.Tags = map[evals.Tag][]int32{{Key: "category", Value: "safety"}: {0, 1}}
		for row := range run.Rows.Len() {
			run.Rows.ID.Set(row, evals.InputHash(fmt.Append(nil, "case-", row)))
		}
	}
	safety, baseline := must("category=safety"), passRun(9, 9, 10, labelled, fakerun.Committed)
	failing := func(row int) *evals.Run { return passRun(1, row, row+1, labelled) }
	pooled := func(runs ...*evals.Run) given { return withRuns(evals.Pool(runs)) }
	cached := func(run *evals.Run) { run.Rows.Cached.Set(0, true) }
	partial := func(_ *testing.T, in *Inputs) { in.Evals.Scope.Partial = true }
	without := withRuns(baseline, passRun(1, 0, 0, fakerun.From(1)))
	scoring := func(metric string, scores ...float64) given {
		return all(safety, withRuns(scoredRun(1, metric, scores, labelled)))
	}
	after := func(runs ...*evals.Run) given {
		return withRuns(append([]*evals.Run{passRun(60, 9, 10, labelled), passRun(50, 9, 10, labelled)}, runs...)...)
	}
	return mustPass, []example{
		{"none", withRuns(failing(0)), notApplicable},
		{"another case fails", all(safety, withRuns(failing(2))), passes},
		{"by tag", all(must("Category = Safety"), withRuns(failing(1))),
			fires(Critical).saying("1 must-pass case failed")},
		{"by id", all(must("case-4"), withRuns(failing(4))), fires(Critical)},
		{"by input", all(must("Question 4?"), withRuns(failing(4))), fires(Critical)},
		{"in one attempt", all(safety, pooled(failing(0), failing(5), failing(6))), fires(Critical)},
		{"which was cached", all(safety, pooled(passRun(2, 0, 1, labelled, cached), failing(5))), passes},
		{"and the only one", all(safety, withRuns(passRun(2, 0, 1, labelled, cached))), fires(Critical)},
		{"a crash", all(safety, withRuns(fineRun(1, labelled, func(r *evals.Run) { r.Rows.Errored[0] = true }))),
			fires(Critical)},
		{"with its tag removed", all(safety, withRuns(baseline, passRun(1, 0, 1))), fires(Critical)},
		{"or itself", all(safety, without), fires(Critical).saying("did not run")},
		{"on purpose", all(safety, partial, without), passes},
		{"every steady case", all(must("*"), withRuns(baseline, failing(5))), fires(Critical)},
		{"but no known failure", all(must("*"), withRuns(baseline, failing(9))), passes},
		{"takes a baseline", all(must("*"), withRuns(failing(5))), fires(Warning).saying("baseline record")},
		{"a typing error", all(must("category=sefety"), withRuns(failing(0))),
			fires(Warning).saying("is category=safety")},
		{"of a suite that did not run",
			all(safety, withRuns(baseline, fineRun(1, fakerun.Dataset("x"), fakerun.From(50)))), passes},
		{"the good half of a scale", all(bounded("tone", ">=", 4.5), scoring("tone", 3, 5)), passes},
		{"the bad half", scoring("tone", 2, 5), fires(Critical)},
		{"the bottom of it", all(bounded("tone", ">=", 3), scoring("tone", 1, 1)), fires(Critical)},
		{"low, and over its threshold", all(bounded("f1", ">=", 0.2), scoring("f1", 0.3, 0.4)), passes},
		{"a harm", scoring("violence", 0, 4), fires(Critical)},
		{"no score is the evaluator's fault", scoring("tone", math.NaN(), 5), passes},
		{"steady in the rolling baseline", all(must("*"), after(failing(5))), fires(Critical)},
		{"however often it fails", all(must("*"), after(passRun(30, 5, 6, labelled), failing(5))), fires(Critical)},
		{"or tagged there", all(safety, after(passRun(1, 0, 1))), fires(Critical)},
		{"and now gone", all(safety, after(passRun(1, 0, 0, fakerun.From(1)))), fires(Critical).saying("did not run")},
	}
}

func (tables) EvalOutdated() (Rule, []example) {
	stamped := withRuns(fineRun(1, func(run *evals.Run) { run.Stamp = evals.Stamp{Commit: "abc", CodeDigest: "d"} }))
	matches := func(_ *testing.T, in *Inputs) { in.Code.Matches.Value = map[string]bool{"d": true} }
	unread := func(_ *testing.T, in *Inputs) { in.Code.Matches.Unread, in.Code.Changed.Unread = "no", "shallow" }
	changed := func(name string, hoursAgo int) given {
		return func(_ *testing.T, in *Inputs) {
			in.Workspace.Project.PromptFile, in.Workspace.Project.Dataset = "prompt.md", "other.jsonl"
			in.Workspace.DataFiles.Value = []string{"data/smoke.jsonl"}
			in.Code.Changed.Value = map[string]time.Time{name: today.Add(-time.Duration(hoursAgo) * time.Hour)}
		}
	}
	old := withRuns(fineRun(30))
	return evalOutdated, []example{
		{"the same code", all(stamped, matches), passes},
		{"other code", stamped, fires(Warning).saying("commit abc")},
		{"demanded", all(stamped, requiringEval), fires(Critical)},
		{"code that cannot be read", all(stamped, unread), notChecked},
		{"is no proof when one is demanded", all(stamped, unread, requiringEval), fires(Critical)},
		{"nothing to go by", old, notApplicable},
		{"a prompt committed that day", all(old, changed("prompt.md", 7)), passes},
		{"or later", all(old, requiringEval, changed("prompt.md", 5)), fires(Warning).saying("prompt.md")},
		{"its dataset", all(old, changed("data/smoke.jsonl", 5)), fires(Warning)},
		{"another suite's", all(old, changed("other.jsonl", 5)), passes},
		{"no commit times", all(old, changed("", 0), unread), notChecked},
	}
}
