package results

import (
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/chat"
)

// azureEvaluation is what evaluate(output_path=...) of azure-ai-evaluation writes: flat rows with dotted keys.
var azureEvaluation = format{
	marks: []string{"rows[].inputs.*", "rows[].outputs.*", "rows[].line_number", "studio_url"},
	read: func(d *document) []*evals.Run {
		r := azureReader{table: newTable(d, chat.Input), columns: map[string]*azureColumn{}}
		stored := map[string]float64{}
		for name := range d.Members() {
			switch string(name) {
			case "rows":
				r.readRows(r.readRow)
			case "metrics":
				for name := range d.Members() {
					key := string(name)
					setNumber(stored, azureMetricKey(key), d.Float())
				}
			}
		}
		return []*evals.Run{r.finish(&evals.Run{Runner: "azure-ai-evaluation", Metrics: r.nameMetrics(stored)})}
	},
}

type azureReader struct {
	*table
	columns map[string]*azureColumn
	start   azureColumn // stands before a row's first column
	skipped []string    // the subjects that did not apply to the current row
}

type azureRole int

const (
	azureUnused azureRole = iota
	azureIndex
	azureInput
	azureScore
	azureOutcome
	azureLatency
)

// azureColumn is what a key of a row means.
type azureColumn struct {
	role    azureRole
	rank    int           // of an input: the lowest one that a row has identifies it
	metric  *evals.Metric // of a score
	subject string        // "<alias>.<metric>", which a score shares with its twins and its outcome
	seconds float64       // in one unit of a latency

	key  string
	next *azureColumn // in the last row that had this one
}

func (r *azureReader) readRow(into *row) {
	passed, best := math.NaN(), math.MaxInt
	r.skipped = r.skipped[:0]
	column := &r.start
	for name := range r.Members() {
		switch column = r.columnAfter(column, name); column.role {
		case azureIndex:
			into.Index = readCount(r.Scanner, into.Index)
		case azureInput:
			if column.rank < best && r.Kind() != jsonscan.Null && r.readInput(into) {
				best = column.rank
			}
		case azureLatency:
			if seconds := r.Float() * column.seconds; !math.IsNaN(seconds) {
				into.Latency = max(zeroIfNaN(into.Latency), seconds) // the client's time includes the server's
			}
		case azureScore:
			isNull := r.Kind() == jsonscan.Null // NaN, in a file that was saved again as standard JSON
			s := r.readScore(column.metric)
			s.Errored = s.Errored || isNull
			into.Scores = append(into.Scores, s)
		case azureOutcome:
			passed = r.readOutcome(column, passed)
		}
	}
	for i, s := range into.Scores {
		if s.Errored && slices.Contains(r.skipped, azureSubject(s.Metric.Name)) {
			into.Scores[i] = evals.Score{Metric: s.Metric, Value: math.NaN()}
		}
	}
	into.Errored = len(into.Scores) == 0 && math.IsNaN(passed) // no evaluator ran
	r.SetPassed(&into.Row, passed)
}

// columnAfter seldom needs to look a key up, since rows repeat their keys in order.
func (r *azureReader) columnAfter(previous *azureColumn, key []byte) *azureColumn {
	if next := previous.next; next != nil && next.key == string(key) {
		return next
	}
	column := r.columns[string(key)]
	if column == nil {
		column = r.describe(string(key))
		column.key = string(key)
		remember(r.columns, column.key, column)
	}
	previous.next = column
	return column
}

// readOutcome reads a _result or _status cell, and returns whether the row still passes.
func (r *azureReader) readOutcome(column *azureColumn, passed float64) float64 {
	switch string(r.Bytes()) {
	case "fail":
		return 0
	case "pass":
		if math.IsNaN(passed) {
			return 1
		}
	case "skipped", "not_applicable", "not applicable":
		r.skipped = append(r.skipped, column.subject)
	}
	return passed
}

func (r *azureReader) describe(key string) *azureColumn {
	side, name, _ := strings.Cut(key, ".")
	last := strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
	switch {
	case key == "line_number":
		return &azureColumn{role: azureIndex}
	case slices.Contains([]string{"latency", "latency_seconds", "latency_s"}, last) || strings.HasSuffix(last, "-run-duration-in-seconds"):
		return &azureColumn{role: azureLatency, seconds: 1}
	case last == "latency_ms":
		return &azureColumn{role: azureLatency, seconds: 0.001}
	case side == "inputs":
		questions := []string{"query", "question", "input", "prompt", "user_input", "conversation", "messages", "id"}
		if rank := slices.Index(questions, last); rank >= 0 {
			return &azureColumn{role: azureInput, rank: rank}
		}
		if !text.ContainsAny(last, "response", "answer", "output", "context", "tool", "line_number") { // these vary by run
			rank := len(questions)
			if strings.HasSuffix(last, "_id") { // as may the id of a run or a thread
				rank++
			}
			return &azureColumn{role: azureInput, rank: rank}
		}
	case side != "outputs" || !strings.Contains(name, "."): // the target's own output has no alias
	case endsWithAny(last, "_result", "_status"):
		return &azureColumn{role: azureOutcome, subject: azureSubject(name[:strings.LastIndexByte(name, '_')])}
	case strings.HasPrefix(last, "gpt_") && r.columns[strings.Replace(key, ".gpt_", ".", 1)] != nil: // a twin, not worth its memory
	case !isAzureDetail(last):
		return &azureColumn{role: azureScore, metric: r.Metric([]byte(azureMetricKey(name)))}
	}
	return &azureColumn{}
}
