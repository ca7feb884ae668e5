package evals_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

// eachHistory draws small histories of every shape, many of them close to a threshold.
func eachHistory(t *testing.T, check func(rng *rand.Rand, results evals.Results) (problem string)) {
	levels := map[evals.Level]bool{}
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 7))
		s := simulation{
			scorer: []scorer{graded, graded, passFail(0.8)}[rng.IntN(3)], rows: 4 + rng.IntN(40), runs: 3 + rng.IntN(4), metrics: 2,
			repeats: 1 + rng.IntN(2), added: 0.3 * float64(rng.IntN(2)), unscored: 0.1 * float64(rng.IntN(2)),
		}
		results := evals.Results{Runs: s.history(rng, 0.3*rng.Float64())}
		if rng.IntN(2) == 0 {
			results.Baselines, results.Runs = results.Runs[:1], results.Runs[1:]
		}
		levels[verdict(results)[0]] = true
		if problem := check(rng, results); problem != "" {
			t.Fatalf("seed %d: %s", seed, problem)
		}
	}
	if len(levels) < 3 {
		t.Errorf("the histories reach only the levels %v", levels)
	}
}

// verdict is the level of the metric that drops, and of the one that does not.
func verdict(results evals.Results) (levels [2]evals.Level) {
	for _, change := range evals.Build(results, nil, evals.DefaultConfig(), 10)[0].Changes {
		levels[slices.Index(metricNames, change.Metric)] = change.Level
	}
	return levels
}

func TestOrderNeverChangesAVerdict(t *testing.T) {
	eachHistory(t, func(rng *rand.Rand, results evals.Results) string {
		before := verdict(results)
		rng.Shuffle(len(results.Runs), func(a, b int) { swap(results.Runs, a, b) })
		for _, run := range slices.Concat(results.Runs, results.Baselines) {
			rng.Shuffle(len(run.Rows.Input), func(a, b int) {
				swap(run.Rows.Input, a, b)
				for _, scores := range run.Rows.Scores {
					swap(scores.Values, a, b)
					swap(scores.Errored, a, b)
				}
			})
		}
		if after := verdict(results); after != before {
			return fmt.Sprintf("%v became %v", before, after)
		}
		return ""
	})
}

func swap[T any](s []T, a, b int) { s[a], s[b] = s[b], s[a] }

func TestAWorseScoreNeverImprovesAVerdict(t *testing.T) {
	eachHistory(t, func(rng *rand.Rand, results evals.Results) string {
		newest, metric := results.Runs[len(results.Runs)-1], metricNames[0]
		scores, level := newest.Rows.Scores[metric].Values, verdict(results)[0]
		for range 5 {
			scores[rng.IntN(len(scores))] *= 0.5 * float64(rng.IntN(2))
			newest.Metrics[metric], _ = evals.Mean(scores)
			worse := verdict(results)[0]
			if worse < level {
				return fmt.Sprintf("level %d became %d", level, worse)
			}
			level = worse
		}
		return ""
	})
}

func TestATrendShowsWhatTheGateSaidOfEachRun(t *testing.T) {
	const lookback = 4
	runs := fakerun.Of("fluency", 12, 5, 5, 5, 4.8, 3, 3, 3, 3, 3, 5, 5, 5, 4)
	results := evals.Results{Runs: runs, Baselines: runs[10:11]}
	var levels []evals.Level
	for i, point := range evals.Trends(results, nil, evals.DefaultConfig(), lookback)[0].Points {
		then := evals.Results{Runs: runs[:i+1]}
		if i >= 10 {
			then.Baselines = results.Baselines
		}
		gate := evals.Build(then, nil, evals.DefaultConfig(), lookback)[0].Changes
		if !slices.EqualFunc(point.Changes, gate, func(a, b evals.MetricChange) bool { return a.Level == b.Level && a.Before == b.Before }) {
			t.Errorf("run %d is charted as %+v, but was judged as %+v", i, point.Changes, gate)
		}
		for _, change := range point.Changes {
			levels = append(levels, change.Level)
		}
	}
	if want := []evals.Level{0, 1, 2, 2, 2, 0, 0, 0, 0, 0, 2}; !slices.Equal(levels, want) {
		t.Errorf("the levels are %v, want %v", levels, want)
	}
}

func TestAbsurdScoresStillGiveAVerdict(t *testing.T) {
	for _, huge := range []float64{1e150, 1e200, math.MaxFloat64 / 40} {
		runs := fakerun.Of("reward", 20, huge, huge, huge/2)
		runs[2].Rows.Scores["reward"].Values[0] *= 0.99
		if change := evals.Build(evals.Results{Runs: runs}, nil, evals.DefaultConfig(), 10)[0].Changes[0]; change.Level == evals.Fine {
			t.Errorf("half of %g is no drop: %+v", huge, change)
		}
	}
}
