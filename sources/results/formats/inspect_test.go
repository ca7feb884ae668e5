package formats

import (
	"archive/zip"
	"fmt"
	"testing"

	"github.com/agentops/agentops/evals"
)

func inspectFile(results string, samples ...string) string {
	return fmt.Sprintf(`{"status": "success", "eval": {"task": "t", "model": "m"}, "results": {%s}, "samples": [%s]}`,
		results, rowsOf(`"uuid": "#"`, samples))
}

// epochs gives a sample for each text, with an epoch for each letter of it.
func epochs(grades ...string) (samples []string) {
	for id, letters := range grades {
		for _, grade := range letters {
			samples = append(samples, fmt.Sprintf(`"id": %d, "input": "Q%[1]d", "metadata": {"odd": %t},
				"scores": {"match": {"value": "%c"}}`, id, id%2 == 1, grade))
		}
	}
	return samples
}

func matchScore(reducer, metrics string) string {
	return fmt.Sprintf(`"scores": [{"name": "match", "scorer": "match", "reducer": %q, "metrics": {%s}}]`, reducer,
		metrics)
}

func TestInspectReducers(t *testing.T) {
	for reducer, want := range map[string][]float64{
		"max": {1, 1, 0}, "median": {1, 0, 0}, "mode": {1, 0, 0}, "at_least_2": {1, 0, 0},
		"pass_at_2": {1, 2.0 / 3, 0}, "pass_k_2": {1.0 / 3, 0, 0},
	} {
		mean, _ := evals.Mean(want)
		name := "match.accuracy." + reducer
		content := inspectFile(matchScore(reducer, fmt.Sprintf(`"accuracy": {"value": %v}`, mean)), epochs("ICC",
			"ICI", "III")...)
		checkReadings(t, map[string]reading{reducer: {
			content: content, metrics: numbers{name: mean}, lower: map[string]bool{name: false},
			scores: scored{name: {want[0], nan, nan, want[1], nan, nan, want[2], nan, nan}},
		}})
	}
}

func TestInspectMetrics(t *testing.T) {
	const grouped = `"group": "grouped", "params": {"group_key": "odd", "metric": {"name": "inspect_ai/%s"}}`
	number := func(value int) string { return fmt.Sprintf(`"scores": {"match": {"value": %d}}`, value) }
	checkReadings(t, map[string]reading{
		"the default reducer has no name": {
			content: inspectFile(matchScore("mean", `"accuracy": {"value": 0.75}`), epochs("CI", "C")...),
			metrics: numbers{"match.accuracy": 0.75}, scores: scored{"match.accuracy": {1, 0, 1}},
		},
		"spreads, categories, counts and sums": {
			content: inspectFile(matchScore("", `"accuracy": {"value": 0.667}, "stderr2": {"value": 0.1},
				"noise": {"name": "inspect_ai/bootstrap_stderr", "value": 0.1}, "lower": {"group": "ci", "value": 0.2},
				"I": {"value": 0.3}, "rude": {"group": "frequency", "value": 0.1}, "n_correct": {"value": 2},
				"solved": {"value": 2}, "f1": {"value": 0.4}`), epochs("C", "C", "I")...),
			metrics: numbers{"match.accuracy": 0.667, "match.f1": 0.4}, scores: scored{"match.f1": nil},
		},
		"categories alone": {
			content: inspectFile(matchScore("", `"C": {"group": "frequency", "value": 0.5}`), epochs("C", "I")...),
			metrics: numbers{"match.mean": 0.5},
		},
		"a percentage": {
			content: inspectFile(matchScore("", `"percent": {"value": 50}`), epochs("C", "I")...),
			scores:  scored{"match.percent": {100, 0}},
		},
		"marks of 1 to 5 as a share": {
			content: inspectFile(matchScore("", `"mean": {"value": 0.75}`), number(5), number(3)),
			scores:  scored{"match.mean": {1, 0.5}},
		},
		"labels that only the task can value": {
			content: inspectFile(matchScore("", `"accuracy": {"value": 0.5}`), epochs("A", "B")...),
			metrics: numbers{"match.accuracy": 0.5}, scores: scored{"match.accuracy": nil},
		},
		"groups": {
			content: inspectFile(matchScore("", fmt.Sprintf(`"True": {"name": "True", "value": 0, %s},
				"all": {"name": "all", "value": 0.667, %[1]s}, "all2": {"name": "all", "value": 0.3, %s}`,
				fmt.Sprintf(grouped, "accuracy"), fmt.Sprintf(grouped, "stderr"))), epochs("C", "I", "C")...),
			metrics: numbers{"match.True": 0, "match.all": 0.667},
			scores:  scored{"match.True": {nan, 0, nan}, "match.all": {1, 0, 1}},
		},
		"two scorers with one key": {
			content: inspectFile(`"scores": [{"name": "ok", "scorer": "a", "metrics": {"mean": {"value": 0}}},
				{"name": "ok", "scorer": "b", "metrics": {"mean": {"value": 1}}}]`,
				`"scores": {"a": {"value": {"ok": 0}}, "b": {"value": {"ok": 1}}}`,
				`"scores": {"a": {"value": NaN}, "b": {"value": {"ok": 1}}}`),
			metrics: numbers{"a.ok.mean": 0, "b.ok.mean": 1}, scores: scored{"a.ok.mean": {0, -1}, "b.ok.mean": {1, 1}},
		},
	})
}

