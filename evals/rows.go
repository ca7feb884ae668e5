package evals

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/internal/redact"
)

// Row is one draw of a case, as a reader hands it to a Builder. Text is not kept: see Detail.
type Row struct {
	Index int    // the runner's row number
	Input uint64 // InputHash of the case's input; 0 if it has none
	ID    uint64 // InputHash of the runner's name for the case; 0 if it has none
	Tags  []Tag

	Errored  bool // the agent gave no answer
	Ungraded bool // the evaluator failed on the row as a whole
	Cached   bool // the answer is an earlier one, so it is no new draw

	Latency, Tokens, Cost float64 // the agent's own; NaN if unknown
	Tools                 uint64  // ToolsHash of the calls; 0 if the file does not record calls
	Scores                []Score
}

// Reset empties a row and keeps its buffers, so that a reader can use one for a whole file.
func (r *Row) Reset(index int) {
	unknown := math.NaN()
	*r = Row{Index: index, Latency: unknown, Tokens: unknown, Cost: unknown, Tags: r.Tags[:0], Scores: r.Scores[:0]}
}

// Rows holds a run's rows by column, so that 100,000 of them stay small. The fields mean what those of Row do.
type Rows struct {
	Index   []int32
	Input   []uint64
	Errored []bool
	Latency []float64
	Scores  map[string]*Scores // by metric, Tokens and Cost among them

	ID, Tools        Sparse[uint64]
	Ungraded, Cached Sparse[bool]
	Tags             map[Tag][]int32 // the positions of the rows that have each tag, ascending
}

// Len counts the rows.
func (r *Rows) Len() int { return len(r.Input) }

// AllCached reports whether there are rows, and none is a new draw.
func (r *Rows) AllCached() bool {
	return r.Len() > 0 && len(r.Cached) == r.Len() && !slices.Contains(r.Cached, false)
}

// add appends all of a row but its tags and scores.
func (r *Rows) add(row *Row) {
	position := r.Len()
	r.Index = append(r.Index, int32(row.Index))
	r.Input = append(r.Input, row.Input)
	r.Errored = append(r.Errored, row.Errored)
	r.Latency = append(r.Latency, row.Latency)
	r.ID.Set(position, row.ID)
	r.Tools.Set(position, row.Tools)
	r.Ungraded.Set(position, row.Ungraded)
	r.Cached.Set(position, row.Cached)
}

// at is the inverse of add.
func (r *Rows) at(position int) Row {
	return Row{
		Index:    int(r.Index[position]),
		Input:    r.Input[position],
		Errored:  r.Errored[position],
		Latency:  r.Latency[position],
		ID:       r.ID.At(position),
		Tools:    r.Tools.At(position),
		Ungraded: r.Ungraded.At(position),
		Cached:   r.Cached.At(position),
	}
}

// Sparse is a column that takes no memory in a run that does not use it. Past its end, it holds zero values.
type Sparse[T comparable] []T

// At returns the value of a row.
func (c Sparse[T]) At(position int) (value T) {
	if position < len(c) {
		return c[position]
	}
	return value
}

// Set gives a row its value.
func (c *Sparse[T]) Set(position int, value T) {
	if c.At(position) == value {
		return
	}
	if missing := position + 1 - len(*c); missing > 0 {
		*c = append(*c, make([]T, missing)...)
	}
	(*c)[position] = value
}

// Scores is one metric's column. Harm labels and defect flags are already numbers here.
type Scores struct {
	Values  []float64 // NaN where there is no score
	Errored []bool    // the evaluator failed, as opposed to one that did not apply
}

// pad adds rows with no score, up to a length.
func (s *Scores) pad(length int) {
	for len(s.Values) < length {
		s.Values = append(s.Values, math.NaN())
		s.Errored = append(s.Errored, false)
	}
}

// Tag is a label of a case, such as topic=billing.
type Tag struct{ Key, Value string }

func (t Tag) String() string { return t.Key + "=" + t.Value }

// DropSecretTags removes the tags that hold a key or a password.
func (r *Rows) DropSecretTags() {
	maps.DeleteFunc(r.Tags, func(tag Tag, _ []int32) bool {
		return redact.HasSecret(tag.String()) || redact.String(tag.Value) != tag.Value
	})
}

// TagsByRow returns each row's tags, in order. It is nil if the run has none.
func (r *Rows) TagsByRow() [][]Tag {
	if len(r.Tags) == 0 {
		return nil
	}
	byRow := make([][]Tag, r.Len())
	for _, tag := range r.SortedTags() {
		for _, position := range r.Tags[tag] {
			byRow[position] = append(byRow[position], tag)
		}
	}
	return byRow
}

// SortedTags lists the run's tags by key and value.
func (r *Rows) SortedTags() []Tag {
	return slices.SortedFunc(maps.Keys(r.Tags), func(a, b Tag) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value))
	})
}

// InputHash identifies a case by its decoded text, and is 0 only for no text.
// Committed baselines store it, so it must never change.
func InputHash(text []byte) uint64 {
	if len(text) == 0 {
		return 0
	}
	return max(xxhash.Sum64(text), 1)
}

// ToolsHash identifies a sequence of calls by the tools' names. It is never 0, not even for no calls.
func ToolsHash(calls []ToolCall) uint64 {
	var hash xxhash.Digest
	hash.Reset()
	for _, call := range calls {
		_, _ = hash.WriteString(call.Name)
		_, _ = hash.WriteString("\x00")
	}
	return max(hash.Sum64(), 1)
}
