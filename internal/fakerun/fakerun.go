// Package fakerun builds eval runs for tests.
package fakerun

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
)

// Now is the clock that runs are dated from.
var Now = time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)

// Scores has each metric's score by row. NaN is a score that errored.
type Scores map[string][]float64

// Option changes a run.
type Option func(*evals.Run)

// New returns a passed run of support:3 on smoke.jsonl, whose row i asks "Question i?".
func New(hoursAgo float64, scores Scores, options ...Option) *evals.Run {
	when := Now.Add(-time.Duration(hoursAgo * float64(time.Hour)))
	id := when.Format("2006-01-02T15-04-05Z")
	run := &evals.Run{
		ID: id, File: ".agentops/results/" + id + "/results.json", Runner: "agentops-local", Time: when,
		Dataset: "smoke.jsonl", Verdict: evals.VerdictPassed, Metrics: map[string]float64{},
		Rows: evals.Rows{Scores: map[string]*evals.Scores{}},
	}
	for metric, values := range scores {
		column := &evals.Scores{Values: slices.Clone(values), Errored: make([]bool, len(values))}
		for row, value := range values {
			column.Errored[row] = math.IsNaN(value)
		}
		if mean, ok := evals.Mean(values); ok {
			run.Metrics[metric] = mean
		}
		run.Rows.Scores[metric], run.ItemsTotal, run.ItemsPassed = column, len(values), len(values)
	}
	questions := make([]int, run.ItemsTotal)
	for row := range questions {
		questions[row] = row
		run.Rows.Index = append(run.Rows.Index, int32(row))
	}
	run.Rows.Errored, run.Rows.Latency = make([]bool, run.ItemsTotal), Repeat(math.NaN(), run.ItemsTotal)
	for _, option := range append([]Option{Agent("support", "3"), Questions(questions)}, options...) {
		option(run)
	}
	return run
}

// Of returns a run for each value of a metric, an hour apart and ending an hour ago, with that score in every row.
func Of(metric string, rows int, values ...float64) []*evals.Run {
	var runs []*evals.Run
	for i, value := range values {
		runs = append(runs, New(float64(len(values)-i), Scores{metric: Repeat(value, rows)}))
	}
	return runs
}

// Repeat returns n rows of one score.
func Repeat(score float64, n int) []float64 { return slices.Repeat([]float64{score}, n) }

// Agent makes the run one of a Foundry agent.
func Agent(name, version string) Option {
	return Target(evals.Target{Kind: "foundry_prompt", Raw: name + ":" + version, Name: name, Version: version})
}

// Target sets what the run tested.
func Target(target evals.Target) Option { return func(run *evals.Run) { run.Target = target } }

// Dataset names the run's dataset.
func Dataset(name string) Option { return func(run *evals.Run) { run.Dataset = name } }

// Verdict sets the run's own result.
func Verdict(verdict evals.Verdict) Option { return func(run *evals.Run) { run.Verdict = verdict } }

// Committed moves the run into the baseline folder.
func Committed(run *evals.Run) { run.File = ".agentops/baseline/results.json" }

// NoRows leaves only the aggregates, as some runners do.
func NoRows(run *evals.Run) { run.Rows = evals.Rows{} }

// Questions says which question each row asks.
func Questions(numbers []int) Option {
	return func(run *evals.Run) {
		question := func(row int) string { return fmt.Sprintf("Question %d?", numbers[row]) }
		run.Rows.Input = make([]uint64, len(numbers))
		for row := range numbers {
			run.Rows.Input[row] = evals.InputHash([]byte(question(row)))
		}
		run.SetDetails(evals.DetailsInMemory(func(row int) evals.Detail { return evals.Detail{Input: question(row)} }))
	}
}

// From numbers the run's questions from first on.
func From(first int) Option {
	return func(run *evals.Run) {
		numbers := make([]int, len(run.Rows.Input))
		for row := range numbers {
			numbers[row] = first + row
		}
		Questions(numbers)(run)
	}
}
