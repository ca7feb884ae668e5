package evals_test

import (
	"math/rand/v2"
	"testing"

	"github.com/agentops/agentops/evals"
)

// staysGreen plays a nightly job that fails on a warning, with both a committed and a rolling baseline.
func staysGreen(rng *rand.Rand, s suite, p process, nights int) bool {
	const window = 10
	healthy := s.agent(rng)
	results := evals.Results{Baselines: []*evals.Run{healthy.run(rng, float64(24*nights), p.baselineRuns)}}
	for daysAgo := nights - 1; daysAgo >= 0; daysAgo-- {
		results.Runs = results.Runs[max(0, len(results.Runs)-window+1):]
		if level, _ := healthy.check(rng, &results, float64(24*daysAgo), p.attempts); level != evals.Fine {
			return false
		}
	}
	return true
}

// TestHealthyTeamsGetThroughSixtyNights gives the figures of docs/regressions.md with -v and -trials 3000.
func TestHealthyTeamsGetThroughSixtyNights(t *testing.T) {
	for name, s := range map[string]suite{"22 graded questions": {graded, 22, 4, 0}, "30 tasks": {typical, 30, 1, 0}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const wanted = 0.85
			teams := max(*trials/10, 1)
			for _, p := range []process{oneAndEval, fiveAndEval, fiveAndOne} {
				rng, green := rand.New(rand.NewPCG(1, 2)), 0
				for range teams {
					if staysGreen(rng, s, p, 60) {
						green++
					}
				}
				share := float64(green) / float64(teams)
				t.Logf("%s, %v: %.0f%% of %d teams stay green", name, p, 100*share, teams)
				if p.attempts > 1 && share < wanted-luck(wanted, teams) {
					t.Errorf("want %.0f%%", 100*wanted)
				}
			}
		})
	}
}
