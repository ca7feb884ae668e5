package html

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// Errored rows have a share of their own, so that they cannot crowd out the low scores.
const (
	erroredRowsShown = 5
	scoredRowsShown  = 10
)

// Rows is a table of some of a run's rows.
type Rows struct {
	Metrics []string
	Rows    []rowView
	Inputs  map[int]string // by position; the caller reads them
}

// Positions says which rows of the run the table shows.
func (r Rows) Positions() []int {
	var positions []int
	for _, row := range r.Rows {
		positions = append(positions, row.Position)
	}
	return positions
}

type rowView struct {
	Position, Index int
	Errored         bool
	Cells           []cell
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
func worstRows(run *evals.Run, point analyzer.Point) Rows {
	var view Rows
	var columns []column
	for _, aggregate := range point.Scores {
		metric := aggregate.Metric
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
		if aggregate.LowerIsBetter {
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
	for _, row := range shown {
		line := rowView{Index: int(run.Rows.Index[row]), Position: row, Errored: run.Rows.Errored[row]}
		for _, col := range columns {
			line.Cells = append(line.Cells, col.cell(row))
		}
		view.Rows = append(view.Rows, line)
	}
	return view
}
