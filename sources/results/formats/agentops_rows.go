package formats

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// readRowList reads today's rows, or the older item_evaluations.
func (r *agentOpsReader) readRowList() {
	r.hasResults = r.hasResults || r.Kind() == jsonscan.Array
	// A file with both lists describes the same rows twice.
	earlier := r.Rows.Len()
	for position, current := range r.eachRow() {
		r.readRow(current)
		if position < earlier {
			r.AddScores(position, current.Scores)
		} else {
			r.add(current)
		}
	}
}

func (r *agentOpsReader) readRow(into *row) {
	if r.Kind() != jsonscan.Object {
		into.Errored = true
		return
	}
	r.transcript.Reset(into.detail != nil)
	inputKeys := [...]string{"input", "question"} // best first
	best, storedHash := len(inputKeys), uint64(0)
	for name := range r.Members() {
		switch string(name) {
		case "row_index":
			into.Index = readCount(r.Scanner, into.Index)
		case "input", "question":
			rank := slices.Index(inputKeys[:], string(name))
			if rank < best && r.readInput(into) {
				best = rank
			}
		case "id":
			into.setID(plainInput(r.Scanner))
		case "input_hash":
			storedHash, _ = strconv.ParseUint(r.Text(), 16, 64)
		case "expected":
			r.readExpected(into)
		case "response":
			r.transcript.Answer = r.readDetail(into)
		case "tool_calls":
			r.listsCalls = true
			r.transcript.ReadCalls(r.Scanner)
		case "latency_seconds":
			into.Latency = r.Float()
		case "error":
			if message, failed := r.readError(into); failed {
				into.setAgentError(message)
			}
		case "metrics", "scores":
			r.readScores(into)
		}
	}
	r.transcript.Fill(&into.Row, into.detail)
	into.Input = cmp.Or(storedHash, into.Input, into.ID)
	if into.detail != nil && best == len(inputKeys) {
		into.detail.Input = into.detail.ID
	}
}

// readScores reads a list of {name, value, error, reason}, or a map of names to values.
func (r *agentOpsReader) readScores(into *row) {
	if r.Kind() == jsonscan.Object {
		into.Scores = r.readScoreMap(into.Scores)
		return
	}
	for range r.Elements() {
		r.readListedScore(into)
	}
}

func (r *agentOpsReader) readListedScore(into *row) {
	var metric *evals.Metric
	var reason, failure string
	score, failed := evals.Score{Value: math.NaN()}, false
	for name := range r.Members() {
		switch string(name) {
		case "name":
			metric = r.Metric(r.Bytes())
		case "value":
			score = r.readScore(nil)
		case "error":
			failure, failed = r.readError(into)
		case "reason":
			reason = r.readDetail(into)
		}
	}
	if metric == nil {
		return
	}
	score.Metric = metric
	score.Errored = score.Errored || failed && math.IsNaN(score.Value)
	into.Scores = append(into.Scores, score)
	into.addReason(evals.Reason{Metric: metric.Name, Text: cmp.Or(failure, reason)})
}

// markNoCalls is for a Foundry agent, whose calls are always seen: a null on every row means that it made none.
func (r *agentOpsReader) markNoCalls(run *evals.Run) {
	if !r.listsCalls || run.Runner != "agentops-local" || !strings.HasPrefix(run.Target.Kind, "foundry") {
		return
	}
	answered := slices.Index(r.Rows.Errored, false)
	if answered >= 0 && len(r.Rows.Tools) == 0 {
		r.Rows.Tools.Set(answered, evals.ToolsHash(nil)) // settleRows does the others
	}
}
