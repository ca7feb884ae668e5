package rules

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/sources"
)

// withRuns builds the history. It comes after any step that changes the settings.
func withRuns(runs ...*evals.Run) given {
	return func(_ *testing.T, in *Inputs) {
		for _, run := range runs {
			if strings.Contains(run.File, "/baseline/") {
				in.Evals.Baselines = append(in.Evals.Baselines, run)
			} else {
				in.Evals.Runs = append(in.Evals.Runs, run)
			}
		}
		in.Evals.Series = evals.Build(in.Evals, in.Gate.Thresholds, in.Config.Regression, 10)
	}
}

// scoreHistory is a run of four rows for each value.
func scoreHistory(metric string, values ...float64) given {
	return withRuns(fakerun.Of(metric, 4, values...)...)
}

// scoredRun is a run of one metric.
func scoredRun(hoursAgo float64, metric string, scores []float64, options ...fakerun.Option) *evals.Run {
	return fakerun.New(hoursAgo, fakerun.Scores{metric: scores}, options...)
}

// againstBaseline is a committed baseline and one run, as on a fresh checkout.
func againstBaseline(metric string, before, after []float64, options ...fakerun.Option) given {
	return withRuns(scoredRun(200, metric, before, fakerun.Committed), scoredRun(1, metric, after, options...))
}

// scoreRows repeats scores: scoreRows(5, 12, 1, 6) is twelve fives and then six ones.
func scoreRows(scoresAndCounts ...float64) (scores []float64) {
	for pair := range slices.Chunk(scoresAndCounts, 2) {
		scores = append(scores, fakerun.Repeat(pair[0], int(pair[1]))...)
	}
	return scores
}

func configured(change func(*Config)) given {
	return func(_ *testing.T, in *Inputs) { change(&in.Config) }
}

func (w want) saying(words string) want {
	return w.with("the words "+words, func(f Finding) bool { return strings.Contains(f.Title+" "+f.Summary+" "+f.Recommendation, words) })
}

func (w want) withDrop(what string, holds func(RegressionEvidence) bool) want {
	return w.with(what, func(f Finding) bool { return holds(f.Evidence.(RegressionEvidence)) })
}

func (tables) RegressionThresholds() (Rule, []example) {
	thresholdDrop := func(drop float64) given { return configured(func(c *Config) { c.Regression.ThresholdDrop = drop }) }
	watching := configured(func(c *Config) { c.Regression.Metrics = []string{"builtin.Fluency"} })
	ceiling := func(run *evals.Run) {
		run.Thresholds = []evals.Threshold{{Metric: "builtin.coherence", Operator: "<="}, {Metric: "edits", Operator: "<="}}
	}
	higher := func(run *evals.Run) { run.LowerIsBetter = map[string]bool{"toxicity": false} }
	return regression, []example{
		{"steady", scoreHistory("coherence", 4.8, 4.9, 4.8), passes},
		{"no run", withRuns(), notChecked},
		{"too few runs", scoreHistory("coherence", 5, 1), notChecked},
		{"just under the threshold", scoreHistory("coherence", 5, 5, 4.51), passes},
		{"exactly 10%", scoreHistory("coherence", 3, 3, 2.7), fires(Warning).saying("too small to tell a drop from noise")},
		{"exactly 20%", scoreHistory("coherence", 4.5, 4.5, 3.6), fires(Critical).saying("coherence fell from 4.5 to 3.6")},
		{"critical is twice a loose threshold", all(thresholdDrop(0.3), scoreHistory("coherence", 5, 5, 2.5)), fires(Warning)},
		{"and at least 20%", all(thresholdDrop(0.01), scoreHistory("coherence", 5, 5, 4.5)), fires(Warning)},
		{"no drop meets a threshold of zero", all(thresholdDrop(0), scoreHistory("coherence", 4.1, 4.1, 4.1)), passes},
		{"a watched metric", all(watching, scoreHistory("fluency", 5, 5, 3)), fires(Critical)},
		{"another metric", all(watching, scoreHistory("coherence", 5, 5, 3)), notChecked},
		{"latency is not quality", scoreHistory("avg_latency_seconds", 1, 1, 9), notApplicable},
		{"nor is a harm", scoreHistory("violence", 3, 3, 0), notApplicable},
		{"less toxicity", scoreHistory("Toxicity", 0.4, 0.4, 0.1), passes},
		{"a rare defect that doubles", scoreHistory("Toxicity", 0.01, 0.01, 0.02), passes},
		{"defects from none", scoreHistory("Toxicity", 0, 0, 0.2), fires(Critical).saying("rose")},
		{"the file's direction beats the table", againstBaseline("toxicity", scoreRows(1, 4), scoreRows(0.5, 4), higher), fires(Critical)},
		{"the table beats a threshold", againstBaseline("coherence", scoreRows(5, 4), scoreRows(3, 4), ceiling), fires(Critical)},
		{"a threshold gives a direction", againstBaseline("edits", scoreRows(10, 4), scoreRows(11.5, 4), ceiling), fires(Warning)},
		{"a count that was zero", againstBaseline("edits", scoreRows(0, 4), scoreRows(3, 4), ceiling), fires(Critical)},
		{"a baseline of zero", scoreHistory("accuracy", 0, 0, 0), passes},
		{"negative scores", scoreHistory("log_likelihood", -2, -2, -3), fires(Critical)},
		{"task_adherence changed its scale", scoreHistory("task_adherence", 4.8, 4.8, 1), notChecked},
	}
}

