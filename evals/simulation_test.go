package evals_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/agentops/agentops/evals"
)

var trials = flag.Int("trials", 100, "how many checks a simulation draws; the nights take a tenth as many teams")

// process is how a team works.
type process struct{ baselineRuns, attempts int }

var (
	oneAndOne   = process{1, 1}
	fiveAndOne  = process{5, 1}
	oneAndEval  = process{1, 3}
	fiveAndEval = process{5, 3}
)

func (p process) String() string {
	return fmt.Sprintf("baseline of %d, up to %d attempts", p.baselineRuns, p.attempts)
}

type rates struct{ blocked, flagged, evals float64 }

func simulate(s suite, p process, change edit) (r rates) {
	rng, share := rand.New(rand.NewPCG(1, uint64(s.cases))), 1/float64(*trials)
	for range *trials {
		healthy := s.agent(rng)
		results := evals.Results{Baselines: []*evals.Run{healthy.run(rng, 9, p.baselineRuns)}}
		level, attempts := change(healthy).check(rng, &results, 1, p.attempts)
		r.evals += share * float64(attempts)
		if level >= evals.Mild {
			r.flagged += share
		}
		if level == evals.Severe {
			r.blocked += share
		}
	}
	return r
}

// luck is how far a share that is measured over so many trials may stray from the true one.
func luck(share float64, count int) float64 { return 2.5 * math.Sqrt(share*(1-share)/float64(count)) }

// TestSimulatedChecks gives the figures of docs/regressions.md when it runs with -v and -trials 2000.
func TestSimulatedChecks(t *testing.T) {
	tasks, topics := suite{typical, 80, 1, 0}, suite{typical, 80, 1, 10}
	questions, many := suite{graded, 22, 4, 0}, suite{graded, 200, 4, 0}
	for _, test := range []struct {
		name   string
		suite  suite
		change edit    // nil for none
		least  float64 // share that must be flagged with five runs and --eval
	}{
		{name: "80 tasks in 8 topics", suite: topics},
		{name: "30 coins", suite: suite{coins, 30, 1, 0}},
		{name: "22 graded questions", suite: questions},
		{name: "50 fractions, 10 topics, 8 metrics", suite: suite{fraction, 50, 8, 5}},
		{"2 of 30 tasks break", suite{typical, 30, 1, 0}, breaks(2), 0.8},
		{"3 of 80 tasks break", tasks, breaks(3), 0.85},
		{"6 of 80 tasks break", tasks, breaks(6), 0.98},
		{"a topic collapses", topics, losesATopic, 0.98},
		{"3 of 22 questions break", questions, breaks(3), 0.9},
		{"22 questions fall by 15%", questions, falls(0.15), 0.9},
		{"200 questions fall by 5%", many, falls(0.05), 0.9},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			for _, p := range []process{oneAndOne, oneAndEval, fiveAndOne, fiveAndEval} {
				change := test.change
				if change == nil {
					change = unchanged
				}
				r := simulate(test.suite, p, change)
				t.Logf("%s, %v: %.1f%% blocked, %.1f%% warned or blocked, %.2f evals",
					test.name, p, 100*r.blocked, 100*r.flagged, r.evals)
				most := map[int]float64{1: 0.02, 3: 0.0075}[p.attempts]
				if test.change == nil && r.flagged > most+luck(most, *trials) {
					t.Errorf("%v: want at most %.2f%% of false alarms", p, 100*most)
				}
				if p == fiveAndEval && r.flagged < test.least-luck(test.least, *trials) {
					t.Errorf("%v: want at least %.0f%% found", p, 100*test.least)
				}
			}
		})
	}
}
