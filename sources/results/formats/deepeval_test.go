package formats

import (
	"fmt"
	"testing"

	"github.com/agentops/agentops/evals"
)

func deepEvalFile(cases ...string) string {
	return fmt.Sprintf(`{"testCases": [%s], "testPassed": 1, "metricsScores": [{"metric": "Tone", "scores": [0.123]}]}`,
		rowsOf(`"input": "Q#"`, cases))
}

func tone(score float64) string {
	return fmt.Sprintf(`{"name": "Tone", "threshold": 0.5, "score": %v, "success": %t}`, score, score >= 0.5)
}

func TestDeepEvalReadings(t *testing.T) {
	const failing, passing = `"actualOutput": "Hi", "success": false, `, `"actualOutput": "Hi", "success": true, `
	const timedOut = `{"name": "Bias", "success": false, "error": "Timed out"}`
	spans := `"trace": {"llmSpans": [{"metricsData": [` + tone(0.5) + `]}, {"metricsData": [` + tone(1) + `]}]}`
	checkReadings(t, map[string]reading{
		"flaky and skipped cases": {
			content: deepEvalFile(passing+`"metricsData": [`+tone(1)+`]`,
				failing+`"flaky": true, "metricsData": [`+tone(0)+`]`, passing+`"metricsData": []`,
				failing+`"metricsData": []`),
			metrics: numbers{"Tone": 1, evals.PassRate: 1}, scores: scored{evals.PassRate: {1, nan, nan, nan}},
			rows: "....",
		},
		"whose failure it is": {
			content: deepEvalFile(failing+`"metricsData": [`+tone(1)+`,`+timedOut+`]`,
				failing+`"metricsData": [`+tone(0)+`,`+timedOut+`]`,
				`"success": false, "metricsData": [{"name": "Tone", "error": "'actual_output' cannot be None"}]`,
				`"success": true, "metricsData": [], "trace": {"status": "ERRORED"}`),
			rows: "eeaa", scores: scored{evals.PassRate: {nan, 0, 0, 0}},
		},
		"two metrics of one name": {
			content: deepEvalFile(`"metricsData": [` + tone(1) + `,` + tone(0.25) + `]`),
			metrics: numbers{"Tone": 1, "Tone #2": 0.25},
		},
		"a metric of spans": {
			content: deepEvalFile(spans), scores: scored{"Tone": {0.75}}, lower: map[string]bool{"Tone": false},
		},
		"a metric of spans and of cases": {
			content: deepEvalFile(spans + `, "metricsData": [` + tone(0) + `]`),
			metrics: numbers{"Tone": 0, "Tone (spans)": 0.75},
		},
		"a conversation": {
			content: `{"conversationalTestCases": [{"success": true, "turns": [{"role": "user", "content": "Hi"}]}]}`,
			scores:  scored{evals.PassRate: {1}},
		},
	})
}

func TestDeepEvalCasesInEachOutput(t *testing.T) {
	want := wholeCase{
		Tags: "tag=smoke topic=orders", Tokens: 42, Cost: 0.5,
		Setup: evals.Setup{Model: "small", Prompt: "Be brief.", EvaluatorModel: "big"},
		Detail: evals.Detail{
			ID: "town", Input: "Where?", Expected: "Oslo", Answer: "Bergen", ToolCalls: lookUp(),
			Reasons: []evals.Reason{{Metric: "Truth", Text: "Another town.", Failed: true}},
		},
	}
	checkWholeCase(t, want, parseOne(t, `{"testCases": [{"name": "town", "input": "Where?", "actualOutput": "Bergen",
		"expectedOutput": "Oslo", "tags": ["smoke"], "metadata": {"topic": "orders"}, "tokenCost": 0.5,
		"toolsCalled": [{"name": "look_up", "inputParameters": {"order": 7}}],
		"trace": {"llmSpans": [{"inputTokenCount": 30, "outputTokenCount": 12}]},
		"metricsData": [{"name": "Truth", "score": 0, "success": false, "reason": "Another town.",
		"evaluationModel": "big", "evaluationCost": 9, "inputTokenCount": 900}]}],
		"hyperparameters": {"Model": "small", "Prompt Template": "Be brief."}}`))

	want = wholeCase{Tags: "topic=orders", Detail: evals.Detail{Input: "Where?", Answer: "Bergen"}}
	returned := parseOne(t, `{"test_results": [{"name": "test_case_0", "success": true, "input": "Where?",
		"metrics_data": [{"name": "Truth", "score": 1, "error": null}], "actual_output": "Bergen", "turns": null,
		"additional_metadata": {"topic": "orders"}}], "confident_link": null}`)
	checkWholeCase(t, want, returned)
	same(t, evals.Completeness{Rows: 1}, returned.Completeness())
}
