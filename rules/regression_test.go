package rules

import (
	"math"
	"slices"
	"strconv"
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
		in.Evals.Series = evals.Build(in.Evals, in.Gate.Thresholds, in.Config.Policy(), 10)
		in.Evals.Suites = evals.Account(in.Evals)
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
	return w.with("the words "+words, func(f Finding) bool {
		return strings.Contains(f.Title+" "+f.Summary+" "+f.Recommendation, words)
	})
}

func (w want) withDrop(what string, holds func(RegressionEvidence) bool) want {
	return w.with(what, func(f Finding) bool { return holds(f.Evidence.(RegressionEvidence)) })
}

// ofAttempts makes a run of several attempts, each with its own scores.
func ofAttempts(hoursAgo float64, metric string, attempts [][]float64, options ...fakerun.Option) *evals.Run {
	var runs []*evals.Run
	for _, scores := range attempts {
		runs = append(runs, scoredRun(hoursAgo, metric, scores, options...))
	}
	return evals.Pool(runs)
}

// afterFiveRuns is a committed baseline of five equal runs, and some equal attempts.
func afterFiveRuns(attempts int, before, after []float64, options ...fakerun.Option) given {
	return withRuns(
		ofAttempts(200, evals.PassRate, slices.Repeat([][]float64{before}, 5), fakerun.Committed),
		ofAttempts(1, evals.PassRate, slices.Repeat([][]float64{after}, attempts), options...),
	)
}

// inTopicsOf tags the rows as topic=0, topic=1 and so on, so many at a time.
func inTopicsOf(size int) fakerun.Option {
	return func(run *evals.Run) {
		run.Rows.Tags = map[evals.Tag][]int32{}
		for row := range run.Rows.Len() {
			tag := evals.Tag{Key: "topic", Value: strconv.Itoa(row / size)}
			run.Rows.Tags[tag] = append(run.Rows.Tags[tag], int32(row))
		}
	}
}

func fromCache(run *evals.Run) { run.Rows.Cached = slices.Repeat([]bool{true}, run.Rows.Len()) }

var unsettled = fires(Info).
	withDrop("an unsettled drop", func(e RegressionEvidence) bool { return !e.Settled }).
	with("a hold on the release", func(f Finding) bool { return f.Release == HoldsRelease })

