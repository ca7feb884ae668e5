package demo

import (
	"bytes"
	"cmp"
	_ "embed"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
)

//go:embed answers.jsonl
var answers []byte

// exchange is a line of answers.jsonl.
type exchange struct {
	Input string `json:"input"`
	Good  reply  `json:"good"`
	Bad   *reply `json:"bad"` // after the prompt's edit; nil if that changes nothing
}

type reply struct {
	Response string   `json:"response"`
	Tools    []string `json:"tools"`
	Fault    string   `json:"fault"` // what the evaluator holds against it
}

// run is a results.json of `agentops eval run`.
type run struct {
	Version  int       `json:"version"`
	Started  time.Time `json:"started_at"`
	Finished time.Time `json:"finished_at"`
	Target   struct {
		Kind    string `json:"kind"`
		Raw     string `json:"raw"`
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"target"`
	Dataset string             `json:"dataset_path"`
	Rows    []row              `json:"rows"`
	Means   map[string]float64 `json:"aggregate_metrics"`
	Summary struct {
		Total   int  `json:"items_total"`
		NoError int  `json:"items_passed_all"`
		Passed  bool `json:"overall_passed"`
	} `json:"summary"`
}

type row struct {
	Index    int     `json:"row_index"`
	Input    string  `json:"input"`
	Response string  `json:"response"`
	Calls    []call  `json:"tool_calls"`
	Latency  float64 `json:"latency_seconds"`
	Scores   []score `json:"metrics"`
}

type call struct {
	Type string `json:"type"`
	Name string `json:"name"`
}

type score struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Reason string  `json:"reason,omitempty"`
}

func runFile(finished time.Time, edited bool) ([]byte, error) {
	r := run{
		Version: 1, Started: finished.Add(-time.Minute), Finished: finished, Dataset: ".agentops/data/support.jsonl",
		Means: map[string]float64{},
	}
	r.Target.Kind, r.Target.Name, r.Target.Version = "foundry_prompt", "shop-support", "3"
	if edited {
		r.Target.Version = "4"
	}
	r.Target.Raw = r.Target.Name + ":" + r.Target.Version
	for line := range bytes.Lines(answers) {
		var e exchange
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, err
		}
		given := e.Good
		if edited && e.Bad != nil {
			given = *e.Bad
		}
		next := newRow(len(r.Rows), e.Input, given, int(finished.Unix()/(24*60*60)))
		for _, s := range next.Scores {
			r.Means[s.Name] += s.Value
		}
		r.Rows = append(r.Rows, next)
	}
	for name := range r.Means {
		r.Means[name] /= float64(len(r.Rows))
	}
	r.Summary.Total, r.Summary.NoError, r.Summary.Passed = len(r.Rows), len(r.Rows), true
	return json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "))
}

// newRow scores a reply. Coherence varies with the day, as an evaluator's grades do, and keeps its mean.
func newRow(index int, input string, given reply, day int) row {
	r := row{Index: index, Input: input, Response: given.Response, Latency: 0.4 + 0.4*float64(len(given.Tools))}
	for _, tool := range given.Tools {
		r.Calls = append(r.Calls, call{"function_call", tool})
	}
	groundedness, coherence := 5.0, 5.0
	if given.Fault != "" {
		groundedness = 1
	}
	if (index+day)%4 == 0 {
		coherence = 4
	}
	r.Scores = []score{
		{"groundedness", groundedness, cmp.Or(given.Fault, "The tools' results support every claim.")},
		{"coherence", coherence, "The answer is clear."},
		{Name: evals.AverageLatency, Value: r.Latency},
	}
	return r
}
