package formats

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/agentops/agentops/evals"
)

type (
	numbers = map[string]float64
	scored  = map[string][]float64 // -1 stands for a score that the evaluator failed to give
)

// reading is a file and what must be read from it. A field that is nil is not checked.
type reading struct {
	content string
	metrics numbers // all those of quality
	scores  scored  // some of the columns
	lower   map[string]bool
	latency []float64
	// rows has a letter for each row: "a" if the agent failed, "e" if the evaluator did, "c" if cached, else ".".
	rows string
}

func checkReadings(t *testing.T, readings map[string]reading) {
	t.Helper()
	for name, want := range readings {
		t.Run(name, func(t *testing.T) { checkReading(t, want, parseOne(t, want.content)) })
	}
}

func checkReading(t *testing.T, want reading, run *evals.Run) {
	t.Helper()
	if want.metrics != nil {
		got := maps.Clone(run.Metrics)
		maps.DeleteFunc(got, func(name string, _ float64) bool { return evals.KindOf(name) == evals.OtherMetric })
		same(t, want.metrics, got)
	}
	columns := summarise(run).Scores
	for name, values := range want.scores {
		same(t, scored{name: values}, scored{name: columns[name]})
	}
	if want.lower != nil {
		same(t, want.lower, run.LowerIsBetter)
	}
	if want.latency != nil {
		same(t, want.latency, run.Rows.Latency)
	}
	if want.rows != "" {
		same(t, want.rows, rowLetters(run))
	}
}

func rowLetters(run *evals.Run) (letters string) {
	for position, errored := range run.Rows.Errored {
		ungraded := run.Rows.Ungraded.At(position)
		for _, column := range run.Rows.Scores {
			ungraded = ungraded || column.Errored[position]
		}
		switch {
		case errored:
			letters += "a"
		case ungraded:
			letters += "e"
		case run.Rows.Cached.At(position):
			letters += "c"
		default:
			letters += "."
		}
	}
	return letters
}

// wholeCase is all that is known of a run's first row.
type wholeCase struct {
	Detail       evals.Detail
	Tags         string
	Tokens, Cost float64
	Setup        evals.Setup
	Commit       string
}

func checkWholeCase(t *testing.T, want wholeCase, run *evals.Run) {
	t.Helper()
	got := wholeCase{Detail: maps.Collect(run.Details([]int{0}))[0], Setup: run.Setup, Commit: run.Stamp.Commit}
	if tags := run.Rows.TagsByRow(); tags != nil {
		got.Tags = strings.Trim(fmt.Sprint(tags[0]), "[]")
	}
	got.Tokens, got.Cost = run.Metrics[evals.Tokens], run.Metrics[evals.Cost]
	same(t, want, got)
	same(t, evals.InputHash([]byte(want.Detail.Input)), run.Rows.Input[0])
	same(t, evals.InputHash([]byte(want.Detail.ID)), run.Rows.ID.At(0))
	if len(run.Rows.Tools) > 0 {
		same(t, evals.ToolsHash(want.Detail.ToolCalls), run.Rows.Tools.At(0))
	}
}

func lookUp() []evals.ToolCall { return []evals.ToolCall{{Name: "look_up", Arguments: `{"order":7}`}} }

// rowsOf numbers some rows, each of which is the inside of a JSON object.
func rowsOf(start string, rows []string) string {
	objects := make([]string, len(rows))
	for i, row := range rows {
		objects[i] = "{" + strings.ReplaceAll(start, "#", fmt.Sprint(i)) + ", " + row + "}"
	}
	return strings.Join(objects, ",\n")
}

func TestTheDatasetLabelsThePythonToolsRows(t *testing.T) {
	const run = `{"finished_at": "2026-03-10T09:00:00Z", "dataset_path": %q,
		"target": {"kind": "foundry_prompt", "raw": "bot:1", "deployment": "small"}, "rows": [
		{"input": "Where?", "expected": "Oslo", "response": "Bergen", "error": null,
		 "tool_calls": [{"type": "function_call", "name": "look_up", "arguments": {"order": 7}}],
		 "metrics": [{"name": "similarity", "value": 1, "reason": "Another town."}]},
		{"input": "Hello", "tool_calls": null}, {"input": "Why?", "error": "HTTP 500", "tool_calls": null}]}`
	const dataset = "\ufeff" + `{"input": "Hello", "topic": "chat"}` + "\r\n\r\n" +
		`{"id": "town", "input": "Where?", "expected": "Oslo", "topic": "orders", "labels": ["a", "b"], ` +
		`"api_key": "Zq81mRt0Yp55LkWn3Bv7"}`
	found := wholeCase{
		Tags: "labels=a labels=b topic=orders", Setup: evals.Setup{Model: "small"},
		Detail: evals.Detail{
			ID: "town", Input: "Where?", Expected: "Oslo", Answer: "Bergen", ToolCalls: lookUp(),
			Reasons: []evals.Reason{{Metric: "similarity", Text: "Another town."}},
		},
	}
	absent := found
	absent.Tags, absent.Detail.ID = "", ""
	workspace := fstest.MapFS{".agentops/data/d.jsonl": {Data: []byte(dataset)}}
	outside := filepath.Join(t.TempDir(), "other.jsonl")
	must(t, os.WriteFile(outside, []byte(dataset), 0o666))
	for location, want := range map[string]wholeCase{
		".agentops/data/d.jsonl": found, `D:\a\repo\.agentops\data\d.jsonl`: found, "/ci/.agentops/data/d.jsonl": found,
		outside: absent, "https://example.com/.agentops/data/d.jsonl": absent,
	} {
		got := parseOne(t, fmt.Sprintf(run, location))
		LabelFromDatasets(workspace, []*evals.Run{got})
		checkWholeCase(t, want, got)
		same(t, []uint64{evals.ToolsHash(lookUp()), evals.ToolsHash(nil)}, []uint64(got.Rows.Tools))
		same(t, "HTTP 500", maps.Collect(got.Details([]int{2}))[2].Error)
	}
}

func TestBaselinesOfFormat1GetTodaysMetrics(t *testing.T) {
	baseline := func(runner, metrics string, rows ...string) string {
		return fmt.Sprintf(`{"dataset_path": "d", "doctor": {"runner": %q}, "aggregate_metrics": {%s}, "rows": [%s]}`,
			runner, metrics, rowsOf(`"input": "Q#"`, rows))
	}
	checkReadings(t, map[string]reading{
		"Inspect": {
			content: baseline("inspect", `"match.accuracy.mean": 1, "match.I": 0, "match.lower": 0.8, "judge.mean": 4`,
				`"metrics": {"match.accuracy.mean": 1}`),
			metrics: numbers{"match.accuracy": 1, "judge.mean": 4}, scores: scored{"match.accuracy": {1}},
		},
		"promptfoo": {
			content: baseline("promptfoo", `"facts": 0.75, "cost": 1, "overall": 12, "f1": 0.4`,
				`"metrics": {"facts": 2, "cost": 1}`, `"metrics": {"facts": 1, "cost": 1}`),
			metrics: numbers{"facts": 0.75, "cost_check": 1, "f1": 0.4}, scores: scored{"facts": {1, 0.5}},
		},
		"azure-ai-evaluation": {
			content: baseline("azure-ai-evaluation", `"tone": 1, "tone.passed": 1, "tone.pass_rate": 1`),
			metrics: numbers{"tone": 1},
		},
	})
}
