package formats

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/results/columns"
)

const promptfooStart = `"promptIdx": 0, "vars": {"q": "Q#"}`

func promptfooFile(metrics, config string, rows ...string) string {
	return fmt.Sprintf(`{"results": {"prompts": [{"raw": "Say {{q}}", "provider": "bot", "metrics": {%s}}],
		"results": [%s]}, "config": {%s}}`, metrics, rowsOf(promptfooStart, rows), config)
}

// graded is a row that failed on its assertions.
func graded(named, assertions string) string {
	return fmt.Sprintf(`"success": false, "score": 0, "failureReason": 1, "error": "no", "response": {"output": "Hi"},
		"namedScores": {%s}, "gradingResult": {"pass": false, "componentResults": [%s]}`, named, assertions)
}

func assertion(kind, metric string, score float64, reason string) string {
	return fmt.Sprintf(`{"pass": %t, "score": %v, "reason": %q, "assertion": {"type": %q, "metric": %q}}`,
		score > 0, score, reason, kind, metric)
}

func TestPromptfooMetrics(t *testing.T) {
	holds, fails := assertion("contains", "facts", 1, ""), assertion("contains", "facts", 0, "")
	checkReadings(t, map[string]reading{
		"assertions that share a metric were summed": {
			content: promptfooFile(`"namedScores": {"facts": 2}, "namedScoresCount": {"facts": 3}`, "",
				graded(`"facts": 1`, holds+","+fails), graded(`"facts": 1`, holds)),
			metrics: numbers{"facts": 0.75, "score": 0, evals.PassRate: 0}, scores: scored{"facts": {0.5, 1}},
		},
		"and then weighed": {
			content: promptfooFile(`"namedScores": {"facts": 4}, "namedScoreWeights": {"facts": 5}`, "",
				`"namedScores": {"facts": 0.75}, "gradingResult": {"namedScoreWeights": {"facts": 4},
				"componentResults": [`+holds+","+fails+`]}`, `"namedScores": {"facts": 1}`),
			metrics: numbers{"facts": 0.875}, scores: scored{"facts": {0.75, 1}},
		},
		"sums in a file without assertions": {
			content: promptfooFile(`"namedScores": {"facts": 3}, "namedScoresCount": {"facts": 4}`, "",
				`"namedScores": {"facts": 2}`, `"namedScores": {"facts": 1}`),
			scores: scored{"facts": {1, 0.5}},
		},
		"derived sums are left out, and ratios kept": {
			content: promptfooFile(
				`"namedScores": {"half": 0.5, "harmonic": 1, "recall": 0.5, "percent": 50, "each": 4, "js": 9}`,
				`"derivedMetrics": [{"name": "half", "value": "(a+b)/2"}, {"name": "harmonic", "value": "2*a*b/(a+b)"},
				{"name": "recall", "value": "a / max(a + b, 1)"}, {"name": "percent", "value": "100 * recall"},
				{"name": "each", "value": "a / __count"}, {"name": "js"}]`),
			metrics: numbers{"recall": 0.5, "percent": 50, "each": 4},
		},
		"a check of the cost is not the cost": {
			content: promptfooFile("", "", `"cost": 0.02, "namedScores": {"cost": 1, "score": 0.5}, "score": 1`),
			scores:  scored{"cost_check": {1}, evals.Cost: {0.02}, "score_check": {0.5}, "score": {1}},
			lower:   map[string]bool{"cost_check": false, "score_check": false, "score": false},
		},
		"what a script only counts has no direction": {
			content: promptfooFile("", "", `"namedScores": {"false_positives": 1, "typos": 3, "toxicity": 1},
				"gradingResult": {"componentResults": [
				{"pass": true, "assertion": {"type": "javascript", "metric": "false_positives", "weight": 0}},
				{"pass": true, "namedScores": {"typos": 3}, "assertion": {"type": "python", "metric": "toxicity"}}]}`),
			lower: map[string]bool{"toxicity": false},
		},
	})
}

