package evals_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/rules"
)

func policy() evals.Policy { return rules.DefaultConfig().Policy() }

func build(results evals.Results) []*evals.Series { return evals.Build(results, nil, policy(), 10) }

// A scorer makes up cases, each with a true quality from 0 to 1, and scores a quality with noise.
type scorer struct {
	quality func(rng *rand.Rand, position int) float64
	score   func(rng *rand.Rand, quality float64) float64
}

func passOrFail(rng *rand.Rand, chance float64) float64 { return math.Floor(rng.Float64() + chance) }

var (
	// graded is an LLM judge that scores from 1 to 5.
	graded = scorer{
		func(rng *rand.Rand, _ int) float64 { return (4.1 + 0.6*rng.NormFloat64()) / 5 },
		func(rng *rand.Rand, q float64) float64 { return min(5, max(1, math.Round(5*q+0.5*rng.NormFloat64()))) },
	}
	// fraction scores from 0 to 1, and now and then gives a good answer nothing.
	fraction = scorer{
		func(rng *rand.Rand, _ int) float64 { return 0.6 + 0.3*rng.Float64() },
		func(rng *rand.Rand, q float64) float64 {
			return passOrFail(rng, 0.97) * min(1, max(0, q+0.1*rng.NormFloat64()))
		},
	}
	// typical has a quarter of flaky cases. Of the others, one in five is a known failure, and all slip now and then.
	typical = scorer{
		func(rng *rand.Rand, position int) float64 {
			switch {
			case position%4 == 3:
				return 0.2 + 0.7*rng.Float64()
			case position%5 == 4:
				return 0.01
			}
			return 0.99
		},
		passOrFail,
	}
	// coins is as noisy as pass or fail can be.
	coins = scorer{func(*rand.Rand, int) float64 { return 0.5 }, passOrFail}
)

var metricNames = []string{"groundedness", "coherence", "relevance", "fluency"}

type suite struct {
	scorer         scorer
	cases, metrics int
	topicSize      int // 0 for no tags
}

// agent is the true quality of each case, by metric.
type agent struct {
	suite
	quality [][]float64
}

func (s suite) agent(rng *rand.Rand) agent {
	a := agent{s, make([][]float64, s.metrics)}
	for m := range a.quality {
		for position := range s.cases {
			a.quality[m] = append(a.quality[m], s.scorer.quality(rng, position))
		}
	}
	return a
}

func (a agent) attempt(rng *rand.Rand, hoursAgo float64) *evals.Run {
	scores := fakerun.Scores{}
	for m, qualities := range a.quality {
		name := "metric" + strconv.Itoa(m)
		if m < len(metricNames) {
			name = metricNames[m]
		}
		column := make([]float64, len(qualities))
		for position, quality := range qualities {
			column[position] = a.scorer.score(rng, quality)
		}
		scores[name] = column
	}
	run := fakerun.New(hoursAgo, scores)
	if a.topicSize > 0 {
		run.Rows.Tags = map[evals.Tag][]int32{}
		for position := range a.cases {
			tag := evals.Tag{Key: "topic", Value: strconv.Itoa(position / a.topicSize)}
			run.Rows.Tags[tag] = append(run.Rows.Tags[tag], int32(position))
		}
	}
	return run
}

func (a agent) run(rng *rand.Rand, hoursAgo float64, attempts int) *evals.Run {
	runs := make([]*evals.Run, attempts)
	for i := range runs {
		runs[i] = a.attempt(rng, hoursAgo)
	}
	return evals.Pool(runs)
}

// check does what 'doctor --eval' does: it adds a run to the results, of as many attempts as the doubt takes.
func (a agent) check(rng *rand.Rand, results *evals.Results, hoursAgo float64, most int) (_ evals.Level, made int) {
	earlier := results.Runs
	var attempts []*evals.Run
	for {
		attempts = append(attempts, a.attempt(rng, hoursAgo))
		results.Runs = slices.Concat(earlier, []*evals.Run{evals.Pool(attempts)})
		results.Series = build(*results)
		s := results.Series[0]
		var findings []rules.Finding
		for _, change := range s.Changes {
			findings = append(findings, rules.Finding{ID: "regression." + change.Metric, Subject: s.Name})
		}
		if len(attempts) == most || rules.Doubt(*results, findings) == "" {
			return s.Worst(), len(attempts)
		}
	}
}

// An edit changes how good an agent really is at its first metric.
type edit func(agent) agent

func unchanged(a agent) agent { return a }

func edited(change func(a agent, quality []float64)) edit {
	return func(a agent) agent {
		a.quality = slices.Clone(a.quality)
		a.quality[0] = slices.Clone(a.quality[0])
		change(a, a.quality[0])
		return a
	}
}

func falls(share float64) edit {
	return edited(func(_ agent, quality []float64) {
		for position := range quality {
			quality[position] *= 1 - share
		}
	})
}

// flip gives a new quality to the first few cases that are wanted.
func flip(quality []float64, count int, wanted func(float64) bool, to float64) {
	for position, q := range quality {
		if count > 0 && wanted(q) {
			quality[position] = to
			count--
		}
	}
}

func isGood(quality float64) bool { return quality > 0.9 }

func breaks(count int) edit {
	return edited(func(_ agent, quality []float64) { flip(quality, count, isGood, 0) })
}

// losesATopic breaks the first topic, and fixes as much elsewhere, so that the average stays.
var losesATopic = edited(func(a agent, quality []float64) {
	var lost float64
	for position := range a.topicSize {
		lost += quality[position]
		quality[position] = 0
	}
	flip(quality[a.topicSize:], int(math.Round(lost)), func(q float64) bool { return q < 0.1 }, 1)
})
