package results

import (
	"math"
	"slices"
	"strconv"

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
	labels := [...]string{"input", "question", "id"} // best first
	best, storedHash := len(labels), uint64(0)
	for name := range r.Members() {
		switch string(name) {
		case "row_index":
			into.Index = readCount(r.Scanner, into.Index)
		case "input", "question", "id":
			if rank := slices.Index(labels[:], string(name)); rank < best && r.readInput(into) {
				best = rank
			}
		case "input_hash":
			storedHash, _ = strconv.ParseUint(r.Text(), 16, 64)
		case "latency_seconds":
			into.Latency = r.Float()
		case "error":
			into.Errored = readHasError(r.Scanner)
		case "metrics", "scores":
			into.Scores = r.readScores(into.Scores)
		}
	}
	if storedHash != 0 {
		into.Input = storedHash
	}
}

// readScores appends a list of {name, value, error}, or a map of names to values.
func (r *agentOpsReader) readScores(scores []evals.Score) []evals.Score {
	if r.Kind() == jsonscan.Object {
		return r.readScoreMap(scores)
	}
	for range r.Elements() {
		var named *evals.Metric
		s, failed := evals.Score{Value: math.NaN()}, false
		for name := range r.Members() {
			switch string(name) {
			case "name":
				named = r.Metric(r.Bytes())
			case "value":
				s = r.readScore(nil)
			case "error":
				failed = readHasError(r.Scanner)
			}
		}
		if named != nil {
			s.Metric, s.Errored = named, s.Errored || failed && math.IsNaN(s.Value)
			scores = append(scores, s)
		}
	}
	return scores
}
