package evals

import (
	"math"
	"slices"
)

// Outcome is whether a row, or all the draws of a case, passed.
type Outcome int

// The outcomes. That of a case is the greatest of its draws'.
const (
	Unscored Outcome = iota
	Passed
	Failed
)

// PassMarks tells the rows that passed from those that failed. Where a runner does not say, a row fails if a score is
// on the bad half of its scale and, if the metric has a threshold, misses that too: a threshold is set for the average,
// and a good case may well be under it.
type PassMarks map[string]passMark

type passMark struct {
	middle        float64
	lowerIsBetter bool
	thresholds    []Threshold
}

// NewPassMarks works out the scales from a run and its baseline, which may be nil.
func NewPassMarks(run, baseline *Run, thresholds []Threshold, config Config) PassMarks {
	marks := PassMarks{}
	for metric := range run.Rows.Scores {
		kind := KindOf(metric)
		if kind == OtherMetric || kind == QualityMetric && !config.Watches(metric) {
			continue
		}
		mark := passMark{lowerIsBetter: LowerIsBetter(run, thresholds, config, metric)}
		highest := max(highestScore(run, metric), highestScore(baseline, metric))
		for _, t := range slices.Concat(thresholds, run.Thresholds) {
			if t.Bounds(metric) {
				mark.thresholds, highest = append(mark.thresholds, t), max(highest, t.Value)
			}
		}
		mark.middle = usualScale(highest).middle()
		if isGradedHarm(metric, mark.lowerIsBetter) {
			mark.middle = harmScale.middle()
		}
		marks[metric] = mark
	}
	return marks
}

func highestScore(run *Run, metric string) (highest float64) {
	if run == nil || run.Rows.Scores[metric] == nil {
		return 0
	}
	for _, score := range run.Rows.Scores[metric].Values {
		if score > highest {
			highest = score
		}
	}
	return highest
}

func (m passMark) fails(score float64) bool {
	isBad := score < m.middle
	if m.lowerIsBetter {
		isBad = score > m.middle
	}
	misses := func(t Threshold) bool { return !t.MetBy(score) }
	return isBad && (len(m.thresholds) == 0 || slices.ContainsFunc(m.thresholds, misses))
}

// OfCase returns the outcome of a case's draws, and the draw that shows it. A cached one counts only if all are.
func (marks PassMarks) OfCase(rows *Rows, draws []int32) (outcome Outcome, position int) {
	allCached := !slices.ContainsFunc(draws, func(draw int32) bool { return !rows.Cached.At(int(draw)) })
	for i, draw := range draws {
		own := Unscored
		if allCached || !rows.Cached.At(int(draw)) {
			own = marks.ofRow(rows, int(draw))
		}
		if i == 0 || own > outcome {
			outcome, position = own, int(draw)
		}
	}
	return outcome, position
}

func (marks PassMarks) ofRow(rows *Rows, position int) Outcome {
	if rows.Errored[position] {
		return Failed
	}
	if verdicts := rows.Scores[PassRate]; verdicts != nil {
		switch verdict := verdicts.Values[position]; {
		case math.IsNaN(verdict):
			return Unscored
		case verdict < 1:
			return Failed
		}
		return Passed
	}
	outcome, incomplete := Unscored, rows.Ungraded.At(position)
	for metric, mark := range marks {
		column := rows.Scores[metric]
		switch {
		case column == nil:
		case math.IsNaN(column.Values[position]):
			incomplete = incomplete || column.Errored[position]
		case mark.fails(column.Values[position]):
			return Failed
		default:
			outcome = Passed
		}
	}
	if incomplete {
		return Unscored
	}
	return outcome
}
