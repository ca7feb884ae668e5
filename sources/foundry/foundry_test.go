package foundry

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/evals"
	fake "github.com/agentops/agentops/internal/fakeazure"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/env"
)

var (
	now      = time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)
	helpdesk = evals.Target{Raw: "helpdesk:3", Name: "helpdesk"}

	lastThree = RunsRequest{Target: helpdesk, Lookback: 3}
)

func open(cloud *fake.Azure) *Project {
	project, _ := Open(cloud.Session(), env.Setting{Value: fake.Endpoint}, "")
	return project
}

func read(t testing.TB, cloud *fake.Azure, ids ...string) (sources.Foundry, sources.Status) {
	project := open(cloud)
	return project.Read(t.Context(), func() AgentList {
		return project.Agents(t.Context(), ids, true)
	}, now.AddDate(0, 0, -7))
}

func TestInstructionsAreThoseThatServe(t *testing.T) {
	cloud := fake.New(t)
	routed := func(name, version string) fake.Object {
		agent := fake.Agent(name, "latest")
		agent["agent_endpoint"] = fake.Object{"version_selector": fake.Object{"version_selection_rules": []fake.Object{
			{"agent_version": "3", "traffic_percentage": 10}, {"agent_version": version, "traffic_percentage": 90},
		}}}
		return agent
	}
	cloud.Lists["/agents"] = []fake.Object{
		routed("a", "@latest"), routed("b", "2"), routed("c", "1"), fake.Agent("other", ""),
	}
	cloud.Override("/agents/b/versions/2", fake.Always(fake.OK(fake.Object{
		"definition": fake.Object{"instructions": "older"},
	})))
	project, status := read(t, cloud, "a", "b", "c", "typo")
	agents := project.Agents
	if len(agents) != 3 || agents[0].Instructions.Value != "latest" || agents[1].Instructions.Value != "older" ||
		agents[2].Instructions.Unread == "" {
		t.Errorf("got %+v", agents)
	}
	want := "3 agents in project desk; agent_ids names typo, which the project does not have"
	if status.Detail != want {
		t.Errorf("got %+v", status)
	}
}

func TestOnlyAutomaticEvaluationCounts(t *testing.T) {
	cloud := fake.New(t)
	human, manual := fake.Rule("human", true), fake.Rule("manual", true)
	human["action"], manual["eventType"] = fake.Object{"type": "humanEvaluationPreview"}, "manual"
	cloud.Lists["/evaluationrules"] = []fake.Object{human, manual, fake.Rule("off", false)}
	schedule := func(id, task, trigger string, source fake.Object) fake.Object {
		return fake.Object{"id": id, "enabled": true, "trigger": fake.Object{"type": trigger}, "task": fake.Object{
			"type": task, "evalRun": fake.Object{"data_source": source},
		}}
	}
	cloud.Lists["/schedules"] = []fake.Object{
		schedule("insight", "Insight", "Cron", nil), schedule("once", "Evaluation", "OneTime", nil),
		schedule("all", "Evaluation", "Cron", fake.Object{"type": "azure_ai_traces"}),
		schedule("dataset", "Evaluation", "Cron", fake.Object{
			"type": "jsonl", "source": fake.Object{"type": "file_id"},
		}),
		schedule("model", "Evaluation", "Cron", fake.Object{
			"type": "responses", "source": fake.Object{"type": "file_id"},
		}),
		schedule("target", "Evaluation", "Cron", fake.Object{"target": fake.Object{"name": "a"}}),
		schedule("id", "Evaluation", "Cron", fake.Object{"agent_id": "b:7"}),
		schedule("traces", "Evaluation", "Recurrence", fake.Object{"trace_source": fake.Object{"agent_name": "c"}}),
	}
	project, _ := read(t, cloud)
	want := []sources.EvaluationRule{
		{ID: "watch-off", Agent: "off"}, {ID: "all", Enabled: true}, {ID: "target", Agent: "a", Enabled: true},
		{ID: "id", Agent: "b", Enabled: true}, {ID: "traces", Agent: "c", Enabled: true},
	}
	if diff := cmp.Diff(want, project.Evaluations()); diff != "" {
		t.Error(diff)
	}
}

func TestClassicRunsOfTheWindow(t *testing.T) {
	cloud := fake.New(t)
	run := func(agent, status string, daysAgo int) fake.Object {
		return fake.Object{
			"id": status, "assistant_id": agent, "status": status, "created_at": now.AddDate(0, 0, -daysAgo).Unix(),
		}
	}
	cloud.Lists["/assistants"] = []fake.Object{{"id": "asst_1", "name": nil, "instructions": nil}}
	cloud.Lists["/threads"] = []fake.Object{{"id": "t1"}, {"id": "t2"}, {"id": "deleted"}}
	cloud.Lists["/threads/t1/runs"] = []fake.Object{
		run("asst_1", "failed", 9), run("asst_1", "expired", 1), run("asst_1", "in_progress", 0),
	}
	cloud.Lists["/threads/t2/runs"] = []fake.Object{run("asst_2", "failed", 1), run("asst_1", "completed", 1)}
	project, _ := read(t, cloud)
	want := (sources.Read[sources.RunCounts]{Value: sources.RunCounts{Total: 2, Failed: 1}})
	if project.ClassicRuns != want {
		t.Errorf("got %+v", project.ClassicRuns)
	}
}

