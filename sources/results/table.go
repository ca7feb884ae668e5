package results

import (
	"errors"
	"iter"
	"math"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// A file's tables, in cells of about 8 bytes, may take no more memory than the text read so far, after a free start.
// Rows that each name a new metric would otherwise take memory that grows with the square of the file's size.
const freeCells = 5_000_000

// row is what a reader found in one row of a file. A reader uses the same one for all its rows.
type row struct {
	evals.Row
	// detail is nil unless the row's text is wanted. A reader then fills it, and otherwise decodes no more than it must.
	detail *evals.Detail
	number int32 // among all the rows of the file, from 1; 0 for a row that the file only counts
}

// table gathers a file's rows for one run.
type table struct {
	*document
	*evals.Builder
	inputOf inputFunc
	words   map[string]evals.Score
	numbers []int32 // of its rows
}

func newTable(d *document, inputOf inputFunc) *table {
	return &table{document: d, Builder: evals.NewBuilder(d.claim), inputOf: inputOf, words: map[string]evals.Score{}}
}

// claim reports whether there is room for more cells.
func (d *document) claim(cells int) bool {
	d.cells += int64(cells)
	if d.cells > freeCells+d.Offset()/8 {
		d.Fail(errors.New("it has more rows and metrics than the limit for a file of its size"))
	}
	return d.Err() == nil
}

// startRow readies a row for the next one in the file, and reports whether it is to be read.
func (d *document) startRow(r *row, index int) bool {
	d.rowsSeen++
	r.Reset(index)
	r.number, r.detail = d.rowsSeen, nil
	if d.details == nil {
		return true
	}
	if !d.details.wants(r.number) {
		return false
	}
	r.detail = &evals.Detail{}
	return true
}

// eachRow yields an empty row for each element of the current array that is to be read.
func (d *document) eachRow() iter.Seq2[int, *row] {
	return func(yield func(int, *row) bool) {
		var current row
		for position := range d.Elements() {
			if d.startRow(&current, position) && !yield(position, &current) {
				return
			}
		}
	}
}

// readRows adds a row for each element of the current array.
func (t *table) readRows(read func(*row)) {
	earlier := t.Rows.Len()
	for position, current := range t.eachRow() {
		current.Index = earlier + position
		read(current)
		t.add(current)
	}
}

// add keeps a row or, when the file is being read again, hands over its detail.
func (t *table) add(r *row) {
	if t.details != nil {
		t.Fail(t.details.deliver(r))
		return
	}
	t.Add(&r.Row)
	t.numbers = append(t.numbers, r.number)
}

// attach gives the rows to a run that has its own verdict.
func (t *table) attach(run *evals.Run) *evals.Run { return t.complete(run, t.Attach) }

// finish gives the rows to a run, and derives its verdict from them.
func (t *table) finish(run *evals.Run) *evals.Run { return t.complete(run, t.Finish) }

func (t *table) complete(run *evals.Run, build func(*evals.Run)) *evals.Run {
	if t.Err() == nil {
		build(run)
		run.SetDetails(detailReader(t.again, t.numbers))
	}
	return run
}

// readInput takes the current value as a row's input, unless it is empty.
func (t *table) readInput(r *row) (taken bool) {
	input := t.inputOf(t.Scanner)
	if len(input) == 0 {
		return false
	}
	r.Input = evals.InputHash(input)
	if r.detail != nil {
		r.detail.Input = string(input)
	}
	return true
}

// readScore reads a number, a boolean or a harm label. Null and other words mean that the evaluator did not apply.
func (t *table) readScore(metric *evals.Metric) evals.Score {
	if t.Kind() == jsonscan.Number {
		value := t.Float()
		return evals.Score{Metric: metric, Value: value, Errored: math.IsNaN(value)}
	}
	const longestWord = 32
	text := t.Bytes()
	if len(text) > longestWord {
		text = nil
	}
	score, known := t.words[string(text)]
	if !known {
		score = wordScore(strings.TrimSpace(string(text)))
		remember(t.words, string(text), score)
	}
	score.Metric = metric
	return score
}

func wordScore(word string) evals.Score {
	if level, isLabel := evals.HarmScore(word); isLabel {
		return evals.Score{Value: level, IsLabel: true}
	}
	return evals.Score{Value: wordValue(word), Errored: strings.EqualFold(word, jsonscan.NaN)}
}

// readScoreMap appends the scores in a map of names to values.
func (t *table) readScoreMap(scores []evals.Score) []evals.Score {
	for name := range t.Members() {
		scores = append(scores, t.readScore(t.Metric(name)))
	}
	return scores
}
