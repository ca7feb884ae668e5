package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// savedCase is one line of rows: a case of a baseline, with all its draws, or one draw of a stored run. The keys that
// the Python tool knows hold the mean of the draws. A list by draw is left out, or has one entry, if all draws agree.
type savedCase struct {
	Index     int32    `json:"row_index"`
	ID        string   `json:"id,omitempty"`
	IDHash    string   `json:"id_hash,omitempty"` // where the text no longer gives it
	Input     string   `json:"input"`
	InputHash string   `json:"input_hash,omitempty"`
	Tags      []string `json:"tags,omitempty"`
	Draws     int      `json:"draws,omitzero"` // if more than one

	Scores    []savedScore `json:"metrics"`
	Latency   *float64     `json:"latency_seconds,omitzero"`
	Latencies []drawScore  `json:"latencies,omitempty"`
	Tools     []*[]string  `json:"tools,omitempty"` // null for a draw that recorded none

	// The draws of each kind, counted from 0.
	Errored  []int `json:"errored,omitempty"`
	Ungraded []int `json:"ungraded,omitempty"`
	Cached   []int `json:"cached,omitempty"`

	Error    string        `json:"error,omitempty"`
	Answer   string        `json:"response,omitempty"`
	Expected string        `json:"expected,omitempty"`
	Reasons  []savedReason `json:"reasons,omitempty"`
	Calls    []savedCall   `json:"tool_calls,omitempty"`
}

type savedScore struct {
	Name  string      `json:"name"`
	Value *float64    `json:"value"`
	Error string      `json:"error,omitempty"`
	Each  []drawScore `json:"each,omitempty"`
}

type savedReason struct {
	Metric string `json:"metric,omitempty"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitzero"`
}

type savedCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
}

// failed stands in for an error's message, which may quote an answer.
const failed = "failed"

// drawScore is written as a number, as null for no score, or as "failed" for an evaluator's error.
type drawScore struct {
	value   float64
	errored bool
}

// MarshalJSONTo implements json.MarshalerTo.
func (s drawScore) MarshalJSONTo(encoder *jsontext.Encoder) error {
	switch {
	case s.errored:
		return encoder.WriteToken(jsontext.String(failed))
	case !s.isKnown():
		return encoder.WriteToken(jsontext.Null)
	}
	return encoder.WriteToken(jsontext.Float(s.value))
}

func (s drawScore) isKnown() bool { return !math.IsNaN(s.value) && !math.IsInf(s.value, 0) }

func (s drawScore) equals(other drawScore) bool {
	return s == other || s.errored == other.errored && !s.isKnown() && !other.isKnown()
}

// summariseDraws returns the mean of some draws, or nil, and the draws themselves unless they all agree.
func summariseDraws(draws []drawScore) (mean *float64, each []drawScore) {
	sum, known, agree := 0.0, 0, true
	for _, draw := range draws {
		agree = agree && draw.equals(draws[0])
		if draw.isKnown() {
			sum += draw.value / float64(len(draws))
			known++
		}
	}
	switch {
	case known == 0 && agree:
		return nil, nil
	case known == 0:
		return nil, draws
	case agree:
		return &draws[0].value, nil
	}
	return new(rounded(sum * float64(len(draws)) / float64(known))), draws
}

// rounded keeps five significant digits.
func rounded(value float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 5, 64), 64)
	return short
}

// cellsPerByte is how much more than a runner's file a saved run may unfold to, since draws that agree are written
// once.
const cellsPerByte = 2

var (
	errChangedMeanwhile = errors.New("a results file changed while it was being read; try again")
	errTooManyDraws     = errors.New("it has too many draws of each case to be read again; use fewer runs")
)

// savedWriter writes the lines of one run.
type savedWriter struct {
	out     io.Writer
	rows    *evals.Rows
	metrics []string
	names   []string // of the metrics, masked
	tags    [][]evals.Tag
	labels  map[evals.Tag]string

	line    savedCase
	encoded bytes.Buffer
	written int
	room    int // in cells, as the reader counts them
}

