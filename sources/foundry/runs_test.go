package foundry

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/evals"
	fake "github.com/agentops/agentops/internal/fakeazure"
)

// addLoneRun adds a run with an eval of its own, which is named after its suite and its age in hours.
func addLoneRun(cloud *fake.Azure, suite string, hours int, scores ...float64) fake.Object {
	eval := fmt.Sprint(suite, hours)
	run := cloud.AddRun(eval, "helpdesk", now.Add(-time.Duration(hours)*time.Hour), scores...)
	for i, item := range cloud.Items(eval, run) {
		item["datasource_item"].(fake.Object)["query"] = fmt.Sprint(suite, " question ", i)
	}
	return run
}

func TestWhichRunsAreRead(t *testing.T) {
	hourly := func(cloud *fake.Azure, from, to int, score float64) {
		for hours := from; hours >= to; hours-- {
			addLoneRun(cloud, "h", hours, score)
		}
	}
	crash := func(cloud *fake.Azure, hours int) { addLoneRun(cloud, "crash", hours)["status"] = "failed" }
	for _, c := range []struct {
		name    string
		request RunsRequest
		add     func(*fake.Azure)
		want    string
	}{
		{name: "a weekly suite among hourly ones", want: "w366 w198 w30 h3 h2 h1", add: func(cloud *fake.Azure) {
			for hours := 534; hours > 0; hours -= 168 {
				addLoneRun(cloud, "w", hours, 5)
			}
			hourly(cloud, 40, 1, 5)
		}},
		{name: "the last of a suite that is out of use", want: "w2000 h3 h2 h1", add: func(cloud *fake.Azure) {
			addLoneRun(cloud, "w", 2100, 5)
			addLoneRun(cloud, "w", 2000, 5)
			hourly(cloud, 4, 1, 5)
		}},
		{name: "an old run whose rows are gone", want: "h1", add: func(cloud *fake.Azure) {
			addLoneRun(cloud, "w", 2000, 5)
			cloud.Override("w2000-run0/output_items", fake.Always(fake.Failure(404, "NotFound")))
			hourly(cloud, 1, 1, 5)
		}},
		{name: "a crash that was run again", want: "h1", add: func(cloud *fake.Azure) {
			crash(cloud, 2)
			hourly(cloud, 1, 1, 5)
		}},
		{name: "a crash of another evaluation", want: "crash2 h1", add: func(cloud *fake.Azure) {
			crash(cloud, 2)
			cloud.SetCriterion("Violence")
			hourly(cloud, 1, 1, 5)
		}},
		{name: "a crash that is the newest", want: "h2 crash1", add: func(cloud *fake.Azure) {
			hourly(cloud, 2, 2, 5)
			crash(cloud, 1)
		}},
		{
			name: "past reported regressions", want: "h5 h4 h3 h2 h1",
			request: RunsRequest{Regressed: func(run *evals.Run) bool { return run.ID < "h3" }},
			add:     func(cloud *fake.Azure) { hourly(cloud, 9, 1, 5) },
		},
		{
			name: "past regressions that nobody checked", want: "h7 h6 h5 h4 h3 h2 h1",
			request: RunsRequest{WasBetter: func(earlier *evals.Run, recent []*evals.Run) bool {
				return earlier.Metrics["groundedness"] > recent[0].Metrics["groundedness"]
			}},
			add: func(cloud *fake.Azure) {
				hourly(cloud, 7, 6, 5)
				hourly(cloud, 5, 1, 3)
			},
		},
		{
			name: "back to the pinned version", want: "h7 h6 h5 h4 h3 h2 h1",
			request: RunsRequest{Target: evals.Target{Raw: "helpdesk:2", Name: "helpdesk", Version: "2"}},
			add: func(cloud *fake.Azure) {
				hourly(cloud, 9, 6, 5)
				addLoneRun(cloud, "h", 5, 1)["data_source"].(fake.Object)["target"].(fake.Object)["version"] = "2"
				hourly(cloud, 4, 1, 5)
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			cloud := fake.New(t)
			c.add(cloud)
			c.request.Lookback = 3
			runs, err := open(cloud).Runs(t.Context(), c.request)
			var got []string
			for _, run := range runs {
				got = append(got, run.CloudEvaluation.EvalID)
			}
			if err != nil || !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}