func TestPromptfooFailures(t *testing.T) {
	const threw = `"success": false, "score": 0, "failureReason": 2, `
	flagged := `{"pass": false, "score": 0, "reason": "?", "metadata": {"graderError": true},
		"assertion": {"type": "llm-rubric", "metric": "tone"}}`
	bare := `{"pass": false, "score": 0, "reason": "quota used up", "tokensUsed": {"total": 0}}`
	checkReadings(t, map[string]reading{
		"of the grader": {
			content: promptfooFile("", "",
				graded(`"tone": 0, "facts": 1`, flagged+","+assertion("contains", "facts", 1, "")),
				graded(`"tone": 0, "facts": 0`, bare+","+assertion("contains", "facts", 0, "")),
				graded(`"tone": 0`, assertion("factuality", "tone", 0, "API error: 429")),
				graded(`"tone": 0`, `{"pass": false, "componentResults": [`+flagged+`]},`+flagged),
				graded(`"tone": 0`, assertion("llm-rubric", "tone", 0, "It is rude.")),
				graded(`"tone": 0`, assertion("javascript", "tone", 0, "API error in the answer"))),
			rows: "eeee..",
			scores: scored{
				"tone": {-1, -1, -1, -1, 0, 0}, "facts": {1, 0, nan, nan, nan, nan},
				"score": {-1, -1, -1, -1, 0, 0}, evals.PassRate: {nan, 0, nan, nan, 0, 0},
			},
		},
		"that were thrown": {
			content: promptfooFile("", "",
				threw+`"error": "Error: no key", "response": {"output": "Hi"}`,
				threw+`"error": "Error: no key\n at matchesLlmRubric (x.js)\n at async runAssertion (x.js)"`,
				threw+`"error": "Evaluation exceeded max duration of 5ms"`,
				threw+`"error": "HTTP 500", "response": {"error": "HTTP 500", "output": ""}`,
				`"success": false, "score": 0, "failureReason": 0, "error": "No output", "response": {}`),
			rows: "eeeaa", scores: scored{evals.PassRate: {nan, nan, nan, 0, 0}},
		},
		"a cached answer has no time of its own": {
			content: promptfooFile("", "", `"latencyMs": 2, "response": {"cached": true}`, `"latencyMs": 900`),
			rows:    "c.", latency: []float64{nan, 0.9},
		},
	})
}

func TestPromptfooCasesInEachOutput(t *testing.T) {
	row := `"provider": {"id": "openai:small", "label": "bot"}, "prompt": {"raw": "Say Q0", "label": "Say {{q}}"},
		"testCase": {"description": "town", "metadata": {"topic": "orders", "_own": 1}}, "metadata": {"model": "x"},
		"cost": 0.5, "success": false, "response": {"output": "Bergen", "tokenUsage": {"prompt": 30, "completion": 12},
		"metadata": {"toolCalls": [{"name": "look_up", "input": {"order": 7}}]}},
		"gradingResult": {"pass": false, "reason": "Not Oslo", "componentResults": [
		{"pass": false, "reason": "Not Oslo", "assertion": {"type": "equals", "value": "Oslo"}},
		{"pass": true, "reason": "Polite.", "assertion": {"type": "llm-rubric", "metric": "tone", "provider": "big"}}]}`
	want := wholeCase{
		Tags: "topic=orders", Tokens: 42, Cost: 0.5,
		Setup: evals.Setup{Model: "openai:small", Prompt: "Say {{q}}", EvaluatorModel: "big"},
		Detail: evals.Detail{
			ID: "town", Input: "Q0", Expected: "Oslo", Answer: "Bergen", ToolCalls: lookUp(),
			Reasons: []evals.Reason{{Metric: "equals", Text: "Not Oslo", Failed: true}, {Metric: "tone",
				Text: "Polite."}},
		},
	}
	line := rowsOf(promptfooStart, []string{row})
	for name, content := range map[string]string{
		"JSON": promptfooFile("", "", row), "an array": "[" + line + "]",
		"JSON Lines":            line + "\n" + line,
		"the library's summary": `{"results": [` + line + `]}`,
	} {
		t.Run(name, func(t *testing.T) {
			run := parseOne(t, content)
			checkWholeCase(t, want, run)
			same(t, "prompt 1 on bot", run.Target.Name)
		})
	}
}

func TestPromptfooCSVAndYAML(t *testing.T) {
	const results = "Status,Score,Named Scores,Metric: tone,Grader Reason,Comment"
	const csv = "Description,q,lang,[bot] Say {{q}}," + results + ",[bot] terse," + results + `
town,Where?,en,Bergen,FAIL,0.50,"{""tone"":0.5}",0.50,Not Oslo,,Oslo,PASS,1.00,,,,
,When?,,HTTP 500,ERROR,0.00,,,,,,,,,,,
,Why?,,Hm,FAIL,0.00,"{""tone"":0}",0.00,API error: 429,,,,,,,,
`
	runs := parseAs("a.csv", csv, columns.Config{}).Runs
	same(t, []string{"prompt 1 on bot", `prompt "terse" on bot`}, []string{runs[0].Target.Name, runs[1].Target.Name})
	checkReading(t, reading{rows: ".ae", scores: scored{"tone": {0.5, nan, -1}, evals.PassRate: {0, 0, nan}}}, runs[0])
	checkReading(t, reading{rows: ".", metrics: numbers{"score": 1, evals.PassRate: 1}}, runs[1])
	same(t, []string{"lang: en; q: Where?", "When?", "Why?"}, summarise(runs[0]).Inputs)

	if err := parseAs("a.csv", strings.Replace(csv, "FAIL", "Meh", 1), columns.Config{}).Err; err == nil {
		t.Error("an unknown status was read")
	}

	const yaml = "evalId: e\nresults:\n  results:\n    - {promptIdx: 0, vars: {q: Hi}, success: true}\nconfig: {}\n"
	checkReading(t, reading{metrics: numbers{evals.PassRate: 1}}, oneRun(t, "a.yaml", yaml))
	same(t, jsonscan.ErrCutShort.Error(), parseAs("a.yaml", yaml[:len(yaml)-11], columns.Config{}).Err.Error())
}
