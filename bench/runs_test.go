//go:build linux

package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

// A layout is one runner's file. Its head takes the time, and a row its number, a score of 4 or 5, and a text.
// Its tail takes the mean score and the number of rows.
type layout struct{ runner, head, row, tail string }

var agentOps = layout{"agentops",
	`{"version": 1, "finished_at": "%[1]s", ` +
		`"target": {"kind": "foundry_prompt", "raw": "support:3", "name": "support", "version": "3"},
  "dataset_path": "data.jsonl", "rows": [`, `
    {
      "row_index": %[1]d,
      "input": "Question %[1]d?",
      "response": "%[3]s",
      "context": "%[3]s",
      "latency_seconds": 1.25,
      "metrics": [
        {
          "name": "groundedness",
          "value": %[2]d,
          "error": null,
          "reason": "%[3]s"
        }
      ],
      "error": null
    }`,
	`], "aggregate_metrics": {"groundedness": %[1]g}, "summary": {"items_total": %[2]d, "overall_passed": true}}`}

var promptfoo = layout{"promptfoo", `{"evalId": "e", "results": {"version": 3, "timestamp": "%[1]s", ` +
	`"prompts": [{"label": "support", "provider": "echo"}], "results": [`,
	`{"promptIdx": 0, "testIdx": %[1]d, "vars": {"q": "Question %[1]d?"}, "prompt": {"raw": "%[3]s"}, ` +
		`"response": {"output": "%[3]s"},
		"gradingResult": {"pass": true, "reason": "%[3]s"}, "success": true, "score": 1, ` +
		`"namedScores": {"groundedness": %[2]d}, "latencyMs": 900, "failureReason": 0}`,
	`], "stats": {"successes": %[2]d, "failures": 0, "errors": 0}}, "config": {"description": "support"}}`}

var otherRunners = []layout{
	{"azure-ai-evaluation", `{"studio_url": "%[1]s", "rows": [`,
		`{"inputs.query": "Question %[1]d?", "inputs.response": "%[3]s", "inputs.context": "%[3]s", ` +
			`"outputs.judge.groundedness": %[2]d,
		"outputs.judge.groundedness_reason": "%[3]s", "outputs.judge.groundedness_result": "pass"}`,
		`], "metrics": {"judge.groundedness": %[1]g}}`},
	promptfoo,
	{"inspect", `{"version": 2, "status": "success", ` +
		`"eval": {"task": "support", "model": "mock/model", "created": "%[1]s"}, "samples": [`,
		`{"id": %[1]d, "epoch": 1, "input": "Question %[1]d?", "messages": [{"content": "%[3]s"}, {"content": "%[3]s"}],
		"scores": {"judge": {"value": %[2]d, "explanation": "%[3]s"}}, "total_time": 1.25}`,
		`], "results": {"total_samples": %[2]d, "completed_samples": %[2]d, ` +
			`"scores": [{"name": "judge", "scorer": "judge", "metrics": {"mean": {"value": %[1]g}}}]}}`},
	{"deepeval", `{"identifier": "%[1]s", "testCases": [`,
		`{"name": "case", "order": %[1]d, "input": "Question %[1]d?", "actualOutput": "%[3]s", ` +
			`"context": ["%[3]s"], "success": true,
		"metricsData": [{"name": "Faithfulness", "score": 0.%[2]d5, "threshold": 0.4, ` +
			`"success": true, "reason": "%[3]s"}]}`,
		`], "testPassed": %[2]d, "testFailed": 0}`},
}

// storeRun writes a run whose rows have about 1.3 kB each. Its scores are seeded by its age.
func (p project) storeRun(name string, l layout, hoursAgo, rows int) {
	random := rand.New(rand.NewPCG(uint64(hoursAgo), 1))
	text := strings.Repeat(`Le colis est \"parti\" lundi;\n a refund takes five days, 退款. `, 6)
	when := time.Now().UTC().Truncate(time.Hour).Add(-time.Duration(hoursAgo) * time.Hour)
	p.write(name, func(w io.Writer) {
		fmt.Fprintf(w, l.head, when.Format(time.RFC3339))
		sum := 0
		for row := range rows {
			if row > 0 {
				fmt.Fprint(w, ",")
			}
			score := 4 + random.IntN(2)
			sum += score
			fmt.Fprintf(w, l.row, row, score, text)
		}
		fmt.Fprintf(w, l.tail, float64(sum)/float64(rows), rows)
	})
}

// storeHistory writes runs an hour apart, and the copy in latest/.
func (p project) storeHistory(runs, rows int) {
	for age := range runs {
		p.storeRun(fmt.Sprintf(".agentops/results/run-%d/results.json", age), agentOps, age, rows)
	}
	p.storeRun(".agentops/results/latest/results.json", agentOps, 0, rows)
}
