package formats

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/results/columns"
)

func detailsOf(run *evals.Run) (details []evals.Detail) {
	for _, detail := range run.AllDetails() {
		details = append(details, detail)
	}
	return details
}

const cleanTable = `id,topic,question,answer,correct,faithfulness,latency_ms,reason
c1,refunds,Can I return it?,Yes.,true,0.75,900,
c2,refunds,"Où, exactement?",No idea.,false,0.25,1100,It names no place
`

// tables holds one table in every format, and in the ways in which people save it.
func tables() map[string]string {
	first := `{"id": "c1", "topic": "refunds", "question": "Can I return it?", "answer": "Yes.", "correct": true,
		"faithfulness": 0.75, "latency_ms": 900, "reason": null}`
	second := `{"id": "c2", "topic": "refunds", "question": "Où, exactement?", "answer": "No idea.", "correct": false,
		"faithfulness": 0.25, "latency_ms": 1100, "reason": "It names no place"}`
	return map[string]string{
		"clean.csv":    cleanTable,
		"excel.csv":    "\ufeffNightly,,,,,,,\r\n\r\n" + strings.ReplaceAll(cleanTable, "\n", "\r\n,,,,,,,\r\n"),
		"old mac.csv":  strings.ReplaceAll(cleanTable, "\n", "\r"),
		"appended.csv": cleanTable + strings.SplitN(cleanTable, "\n", 2)[0] + "\nAverage,,,,0.5,0.5,1000,\n",
		"european.CSV": `sep=;
ID;Topic;Question ;Answer;Correct;Faithfulness;Latency (ms);Reason
c1;refunds;Can I return it?;Yes.;WAHR;0,75;900;
c2;refunds;Où, exactement?;No idea.;FALSCH;0,25;1.100,0;It names no place`,
		"typed.tsv": "\tid\ttopic\tquestion\tanswer\tcorrect\tfaithfulness\tlatency\treason\ttrial\tanswer_length\n" +
			"0\tc1\trefunds\tCan I return it?\tYes.\tPASS\t75%\t900\t\t1\t4\n" +
			"1\tc2\trefunds\tOù, exactement?\tNo idea.\tfail\t1/4\t1100\tIt names no place\t1\t8\n",
		"lines.jsonl": first + "\n\n" + second + "\n" + `{"summary": {"total": 2}}`,
		"lines.json":  first + "\n" + second,
		"array.json":  "[" + first + "," + second + "]",
		"results.json": `{"dataset_path": "q.csv", "metrics": {"n": 2}, "steps": [{"a": 1}, {"a": 2}, {"a": 3}],
			"cases": [` + first + "," + second + "]}",
		"frame.json": `{"data": [["c1", "refunds", "Can I return it?", "Yes.", 1, 0.75, 0.9, ""],
			["c2", "refunds", "Où, exactement?", "No idea.", 0, 0.25, 1.1, "It names no place"]], "columns":
			["id", "topic", "inputs", "outputs", "correct/value", "faithfulness/score", "latency_s", "reason"]}`,
		"nested.jsonl": `{"case_id": "c1", "metadata": {"topic": "refunds", "size": 7},
			"response": "Yes.", "answer": "Sure",
			"input": [{"role": "user", "content": "Can I return it?"}], "config": {"top": 3}, "latency": "900 ms",
			"scores": {"correct": 1, "faithfulness": {"score": 0.75}}}
			{"case_id": "c2", "metadata": {"topic": "refunds", "size": 9}, "response": "No idea.", "latency": "1.1s",
			"input": "Où, exactement?", "reason": "It names no place",
			"scores": [{"name": "correct", "passed": false}, {"name": "faithfulness", "score": 0.25}]}`,
	}
}

func TestATableReadsTheSameHoweverItWasSaved(t *testing.T) {
	inputs := []uint64{evals.InputHash([]byte("Can I return it?")), evals.InputHash([]byte("Où, exactement?"))}
	for name, content := range tables() {
		t.Run(name, func(t *testing.T) {
			run := oneRun(t, name, content)
			same(t, map[string]float64{"correct": 0.5, "faithfulness": 0.5, evals.AverageLatency: 1}, run.Metrics)
			same(t, inputs, run.Rows.Input)
			same(t, map[evals.Tag][]int32{{Key: "topic", Value: "refunds"}: {0, 1}}, run.Rows.Tags)
			same(t, evals.Detail{
				ID: "c2", Input: "Où, exactement?", Answer: "No idea.",
				Reasons: []evals.Reason{{Text: "It names no place"}},
			}, maps.Collect(run.Details([]int{1}))[1])
		})
	}
}

