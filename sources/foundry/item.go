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

// transcript is what the agent said and did.
func (item outputItem) transcript() *chat.Transcript {
	var transcript chat.Transcript
	transcript.Reset(true)
	transcript.ReadMessages(scan(item.Sample.Output))
	transcript.ReadCalls(scan(item.Columns["sample.tool_calls"]))
	transcript.Answer = cmp.Or(chat.Text(scan(item.column(answerColumns))), transcript.Answer)
	return &transcript
}

// detail is the rest of the row's text. The input is the question alone, though Foundry stores the answer beside it.
func (item outputItem) detail() evals.Detail {
	detail := evals.Detail{
		ID:       scan(item.column(idColumns)).Text(),
		Input:    string(chat.Input(scan(item.column(inputColumns)))),
		Expected: chat.Text(scan(item.column(expectedColumns))),
		Error:    string(item.Sample.Error),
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