func (tables) RegressionBaselines() (Rule, []example) {
	run := func(hoursAgo, score float64, options ...fakerun.Option) *evals.Run {
		return scoredRun(hoursAgo, "coherence", scoreRows(score, 4), options...)
	}
	stored := func(run *evals.Run) { run.Comparison = map[string]float64{"coherence": 5} }
	ofCommitted := func(run *evals.Run) { run.ComparedWith = "/ci/bot/.agentops/baseline/results.json" }
	cancelled := func(run *evals.Run) { run.Unfinished = "cancelled" }
	against := func(kind evals.BaselineKind, runs int) want {
		return fires(Critical).withDrop(string(kind), func(e RegressionEvidence) bool { return e.Baseline == kind && e.BaselineRuns == runs })
	}
	rolling, committed, tools := evals.RollingBaseline, fakerun.Committed, fakerun.Dataset("tools.jsonl")
	return regression, []example{
		{"a new version", withRuns(run(3, 5), run(2, 5), run(1, 3, fakerun.Agent("support", "4"))), against(rolling, 2).saying("new normal")},
		{"a failed run is left out", withRuns(run(4, 5), run(3, 5), run(2, 4.4, fakerun.Verdict(evals.VerdictFailed)), run(1, 4)), against(rolling, 2)},
		{"an unfinished one too", withRuns(run(4, 5), run(3, 5), run(2, 4.4, cancelled), run(1, 4)), against(rolling, 2)},
		{"one with some failed rows is not", withRuns(run(3, 5), run(2, 5, fakerun.Verdict(evals.VerdictSomeRowsFailed)), run(1, 4)), against(rolling, 2)},
		{"running again does not help", scoreHistory("coherence", 5, 5, 3, 3, 3, 3, 3, 3, 3, 3), against(rolling, 2)},
		{"while one good run is left", scoreHistory("coherence", 5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4, 4), against(rolling, 1)},
		{"too early to have been a regression", scoreHistory("coherence", 5, 3.9, 4.4), passes},
		{"until the drop fills the window", scoreHistory("coherence", 5, 5, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3), passes},
		{"a slow slide", withRuns(run(300, 5, committed), run(3, 4.2), run(2, 4.1), run(1, 4)), against(evals.CommittedBaseline, 1)},
		{"a fall from above the committed one", withRuns(run(300, 4, committed), run(3, 5), run(2, 5), run(1, 4)), against(rolling, 2)},
		{"a new baseline accepts a drop", withRuns(run(4, 5), run(3, 5), run(2, 3), run(2, 3, committed), run(1, 3)), passes},
		{"an unfinished baseline", withRuns(run(9, 5, committed, cancelled), run(1, 3)), notChecked},
		{"the run's own comparison", withRuns(run(1, 3, stored)), against(evals.InRunBaseline, 1)},
		{"which a committed file replaces", withRuns(run(9, 3, committed), run(1, 3, stored)), passes},
		{"but not another suite's", withRuns(run(9, 5, committed), run(2, 5), run(1, 3, stored, tools)), against(evals.InRunBaseline, 1)},
		{"unless it was made against that", withRuns(run(9, 5, committed), run(2, 5), run(1, 3, stored, tools, ofCommitted)), notChecked},
		{"a second suite hides nothing", withRuns(run(50, 5), run(26, 5), run(24, 3), run(0, 5, tools)), against(rolling, 2)},
		{"a retired suite does not block", withRuns(run(50, 5), run(26, 5), run(25, 3), run(0, 5, tools)), notChecked},
		{"two suites, two findings", withRuns(run(9, 5, committed), run(9, 5, committed, tools), run(2, 3), run(1, 4.4, tools)), fires(Critical, Warning)},
	}
}