func TestInspectFailuresAndTime(t *testing.T) {
	checkReadings(t, map[string]reading{
		"a grade that was not found": {
			content: inspectFile(matchScore("", `"accuracy": {"value": 0.5}`), `"scores": {"match": {"value": "C"}}`,
				`"scores": {"match": {"value": "I", "explanation": "Grade not found in model output: hm"}}`),
			metrics: numbers{"match.accuracy": 1}, rows: ".e",
		},
		"errors of solvers and of scorers": {
			content: inspectFile("", `"error": {"message": "503", "traceback": "state = await plan(state)"}`,
				`"error": {"message": "503", "traceback": "score_result = await scorer("}`,
				`"events": [{"event": "span_begin", "name": "scorers"}], "error": {"message": "503"}`,
				`"scores": {"first": {"value": 1}}, "error": "503"`),
			rows: "aeee",
		},
		"epochs that were skipped on purpose": {
			content: inspectFile(`"total_samples": 4, "completed_samples": 1, "early_stopping": {"early_stops": [{},
			{}]}`,
				epochs("C")...),
			rows: ".a",
		},
		"waiting, scoring and the cache": {
			content: inspectFile("", `"total_time": 40`, `"total_time": 40, "working_time": 2`,
				`"working_time": 9, "events": [{"event": "span_begin", "name": "scorers", "working_start": 3}]`,
				`"working_time": 0.1, "events": [{"event": "model", "cache": "read"}]`),
			latency: []float64{40, 2, 3, nan}, rows: "...c",
		},
	})
}

func TestInspectVariantsAreSeriesOfTheirOwn(t *testing.T) {
	for task, want := range map[string]string{
		`"task_args": {}`: "t",
		`"task_args": {"tone": "dry", "k": 2, "seed": 7, "x": null}`:    "t [k=2, tone=dry]",
		`"task_args": {"tone": "dry"}, "task_args_passed": {}`:          "t",
		`"task_args": {"data": "/ci/7/a.csv"}`:                          "t [data=a.csv]",
		`"solver": "agents/react", "solver_args": {"tools": ["shell"]}`: `t [solver=react, tools=["shell"]]`,
	} {
		same(t, want, parseOne(t, `{"eval": {"task": "t", `+task+`}}`).Dataset)
	}
}

func TestInspectCasesInEachOutput(t *testing.T) {
	const header = `"status": "success",
		"eval": {"task": "t", "model": "small", "revision": {"commit": "abc1234"}},
		"plan": {"steps": [{"params": {"template": "Be brief."}}, {"params": {}}]},
		"results": {"scores": [{"name": "model_graded_qa", "scorer": "model_graded_qa", "params": {"model": "small"}}]}`
	const summary = `"id": "town", "epoch": 1, "input": "Where?", "target": "Oslo", "metadata": {"topic": "orders"},
		"working_time": 9, "model_usage": {"small": {"total_tokens": 100, "total_cost": 1}}`
	const whole = `{` + summary + `, "messages": [{"role": "assistant", "content": "",
		"tool_calls": [{"function": "look_up", "arguments": {"order": 7}}]}],
		"output": {"choices": [{"message": {"role": "assistant", "content": "Bergen"}}]},
		"scores": {"model_graded_qa": {"value": "I", "answer": "B", "explanation": "Another town."}},
		"events": [{"event": "model"}, {"event": "span_begin", "name": "scorers", "working_start": 2},
		{"event": "model", "output": {"usage": {"total_tokens": 60, "total_cost": 0.75}}}]}`
	want := wholeCase{
		Tags: "topic=orders", Tokens: 40, Cost: 0.25, Commit: "abc1234",
		Setup: evals.Setup{Model: "small", Prompt: "Be brief.", EvaluatorModel: "small"},
		Detail: evals.Detail{
			ID: "town", Input: "Where?", Expected: "Oslo", Answer: "Bergen", ToolCalls: lookUp(),
			Reasons: []evals.Reason{{Metric: "model_graded_qa", Text: "Another town.", Failed: true}},
		},
	}
	summaries := `[{` + summary + `, "scores": {"model_graded_qa": {"value": "I", "explanation": "Another..."}}}]`
	for name, content := range map[string]string{
		"JSON": `{` + header + `, "samples": [` + whole + `]}`,
		"zip": zipOf(t, zip.Deflate, "header.json", `{`+header+`}`, "summaries.json", summaries,
			"samples/town_epoch_1.json", whole),
	} {
		t.Run(name, func(t *testing.T) {
			run := parseOne(t, content)
			checkWholeCase(t, want, run)
			same(t, []float64{2}, run.Rows.Latency)
		})
	}
}
