package formats

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentops/agentops/evals"
)

// epochScores is a score of each epoch of each sample. Inspect reduces a sample's epochs to one value, and its metrics
// see only those.
type epochScores struct {
	column    *evals.Scores // nil if the log has no such scores
	samples   evals.Sparse[uint64]
	reducer   string
	hasLabels bool
}

// rescaling is a way in which a task may turn its scores into a metric on another scale.
type rescaling struct{ from, factor float64 }

// explain returns the rows whose mean a stored metric is, or nil, and the value to use for it.
func (e epochScores) explain(stored float64, isMean bool) (*evals.Scores, float64) {
	reduce := inspectReducer(e.reducer)
	if e.column == nil || reduce == nil {
		return nil, stored
	}
	reduced := e.reduced(reduce, math.NaN())
	mean, scored := evals.Mean(reduced.Values)
	column := reduced
	if e.reducer == "" || e.reducer == "mean" {
		column = e.column // each epoch is a draw of its own
	}
	rescalings := []rescaling{{0, 1}, {0, 100}}
	if isMean {
		rescalings = append(rescalings, []rescaling{{0, 0.01}, {0, 0.1}, {0, 0.2}, {1, 0.25}, {1, 1.0 / 9}}...)
	}
	for _, scale := range rescalings {
		if scored && nearly((mean-scale.from)*scale.factor, stored) {
			return scale.apply(column), stored
		}
	}
	withFailures, _ := evals.Mean(e.reduced(reduce, 0).Values)
	switch {
	case nearly(withFailures, stored) && scored: // the grader's failures were counted as wrong answers
		return column, mean
	case isMean && !scored && slices.Contains(column.Errored, true):
		return column, math.NaN()
	case isMean && !e.hasLabels:
		return column, stored
	}
	return nil, stored
}

func (s rescaling) apply(column *evals.Scores) *evals.Scores {
	scaled := &evals.Scores{Values: make([]float64, len(column.Values)), Errored: column.Errored}
	for i, value := range column.Values {
		scaled.Values[i] = (value - s.from) * s.factor
	}
	return scaled
}

// addsUpTo reports whether a stored metric is the sum of the samples' values, and not also their mean.
func (e epochScores) addsUpTo(stored float64) bool {
	reduce := inspectReducer(e.reducer)
	if e.column == nil || reduce == nil || stored <= 1 {
		return false
	}
	values := slices.DeleteFunc(e.reduced(reduce, math.NaN()).Values, math.IsNaN)
	mean, _ := evals.Mean(values)
	return len(values) > 1 && nearly(mean*float64(len(values)), stored) && !nearly(100*mean, stored)
}

// nearly allows for a metric that was rounded.
func nearly(a, b float64) bool { return math.Abs(a-b) <= 0.001*max(1, math.Abs(b)) }

// reduced has each sample's value on its first row. An epoch that the scorer failed on is given the value failure.
func (e epochScores) reduced(reduce func([]float64) float64, failure float64) *evals.Scores {
	rows := make([]int, len(e.column.Values))
	for position := range rows {
		rows[position] = position
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(e.samples.At(a), e.samples.At(b)) })
	reduced := emptyScores(len(rows))
	var epochs []float64
	for len(rows) > 0 {
		sample, length := e.samples.At(rows[0]), 1
		for sample != 0 && length < len(rows) && e.samples.At(rows[length]) == sample {
			length++
		}
		epochs = epochs[:0]
		for _, position := range rows[:length] {
			value := e.column.Values[position]
			if e.column.Errored[position] {
				value = failure
			}
			if !math.IsNaN(value) {
				epochs = append(epochs, value)
			}
		}
		if len(epochs) > 0 {
			reduced.Values[rows[0]] = reduce(epochs)
		}
		rows = rows[length:]
	}
	return reduced
}

// inspectReducer returns one of Inspect's own reducers by its name in a log, or nil.
func inspectReducer(name string) func(epochs []float64) float64 {
	switch name {
	case "", "mean":
		return func(epochs []float64) float64 {
			mean, _ := evals.Mean(epochs)
			return mean
		}
	case "max":
		return slices.Max[[]float64]
	case "median":
		return func(epochs []float64) float64 {
			slices.Sort(epochs)
			return (epochs[(len(epochs)-1)/2] + epochs[len(epochs)/2]) / 2
		}
	case "mode":
		return mostCommon
	}
	last := strings.LastIndexByte(name, '_')
	k, err := strconv.Atoi(name[last+1:])
	if err != nil {
		return nil
	}
	switch name[:last+1] {
	case "at_least_":
		return func(epochs []float64) float64 { return float64(min(countCorrect(epochs)/max(k, 1), 1)) }
	case "pass_at_":
		return func(epochs []float64) float64 {
			return 1 - chanceOfOnly(len(epochs)-countCorrect(epochs), len(epochs), k)
		}
	case "pass_k_":
		return func(epochs []float64) float64 { return chanceOfOnly(countCorrect(epochs), len(epochs), k) }
	}
	return nil
}

// mostCommon takes the earlier of two that tie.
func mostCommon(values []float64) float64 {
	counts := map[float64]int{}
	for _, value := range values {
		counts[value]++
	}
	return slices.MaxFunc(values, func(a, b float64) int { return counts[a] - counts[b] })
}

func countCorrect(epochs []float64) (correct int) {
	for _, value := range epochs {
		if value >= 1 {
			correct++
		}
	}
	return correct
}

// chanceOfOnly is the chance that k picks out of all, with none put back, are all among some.
func chanceOfOnly(some, all, k int) float64 {
	if k > all {
		return math.NaN()
	}
	chance := 1.0
	for picked := range k {
		chance *= float64(max(some-picked, 0)) / float64(all-picked)
	}
	return chance
}