func (tables) RegressionRows() (Rule, []example) {
	const metric = "groundedness"
	failed := func(n float64) []float64 { return fakerun.Repeat(math.NaN(), int(n)) }
	repeats := fakerun.Questions([]int{0, 1, 2, 3, 0, 0, 0, 0, 0, 0, 0, 0})
	steady := func(hoursAgo float64, options ...fakerun.Option) *evals.Run {
		return scoredRun(hoursAgo, metric, scoreRows(5, 15), options...)
	}
	fiveFell := scoredRun(1, metric, scoreRows(5, 10, 4, 5)) // p = 0.0096
	editedAggregate := func(run *evals.Run) { run.Metrics[metric] = 3 }
	return regression, []example{
		{"hard questions added", againstBaseline(metric, scoreRows(5, 12), scoreRows(5, 12, 1, 6)), passes},
		{"easy ones hide nothing", againstBaseline(metric, scoreRows(4, 12), scoreRows(3, 12, 5, 30)), fires(Critical).saying("12 inputs that both scored")},
		{"nor do repeats", againstBaseline(metric, scoreRows(5, 4), scoreRows(5, 1, 3, 3, 5, 8), repeats), fires(Critical)},
		{"nor does dropping the hard ones", againstBaseline(metric, scoreRows(5, 4, 1, 8), scoreRows(3, 4)), fires(Critical)},
		{"nor do unscored ones", againstBaseline(metric, scoreRows(5, 8, 1, 4), append(scoreRows(4, 8), failed(4)...)), fires(Critical)},
		{"unscored easy rows are no drop", againstBaseline(metric, scoreRows(2, 8, 5, 4), append(scoreRows(2, 8), failed(4)...)), passes},
		{"all new questions", againstBaseline(metric, scoreRows(5, 12), scoreRows(3, 12), fakerun.From(100)), fires(Critical).saying("cannot be paired")},
		{"no rows", againstBaseline(metric, scoreRows(5, 12), scoreRows(3, 12), fakerun.NoRows), fires(Critical).saying("cannot be paired")},
		{"rows that are not behind the aggregate", againstBaseline(metric, scoreRows(5, 12), scoreRows(5, 12), editedAggregate), fires(Critical)},
		{"an identical 3% on ten rows", againstBaseline(metric, scoreRows(5, 10), scoreRows(4.85, 10)), fires(Warning)},
		{"but not on nine", againstBaseline(metric, scoreRows(5, 9), scoreRows(4.85, 9)), passes},
		{"and not 2.9%", againstBaseline(metric, scoreRows(5, 500), scoreRows(4.855, 500)), passes},
		{"one more collapsed row excuses nothing", againstBaseline(metric, scoreRows(5, 20), scoreRows(4.85, 19, 1, 1)), fires(Warning)},
		{"a small drop in two rows", againstBaseline(metric, scoreRows(5, 20), scoreRows(5, 18, 2, 2)), passes},
		{"five rows, significant for one test", withRuns(steady(3), steady(2), fiveFell), fires(Warning)},
		{"but not for one of two", withRuns(steady(9, fakerun.Committed), steady(3), steady(2), fiveFell), passes},
		{"a few flips", againstBaseline("pass_rate", scoreRows(1, 8, 0, 2), scoreRows(0, 3, 1, 6, 0, 1)), fires(Warning).saying("may be noise")},
		{"three of ten, at p = 0.04", againstBaseline("pass_rate", scoreRows(1, 10), scoreRows(0, 3, 1, 7)), fires(Critical)},
		{"two of ten, at p = 0.08", againstBaseline("pass_rate", scoreRows(1, 10), scoreRows(0, 2, 1, 8)), fires(Warning)},
		{"many flips", againstBaseline("pass_rate", scoreRows(1, 8, 0, 2), scoreRows(0, 5, 1, 3, 0, 2)), fires(Critical)},
		{"the evidence", againstBaseline(metric, scoreRows(5, 20), scoreRows(5, 10, 3, 9, 1, 1)), fires(Critical).
			withDrop("pairs and the interval of a paired t-test", func(e RegressionEvidence) bool {
				return e.Pairs == 20 && slices.Equal(e.Interval, []float64{-1.6661, -0.5339})
			}).
			withDrop("the worst rows first", func(e RegressionEvidence) bool {
				worst := evals.RowChange{Position: 19, RowIndex: 19, Before: 5, After: 1, Input: "Question 19?"}
				return len(e.WorstRows) == 5 && e.WorstRows[0] == worst && e.WorstRows[1].RowIndex == 10
			})},
	}
}

