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
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 7))
		s := suite{scorer: []scorer{graded, fraction, typical}[rng.IntN(3)], cases: 4 + rng.IntN(40), metrics: 2}
		healthy := s.agent(rng)
		var results evals.Results
		for hoursAgo := 3 + rng.IntN(4); hoursAgo > 1; hoursAgo-- {
			results.Runs = append(results.Runs, healthy.run(rng, float64(hoursAgo), 1+rng.IntN(2)))
		}
		results.Runs = append(results.Runs, falls(0.3*rng.Float64())(healthy).run(rng, 1, 1+rng.IntN(2)))
		if rng.IntN(2) == 0 {
			results.Baselines, results.Runs = results.Runs[:1], results.Runs[1:]
		}
		levels[verdict(results)[0].Level] = true
		if problem := check(rng, results); problem != "" {
			t.Fatalf("seed %d: %s", seed, problem)
		}
	}
	if len(levels) < 3 {
		t.Errorf("the histories reach only the levels %v", levels)
	}
}

// verdict is the grade of the metric that drops, and of the one that does not.
func verdict(results evals.Results) (grades [2]evals.Grade) {
	for _, change := range build(results)[0].Changes {
		grades[slices.Index(metricNames, change.Metric)] = change.Grade
	}
	return grades
}

func shuffleRows(rng *rand.Rand, run *evals.Run) {
	rng.Shuffle(run.Rows.Len(), func(a, b int) {
		swap(run.Rows.Input, a, b)
		for _, scores := range run.Rows.Scores {
			swap(scores.Values, a, b)
			swap(scores.Errored, a, b)
		}
	})
}

func swap[T any](s []T, a, b int) { s[a], s[b] = s[b], s[a] }

func TestOrderNeverChangesAVerdict(t *testing.T) {
	eachHistory(t, func(rng *rand.Rand, results evals.Results) string {
		before := verdict(results)
		rng.Shuffle(len(results.Runs), func(a, b int) { swap(results.Runs, a, b) })
		for _, run := range slices.Concat(results.Runs, results.Baselines) {
			shuffleRows(rng, run)
		}
		if after := verdict(results); after != before {
			return fmt.Sprintf("%v became %v", before, after)
		}
		return ""
	})
}

func TestAWorseRunNeverPassesWhereABetterOneBlocks(t *testing.T) {
	eachHistory(t, func(rng *rand.Rand, results evals.Results) string {
		newest, metric := results.Runs[len(results.Runs)-1], metricNames[0]
		scores, blocked := newest.Rows.Scores[metric].Values, false
		lowest := math.Floor(slices.Min(scores))
		for range 6 {
			level := verdict(results)[0].Level
			if blocked && level == evals.Fine {
				return "a critical regression became none"
			}
			blocked = blocked || level == evals.Severe
			scores[rng.IntN(len(scores))] = lowest
			newest.Metrics[metric], _ = evals.Mean(scores)
		}
		return ""
	})
}

func TestCompareAgreesWithACheck(t *testing.T) {
	eachHistory(t, func(_ *rand.Rand, results evals.Results) string {
		before, after := results.Runs[0], results.Runs[len(results.Runs)-1]
		checked := verdict(evals.Results{Runs: []*evals.Run{after}, Baselines: []*evals.Run{before}})
		for _, change := range evals.Compare(before, after, nil, policy()).Changes {
			if want := checked[slices.Index(metricNames, change.Metric)]; change.Grade != want {
				return fmt.Sprintf("%s is compared as %v and checked as %v", change.Metric, change.Grade, want)
			}
		}
		return ""
	})
}

func TestATrendShowsWhatTheGateSaidOfEachRun(t *testing.T) {
	const lookback = 4
	runs := fakerun.Of("fluency", 12, 5, 5, 5, 4.8, 3, 3, 3, 3, 3, 5, 5, 5, 4)
	results := evals.Results{Runs: runs, Baselines: runs[10:11]}
	isSame := func(a, b evals.MetricChange) bool { return a.Grade == b.Grade && a.Before == b.Before }
	var levels []evals.Level
	for i, point := range evals.Trends(results, nil, policy(), lookback, len(results.Runs))[0].Points {
		then := evals.Results{Runs: runs[:i+1]}
		if i >= 10 {
			then.Baselines = results.Baselines
		}
		gate := evals.Build(then, nil, policy(), lookback)[0].Changes
		if !slices.EqualFunc(point.Changes, gate, isSame) {
			t.Errorf("run %d is charted as %+v, but was checked as %+v", i, point.Changes, gate)
		}
		for _, change := range point.Changes {
			levels = append(levels, change.Level)
		}
	}
	if want := []evals.Level{0, 1, 2, 2, 2, 2, 2, 0, 0, 0, 2}; !slices.Equal(levels, want) {
		t.Errorf("the levels are %v, want %v", levels, want)
	}
}

func TestAbsurdScoresStillGiveAVerdict(t *testing.T) {
	for _, huge := range []float64{1e150, 1e200, math.MaxFloat64 / 40} {
		runs := fakerun.Of("reward", 20, huge, huge, huge/2)
		runs[2].Rows.Scores["reward"].Values[0] *= 0.99
		if change := build(evals.Results{Runs: runs})[0].Changes[0]; change.Level != evals.Severe {
			t.Errorf("half of %g is no critical drop: %+v", huge, change)
		}
	}
}
