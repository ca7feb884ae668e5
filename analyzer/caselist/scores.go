package caselist

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
)

// Score is a mean on both sides. It is NaN on a side that has none.
type Score struct {
	Metric        string
	Before, After float64
}

// column is a metric, with the range of its scores in both runs.
type column struct {
	Metric
	best, size float64
}

func (l *List) columns() []column {
	var columns []column
	for _, metric := range l.Metrics {
		low, high := math.Inf(1), math.Inf(-1)
		for _, run := range []*evals.Run{l.Run, l.Earlier} {
			for _, score := range scoresOf(run, metric.Name) {
				if !math.IsNaN(score) {
					low, high = min(low, score), max(high, score)
				}
			}
		}
		c := column{metric, high, max(math.Abs(low), math.Abs(high), 1)}
		if metric.LowerIsBetter {
			c.best = low
		}
		columns = append(columns, c)
	}
	return columns
}

// worseBy is a loss as a share of the scale.
func (c column) worseBy(before, after float64) float64 {
	if c.LowerIsBetter {
		return (after - before) / c.size
	}
	return (before - after) / c.size
}

func scoresOf(run *evals.Run, metric string) []float64 {
	switch {
	case run == nil:
	case run.Rows.Scores[metric] != nil:
		return run.Rows.Scores[metric].Values
	case metric == evals.AverageLatency:
		return run.Rows.Latency
	}
	return nil
}

// meanOf is NaN if no draw has a score. A cached one counts only if there is no other.
func meanOf(run *evals.Run, metric string, draws []int32) float64 {
	scores := scoresOf(run, metric)
	sum, count, cached := 0.0, 0.0, math.NaN()
	for _, draw := range draws {
		switch {
		case scores == nil || math.IsNaN(scores[draw]):
		case run.Rows.Cached.At(int(draw)):
			cached = scores[draw]
		default:
			sum, count = sum+scores[draw], count+1
		}
	}
	if count == 0 {
		return cached
	}
	return sum / count
}

func (l *List) score(c Case, metric string) Score {
	return Score{metric, meanOf(l.Earlier, metric, c.EarlierRows), meanOf(l.Run, metric, c.Rows)}
}

// Scores returns those that a case has on either side: of quality and harm, and then what it took.
func (l *List) Scores(c Case) []Score {
	var scores []Score
	for _, metric := range l.Metrics {
		scores = append(scores, l.score(c, metric.Name))
	}
	for _, metric := range []string{evals.Cost, evals.Tokens, evals.AverageLatency} {
		scores = append(scores, l.score(c, metric))
	}
	return slices.DeleteFunc(scores, func(s Score) bool { return math.IsNaN(s.Before) && math.IsNaN(s.After) })
}

// tellingScores returns a case's scores that moved, falls first. If none did, it returns them all, the lowest first.
func (l *List) tellingScores(c Case, columns []column) []Score {
	type weighed struct {
		Score
		loss, shortfall float64
	}
	var all []weighed
	for _, column := range columns {
		if s := l.score(c, column.Name); !math.IsNaN(s.After) {
			all = append(all, weighed{s, column.worseBy(s.Before, s.After), column.worseBy(column.best, s.After)})
		}
	}
	if c.Is(Fell | Rose) {
		all = slices.DeleteFunc(all, func(s weighed) bool { return s.loss == 0 || math.IsNaN(s.loss) })
	}
	slices.SortStableFunc(all, func(a, b weighed) int {
		return cmp.Or(cmp.Compare(b.loss, a.loss), cmp.Compare(b.shortfall, a.shortfall))
	})
	scores := make([]Score, len(all))
	for i, s := range all {
		scores[i] = s.Score
	}
	return scores
}

// Slice is a metric's mean on the cases that share a tag. With an earlier run, they are those that both scored.
type Slice struct {
	Score
	Tag   evals.Tag
	Cases int
}

// Slices measures a metric on each tag that has cases enough, but not all. Those that fell most come first, and then
// the lowest.
func (l *List) Slices(metric Metric) []Slice {
	scores, paired := make([]Score, len(l.cases)), false
	for i, c := range l.cases {
		scores[i] = l.score(c, metric.Name)
		paired = paired || !math.IsNaN(scores[i].Before+scores[i].After)
	}
	var all []Slice
	for _, tag := range l.Run.Rows.SortedTags() {
		s := Slice{Score: Score{Metric: metric.Name}, Tag: tag}
		for _, i := range casesAt(l.ofRow, l.Run.Rows.Tags[tag]) {
			if score := scores[i]; !math.IsNaN(score.After) && paired != math.IsNaN(score.Before) {
				s.Cases, s.Before, s.After = s.Cases+1, s.Before+score.Before, s.After+score.After
			}
		}
		if s.Cases >= evals.MinSliceCases && len(l.Run.Rows.Tags[tag]) < l.Run.Rows.Len() {
			s.Before, s.After = s.Before/float64(s.Cases), s.After/float64(s.Cases)
			all = append(all, s)
		}
	}
	direction := column{Metric: metric, size: 1}
	slices.SortStableFunc(all, func(a, b Slice) int {
		return cmp.Or(
			cmp.Compare(direction.worseBy(b.Before, b.After), direction.worseBy(a.Before, a.After)),
			cmp.Compare(direction.worseBy(0, b.After), direction.worseBy(0, a.After)),
		)
	})
	return all
}

// casesAt returns the places of the cases that have some rows, each once.
func casesAt(ofRow, rows []int32) []int32 {
	places := make([]int32, 0, len(rows))
	for _, row := range rows {
		if ofRow[row] >= 0 {
			places = append(places, ofRow[row])
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// Appearance is a case as some run has it.
type Appearance struct {
	Number  int // in that run
	Outcome evals.Outcome
	Means   map[string]float64 // by metric; NaN for none
}

// In looks for a case in another run of the series.
func (l *List) In(run *evals.Run, c Case) (Appearance, bool) {
	input, id := l.Run.Rows.Input[c.Rows[0]], l.Run.Rows.ID.At(int(c.Rows[0]))
	var draws []int32
	if run == l.Run {
		draws = c.Rows
	}
	// Pairing whole runs would sort all their rows, for each run on the chart.
	own, ownRows := rowsLike(l.Run, input, id)
	other, otherRows := rowsLike(run, input, id)
	for now, then := range evals.Pairs(own, other) {
		if len(draws) == 0 && slices.ContainsFunc(now, func(i int32) bool { return ownRows[i] == c.Rows[0] }) {
			for _, i := range then {
				draws = append(draws, otherRows[i])
			}
		}
	}
	if len(draws) == 0 {
		return Appearance{}, false
	}
	found := Appearance{Number: int(draws[0]) + 1, Means: map[string]float64{}}
	found.Outcome, _ = l.Marks.OfCase(&run.Rows, draws)
	for _, metric := range l.Metrics {
		found.Means[metric.Name] = meanOf(run, metric.Name, draws)
	}
	return found, true
}

// rowsLike makes a run of the rows that have an input or an id, with no scores, and says where each came from.
func rowsLike(run *evals.Run, input, id uint64) (like *evals.Run, positions []int32) {
	like = &evals.Run{}
	for position, ownInput := range run.Rows.Input {
		if ownID := run.Rows.ID.At(position); input != 0 && ownInput == input || id != 0 && ownID == id {
			like.Rows.ID.Set(len(positions), ownID)
			like.Rows.Input, positions = append(like.Rows.Input, ownInput), append(positions, int32(position))
		}
	}
	return like, positions
}