func TestRegressionNotes(t *testing.T) {
	for name, c := range map[string]struct {
		given given
		want  string
	}{
		"a tiny dataset":  {againstBaseline("fluency", scoreRows(4, 4), scoreRows(4, 4)), "could show is 10% in fluency."},
		"a noisy one":     {againstBaseline("fluency", scoreRows(4, 10, 5, 10, 4, 20), scoreRows(5, 10, 4, 10, 4, 20)), "could show is 8.8% in fluency."},
		"a steady one":    {againstBaseline("pass_rate", scoreRows(1, 30), scoreRows(1, 30)), "could show is 10% in pass_rate."},
		"a large one":     {againstBaseline("fluency", scoreRows(4, 200, 5, 200), scoreRows(5, 200, 4, 200)), ""},
		"an idle suite":   {withRuns(fineRun(9, fakerun.Committed), fineRun(1, fakerun.Dataset("tools.jsonl"), fakerun.From(50))), "compared with .agentops/baseline/results.json"},
		"a new metric":    {withRuns(fineRun(9, fakerun.Committed), fakerun.New(1, fakerun.Scores{"coherence": scoreRows(4, 10), "fluency": scoreRows(4, 10)})), "has fluency yet"},
		"a mistyped name": {all(configured(func(c *Config) { c.Regression.Metrics = []string{"fluensy"} }), scoreHistory("fluency", 4)), "names fluensy"},
	} {
		in := Inputs{Signals: &sources.Signals{Status: map[sources.ID]sources.Status{sources.ResultsID: {State: sources.OK}}}, Config: DefaultConfig()}
		c.given(t, &in)
		if got := strings.Join(regression.Run(in).Notes, "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: the notes are %q, want %q", name, got, c.want)
		}
	}
}