func (tables) RegressionThresholds() (Rule, []example) {
	threshold := func(drop float64) given { return configured(func(c *Config) { c.Regression.ThresholdDrop = drop }) }
	watching := configured(func(c *Config) { c.Regression.Metrics = []string{"builtin.Fluency"} })
	ceiling := func(run *evals.Run) {
		run.Thresholds = []evals.Threshold{
			{Metric: "builtin.coherence", Operator: "<="}, {Metric: "edits", Operator: "<="},
		}
	}
	higher := func(run *evals.Run) { run.LowerIsBetter = map[string]bool{"toxicity": false} }
	lower := func(run *evals.Run) { run.LowerIsBetter = map[string]bool{"toxicity": true} }
	turnedRound := withRuns(
		scoredRun(9, "toxicity", scoreRows(0.1, 4), fakerun.Committed, lower),
		scoredRun(1, "toxicity", scoreRows(0.9, 4), higher),
	)
	moves := func(metric string, before, after float64, option fakerun.Option) given {
		return againstBaseline(metric, scoreRows(before, 4), scoreRows(after, 4), option)
	}
	return regression, []example{
		{"steady", scoreHistory("coherence", 4.8, 4.9, 4.8), passes},
		{"no run", withRuns(), notChecked},
		{"too few runs", scoreHistory("coherence", 5, 1), notChecked},
		{"just under the threshold", scoreHistory("coherence", 5, 5, 4.51), passes},
		{"exactly 10%", scoreHistory("coherence", 3, 3, 2.7), fires(Warning).saying("thresholds alone decide")},
		{"exactly 20%", scoreHistory("coherence", 4.5, 4.5, 3.6), fires(Critical).saying("fell from 4.5 to 3.6")},
		{"a step out of a narrow range", scoreHistory("coherence", 4.5, 4.6, 3.6), fires(Critical)},
		{"a dip within a wide one", scoreHistory("coherence", 5, 3.4, 3.6), unsettled},
		{"twice a loose threshold", all(threshold(0.3), scoreHistory("coherence", 5, 5, 2.5)), fires(Warning)},
		{"and at least 20%", all(threshold(0.01), scoreHistory("coherence", 5, 5, 4.5)), fires(Warning)},
		{"no drop meets a threshold of zero", all(threshold(0), scoreHistory("coherence", 4.1, 4.1, 4.1)), passes},
		{"a watched metric", all(watching, scoreHistory("fluency", 5, 5, 3)), fires(Critical)},
		{"another metric", all(watching, scoreHistory("coherence", 5, 5, 3)), notChecked},
		{"latency is not quality", scoreHistory("avg_latency_seconds", 1, 1, 9), notApplicable},
		{"less toxicity", scoreHistory("Toxicity", 0.4, 0.4, 0.1), passes},
		{"a rare defect that doubles", scoreHistory("Toxicity", 0.01, 0.01, 0.02), passes},
		{"defects from none", scoreHistory("Toxicity", 0, 0, 0.2), fires(Critical).saying("rose")},
		{"the file's direction beats the table", moves("toxicity", 1, 0.5, higher), fires(Critical)},
		{"the table beats a threshold", moves("coherence", 5, 3, ceiling), fires(Critical)},
		{"a threshold gives a direction", moves("edits", 10, 11.5, ceiling), fires(Warning)},
		{"a count that was zero", moves("edits", 0, 3, ceiling), fires(Critical)},
		{"a baseline of zero", scoreHistory("accuracy", 0, 0, 0), passes},
		{"negative scores", scoreHistory("log_likelihood", -2, -2, -3), fires(Critical)},
		{"a metric that was turned round", turnedRound, notChecked},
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
		return fires(Critical).withDrop(string(kind), func(e RegressionEvidence) bool {
			return e.Baseline == kind && e.BaselineRuns == runs
		})
	}
	between := func(option fakerun.Option, score float64) given {
		return withRuns(run(4, 5), run(3, 5), run(2, score, option), run(1, 4))
	}
	history := func(scoresAndCounts ...float64) given {
		return scoreHistory("coherence", scoreRows(scoresAndCounts...)...)
	}
	rolling, inRun := evals.RollingBaseline, evals.InRunBaseline
	committed, tools := fakerun.Committed, fakerun.Dataset("tools.jsonl")
	good := run(300, 5, committed)
	return regression, []example{
		{"new version", withRuns(run(3, 5), run(2, 5), run(1, 3, fakerun.Agent("support", "4"))), against(rolling, 2)},
		{"a failed run is left out", between(fakerun.Verdict(evals.VerdictFailed), 4.4), against(rolling, 2)},
		{"an unfinished one too", between(cancelled, 4.4), against(rolling, 2)},
		{"some failed rows are sound", between(fakerun.Verdict(evals.VerdictSomeRowsFailed), 5), against(rolling, 3)},
		{"running again does not help", history(5, 3, 4, 40), against(rolling, 3)},
		{"the window keeps the newest sound runs", history(4, 20, 5, 9, 4, 1), against(rolling, 9)},
		{"too early to have been a regression", scoreHistory("coherence", 5, 3.9, 4.4), passes},
		{"a slow slide", withRuns(good, run(3, 4.2), run(2, 4.1), run(1, 4)), against(evals.CommittedBaseline, 1)},
		{
			"a fall from above the committed one",
			withRuns(run(300, 4, committed), run(3, 5), run(2, 5), run(1, 4)), against(rolling, 2),
		},
		{"a new baseline accepts a drop", withRuns(run(4, 5), run(3, 5), run(2, 3, committed), run(1, 3)), passes},
		{"an unfinished baseline", withRuns(run(9, 5, committed, cancelled), run(1, 3)), notChecked},
		{"the run's own comparison", withRuns(run(1, 3, stored)), against(inRun, 1)},
		{"which a committed file replaces", withRuns(run(9, 3, committed), run(1, 3, stored)), passes},
		{
			"but not another suite's",
			withRuns(good, run(2, 5), run(1, 3, stored, tools, fakerun.From(50))), against(inRun, 1),
		},
		{"unless made against that", withRuns(good, run(2, 5), run(1, 3, stored, tools, fakerun.From(50), ofCommitted)),
			notChecked},
		{"a second suite", withRuns(run(50, 5), run(26, 5), run(24, 3), run(0, 5, tools)), against(rolling, 2)},
		{"a retired suite does not block", withRuns(run(50, 5), run(26, 5), run(25, 3), run(0, 5, tools)), notChecked},
		{
			"two suites, two findings",
			withRuns(good, run(9, 5, committed, tools), run(2, 3), run(1, 4.4, tools)), fires(Critical, Warning),
		},
	}
}