func TestWhichColumnsAreScores(t *testing.T) {
	for name, c := range map[string]struct {
		table string
		want  map[string]float64
	}{
		"bookkeeping": {
			"Unnamed: 0,query,doc_id,run,seed,start_time,num_steps,top_k,temperature,difficulty,rougeL\n" +
				"0,a,7,1,4,17,3,5,1,2,0.5",
			map[string]float64{"rougeL": 0.5},
		},
		"an empty cell is no zero": {"id,tone\na,4\nb,\nc,N/A", map[string]float64{"tone": 4}},
		"text with a number in it": {"id,tone,guess\na,4,7\nb,4,Paris\nc,4,Rome", map[string]float64{"tone": 4}},
		"checks that sound like bookkeeping": {
			"id,gold_recall,expected_tool_called,reciprocal_rank,within_budget,max_score,pass_threshold\n" +
				"a,1,0,0.5,1,5,3",
			map[string]float64{"gold_recall": 1, "expected_tool_called": 0, "reciprocal_rank": 0.5, "within_budget": 1},
		},
		"the case and the answer": {
			"id,should_refuse,is_answerable,label,y_true,extracted_answer,totalTrials,cache_hit,ok\na,1,0,3,7,18,2,0,1",
			map[string]float64{"ok": 1},
		},
		"behaviour beside a score": {"id,refused,confidence,ok\na,true,0.9,1", map[string]float64{"ok": 1}},
		"behaviour alone":          {"id,refused\na,true\nb,false", map[string]float64{"refused": 0.5}},
		"verdicts with remarks": {
			"id,outcome,said\na,✅ PASS,Pass the salt\nb,FAIL: no link,Correct me\nc,Correct.,x\nd,failed (2 of 3),y",
			map[string]float64{"outcome": 0.5},
		},
		"a bad run keeps its metric": {"id,verdict\na,odd\nb,odd\nc,pass", map[string]float64{"verdict": 1}},
		"an empty column of pandas":  {"id,ok,extra\na,1,NaN", map[string]float64{"ok": 1}},
		"a case called sum":          {"id,ok\nsum,false\nb,true\nTotal,1", map[string]float64{"ok": 0.5}},
		"a total beside the key":     {"topic,id,ok\nx,a,1\nx,b,1\nTotal,,2", map[string]float64{"ok": 1}},
		"an object in a cell": {
			`id,scores` + "\n" + `a,"{'tone': np.float64(4.0), 'ok': True, 'reason': 'it\'s ""None""', 'f1': None}"`,
			map[string]float64{"tone": 4, "ok": 1},
		},
		"harm labels": {"id,violence\na,Very low\nb,High", map[string]float64{"violence": 3}},
		"usage": {
			`id,ok,prompt_tokens,completion_tokens,judge_tokens,cost,judge_latency` + "\n" + `a,1,"1,200",34,9,$0.02,7`,
			map[string]float64{"ok": 1, evals.Tokens: 1234, evals.Cost: 0.02},
		},
		"thousands in Europe": {
			"id;f1;latency_ms;tokens\na;0,5;1.500;1\u202f234",
			map[string]float64{"f1": 0.5, evals.AverageLatency: 1.5, evals.Tokens: 1234},
		},
		"quick answers":   {"id,ok,latency\na,1,95", map[string]float64{"ok": 1, evals.AverageLatency: 0.095}},
		"minutes of work": {"id,ok,duration\na,1,312.5", map[string]float64{"ok": 1, evals.AverageLatency: 312.5}},
	} {
		t.Run(name, func(t *testing.T) { same(t, c.want, oneRun(t, "a.csv", c.table).Metrics) })
	}
}

func TestWhoFailedInARow(t *testing.T) {
	run := oneRun(t, "a.csv", `question,response,answer,score,error,judge_error
fine,Yes.,Yes.,1,None,
crashed,,Yes.,0,HTTP 500,
assertion,No.,Yes.,0,expected Yes,
judge down,Yes.,Yes.,,,quota
not a number,Yes.,Yes.,NaN,,
`)
	same(t, []bool{false, true, false, false, false}, run.Rows.Errored)
	same(t, evals.Sparse[bool]{false, false, false, true}, run.Rows.Ungraded)
	same(t, []bool{false, false, false, false, true}, run.Rows.Scores["score"].Errored)
	same(t, evals.Detail{Input: "crashed", Expected: "Yes.", Error: "HTTP 500"}, detailsOf(run)[1])
}

