package formats

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/text"
)

// adk is an .evalset_result.json of Google's Agent Development Kit. Its keys are in snake or camel case.
var adk = Format{
	marks: []string{"eval_set_result_id", "evalSetResultId", "eval_case_results", "evalCaseResults"},
	read: func(d *document) []*evals.Run {
		r := adkReader{collector: newCollector(d.pass), d: d}
		if d.Kind() == jsonscan.String { // many versions save the JSON as one string
			inner := d.Text()
			d.continueIn(func(scan func(*jsonscan.Scanner) error) error {
				return scan(jsonscan.New(strings.NewReader(inner)))
			}, r.readMembers)
		} else {
			r.readMembers()
		}
		return []*evals.Run{r.result()}
	},
}

// isQuotedADK knows the string that such a version saves.
func isQuotedADK(text []byte) bool {
	return slices.ContainsFunc(adk.marks, func(key string) bool { return bytes.Contains(text, []byte(`"`+key+`"`)) })
}

type adkReader struct {
	*collector
	d               *document
	resultID, setID string
	created         float64
}

// adkStatus is ADK's EvalStatus.
type adkStatus int

const (
	adkPassed adkStatus = iota + 1
	adkFailed
	adkNotEvaluated
)

// UnmarshalJSON reads the number that ADK writes, or the name that its ports do.
func (s *adkStatus) UnmarshalJSON(value []byte) error {
	switch strings.ToLower(strings.Trim(string(value), `"`)) {
	case "1", "passed":
		*s = adkPassed
	case "2", "failed":
		*s = adkFailed
	default:
		*s = adkNotEvaluated
	}
	return nil
}

type adkCase struct {
	ID      string      `json:"eval_id,case:ignore"`
	Status  adkStatus   `json:"final_eval_status,case:ignore"`
	Metrics []adkMetric `json:"overall_eval_metric_results,case:ignore"`
	Turns   []struct {
		Actual   adkTurn     `json:"actual_invocation,case:ignore"`
		Expected adkTurn     `json:"expected_invocation,case:ignore"`
		Metrics  []adkMetric `json:"eval_metric_results,case:ignore"`
	} `json:"eval_metric_result_per_invocation,case:ignore"`
}

type adkMetric struct {
	Name      string    `json:"metric_name,case:ignore"`
	Score     *float64  `json:"score"`
	Threshold float64   `json:"threshold"`
	Status    adkStatus `json:"eval_status,case:ignore"`
	Details   struct {
		Rubrics []struct {
			Rationale string  `json:"rationale"`
			Score     float64 `json:"score"`
		} `json:"rubric_scores,case:ignore"`
	} `json:"details"`
}

type adkTurn struct {
	User     adkContent `json:"user_content,case:ignore"`
	Response adkContent `json:"final_response,case:ignore"`
	Steps    struct {
		Calls  []adkCall `json:"tool_uses,case:ignore"`
		Events []struct {
			Content adkContent `json:"content"`
		} `json:"invocation_events,case:ignore"`
	} `json:"intermediate_data,case:ignore"`
}

type adkContent struct {
	Parts []struct {
		Text      string   `json:"text"`
		IsThought bool     `json:"thought"`
		Call      *adkCall `json:"function_call,case:ignore"`
	} `json:"parts"`
	Text string `json:"content"` // in place of parts, in some ports
}

