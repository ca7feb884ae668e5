package formats

import (
	"math"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// jsonRows gathers the rows of a JSON text for one run.
type jsonRows struct {
	*document
	*collector
	inputOf inputFunc
	words   map[string]evals.Score
}

func newJSONRows(d *document, inputOf inputFunc) *jsonRows {
	words := map[string]evals.Score{}
	return &jsonRows{document: d, collector: newCollector(d.pass), inputOf: inputOf, words: words}
}

// readRows adds a row for each element of the current array.
func (t *jsonRows) readRows(read func(*row)) {
	earlier := t.Rows.Len()
	for position, current := range t.eachRow() {
		current.Index = earlier + position
		read(current)
		t.add(current)
	}
}

// readInput takes the current value as a row's input, unless it is empty.
func (t *jsonRows) readInput(r *row) (taken bool) { return r.setInput(t.inputOf(t.Scanner)) }

// readScore reads a number, a boolean or a harm label. Null and other words mean that the evaluator did not apply.
func (t *jsonRows) readScore(metric *evals.Metric) evals.Score {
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
func (t *jsonRows) readScoreMap(scores []evals.Score) []evals.Score {
	for name := range t.Members() {
		scores = append(scores, t.readScore(t.Metric(name)))
	}
	return scores
}
