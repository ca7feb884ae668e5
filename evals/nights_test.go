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

// TestHealthyTeamsGetThroughSixtyNights gives the figures of docs/regressions.md with -v and -trials 2000.
func TestHealthyTeamsGetThroughSixtyNights(t *testing.T) {
	for name, s := range map[string]suite{"22 graded questions": {graded, 22, 4, 0}, "30 tasks": {typical, 30, 1, 0}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			teams := max(*trials/10, 1)
			for _, p := range []process{oneAndOne, oneAndEval, fiveAndOne, fiveAndEval} {
				wanted := map[int]float64{1: 0.75, 3: 0.85}[p.attempts]
				rng, green := rand.New(rand.NewPCG(1, 2)), 0
				for range teams {
					if staysGreen(rng, s, p, 60) {
						green++
					}
				}
				share := float64(green) / float64(teams)
				t.Logf("%s, %v: %.0f%% of %d teams stay green", name, p, 100*share, teams)
				if share < wanted-luck(wanted, teams) {
					t.Errorf("%v: want %.0f%%", p, 100*wanted)
				}
			}
		})
	}
}

// redNight is the first night after a change on which a job of one attempt fails, from 1, or 0 if three pass.
func redNight(rng *rand.Rand, s suite, change edit) int {
	healthy := s.agent(rng)
	results := evals.Results{Baselines: []*evals.Run{healthy.run(rng, 24*30, fiveAndOne.baselineRuns)}}
	for daysAgo := 12; daysAgo > 3; daysAgo-- {
		results.Runs = append(results.Runs, healthy.attempt(rng, float64(24*daysAgo)))
	}
	changed := change(healthy)
	for night := 1; night <= 3; night++ {
		if level, _ := changed.check(rng, &results, float64(24*(3-night)), 1); level != evals.Fine {
			return night
		}
	}
	return 0
}

func TestALossFailsOneOfThreeNights(t *testing.T) {
	const wanted = 0.8
	for _, test := range []struct {
		name   string
		suite  suite
		change edit
	}{
		{"3 of 30 tasks break", suite{typical, 30, 1, 0}, breaks(3)},
		{"6 of 80 tasks break", suite{typical, 80, 1, 0}, breaks(6)},
		{"3 of 22 questions break", suite{graded, 22, 4, 0}, breaks(3)},
		{"22 questions fall by 15%", suite{graded, 22, 4, 0}, falls(0.15)},
	} {
		rng, teams := rand.New(rand.NewPCG(1, 2)), max(*trials/5, 1)
		var byNight [4]float64
		for range teams {
			byNight[redNight(rng, test.suite, test.change)] += 1 / float64(teams)
		}
		found := 1 - byNight[0]
		t.Logf("%s: %.0f%% fail the first night, %.0f%% one of three", test.name, 100*byNight[1], 100*found)
		if found < wanted-luck(wanted, teams) {
			t.Errorf("%s: want %.0f%%", test.name, 100*wanted)
		}
	}
}