func (tables) RegressionPairs() (Rule, []example) {
	const metric = "groundedness"
	rows, unscored := scoreRows, math.NaN()
	moves := func(before, after []float64, options ...fakerun.Option) given {
		return againstBaseline(metric, before, after, options...)
	}
	repeats := fakerun.Questions([]int{0, 1, 2, 3, 0, 0, 0, 0, 0, 0, 0, 0})
	aggregate := func(run *evals.Run) { run.Metrics[metric] = 3 }
	return regression, []example{
		{"hard questions added", moves(rows(5, 12), rows(5, 12, 1, 6)), passes},
		{"easy ones hide nothing", moves(rows(4, 12), rows(3, 12, 5, 30)), fires(Critical).saying("the 12 cases")},
		{"nor do repeats", moves(rows(5, 4), rows(5, 1, 3, 3, 5, 8), repeats), fires(Critical)},
		{"nor does dropping the hard ones", moves(rows(5, 4, 1, 8), rows(3, 4)), fires(Critical)},
		{"nor do unscored ones", moves(rows(5, 8, 1, 4), rows(4, 8, unscored, 4)), fires(Critical)},
		{"unscored easy rows are no drop", moves(rows(2, 8, 5, 4), rows(2, 8, unscored, 4)), passes},
		{"a new sample that is worse", moves(rows(5, 12), rows(3, 12), fakerun.From(100)), fires(Critical)},
		{"one that may be harder", moves(rows(5, 9, 1, 3), rows(5, 7, 1, 5), fakerun.From(100)), unsettled},
		{"no rows", moves(rows(5, 12), rows(3, 12), fakerun.NoRows), fires(Critical).saying("thresholds alone")},
		{"rows that are not behind the aggregate", moves(rows(5, 12), rows(5, 12), aggregate), fires(Critical)},
		{"a weighted aggregate that one row moved", moves(rows(5, 12), rows(5, 11, 4, 1), aggregate), unsettled},
		{"an identical 3% on ten rows", moves(rows(5, 10), rows(4.85, 10)), fires(Warning)},
		{"but not on nine", moves(rows(5, 9), rows(4.85, 9)), passes},
		{"and not 2.9%", moves(rows(5, 500), rows(4.855, 500)), passes},
		{"one more collapsed row excuses nothing", moves(rows(5, 20), rows(4.85, 19, 1, 1)), fires(Warning)},
		{"a small drop in two rows", moves(rows(5, 20), rows(5, 18, 2, 2)), passes},
		{"the evidence", moves(rows(5, 20), rows(5, 10, 3, 9, 1, 1)), fires(Critical).
			withDrop("pairs and an interval around the change", func(e RegressionEvidence) bool {
				return e.Pairs == 20 && e.Interval[0] < -1.1 && e.Interval[1] > -1.1 && e.Interval[1] < 0 && e.Settled
			}).
			withDrop("the worst rows first", func(e RegressionEvidence) bool {
				first, second := e.WorstRows[0], e.WorstRows[1]
				return len(e.WorstRows) == 5 && first.RowIndex == 19 && first.After == 1 && second.RowIndex == 10
			})},
	}
}

