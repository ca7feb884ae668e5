package results

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

type baselineRow struct {
	Index     int32           `json:"row_index"`
	Input     string          `json:"input"`
	InputHash string          `json:"input_hash,omitempty"` // where the text no longer gives it
	Latency   *float64        `json:"latency_seconds,omitzero"`
	Scores    []baselineScore `json:"metrics"`
	Error     string          `json:"error,omitempty"`
}

type baselineScore struct {
	Name  string   `json:"name"`
	Value *float64 `json:"value"`
	Error string   `json:"error,omitempty"`
}

// failed stands in for an error's message, which may quote a response.
const failed = "failed"

// writeRows writes a row on each line, so that a new baseline's diff shows the questions that moved.
func writeRows(out io.Writer, run *evals.Run) error {
	metrics := slices.Sorted(maps.Keys(run.Rows.Scores))
	names := make([]string, len(metrics))
	for i, metric := range metrics {
		names[i] = publicText(metric)
	}
	nextDetail, stop := iter.Pull2(run.AllDetails()) // all of them may not fit in memory
	defer stop()
	var row baselineRow
	var line bytes.Buffer
	for i, hash := range run.Rows.Input {
		_, detail, _ := nextDetail()
		row = baselineRow{Index: run.Rows.Index[i], Input: publicText(detail.Input), Latency: known(&run.Rows.Latency[i]), Scores: row.Scores[:0]}
		if hash != evals.InputHash([]byte(row.Input)) {
			row.InputHash = fmt.Sprintf("%016x", hash)
		}
		if run.Rows.Errored[i] {
			row.Error = failed
		}
		for m, metric := range metrics {
			if column := run.Rows.Scores[metric]; column.Errored[i] {
				row.Scores = append(row.Scores, baselineScore{Name: names[m], Error: failed})
			} else if value := known(&column.Values[i]); value != nil {
				row.Scores = append(row.Scores, baselineScore{Name: names[m], Value: value})
			}
		}
		line.Reset()
		if err := json.MarshalWrite(&line, &row); err != nil {
			return fmt.Errorf("encoding row %d: %w", row.Index, err)
		}
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		fmt.Fprintf(out, "\n    %s", line.Bytes())
	}
	return nil
}

func publicText(s string) string { return redact.String(strings.ToValidUTF8(s, "\uFFFD")) }

func known(f *float64) *float64 {
	if math.IsNaN(*f) || math.IsInf(*f, 0) {
		return nil
	}
	return f
}
