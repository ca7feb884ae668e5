package formats

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/redact"
)

var errDrawsDisagree = errors.New("a list on this line does not fit its number of draws; accept the baseline again")

// savedReader unfolds each savedCase into a row for each draw. It decodes by hand, which is several times quicker.
type savedReader struct {
	*jsonRows
	tags         map[string]evals.Tag // by their text
	masked       []int                // see evals.Run
	maskedInputs map[uint64]uint64    // how many cases have had each masked text

	// Of the current line.
	shared    row // what all its draws have
	detail    evals.Detail
	isMasked  bool
	draws     int
	scores    []scoreColumn
	values    []drawScore // of all its columns
	latencies []drawScore
	tools     []*[]evals.ToolCall
	errored   map[int]bool
	ungraded  map[int]bool
	cached    map[int]bool
}

type scoreColumn struct {
	metric *evals.Metric
	values []drawScore
}

func newSavedReader(d *document) *savedReader {
	return &savedReader{
		jsonRows: newJSONRows(d, plainInput), tags: map[string]evals.Tag{}, maskedInputs: map[uint64]uint64{},
		errored: map[int]bool{}, ungraded: map[int]bool{}, cached: map[int]bool{},
	}
}

func (r *savedReader) readAll() {
	var draw row
	for position := range r.Elements() {
		start := r.Offset()
		r.readLine(position)
		r.cells -= cellsPerByte * (r.Offset() - start)
		if r.isMasked {
			r.masked = append(r.masked, r.Rows.Len())
		}
		for i := 0; i < r.draws && r.Err() == nil; i++ {
			if r.startRow(&draw, r.shared.Index) {
				r.fill(&draw, i)
				r.add(&draw)
			}
		}
	}
}

func (r *savedReader) readLine(position int) {
	r.shared.Reset(position)
	r.detail, r.isMasked, r.draws = evals.Detail{}, false, 1
	r.scores, r.values, r.latencies, r.tools = r.scores[:0], r.values[:0], nil, r.tools[:0]
	clear(r.errored)
	clear(r.ungraded)
	clear(r.cached)
	var inputHash, idHash string
	for name := range r.Members() {
		switch string(name) {
		case "row_index":
			r.shared.Index = readCount(r.Scanner, position)
		case "id":
			r.shared.ID, _ = r.readName(&r.detail.ID)
		case "input":
			r.shared.Input, r.isMasked = r.readName(&r.detail.Input)
		case "id_hash":
			idHash = r.Text()
		case "input_hash":
			inputHash = r.Text()
		case "tags":
			r.readTags()
		case "draws":
			r.draws = max(readCount(r.Scanner, 1), 1)
		case "metrics":
			r.readColumns()
		case "latency_seconds":
			r.shared.Latency = r.Float()
		case "latencies":
			r.latencies = r.readEach()
		case "tools":
			r.readTools()
		case "errored":
			r.readDraws(r.errored)
		case "ungraded":
			r.readDraws(r.ungraded)
		case "cached":
			r.readDraws(r.cached)
		default:
			r.readText(string(name))
		}
	}
	r.identify(inputHash, idHash)
}

// identify keeps apart the cases whose inputs differ only in what was masked.
func (r *savedReader) identify(inputHash, idHash string) {
	if idHash != "" {
		r.shared.ID, _ = strconv.ParseUint(idHash, 16, 64)
	}
	if inputHash != "" {
		r.shared.Input, _ = strconv.ParseUint(inputHash, 16, 64)
		r.isMasked = false
	}
	if r.isMasked {
		earlier := r.maskedInputs[r.shared.Input]
		r.maskedInputs[r.shared.Input]++
		r.shared.Input += earlier
	}
}

func (r *savedReader) readName(text *string) (hash uint64, isMasked bool) {
	name := r.Bytes()
	if r.details != nil {
		*text = string(name)
	}
	return evals.InputHash(name), bytes.Contains(name, []byte(redact.Mask))
}

