package evals_test

import (
	"math/rand/v2"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

func (s suite) history(runs int) (results evals.Results) {
	rng := rand.New(rand.NewPCG(1, 1))
	healthy := s.agent(rng)
	for hoursAgo := runs; hoursAgo > 0; hoursAgo-- {
		results.Runs = append(results.Runs, healthy.attempt(rng, float64(hoursAgo)))
	}
	return results
}

func BenchmarkBuild(b *testing.B) {
	for _, size := range []struct {
		name  string
		suite suite
		runs  int
	}{
		{"usual", suite{graded, 50, 4, 10}, 10},
		{"wide", suite{graded, 10_000, 3, 0}, 10},
		{"wide, pass or fail", suite{typical, 10_000, 3, 0}, 10},
		{"50 slices, 20 metrics", suite{typical, 500, 20, 10}, 10},
		{"huge alone", suite{graded, 100_000, 3, 0}, 1},
		{"huge", suite{graded, 100_000, 3, 0}, 3},
	} {
		b.Run(size.name, func(b *testing.B) {
			results := size.suite.history(size.runs)
			b.ReportAllocs()
			for b.Loop() {
				build(results)
			}
		})
	}
}

func BenchmarkTrends(b *testing.B) {
	results := suite{graded, 50, 3, 0}.history(1000)
	b.ReportAllocs()
	for b.Loop() {
		evals.Trends(results, nil, policy(), 10, len(results.Runs))
	}
}

func BenchmarkGroupWithoutDatasets(b *testing.B) {
	results := suite{graded, 500, 3, 0}.history(200)
	for _, run := range results.Runs {
		fakerun.Dataset("")(run)
	}
	b.ReportAllocs()
	for b.Loop() {
		evals.Group(results)
	}
}