func TestCloudRuns(t *testing.T) {
	cloud := fake.New(t)
	cloud.AddRun("retired", "helpdesk", now.AddDate(0, -1, 0), 5, 5)
	for hours := 130; hours > 3; hours-- {
		cloud.AddRun("smoke", "helpdesk", now.Add(-time.Duration(hours)*time.Hour), 5, 5)
	}
	cloud.AddRun("smoke", "helpdesk", now.Add(-3*time.Hour),
		slices.Concat(slices.Repeat([]float64{5}, 100), slices.Repeat([]float64{1}, 150))...)
	cloud.AddRun("smoke", "billing", now.Add(-2*time.Hour), 1)
	cloud.AddRun("smoke", "helpdesk", now, 1)["status"] = "in_progress"
	cloud.AddRun("live", "helpdesk", now, 1)
	cloud.Lists["/openai/v1/evals"][2]["data_source_config"] = fake.Object{"scenario": "responses"}

	runs, err := open(cloud).Runs(t.Context(), lastThree)
	var ids []string
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	want := []string{"retired-run0", "smoke-run125", "smoke-run126", "smoke-run127"}
	if !slices.Equal(ids, want) {
		t.Fatalf("got %v, %v", ids, err)
	}
	newest := runs[3]
	if newest.Verdict != evals.VerdictFailed || newest.Metrics["groundedness"] != 2.6 ||
		newest.Metrics["pass_rate"] != 0.4 {
		t.Errorf("got verdict %d and %v", newest.Verdict, newest.Metrics)
	}
	if newest.Rows.Input[1] != runs[2].Rows.Input[1] ||
		maps.Collect(newest.Details([]int{249}))[249].Input != "Where is order 249?" {
		t.Error("rows are not known by their question")
	}
	if wasted := len(cloud.Calls("run124/")) + len(cloud.Calls("smoke/runs$")) - 1; wasted > 0 {
		t.Errorf("%d requests were not needed", wasted)
	}

	cloud.Override("run127/output_items", func(r fake.Request) fake.Reply {
		if r.Query.Has("after") {
			return fake.Failure(500, "ServerError")
		}
		return fake.Reply{}
	})
	if runs, err := open(cloud).Runs(t.Context(), lastThree); err == nil {
		t.Errorf("got %d runs from a part of the rows", len(runs))
	}
}

func TestRowsWithoutOutputHaveErrored(t *testing.T) {
	cloud := fake.New(t)
	counts := cloud.AddRun("smoke", "helpdesk", now, 5, 4)["result_counts"].(fake.Object)
	counts["total"] = 3
	runs, err := open(cloud).Runs(t.Context(), lastThree)
	if err != nil || runs[0].Completeness().Errored != 1 || runs[0].Verdict != evals.VerdictSomeRowsFailed ||
		runs[0].Metrics[evals.PassRate] != 1 {
		t.Errorf("got %+v, %v", runs, err)
	}
	counts["passed"] = 3
	if _, err := open(cloud).Runs(t.Context(), lastThree); err == nil {
		t.Error("a passed row is missing, and the run was used")
	}
}

func TestScores(t *testing.T) {
	none := math.NaN()
	for _, test := range []struct {
		result  string
		score   float64
		errored bool
	}{
		{`{"metric": "fluency", "score": "4.0"}`, 4, false},
		{`{"metric": "violence", "score": "High"}`, evals.HarmHigh, false},
		{`{"metric": "indirect_attack", "passed": false}`, 1, false},
		{`{"name": "mentions_refund", "passed": true}`, 1, false},
		{`{"metric": "fluency", "passed": true}`, none, false},
		{`{"metric": "fluency", "status": "skipped"}`, none, false},
		{`{"metric": "fluency", "score": null, "passed": false}`, none, true},
		{`{"metric": "fluency", "score": 1, "status": "errored"}`, none, true},
		{`{"metric": "fluency", "score": 1, "sample": {"error": {"code": "FAILED_EXECUTION"}}}`, none, true},
		{`{"metric": "fluency", "score": 1, "error": "no quota"}`, none, true},
		{`{"metric": "fluency", "score": 1, "sample": {"error": {"code": "", "message": null}}}`, 1, false},
		{`{"name": "polite", "label": "Passed"}`, 1, false},
		{`{"name": "polite", "label": "fail"}`, 0, false},
		{`{"metric": "fluency", "score": "NaN"}`, none, true},
		{`{"name": "mine", "score": 0, "passed": false, "sample": {"error": {"message": "timed out"}}}`, none, true},
	} {
		var r result
		if err := json.Unmarshal([]byte(test.result), &r); err != nil {
			t.Fatal(err)
		}
		if score, errored := r.value(); fmt.Sprint(score) != fmt.Sprint(test.score) || errored != test.errored {
			t.Errorf("%s: got %v, errored %t", test.result, score, errored)
		}
	}
}

func BenchmarkReadAProjectOf250Agents(b *testing.B) {
	cloud := fake.New(b)
	for i := range 249 {
		name := fmt.Sprint("agent-", i)
		cloud.Lists["/agents"] = append(cloud.Lists["/agents"], fake.Agent(name, "Answer questions."))
		cloud.Lists["/evaluationrules"] = append(cloud.Lists["/evaluationrules"], fake.Rule(name, true))
	}
	for b.Loop() {
		if project, status := read(b, cloud); len(project.Agents) != 250 {
			b.Fatal(status)
		}
	}
}
