package foundry

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// outputItem is one row of a cloud run.
type outputItem struct {
	Index  any    `json:"datasource_item_id"`
	Status string `json:"status"`
	// Columns are the dataset's, and those in which Foundry stores what the agent did.
	Columns map[string]jsontext.Value `json:"datasource_item"`
	Sample  sample                    `json:"sample"` // the call of the agent
	Results []result                  `json:"results"`
}

// sample is a call of the agent, or of an evaluator's model.
type sample struct {
	Model        string         `json:"model"`
	Error        failure        `json:"error"`
	Output       jsontext.Value `json:"output"`
	Milliseconds *float64       `json:"latency_ms"`
	Usage        struct {
		Tokens *float64 `json:"total_tokens"`
	} `json:"usage"`
}

// failure is an error's code and message. It is empty for the blank error that comes with a call that went well.
type failure string

func (f *failure) UnmarshalJSON(data []byte) error {
	var parts struct {
		Code    jsontext.Value `json:"code"`
		Message jsontext.Value `json:"message"`
	}
	if json.Unmarshal(data, &parts, jsonscan.Lenient()) != nil {
		parts.Message = data // a plain string
	}
	*f = failure(strings.Trim(scan(parts.Code).Text()+": "+scan(parts.Message).Text(), ": "))
	return nil
}

func scan(value jsontext.Value) *jsonscan.Scanner { return jsonscan.New(bytes.NewReader(value)) }

// The columns that mean something, each list best first.
var (
	idColumns       = []string{"id", "case_id", "test_id", "name"}
	inputColumns    = []string{"query", "input", "question", "prompt", "messages"}
	expectedColumns = []string{"expected", "ground_truth"}
	answerColumns   = []string{"sample.output_text", "response"}
	otherColumns    = []string{
		"context", "tool_calls", "tool_definitions", "response_id", "previous_response_id", "conversation_id",
		"agent_id", "agent_name", "agent_version", "trace_id", "span_id",
	}
)

// column returns the first of the columns that has a value.
func (item outputItem) column(names []string) jsontext.Value {
	for _, name := range names {
		if value := item.Columns[name]; len(value) > 0 && value.Kind() != 'n' {
			return value
		}
	}
	return nil
}

// tags are the dataset's further columns, and the members of its metadata.
func (item outputItem) tags() []evals.Tag {
	var tags []evals.Tag
	for _, name := range slices.Sorted(maps.Keys(item.Columns)) {
		among := func(names []string) bool { return slices.Contains(names, name) }
		known := [][]string{idColumns, inputColumns, expectedColumns, answerColumns, otherColumns}
		if slices.ContainsFunc(known, among) || strings.HasPrefix(name, "sample.") {
			continue
		}
		value := scan(item.Columns[name])
		if name != "metadata" {
			tags = append(tags, evals.Tag{Key: name, Value: value.Text()})
			continue
		}
		for member := range value.Members() {
			key := string(member)
			tags = append(tags, evals.Tag{Key: key, Value: value.Text()})
		}
	}
	return tags
}

// detail is the row's text. The input is the question alone, though Foundry stores the answer beside it.
func (item outputItem) detail() evals.Detail {
	var output transcript
	output.read(scan(item.Sample.Output))
	if calls := item.Columns["sample.tool_calls"]; calls != nil {
		var stored transcript
		stored.read(scan(calls))
		output.calls = stored.calls
	}
	detail := evals.Detail{
		ID:        scan(item.column(idColumns)).Text(),
		Input:     string(chat.Input(scan(item.column(inputColumns)))),
		Expected:  scan(item.column(expectedColumns)).Text(),
		Answer:    cmp.Or(scan(item.column(answerColumns)).Text(), output.answer),
		Error:     string(item.Sample.Error),
		ToolCalls: output.calls,
	}
	if detail.Error != "" {
		return detail // the evaluators' reasons are about an empty answer
	}
	for _, r := range item.Results {
		if said := cmp.Or(string(r.failure()), r.Reason); said != "" {
			passed, graded := r.verdict()
			reason := evals.Reason{Metric: item.metricOf(r), Text: said, Failed: graded && !passed && r.failure() == ""}
			detail.Reasons = append(detail.Reasons, reason)
		}
	}
	return detail
}

// metricOf goes by the user's label only where two criteria share a metric, as custom evaluators do.
func (item outputItem) metricOf(r result) string {
	sharesMetric := func(other result) bool { return other.Metric == r.Metric && other.Name != r.Name }
	if slices.ContainsFunc(item.Results, sharesMetric) {
		return evals.MetricName(r.Name)
	}
	return evals.MetricName(cmp.Or(r.Metric, r.Name))
}

// transcript is what an agent's messages hold: its last text, and its calls of tools.
type transcript struct {
	answer string
	calls  []evals.ToolCall
}

// read takes a list of messages, one of them, or a part of one.
func (t *transcript) read(s *jsonscan.Scanner) {
	switch s.Kind() {
	case jsonscan.Array:
		for range s.Elements() {
			t.read(s)
		}
	case jsonscan.Object:
		t.readMessage(s)
	default:
		t.answer = cmp.Or(s.Text(), t.answer)
	}
}

func (t *transcript) readMessage(s *jsonscan.Scanner) {
	var call evals.ToolCall
	before, role := *t, "assistant"
	for name := range s.Members() {
		switch string(name) {
		case "role":
			role = s.Text()
		case "name":
			call.Name = s.Text()
		case "arguments":
			raw := s.Raw()
			call.Arguments = cmp.Or(scan(raw).Text(), string(raw))
		case "content", "text", "tool_calls", "function":
			t.read(s)
		}
	}
	if role != "assistant" {
		*t = before
	} else if call.Name != "" && call.Arguments != "" {
		t.calls = append(t.calls, call)
	}
}
