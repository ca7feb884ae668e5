package evals

import (
	"math"
	"slices"
)

// taskAdherence is an evaluator that Azure changed from 1-5 to pass or fail, so a 1 may be the worst score or the best.
const taskAdherence = "task_adherence"

// scale is the two ends of a metric's scores.
type scale struct{ low, high float64 }

func (s scale) span() float64   { return s.high - s.low }
func (s scale) middle() float64 { return (s.low + s.high) / 2 }

// harmScale is that of graded harms. Medium, at 4, is the first grade above its middle.
var harmScale = scale{0, 7}

// usualScale is the smallest that holds a score, or else the largest, since no runner states one.
func usualScale(highest float64) scale {
	for _, s := range []scale{{0, 1}, {1, 5}, {0, 10}} {
		if highest <= s.high {
			return s
		}
	}
	return scale{0, 100}
}

func isGradedHarm(metric string, lowerIsBetter bool) bool {
	return lowerIsBetter && slices.Contains(GradedHarms(), HarmOf(metric))
}

// ScaleChange is a quality metric whose scores seem to be on another scale than in the baseline.
type ScaleChange struct {
	Metric string     `json:"metric"`
	Before [2]float64 `json:"before"` // the lowest and the highest score
	After  [2]float64 `json:"after"`
}

// scaleChange guesses from the scores, since no runner states a scale. A move to another can look like a gain, and
// hide any loss.
func scaleChange(baseline, run *Run, metric string) (change ScaleChange, changed bool) {
	before, after := scoresOf(baseline, metric), scoresOf(run, metric)
	if KindOf(metric) != QualityMetric || len(before) == 0 || len(after) == 0 {
		return change, false
	}
	change = ScaleChange{metric, rangeOf(before), rangeOf(after)}
	if change.Before[0] < 0 || change.After[0] < 0 {
		return change, false
	}
	top := usualScale(change.Before[1]).high
	// One of the usual evaluators that gave 1 throughout was at the bottom of 1-5, not at the top of 0-1.
	_, isUsual := KnownDirection(metric)
	if isUsual && change.Before == [2]float64{1, 1} && metric != taskAdherence {
		top = 5
	}
	if change.After[1] > top && top < 100 { // larger numbers may have no top at all
		const leastJump = 1.2 // a metric with no top, such as perplexity, may just drift past a usual one
		meanBefore, _ := Mean(before)
		meanAfter, _ := Mean(after)
		return change, mostAbove(after, top) && meanAfter >= leastJump*meanBefore
	}
	if top == 1 || change.After[1] > 1 {
		return change, false
	}
	if metric == taskAdherence {
		return change, true
	}
	// Whole numbers may be a count that fell, such as of errors.
	hasFraction := slices.ContainsFunc(after, func(score float64) bool { return score != math.Floor(score) })
	return change, mostAbove(before, 1) && (hasFraction || change.Before[0] >= 1 && change.After[0] == 0)
}

func mostAbove(scores []float64, limit float64) bool {
	above := 0
	for _, score := range scores {
		if score > limit {
			above++
		}
	}
	return 2*above > len(scores)
}

func rangeOf(scores []float64) [2]float64 { return [2]float64{slices.Min(scores), slices.Max(scores)} }

// scoresOf returns a metric's scores or, if no row has one, its aggregate.
func scoresOf(run *Run, metric string) (scores []float64) {
	if column := run.Rows.Scores[metric]; column != nil {
		scores = column.Values
	}
	if slices.ContainsFunc(scores, math.IsNaN) {
		scores = slices.DeleteFunc(slices.Clone(scores), math.IsNaN)
	}
	if value, ok := run.Metrics[metric]; ok && len(scores) == 0 {
		return []float64{value}
	}
	return scores
}
