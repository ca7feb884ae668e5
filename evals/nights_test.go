package evals_test

import (
	"math/rand/v2"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

// healthyNights returns the worst level of each night, for a team with the starter dataset's 22 rows, four metrics, the
// default settings and a baseline of whichever run came first.
func healthyNights(rng *rand.Rand, nights int) (levels []evals.Level) {
	questions := map[string][]func(drop float64) float64{}
	for _, metric := range metricNames {
		for range 22 {
			questions[metric] = append(questions[metric], graded(rng))
		}
	}
	run := func(daysAgo int) *evals.Run {
		scores := fakerun.Scores{}
		for _, metric := range metricNames {
			for _, score := range questions[metric] {
				scores[metric] = append(scores[metric], score(0))
			}
		}
		return fakerun.New(24*float64(daysAgo), scores)
	}
	results := evals.Results{Baselines: []*evals.Run{run(nights)}}
	for night := range nights {
		results.Runs = append(results.Runs, run(nights-1-night))
		worst := evals.Fine
		for _, change := range evals.Build(results, nil, evals.DefaultConfig(), 10)[0].Changes {
			worst = max(worst, change.Level)
		}
		levels = append(levels, worst)
	}
	return levels
}

// TestHealthyNightsWithANoisyJudge gives the figures of docs/ci.md when it runs with -v and -trials 1000.
func TestHealthyNightsWithANoisyJudge(t *testing.T) {
	t.Parallel()
	const nights = 60
	rng, teams := rand.New(rand.NewPCG(1, 2)), *trials
	var warnings, criticals, spared, most int
	for range teams {
		count := map[evals.Level]int{}
		for _, level := range healthyNights(rng, nights) {
			count[level]++
		}
		warnings, criticals, most = warnings+count[evals.Mild], criticals+count[evals.Severe], max(most, count[evals.Mild])
		if count[evals.Fine] == nights {
			spared++
		}
	}
	rate := float64(warnings) / float64(nights*teams)
	t.Logf("%.1f%% of nights warn and %d are critical; %d of %d teams have none, and the worst has %d", 100*rate, criticals, spared, teams, most)
	// The error bars and the 10% threshold each raise some false alarms by design. None may block a release.
	if rate > 0.04 || criticals > 0 {
		t.Error("want under 4% and none")
	}
}
