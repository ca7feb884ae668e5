package evals_test

import (
	"math/rand/v2"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

func BenchmarkBuild(b *testing.B) {
	for _, s := range []simulation{
		{name: "usual", rows: 50, runs: 10}, {name: "wide", rows: 10_000, runs: 10},
		{name: "wide with errors", rows: 10_000, runs: 10, unscored: 0.01},
		{name: "huge alone", rows: 100_000, runs: 1}, {name: "huge", rows: 100_000, runs: 2},
	} {
		results := s.sample()
		b.Run(s.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				evals.Build(results, nil, evals.Config{ThresholdDrop: 0.1, MinRuns: 2}, 10)
			}
		})
	}
}

func BenchmarkTrends(b *testing.B) {
	results := simulation{rows: 50, runs: 1000}.sample()
	b.ReportAllocs()
	for b.Loop() {
		evals.Trends(results, nil, evals.DefaultConfig(), 10)
	}
}

func BenchmarkGroupWithoutDatasets(b *testing.B) {
	results := simulation{rows: 500, runs: 200}.sample()
	for _, run := range results.Runs {
		fakerun.Dataset("")(run)
	}
	b.ReportAllocs()
	for b.Loop() {
		evals.Group(results)
	}
}

func (s simulation) sample() evals.Results {
	s.scorer, s.metrics = graded, 3
	return evals.Results{Runs: s.history(rand.New(rand.NewPCG(1, 1)), 0)}
}