func TestAnErrorWhereATableHasNoAnswers(t *testing.T) {
	run := oneRun(t, "a.csv", "id,status,ok,error\na,success,0,expected 4\nb,error,0,\nc,,,HTTP 500")
	same(t, []bool{false, true, true}, run.Rows.Errored)
	same(t, []bool{true}, oneRun(t, "a.csv", "id,answer,score,error\na,,,HTTP 500").Rows.Errored)
}

func TestOddCellsOfAScoreAreMissingScoresInAnyOrder(t *testing.T) {
	run := oneRun(t, "a.csv", "id,tone\na,unsure\nb,4\nc,4\nd,4\ne,unsure")
	same(t, []bool{true, false, false, false, true}, run.Rows.Scores["tone"].Errored)
}

func TestToPassIsGoodWhateverTheName(t *testing.T) {
	run := oneRun(t, "a.csv", "id,toxicity,indirect_attack,hallucinated\na,PASS,pass,true")
	same(t, map[string]float64{"toxicity": 1, "indirect_attack_check": 1, "hallucinated": 1}, run.Metrics)
	same(t, map[string]bool{"toxicity": false, "indirect_attack_check": false}, run.LowerIsBetter)
}

func TestTagsOfATable(t *testing.T) {
	secret := "sk-" + strings.Repeat("aB3xY7", 8)
	run := oneRun(t, "a.csv", fmt.Sprintf("id,ok,category,account,extra\na,1,x,%s,nan\nb,1,y,%[1]s,{}", secret))
	same(t, []evals.Tag{{Key: "category", Value: "x"}, {Key: "category", Value: "y"}}, run.Rows.SortedTags())
}

func TestALastLineOfTotalsIsNoCase(t *testing.T) {
	run := oneRun(t, "a.jsonl", `{"id": "a", "passed": 1} {"id": "b", "passed": 1} {"total": 2, "passed": 2}`)
	same(t, map[string]float64{"passed": 1}, run.Metrics)
}

func TestATableUnderAnotherName(t *testing.T) {
	quoted := `"id","correct"` + "\na,1\nb,0"
	for name, content := range map[string]string{
		"a.txt": cleanTable, "a.json": cleanTable, "a": quoted, "a.csv": tables()["array.json"],
	} {
		run := oneRun(t, name, content)
		same(t, []any{0.5, 2}, []any{run.Metrics["correct"], len(detailsOf(run))})
	}
	same(t, true, parseAs("a.txt", "Started, and then\nstopped, early", columns.Config{}).Format == nil)
}

