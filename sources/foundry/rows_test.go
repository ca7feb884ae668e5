package foundry

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/evals"
	fake "github.com/agentops/agentops/internal/fakeazure"
)

func readRuns(t *testing.T, cloud *fake.Azure) []*evals.Run {
	t.Helper()
	runs, err := open(cloud).Runs(t.Context(), lastThree)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func TestARowIsAWholeCase(t *testing.T) {
	cloud := fake.New(t)
	items := cloud.Items("smoke", cloud.AddRun("smoke", "helpdesk", now, 2, 5))
	maps.Copy(items[0]["datasource_item"].(fake.Object), fake.Object{
		"id": "late", "ground_truth": "On its way.", "topic": "delivery", "metadata": fake.Object{"tier": 2},
		"sample.output_text": "No idea.", "db_password": "hunter2hunter2",
		"sample.tool_calls": []fake.Object{
			{
				"role": "assistant",
				"content": []fake.Object{
					{"type": "openapi_call", "name": "find_order", "arguments": fake.Object{"n": 0}},
				},
			},
			{"role": "tool", "content": []fake.Object{{"type": "tool_result", "tool_result": "none"}}},
		},
	})
	items[0]["results"].([]fake.Object)[0]["reason"] = "It ignores the order."
	items[1]["datasource_item"] = fake.Object{"query": "Hello?"}
	items[1]["sample"].(fake.Object)["output"] = []fake.Object{
		{
			"role":       "assistant",
			"tool_calls": []fake.Object{{"function": fake.Object{"name": "greet", "arguments": "{}"}}},
		},
		{"role": "assistant", "content": "Hi."}, {"role": "tool", "content": "done"},
	}

	run := readRuns(t, cloud)[0]
	want := map[int]evals.Detail{
		0: {
			ID: "late", Input: "Where is order 0?", Expected: "On its way.", Answer: "No idea.",
			Reasons:   []evals.Reason{{Metric: "groundedness", Text: "It ignores the order.", Failed: true}},
			ToolCalls: []evals.ToolCall{{Name: "find_order", Arguments: `{"n":0}`}},
		},
		1: {Input: "Hello?", Answer: "Hi.", ToolCalls: []evals.ToolCall{{Name: "greet", Arguments: "{}"}}},
	}
	if diff := cmp.Diff(want, maps.Collect(run.AllDetails())); diff != "" {
		t.Error(diff)
	}
	if tags := fmt.Sprint(run.Rows.SortedTags()); tags != "[tier=2 topic=delivery]" {
		t.Errorf("got the tags %s", tags)
	}
	if run.Rows.ID.At(0) != evals.InputHash([]byte("late")) ||
		run.Rows.Tools.At(0) != evals.ToolsHash(want[0].ToolCalls) {
		t.Errorf("got %+v", run.Rows)
	}
	if run.Metrics[evals.Tokens] != 120 || run.Metrics[evals.AverageLatency] != 1.5 || run.Setup.Model != "big" {
		t.Errorf("got %v and %+v", run.Metrics, run.Setup)
	}
}

func TestTheAgentsErrorsAreNotTheEvaluators(t *testing.T) {
	cloud := fake.New(t)
	items := cloud.Items("smoke", cloud.AddRun("smoke", "helpdesk", now, 5, 5, 5, 5))
	fake.FailToAnswer(items[0])
	items[1]["results"].([]fake.Object)[0]["status"] = "errored"
	items[2]["status"], items[2]["results"] = "errored", nil

	run := readRuns(t, cloud)[0]
	scores := run.Rows.Scores["groundedness"]
	if !slices.Equal(run.Rows.Errored, []bool{true, false, false, false}) || !math.IsNaN(scores.Values[0]) {
		t.Errorf("errored %v, scores %v", run.Rows.Errored, scores.Values)
	}
	if !scores.Errored[1] || !run.Rows.Ungraded.At(2) || run.Completeness().Errored != 3 {
		t.Errorf("got %+v", run.Completeness())
	}
	if got := maps.Collect(run.AllDetails())[0].Error; got != "TARGET_INVOCATION_FAILED: The agent answered 503." {
		t.Errorf("got %q", got)
	}
}

func TestAnAgentThatNeverAnsweredHasFailed(t *testing.T) {
	cloud := fake.New(t)
	for _, item := range cloud.Items("smoke", cloud.AddRun("smoke", "helpdesk", now, 5, 5)) {
		fake.FailToAnswer(item)
	}
	if run := readRuns(t, cloud)[0]; run.Verdict != evals.VerdictFailed || run.ItemsPassed != 0 {
		t.Errorf("got %+v", run)
	}
}

func TestRunsInEvalsOfTheirOwnAreOneSeries(t *testing.T) {
	cloud := fake.New(t)
	for day := range 20 {
		cloud.AddRun(fmt.Sprint("nightly-", day), "helpdesk", now.AddDate(0, 0, 2*day-40), 5, 5)
	}
	for _, item := range cloud.Items("safety", cloud.AddRun("safety", "helpdesk", now.Add(-2*time.Hour), 1, 1)) {
		item["results"].([]fake.Object)[0]["metric"] = "violence"
	}
	cloud.SetCriterion("Violence")
	cloud.AddRun("failed", "helpdesk", now.Add(-time.Hour), 1, 1)
	cloud.AddRun("mended", "helpdesk", now, 5, 5)

	got := map[string]string{}
	for _, series := range evals.Group(evals.Results{Runs: readRuns(t, cloud)}) {
		got[series.Name] = fmt.Sprint(len(series.Runs), " ", series.Newest().ID)
	}
	want := map[string]string{"helpdesk": "3 mended-run0", "helpdesk on safety": "1 safety-run0"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	inFull := slices.DeleteFunc(cloud.Calls("output_items"), func(r fake.Request) bool {
		return r.Query.Get("limit") == "1"
	})
	if len(inFull) != 4 {
		t.Errorf("the rows of %d runs were read, and the two series have 4", len(inFull))
	}
}

func TestDetailsStayWithinTheirBudget(t *testing.T) {
	const token = "ghp_Zq81mRt0Yp55LkWn3Bv7"
	long := evals.Detail{Input: "Hello?", Answer: strings.Repeat("é ", longText/3-4) + token + " and more"}
	var kept details
	for range 3000 {
		kept.add(long, true)
	}
	kept.add(long, false)
	if kept.spentGood > detailBudget+2*longText || kept.at(2999).Answer != "" || kept.at(2999).Input != "Hello?" {
		t.Errorf("spent %d, and kept %+v", kept.spentGood, kept.at(2999))
	}
	if answer := kept.at(3000).Answer; !strings.HasSuffix(answer, "…") || strings.Contains(answer, "ghp_") {
		t.Errorf("a failed row keeps %q", answer)
	}
}
