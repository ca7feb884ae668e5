package formats

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
)

// azureFile takes "@" for "outputs.".
func azureFile(metrics string, rows ...string) string {
	content := fmt.Sprintf(`{"rows": [%s], "metrics": {%s}}`, rowsOf(`"inputs.query": "Q#"`, rows), metrics)
	return strings.ReplaceAll(content, `"@`, `"outputs.`)
}

func TestAzureReadings(t *testing.T) {
	checkReadings(t, map[string]reading{
		"a grader's twins": {
			content: azureFile(`"tone.pass_rate": 0.5`,
				`"@tone.tone_result": "pass", "@tone.passed": true, "@tone.score": 1, "@tone.row_missing": false`,
				`"@tone.passed": false, "@tone.score": 0.5, "@tone.row_missing": false`),
			metrics: numbers{"tone": 0.75, evals.PassRate: 0.5}, scores: scored{evals.PassRate: {1, 0}},
		},
		"a label against its score": {
			content: azureFile("", `"@m.meteor_score": 0.9, "@m.meteor_result": "fail", "@m.meteor_threshold": 0.5`,
				`"@m.meteor_score": 0.4, "@m.meteor_result": "fail", "@m.meteor_threshold": 0.5`),
			scores: scored{evals.PassRate: {1, 0}}, lower: map[string]bool{},
		},
		"directions and counters": {
			content: azureFile("", `"@d.gaps": 0.1, "@d.gaps_higher_is_better": false,
			"@d.total_retrieved_documents": 5,
				"@d.drift": 0.9, "@d.drift_result": "fail", "@d.drift_threshold": 0.5`),
			metrics: numbers{"gaps": 0.1, "drift": 0.9, evals.PassRate: 0},
			lower:   map[string]bool{"gaps": true, "drift": true},
		},
		"whose failure it is": {
			content: azureFile(`"a.fluency": 2`,
				`"@a.fluency": 4, "@a.fluency_result": "pass"`,
				`"@a.fluency": NaN, "@a.fluency_result": "fail"`,
				`"@a.fluency": 0, "@a.fluency_result": "fail", "@a.fluency_status": "error"`,
				`"@g.score": 0, "@g.passed": false, "@g.sample": {"error": {"message": "429"}}`,
				`"@a.fluency": 0, "@a.error_message": "429"`,
				`"@a.fluency": 0, "@a.fluency_result": "fail", "@a.fluency_status": "skipped"`,
				`"@response": NaN, "@a.fluency": NaN`,
				`"@response": "Hi"`),
			rows: ".eeee.ae", metrics: numbers{"fluency": 4, evals.PassRate: 1},
		},
		"the target's time comes before an evaluator's": {
			content: azureFile("", `"@judge.latency": 9, "@latency": 2`, `"@ops.client-run-duration-in-seconds": 3,
				"@ops.server-run-duration-in-seconds": 1`),
			latency: []float64{2, 3},
		},
	})
}

func TestAzureCases(t *testing.T) {
	const call = `{"role": "assistant", "content": [{"type": "tool_call", "name": "look_up",
	"arguments": {"order": 7}}]}`
	const turns = call + `, {"role": "assistant", "content": "Bergen"}`
	want := wholeCase{
		Tags: "topic=orders", Tokens: 42, Cost: 0.5, Setup: evals.Setup{EvaluatorModel: "big"},
		Detail: evals.Detail{
			ID: "town", Input: "Where?", Expected: "Oslo", Answer: "Bergen", ToolCalls: lookUp(),
			Reasons: []evals.Reason{{Metric: "similarity", Text: "Another town.", Failed: true}},
		},
	}
	for name, cells := range map[string]string{
		"a query":        `"inputs.query": "Where?", "inputs.response": [` + turns + `]`,
		"a conversation": `"inputs.conversation": {"messages": [{"role": "user", "content": "Where?"}, ` + turns + `]}`,
	} {
		content := `{"rows": [{"inputs.id": "town", "inputs.topic": "orders", "inputs.ground_truth": "Oslo",
		` + cells + `,
			"@s.similarity": 1, "@s.similarity_result": "fail", "@s.similarity_reason": "Another town.",
			"@s.similarity_model": "big", "@s.similarity_total_tokens": 900, "@cost": 0.5,
			"@operational_metrics.prompt-tokens": 30, "@operational_metrics.completion-tokens": 12}]}`
		t.Run(name, func(t *testing.T) {
			checkWholeCase(t, want, parseOne(t, strings.ReplaceAll(content, `"@`, `"outputs.`)))
		})
	}
}

func TestAzureRowsAlone(t *testing.T) {
	const row = `{"inputs.query": "Q", "outputs.a.fluency": 4, "outputs.a.gpt_fluency": 4,
	"outputs.a.fluency_threshold": 3}`
	want := reading{metrics: numbers{"fluency": 4}, rows: ".."}
	for _, content := range []string{row + "\n" + row, "[" + row + "," + row + "]"} {
		checkReading(t, want, parseOne(t, content))
	}
	const sheet = "inputs.query;outputs.a.fluency;outputs.a.fluency_threshold\nWhy?;4,5;3\nHow?;;3\nTotal;4,5;6\n"
	checkReading(t, reading{metrics: numbers{"fluency": 4.5}, rows: ".e"}, oneRun(t, "a.csv", sheet))
}