type adkCall struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"args"`
}

func (r *adkReader) readMembers() {
	for name := range r.d.Members() {
		switch string(name) {
		case "eval_set_result_id", "evalSetResultId":
			r.resultID = r.d.Text()
		case "eval_set_id", "evalSetId":
			r.setID = r.d.Text()
		case "creation_timestamp", "creationTimestamp":
			r.created = r.d.Float()
		case "eval_case_results", "evalCaseResults":
			for _, current := range r.d.eachRow() {
				var c adkCase
				r.d.Decode(&c)
				r.readCase(c, current)
				r.add(current)
			}
		}
	}
}

func (r *adkReader) readCase(c adkCase, into *row) {
	detail := c.detail()
	into.ID, into.Input = evals.InputHash([]byte(c.ID)), evals.InputHash([]byte(detail.Input))
	into.Errored = len(c.Turns) == 0 && c.Status == adkFailed // inference failed, so there was nothing to score
	if len(c.Turns) > 0 {
		into.Tools = evals.ToolsHash(detail.ToolCalls)
	}
	for _, metric := range c.Metrics {
		score := evals.Score{Metric: r.Metric([]byte(metric.Name)), Value: math.NaN(), Errored: true}
		if metric.Score != nil && !math.IsNaN(*metric.Score) && metric.Status != adkNotEvaluated {
			score.Value, score.Errored = *metric.Score, false
		}
		into.Scores = append(into.Scores, score)
	}
	switch c.Status {
	case adkPassed:
		r.SetPassed(&into.Row, 1)
	case adkFailed:
		r.SetPassed(&into.Row, 0)
	default:
		into.Ungraded = true
	}
	if into.detail != nil {
		*into.detail = detail
	}
}

// detail takes the input from the expected turns: a simulated user has none, and words its own anew each time.
func (c adkCase) detail() evals.Detail {
	detail := evals.Detail{ID: c.ID}
	var asked []string
	for _, turn := range c.Turns {
		asked = append(asked, turn.Expected.User.text())
		detail.Answer, detail.Expected = turn.Actual.Response.text(), turn.Expected.Response.text()
		detail.ToolCalls = append(detail.ToolCalls, turn.Actual.calls()...)
		for _, metric := range turn.Metrics {
			for _, rubric := range metric.Details.Rubrics {
				reason := evals.Reason{Metric: metric.Name, Text: rubric.Rationale, Failed: rubric.Score == 0}
				detail.Reasons = append(detail.Reasons, reason)
			}
		}
	}
	for _, metric := range c.Metrics {
		if metric.Status == adkFailed && metric.Score != nil {
			score, needed := text.Number(*metric.Score), text.Number(metric.Threshold)
			reason := fmt.Sprintf("%s is %s, and needs %s", metric.Name, score, needed)
			detail.Reasons = append(detail.Reasons, evals.Reason{Metric: metric.Name, Text: reason, Failed: true})
		}
	}
	detail.Input = cmp.Or(strings.TrimSpace(strings.Join(asked, "\n")), c.ID)
	return detail
}

func (c adkContent) text() string {
	var joined strings.Builder
	joined.WriteString(c.Text)
	for _, part := range c.Parts {
		if !part.IsThought {
			joined.WriteString(part.Text)
		}
	}
	return joined.String()
}

func (t adkTurn) calls() (calls []evals.ToolCall) {
	made := t.Steps.Calls
	for _, event := range t.Steps.Events {
		for _, part := range event.Content.Parts {
			if part.Call != nil {
				made = append(made, *part.Call)
			}
		}
	}
	for _, call := range made {
		calls = append(calls, evals.ToolCall{Name: call.Name, Arguments: string(call.Arguments)})
	}
	return calls
}

func (r *adkReader) result() *evals.Run {
	run := &evals.Run{Runner: "adk", Dataset: publicName(datasetName(r.setID)), LowerIsBetter: map[string]bool{}}
	if end := strings.LastIndex(r.resultID, "_"+r.setID+"_"); end > 0 { // APP_SET_TIME
		run.Target.Name = publicName(r.resultID[:end])
		run.Target.Raw = run.Target.Name
	}
	if r.created > 0 && r.created < math.MaxUint32 {
		run.Time = time.UnixMilli(int64(r.created * 1000)).UTC()
	}
	for metric := range r.Rows.Scores {
		run.LowerIsBetter[metric] = false // every metric passes at or above its threshold, hallucinations_v1 too
	}
	return r.finish(run)
}