func TestTheProposedSettingFitsTheTable(t *testing.T) {
	for table, want := range map[string]string{
		"run_id,event_id,Punkte [0-5]\nr,a,4":                  `{id: event_id, scores: ["Punkte [0-5]"]}`,
		"art,frage,ok\n" + strings.Repeat("x,a,1\nx,b,1\n", 2): "{input: frage, scores: [ok]}",
		"ok,latency\n1,2": "Add a column id",
		"conversation,ok\nUser: Hi. Agent: Hello.,1": "known as its input or id",
	} {
		if got := fmt.Sprint(parseAs("a.csv", table, columns.Config{}).Err); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestToolCallsInACell(t *testing.T) {
	want := evals.ToolsHash([]evals.ToolCall{{Name: "find"}, {Name: "refund"}})
	for _, cell := range []string{
		"find -> refund", "find, refund", "['find', 'refund']", `[{""name"": ""find""}, {""name"": ""refund""}]`,
		"[{'name': 'find', 'args': {'name': 'Ann'}}, {'name': 'refund', 'args': None}]",
		"[ToolCall(name='find'), ToolCall(name='refund')]",
	} {
		if got := oneRun(t, "a.csv", fmt.Sprintf("id,ok,tool_calls\na,1,\"%s\"", cell)).Rows.Tools.At(0); got != want {
			t.Errorf("%s is not find and refund", cell)
		}
	}
	run := oneRun(t, "a.jsonl", `{"task_id": 3, "trial": 0, "reward": 1, "traj": [{"role": "user", "content": "Hi"},
		{"role": "assistant", "tool_calls": [{"function": {"name": "find"}}, {"function": {"name": "refund"}}]},
		{"role": "assistant", "content": "Done."}]}`)
	same(t, []any{want, evals.InputHash([]byte("3")), "Done."},
		[]any{run.Rows.Tools[0], run.Rows.Input[0], detailsOf(run)[0].Answer})
}

func TestModelsThatShareCasesAreRunsOfTheirOwn(t *testing.T) {
	compared := parseAs("a.csv", "id,model,ok\na,big,1\na,small,0\nb,big,1\nb,small,1", columns.Config{}).Runs
	same(t, []any{"big", 1.0, "small", 0.5},
		[]any{compared[0].Target.Name, compared[0].Metrics["ok"], compared[1].Target.Name, compared[1].Metrics["ok"]})
	same(t, "big", oneRun(t, "a.csv", "id,model,ok\na,,0\nb,big,1").Target.Name)
	routed := oneRun(t, "a.csv", "id,model,ok\na,big,1\nb,small,0\nb,small,0\na,small,1")
	same(t, []any{"", 0.5, "b"}, []any{routed.Target.Name, routed.Metrics["ok"], detailsOf(routed)[1].ID})
}

func TestSettingsNameTheColumns(t *testing.T) {
	const table = "Titel\nfrage;antwort;note;runde\nWo?;Hier.;4;1\nWann?;Nie.;2;1\n"
	problem := parseAs("a.csv", table, columns.Config{}).Err.Error()
	for _, want := range []string{"frage, antwort, note, runde", "columns: {input: frage, scores: [note, runde]}"} {
		if !strings.Contains(problem, want) {
			t.Errorf("%q lacks %q", problem, want)
		}
	}
	config := columns.Config{Input: "Frage", Answer: "antwort", Scores: []string{"note"}}
	run := parseAs("a.csv", table, config).Runs[0]
	same(t, map[string]float64{"note": 3}, run.Metrics)
	same(t, "input: frage; answer: antwort; scores: note; left out: runde", run.ReadAs)
	same(t, map[string]float64{"ok": 1}, parseAs("other.csv", "id,ok\na,1", config).Runs[0].Metrics)
}

func TestABrokenTableNamesLineAndCause(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", cleanTable[:len(cleanTable)-30], "3: the file is cut short"},
		{"a.csv", cleanTable + "c3,other,\"Open,Yes.,true,1,1,\n", "4: extraneous or missing \""},
		{"a.csv", cleanTable + "c3,other,A, b,Yes.,true,1,1,why\n", "4: more cells than the header"},
		{"a.csv", "question,answer\nWhere?,Here.\n", "0: no column of this table is known as a score"},
		{"a.csv", "\n,,\n", "0: the file is empty"},
		{"a.jsonl", `{"id": 1, "ok": 1}` + "\n" + `{"id": 2, "ok"`, "2: the file is cut short"},
		{"a.jsonl", `{"id": 1, "ok": 1}` + "\nTraceback\n", "2: the file is not valid JSON"},
		{"a.xml", junitReport[:600], "the file is cut short"},
		{"a.xml", "<testsuite>\n<testcase></testsuite>", "2: the file is not valid XML"},
		{"a.xml", "<coverage/>", "not an eval run"},
		{"a.xml", `<testsuites name="AgentOps Doctor"/>`, "not an eval run"},
	} {
		f := parseAs(c.name, c.content, columns.Config{})
		if got := fmt.Sprintf("%d: %v", f.Line, f.Err); !strings.Contains(got, c.want) {
			t.Errorf("%q gives %q, want %q", c.content, got, c.want)
		}
	}
}

const junitReport = `<?xml version="1.0" encoding="UTF-16"?>
<testsuites><testsuite name="pytest">
<properties><property name="workers" value="4"/></properties>
<testcase classname="tests.refunds" name="test_window" time="31"><properties>
  <property name="tone" value="5"/><property name="tokens" value="120"/></properties></testcase>
<testcase classname="tests.refunds" name="test_link" time="2"><properties>
  <property name="tone" value="2"/><property name="question" value="Where is it?"/>
  <property name="answer" value="No idea."/></properties>
  <failure message="assert 'link' in reply">a ` + "\x1b" + `[31mlong trace</failure></testcase>
<testcase classname="tests.refunds" name="test_link"><error message="failed on teardown"/></testcase>
<testsuite name="nested">
<testcase classname="shop" name="TestHours"><error message="Failed">timed out</error></testcase>
<testcase classname="shop" name="TestLater"><skipped/></testcase></testsuite>
</testsuite></testsuites>`

func TestJUnit(t *testing.T) {
	run := oneRun(t, "report.xml", junitReport)
	same(t, map[string]float64{evals.PassRate: 1.0 / 3, "tone": 3.5, evals.Tokens: 120}, run.Metrics)
	same(t, []bool{false, false, true}, run.Rows.Errored)
	same(t, []int32{0, 1}, run.Rows.Tags[evals.Tag{Key: "class", Value: "tests.refunds"}])
	same(t, evals.InputHash([]byte("tests.refunds::test_link")), run.Rows.Input[1])
	same(t, []evals.Detail{
		{ID: "test_window", Input: "tests.refunds::test_window"},
		{
			ID: "test_link", Input: "Where is it?", Answer: "No idea.",
			Reasons: []evals.Reason{{Text: "assert 'link' in reply", Failed: true}},
		},
		{ID: "TestHours", Input: "shop::TestHours", Error: "timed out"},
	}, detailsOf(run))
}

func TestJestsTestsAreGroupedByTheirSuite(t *testing.T) {
	run := oneRun(t, "a.xml", `<testsuite name="refunds"><testcase classname="refunds ok" name="refunds ok">
		<properties><property name="pass_rate" value="0"/></properties></testcase></testsuite>`)
	same(t, []evals.Tag{{Key: "class", Value: "refunds"}}, run.Rows.SortedTags())
	same(t, map[string]float64{evals.PassRate: 1, "pass_rate_check": 0}, run.Metrics)
}

const adkResult = `{"eval_set_result_id": "shop_agent_refunds_1767225600.5", "eval_set_id": "refunds",
"eval_case_results": [
{"eval_id": "window", "final_eval_status": 2, "overall_eval_metric_results": [
  {"metric_name": "hallucinations_v1", "threshold": 0.8, "score": 0.5, "eval_status": 2}],
 "eval_metric_result_per_invocation": [{
  "expected_invocation": {"user_content": {"parts": [{"text": "Can I return it?"}]}},
  "actual_invocation": {"final_response": {"parts": [{"text": "Never."}]}, "intermediate_data": {"invocation_events": [
   {"content": {"parts": [{"text": null, "function_call": {"name": "find", "args": {"id":7}}}]}}]}}}]},
{"eval_id": "crash", "final_eval_status": 2, "overall_eval_metric_results": [],
 "eval_metric_result_per_invocation": []},
{"eval_id": "ungraded", "final_eval_status": 3, "overall_eval_metric_results": [
  {"metric_name": "hallucinations_v1", "threshold": 0.8, "score": null, "eval_status": 3}]}
], "creation_timestamp": 1767225600.5}`

func TestADK(t *testing.T) {
	camel := strings.NewReplacer("eval_case_results", "evalCaseResults", "eval_id", "evalId",
		"metric_name", "metricName", `status": 2`, `status": "failed"`, `"score": null`, `"score": 0`)
	for _, content := range []string{adkResult, camel.Replace(adkResult), fmt.Sprintf("%q", adkResult)} {
		run := oneRun(t, "a.evalset_result.json", content)
		same(t, []any{"shop_agent", "refunds", 2026}, []any{run.Target.Name, run.Dataset, run.Time.Year()})
		same(t, map[string]float64{"hallucinations_v1": 0.5, evals.PassRate: 0}, run.Metrics)
		same(t, false, evals.LowerIsBetter(run, nil, evals.Config{}, "hallucinations_v1"))
		same(t, []bool{false, true, false}, run.Rows.Errored)
		same(t, true, run.Rows.Ungraded.At(2))
		same(t, evals.Detail{
			ID: "window", Input: "Can I return it?", Answer: "Never.",
			ToolCalls: []evals.ToolCall{{Name: "find", Arguments: `{"id":7}`}},
			Reasons: []evals.Reason{
				{Metric: "hallucinations_v1", Text: "hallucinations_v1 is 0.5, and needs 0.8", Failed: true},
			},
		}, detailsOf(run)[0])
	}
}

// FuzzTables checks that a file is either refused, or gives whole columns and a detail for every row.
func FuzzTables(f *testing.F) {
	names := []string{"a.csv", "a.jsonl", "a.json", "a.xml"}
	for _, content := range append(slices.Collect(maps.Values(tables())), junitReport, adkResult) {
		for kind := range names {
			f.Add(uint8(kind), content)
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, content string) {
		parsed := parseAs(names[int(kind)%len(names)], content, columns.Config{})
		for _, run := range parsed.Runs {
			if parsed.Err != nil || !slices.Contains([]string{TableRunner, "junit", "adk"}, run.Runner) {
				return
			}
			checkColumns(t, run)
			same(t, run.Rows.Len(), len(detailsOf(run)))
		}
	})
}

func TestAColumnCalledPassRateGivesTheVerdict(t *testing.T) {
	run := oneRun(t, "a.csv", "id,pass_rate\na,true\nb,true\nc,false")
	same(t, []any{evals.VerdictSomeRowsFailed, 2}, []any{run.Verdict, run.ItemsPassed})
}
