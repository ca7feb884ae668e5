package evals_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

var trials = flag.Int("trials", 100, "how many histories a simulation draws, at least")

// A scorer draws a question, and returns how a noisy judge scores it once the agent has really lost a share of its quality.
type scorer func(rng *rand.Rand) (score func(drop float64) float64)

func graded(rng *rand.Rand) func(float64) float64 {
	quality := 4.1 + 0.6*rng.NormFloat64()
	return func(drop float64) float64 {
		const pointsPerDrop = 4.6 // more than the mean score, since the top of the scale absorbs some of a fall
		return min(5, max(1, math.Round(quality-pointsPerDrop*drop+0.5*rng.NormFloat64())))
	}
}

// fraction scores from 0 to 1, and now and then gives a good answer nothing.
func fraction(rng *rand.Rand) func(float64) float64 {
	quality := 0.6 + 0.3*rng.Float64()
	return func(drop float64) float64 {
		if rng.Float64() < 0.03 {
			return 0
		}
		return min(1, quality*(1-drop)+0.1*rng.NormFloat64())
	}
}

// passFail gives every question the same chance, which is the noisiest way to reach a pass rate.
func passFail(rate float64) scorer {
	return func(rng *rand.Rand) func(float64) float64 {
		return func(drop float64) float64 { return math.Floor(rng.Float64() + rate*(1-drop)) }
	}
}

type simulation struct {
	name                string
	scorer              scorer
	rows, runs, metrics int
	repeats             int
	committed           bool    // the oldest run is the committed baseline instead
	added, unscored     float64 // shares of the rows: hard ones in the newest run, and errors in every run
}

var metricNames = []string{"groundedness", "coherence", "relevance", "fluency"}

// results draws runs in which only the first metric of the newest really drops. Row order differs in every run.
func (s simulation) history(rng *rand.Rand, drop float64) (runs []*evals.Run) {
	questions := make([][]func(float64) float64, s.rows)
	for i := range questions {
		for range s.metrics {
			questions[i] = append(questions[i], s.scorer(rng))
		}
	}
	for age := s.runs; age > 0; age-- {
		count := s.rows
		if age == 1 {
			count += int(s.added * float64(s.rows))
		}
		asked := rng.Perm(count * max(1, s.repeats))
		scores := fakerun.Scores{}
		for row := range asked {
			asked[row] %= count
			errored := rng.Float64() < s.unscored
			for m, metric := range metricNames[:s.metrics] {
				score := 1.0
				switch {
				case errored:
					score = math.NaN()
				case asked[row] < s.rows && age == 1 && m == 0:
					score = questions[asked[row]][m](drop)
				case asked[row] < s.rows:
					score = questions[asked[row]][m](0)
				}
				scores[metric] = append(scores[metric], score)
			}
		}
		runs = append(runs, fakerun.New(float64(age), scores, fakerun.Questions(asked)))
	}
	return runs
}

// alarms is the share of histories in which the error bars alone raise a finding: the thresholds are out of reach.
func (s simulation) alarms(drop float64) float64 {
	rng, count := rand.New(rand.NewPCG(1, uint64(s.rows))), 0
	draws := max(*trials, 40_000/(s.rows*s.runs)) // small histories are cheap, and their rates are the most at risk
	for range draws {
		results := evals.Results{Runs: s.history(rng, drop)}
		if s.committed {
			results.Baselines, results.Runs = results.Runs[:1], results.Runs[1:]
		}
		changes := evals.Build(results, nil, evals.Config{ThresholdDrop: math.Inf(1), MinRuns: 2}, 10)[0].Changes
		if slices.ContainsFunc(changes, func(c evals.MetricChange) bool {
			return c.Level != evals.Fine && (drop == 0 || c.Metric == metricNames[0])
		}) {
			count++
		}
	}
	return float64(count) / float64(draws)
}

// TestSimulatedJudges gives the figures of docs/regressions.md when it runs with -v and -trials 5000.
func TestSimulatedJudges(t *testing.T) {
	for _, c := range []struct {
		simulation
		leastSeen float64 // of real 5% drops
	}{
		{simulation{name: "1-5, 10 rows, 1 earlier run", scorer: graded, rows: 10, runs: 2, metrics: 1}, 0},
		{simulation{name: "1-5, 20 rows", scorer: graded, rows: 20, runs: 5, metrics: 4}, 0},
		{simulation{name: "1-5, 50 rows", scorer: graded, rows: 50, runs: 5, metrics: 4}, 0.2},
		{simulation{name: "1-5, 50 rows, 4 repeats", scorer: graded, rows: 50, runs: 5, metrics: 4, repeats: 4}, 0.85},
		{simulation{name: "1-5, 200 rows", scorer: graded, rows: 200, runs: 5, metrics: 4}, 0.85},
		{simulation{name: "1-5, 200 rows, both baselines", scorer: graded, rows: 200, runs: 6, metrics: 4, committed: true}, 0.85},
		{simulation{name: "1-5, 200 rows, 1 earlier run", scorer: graded, rows: 200, runs: 2, metrics: 4}, 0.7},
		{simulation{name: "1-5, 200 rows, added and unscored", scorer: graded, rows: 200, runs: 5, metrics: 4, added: 0.3, unscored: 0.1}, 0.85},
		{simulation{name: "0-1, 10 rows, 1 earlier run", scorer: fraction, rows: 10, runs: 2, metrics: 1}, 0},
		{simulation{name: "0-1, 300 rows", scorer: fraction, rows: 300, runs: 5, metrics: 4}, 0.6},
		{simulation{name: "pass 80%, 100 rows, both baselines", scorer: passFail(0.8), rows: 100, runs: 6, metrics: 1, committed: true}, 0},
		{simulation{name: "pass 90%, 20 rows", scorer: passFail(0.9), rows: 20, runs: 5, metrics: 4}, 0},
		{simulation{name: "pass 90%, 1000 rows", scorer: passFail(0.9), rows: 1000, runs: 3, metrics: 1}, 0.75},
		{simulation{name: "pass 50%, 50 rows, 1 earlier run", scorer: passFail(0.5), rows: 50, runs: 2, metrics: 4}, 0},
		{simulation{name: "pass 20%, 10 rows, 9 earlier runs", scorer: passFail(0.2), rows: 10, runs: 10, metrics: 4}, 0},
		{simulation{name: "pass 5%, 20 rows, 9 earlier runs", scorer: passFail(0.05), rows: 20, runs: 10, metrics: 4}, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			falseAlarms, seen := c.alarms(0), c.alarms(0.05)
			t.Logf("false alarms %.1f%%, drops seen %.0f%%", 100*falseAlarms, 100*seen)
			if falseAlarms > 0.02 || seen < c.leastSeen {
				t.Errorf("want at most 2%% and at least %.0f%%", 100*c.leastSeen)
			}
		})
	}
}