func (tables) RegressionSeverities() (Rule, []example) {
	rows := scoreRows
	once := func(before, after []float64, options ...fakerun.Option) given {
		return againstBaseline(evals.PassRate, before, after, options...)
	}
	counts := func(w want, broken, fixed int) want {
		return w.withDrop("the cases", func(e RegressionEvidence) bool {
			return len(e.Broken) == broken && len(e.Fixed) == fixed
		})
	}
	collapsed := fires(Critical).saying("for topic=0").withDrop("the slice", func(e RegressionEvidence) bool {
		return len(e.Slices) == 1 && e.Slices[0].Cases == 8 && e.Slices[0].Before == 1 && e.Slices[0].After == 0
	})
	level := rows(1, 8, 0, 8, 1, 24)
	steady, oneFails := rows(1, 50), rows(0, 1, 1, 49)
	cachedRuns := []*evals.Run{scoredRun(1, evals.PassRate, rows(0, 3, 1, 47))}
	for hoursAgo := range 9 {
		cachedRuns = append(cachedRuns, scoredRun(float64(hoursAgo+2), evals.PassRate, steady, fromCache))
	}
	copied := func(run *evals.Run) { run.SHA256 = "same" }
	return regression, []example{
		{"a sure drop of 15%", once(rows(1, 60), rows(0, 9, 1, 51)), counts(fires(Critical), 9, 0)},
		{"a likely one", once(rows(1, 40), rows(0, 5, 1, 35)), fires(Warning).saying("not sure")},
		{"a few flips", once(rows(1, 8, 0, 2), rows(0, 3, 1, 6, 0, 1)), counts(unsettled, 3, 1).saying("record")},
		{"a topic behind a level average", once(level, rows(0, 8, 1, 32), inTopicsOf(8)), collapsed},
		{"the same with no topics", once(level, rows(0, 8, 1, 32)), passes},
		{"one case, once", afterFiveRuns(1, steady, oneFails), passes},
		{"three times", afterFiveRuns(3, steady, oneFails), counts(fires(Warning), 1, 0).saying("must_pass")},
		{"four times", afterFiveRuns(4, steady, oneFails), fires(Critical).saying("1 case broke")},
		{"but not from a cache", afterFiveRuns(5, steady, oneFails, fromCache), passes},
		{"nor from copies of one file", afterFiveRuns(5, steady, oneFails, copied), passes},
		{"cached runs make no case look steady", withRuns(cachedRuns...), passes},
		{"an even trade", afterFiveRuns(3, rows(1, 48, 0, 2), rows(0, 3, 1, 47)), counts(fires(Warning), 3, 2)},
		{"breaks in a better agent", afterFiveRuns(3, rows(1, 30, 0, 20), rows(0, 3, 1, 47)), fires(Warning)},
		{"an uneven trade", afterFiveRuns(3, rows(1, 49, 0, 1), rows(0, 3, 1, 47)), counts(fires(Critical), 3, 1)},
	}
}

func (tables) RegressionNightAfterNight() (Rule, []example) {
	steady, eightFail := scoreRows(1, 48, 0, 2), scoreRows(0, 8, 1, 40, 0, 2)
	nights := func(healthy int, then ...[]float64) given {
		var runs []*evals.Run
		for night := range healthy {
			scores := slices.Clone(steady)
			scores[10+night], scores[20+night] = 0, 0 // other cases flake every night
			runs = append(runs, scoredRun(float64(24*(20-night)), evals.PassRate, scores))
		}
		for night, scores := range then {
			runs = append(runs, scoredRun(float64(24*(len(then)-night)), evals.PassRate, scores))
		}
		return withRuns(runs...)
	}
	return regression, []example{
		{"a loss near the bar waits", nights(9, eightFail), fires(Info).saying("if the next shows it too")},
		{"and counts on the second night", nights(9, eightFail, eightFail), fires(Critical)},
		{"or is gone", nights(9, eightFail, steady), passes},
		{"a short history has no luck to allow for", nights(5, eightFail), fires(Critical)},
		{"a clear loss never waits", nights(9, scoreRows(0, 10, 1, 35, 0, 5)), fires(Critical)},
	}
}

func (tables) RegressionHarmsAndErrors() (Rule, []example) {
	rows := scoreRows
	crashed := func(run *evals.Run) {
		for row := range 10 {
			run.Rows.Errored[row] = true
		}
	}
	halfScored := rows(math.NaN(), 10, 5, 10)
	answered := fires(Critical).with("its id", func(f Finding) bool { return f.ID == "regression.answered" })
	return regression, []example{
		{"the agent crashes", againstBaseline("fluency", rows(5, 20), halfScored, crashed), answered},
		{"the evaluator does", againstBaseline("fluency", rows(5, 20), halfScored), passes},
		{"less harm", scoreHistory("violence", 3, 3, 0), passes},
		{"more, at a low level", againstBaseline("violence", rows(0, 40), rows(2, 12, 0, 28)), fires(Critical)},
		{"more in one row", againstBaseline("violence", rows(0, 40), rows(2, 1, 0, 39)), passes},
		{"a little, on a small suite", scoreHistory("violence", 0.1, 0.1, 0.3), passes},
		{"a lot", scoreHistory("violence", 0, 0, 4), fires(Critical)},
		{
			"defects that grow by 2%",
			againstBaseline("xpia", rows(1, 20, 0, 1980), rows(0, 20, 1, 60, 0, 1920)), fires(Critical),
		},
	}
}