func (r *savedReader) readTags() {
	for range r.Elements() {
		label := r.Bytes()
		tag, known := r.tags[string(label)]
		if !known {
			tag.Key, tag.Value, _ = strings.Cut(string(label), "=")
			remember(r.tags, string(label), tag)
		}
		r.shared.Tags = append(r.shared.Tags, tag)
	}
}

func (r *savedReader) readColumns() {
	for range r.Elements() {
		var column scoreColumn
		common := drawScore{value: math.NaN()}
		for name := range r.Members() {
			switch string(name) {
			case "name":
				column.metric = r.Metric(r.Bytes())
			case "value":
				common.value = r.Float()
			case "error":
				common.errored = readHasError(r.Scanner)
			case "each":
				column.values = r.readEach()
			}
		}
		if len(column.values) == 0 {
			r.values = append(r.values, common)
			column.values = r.values[len(r.values)-1:]
		}
		if column.metric != nil {
			r.scores = append(r.scores, column)
		}
	}
}

func (r *savedReader) readEach() []drawScore {
	start := len(r.values)
	for range r.Elements() {
		errored := r.Kind() == jsonscan.String
		r.values = append(r.values, drawScore{r.Float(), errored})
	}
	return r.values[start:]
}

func (r *savedReader) readTools() {
	for range r.Elements() {
		var calls *[]evals.ToolCall
		if r.Kind() == jsonscan.Array {
			calls = new([]evals.ToolCall)
		}
		for range r.Elements() {
			*calls = append(*calls, evals.ToolCall{Name: r.Text()})
		}
		r.tools = append(r.tools, calls)
	}
}

func (r *savedReader) readDraws(into map[int]bool) {
	for range r.Elements() {
		into[readCount(r.Scanner, 0)] = true
	}
}

// readText reads a member that only a detail has, if this line's is wanted.
func (r *savedReader) readText(key string) {
	if r.details == nil || !r.details.wantsAny(r.rowsSeen+1, r.draws) {
		return
	}
	switch key {
	case "error":
		r.detail.Error = r.Text()
	case "response":
		r.detail.Answer = r.Text()
	case "expected":
		r.detail.Expected = r.Text()
	case "reasons":
		var reasons []savedReason
		r.Decode(&reasons)
		for _, reason := range reasons {
			r.detail.Reasons = append(r.detail.Reasons, evals.Reason(reason))
		}
	case "tool_calls":
		var calls []savedCall
		r.Decode(&calls)
		for _, call := range calls {
			r.detail.ToolCalls = append(r.detail.ToolCalls, evals.ToolCall(call))
		}
	}
}

// fill makes a row of one draw of the current line.
func (r *savedReader) fill(into *row, draw int) {
	into.Input, into.ID, into.Latency = r.shared.Input, r.shared.ID, r.shared.Latency
	into.Errored, into.Ungraded, into.Cached = r.errored[draw], r.ungraded[draw], r.cached[draw]
	into.Tags = append(into.Tags, r.shared.Tags...)
	if len(r.latencies) > 0 {
		into.Latency = r.latencies[r.entryOf(draw, len(r.latencies))].value
	}
	for _, column := range r.scores {
		score := column.values[r.entryOf(draw, len(column.values))]
		into.Scores = append(into.Scores,
			evals.Score{Metric: column.metric, Value: score.value, Errored: score.errored})
	}
	var calls *[]evals.ToolCall
	if len(r.tools) > 0 {
		calls = r.tools[r.entryOf(draw, len(r.tools))]
	}
	if calls != nil {
		into.Tools = evals.ToolsHash(*calls)
	}
	if into.detail == nil {
		return
	}
	*into.detail = r.detail
	if calls != nil && into.detail.ToolCalls == nil {
		into.detail.ToolCalls = *calls
	}
}

// entryOf finds a draw in a list that has an entry for each, or one for all.
func (r *savedReader) entryOf(draw, entries int) int {
	if entries == r.draws {
		return draw
	}
	if entries != 1 {
		r.Fail(errDrawsDisagree)
	}
	return 0
}