func newSavedWriter(out io.Writer, rows *evals.Rows) *savedWriter {
	w := &savedWriter{out: out, rows: rows, tags: rows.TagsByRow(), labels: map[evals.Tag]string{}, room: freeCells}
	w.metrics = slices.Sorted(maps.Keys(rows.Scores))
	for _, metric := range w.metrics {
		w.names = append(w.names, publicText(metric))
	}
	for tag := range rows.Tags {
		w.labels[tag] = publicText(tag.String())
	}
	return w
}

// start fills the next line with what a baseline and a stored run both keep of some draws of a case.
func (w *savedWriter) start(draws []int, detail evals.Detail) *savedCase {
	rows, first := w.rows, draws[0]
	w.line = savedCase{
		Index: rows.Index[first], ID: publicText(detail.ID), Input: publicText(detail.Input),
		Tags: w.line.Tags[:0], Scores: w.line.Scores[:0],
		Errored:  drawsThatAre(rows.Errored, draws),
		Ungraded: drawsThatAre(rows.Ungraded, draws),
		Cached:   drawsThatAre(rows.Cached, draws),
	}
	line := &w.line
	line.IDHash = hashUnlessOf(line.ID, rows.ID.At(first))
	line.InputHash = hashUnlessOf(line.Input, rows.Input[first])
	if len(draws) > 1 {
		line.Draws = len(draws)
	}
	if len(line.Errored) == len(draws) {
		line.Error = failed
	}
	w.addTags(draws)
	w.addScores(draws)
	latencies := make([]drawScore, len(draws))
	for i, position := range draws {
		latencies[i].value = rows.Latency[position]
	}
	line.Latency, line.Latencies = summariseDraws(latencies)
	for i, latency := range line.Latencies {
		line.Latencies[i].value = rounded(latency.value)
	}
	return line
}

func (w *savedWriter) addTags(draws []int) {
	if w.tags == nil {
		return
	}
	for _, position := range draws {
		for _, tag := range w.tags[position] {
			if label := w.labels[tag]; !slices.Contains(w.line.Tags, label) {
				w.line.Tags = append(w.line.Tags, label)
			}
		}
	}
}

func (w *savedWriter) addScores(draws []int) {
	for m, metric := range w.metrics {
		column, scores := w.rows.Scores[metric], make([]drawScore, len(draws))
		for i, position := range draws {
			scores[i] = drawScore{column.Values[position], column.Errored[position]}
		}
		score := savedScore{Name: w.names[m]}
		score.Value, score.Each = summariseDraws(scores)
		if score.Value == nil && slices.ContainsFunc(scores, func(s drawScore) bool { return s.errored }) {
			score.Error = failed
		}
		if score.Value != nil || score.Error != "" {
			w.line.Scores = append(w.line.Scores, score)
		}
	}
}

// write ends the line that start began.
func (w *savedWriter) write() error {
	w.encoded.Reset()
	if w.written > 0 {
		w.encoded.WriteByte(',')
	}
	w.written++
	w.encoded.WriteString("\n    ")
	if err := json.MarshalWrite(&w.encoded, &w.line); err != nil {
		return fmt.Errorf("encoding row %d: %w", w.line.Index, err)
	}
	const cellsBesideScores = 5 // no fewer than a Builder claims
	w.room += cellsPerByte*w.encoded.Len() - max(w.line.Draws, 1)*(cellsBesideScores+len(w.metrics))
	if w.room < 0 {
		return errTooManyDraws
	}
	_, err := w.out.Write(w.encoded.Bytes())
	return err
}

func drawsThatAre(flags evals.Sparse[bool], draws []int) (flagged []int) {
	for draw, position := range draws {
		if flags.At(position) {
			flagged = append(flagged, draw)
		}
	}
	return flagged
}

func hashUnlessOf(text string, hash uint64) string {
	if hash == evals.InputHash([]byte(text)) {
		return ""
	}
	return fmt.Sprintf("%016x", hash)
}

func publicText(s string) string {
	if s == "" {
		return ""
	}
	return redact.String(strings.ToValidUTF8(s, "\uFFFD"))
}