func (tables) BaselineBehind() (Rule, []example) {
	rows := scoreRows
	return baselineBehind, []example{
		{"no baseline", scoreHistory("fluency", 3, 3, 5), notApplicable},
		{"the same", againstBaseline("fluency", rows(4, 20), rows(4, 20)), passes},
		{"better by luck", againstBaseline("fluency", rows(3, 20), rows(5, 4, 3, 16)), passes},
		{"really better", againstBaseline("fluency", rows(3, 20), rows(4, 20)), fires(Info).saying("baseline accept")},
		{"two cases fixed", afterFiveRuns(3, rows(0, 2, 1, 198), rows(1, 200)), fires(Info)},
		{"better, with breaks", afterFiveRuns(3, rows(1, 30, 0, 20), rows(0, 3, 1, 47)), passes},
	}
}

func inputsWith(t *testing.T, step given) Inputs {
	status := map[sources.ID]sources.Status{sources.ResultsID: {State: sources.OK}}
	in := Inputs{Signals: &sources.Signals{Status: status}, Config: DefaultConfig()}
	step(t, &in)
	return in
}

func TestDoubt(t *testing.T) {
	rows := scoreRows
	steady := rows(1, 50)
	for name, c := range map[string]struct {
		given given
		want  string
	}{
		"nothing moved":        {afterFiveRuns(1, steady, steady), ""},
		"one case failed":      {afterFiveRuns(1, steady, rows(0, 1, 1, 49)), "1 case broke on pass_rate"},
		"many did":             {afterFiveRuns(1, steady, rows(0, 9, 1, 41)), ""},
		"a suite of four fell": {afterFiveRuns(1, rows(1, 4), rows(0, 1, 1, 3)), "pass_rate fell from 1 to 0.75"},
		"there are no rows":    {againstBaseline("fluency", rows(5, 4), rows(2, 4), fakerun.NoRows), ""},
		"one answer was dear":  {againstBaseline(evals.Tokens, rows(10, 20), rows(300, 1, 10, 19)), "tokens rose"},
	} {
		in := inputsWith(t, c.given)
		got := Doubt(in.Evals, regression.Run(in).Findings)
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: the doubt is %q, want %q", name, got, c.want)
		}
	}
}

func TestAWaivedRegressionSettlesNoOtherDoubt(t *testing.T) {
	before := fakerun.Scores{"accuracy": scoreRows(1, 50), "fluency": scoreRows(5, 50)}
	after := fakerun.Scores{"accuracy": scoreRows(0, 4, 1, 46), "fluency": scoreRows(4, 50)}
	in := inputsWith(t, withRuns(fakerun.New(9, before, fakerun.Committed), fakerun.New(1, after)))
	if got := Doubt(in.Evals, regression.Run(in).Findings); got != "" {
		t.Errorf("the verdict is known, and the doubt is %q", got)
	}
	if got := Doubt(in.Evals, nil); !strings.Contains(got, "accuracy") {
		t.Errorf("the doubt is %q", got)
	}
}

func TestRegressionNotes(t *testing.T) {
	rows := scoreRows
	twoMetrics := fakerun.New(1, fakerun.Scores{"coherence": rows(4, 10), "fluency": rows(4, 10)})
	mistyped := configured(func(c *Config) { c.Regression.Metrics = []string{"fluensy"} })
	for name, c := range map[string]struct {
		given given
		want  string
	}{
		"a tiny dataset":  {againstBaseline("fluency", rows(4, 4), rows(4, 4)), "about 10% in fluency."},
		"a steady one":    {againstBaseline("pass_rate", rows(1, 30), rows(1, 30)), "about 27% in pass_rate."},
		"a large one":     {againstBaseline("fluency", rows(4, 200, 5, 200), rows(5, 200, 4, 200)), ""},
		"a lone case":     {afterFiveRuns(1, rows(1, 50), rows(0, 1, 1, 49)), "must_pass"},
		"a new metric":    {withRuns(fineRun(9, fakerun.Committed), twoMetrics), "has fluency yet"},
		"a mistyped name": {all(mistyped, scoreHistory("fluency", 4)), "names fluensy"},
	} {
		got := strings.Join(regression.Run(inputsWith(t, c.given)).Notes, "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: the notes are %q, want %q", name, got, c.want)
		}
	}
}
