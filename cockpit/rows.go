package cockpit

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// Errored rows have a share of their own, so that they cannot crowd out the low scores.
const (
	erroredRowsShown = 5
	scoredRowsShown  = 10
)

type rowsView struct {
	Metrics []string
	Rows    []rowView
}

type rowView struct {
	Index   int
	Input   string
	Errored bool
	Cells   []cell
}

type cell struct {
	Text  string
	Worst bool // no row of the run scored worse, and some scored better
}

// column is the scores of one metric, and their range.
type column struct {
	*evals.Scores
	best, worst float64
}

// badness is how far a score falls short of the best, as a share of the scale. It is squared, so that one collapsed
// score outweighs several middling ones.
func (c column) badness(row int) float64 {
	if share := (c.Values[row] - c.best) / max(math.Abs(c.best), math.Abs(c.worst), 1); !math.IsNaN(share) {
		return share * share
	}
	return 0
}

func (c column) cell(row int) cell {
	switch {
	case c.Errored[row]:
		return cell{Text: "error"}
	case math.IsNaN(c.Values[row]):
		return cell{Text: "–"}
	}
	return cell{text.Number(c.Values[row]), c.Values[row] == c.worst && c.worst != c.best}
}

// worstRows ranks a run's rows by their quality and harm scores.
func (c charter) worstRows(run *evals.Run) rowsView {
	var view rowsView
	var columns []column
	for _, metric := range run.MetricNames() {
		scores := run.Rows.Scores[metric]
		if scores == nil || evals.KindOf(metric) == evals.OtherMetric {
			continue
		}
		col := column{scores, math.Inf(-1), math.Inf(1)}
		for _, score := range scores.Values {
			if !math.IsNaN(score) {
				col.best, col.worst = max(col.best, score), min(col.worst, score)
			}
		}
		if evals.LowerIsBetter(run, c.project.Thresholds, metric) {
			col.best, col.worst = col.worst, col.best
		}
		view.Metrics, columns = append(view.Metrics, metric), append(columns, col)
	}

	var errored, scored []int
	badness := make([]float64, len(run.Rows.Errored))
	for row, failed := range run.Rows.Errored {
		for _, col := range columns {
			badness[row] += col.badness(row)
			failed = failed || col.Errored[row]
		}
		if failed {
			errored = append(errored, row)
		} else {
			scored = append(scored, row)
		}
	}
	slices.SortFunc(scored, func(a, b int) int { return cmp.Or(cmp.Compare(badness[b], badness[a]), a-b) })
	shown := slices.Concat(errored[:min(len(errored), erroredRowsShown)], scored[:min(len(scored), scoredRowsShown)])
	inputs := evals.Inputs(run, slices.Clone(shown))
	for _, row := range shown {
		line := rowView{Index: int(run.Rows.Index[row]), Input: inputs[row], Errored: run.Rows.Errored[row]}
		for _, col := range columns {
			line.Cells = append(line.Cells, col.cell(row))
		}
		view.Rows = append(view.Rows, line)
	}
	return view
}

// fallenRows returns the regressions among a run's changes, with the inputs of the rows that fell most.
func fallenRows(run *evals.Run, changes []evals.MetricChange) []evals.MetricChange {
	fallen := slices.DeleteFunc(slices.Clone(changes), func(change evals.MetricChange) bool { return len(change.Rows) == 0 })
	for i := range fallen {
		fallen[i].Rows = slices.Clone(fallen[i].Rows) // other requests share them
		fallen[i].Broken, fallen[i].Fixed = slices.Clone(fallen[i].Broken), slices.Clone(fallen[i].Fixed)
	}
	evals.NameCases(run, fallen)
	return fallen
}
