package foundry

import (
	"cmp"
	"context"
	"net/url"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/azure"
)

const maxRows = 100 * azure.MaxPages

// rowReader gathers the rows of one run.
type rowReader struct {
	builder    *evals.Builder
	details    *details
	setup      evals.Setup
	unanswered int
}

func (r listedRun) rowsPath() string {
	return runsPath(r.CloudEvaluation.EvalID) + "/" + url.PathEscape(r.ID) + "/output_items?order=asc"
}

// firstInput is empty if it cannot be read. The run is then read in full, which reports the error.
func (p *Project) firstInput(ctx context.Context, run listedRun) string {
	var page struct {
		Items []outputItem `json:"data"`
	}
	if p.client.Get(ctx, run.rowsPath()+"&limit=1", &page) != nil || len(page.Items) == 0 {
		return ""
	}
	return page.Items[0].detail().Input
}

// readRows fills in a run's rows, its verdict, and the means that Foundry does not give.
func (p *Project) readRows(ctx context.Context, run listedRun) error {
	unbounded := func(int) bool { return true } // paging bounds the rows
	r := rowReader{builder: evals.NewBuilder(unbounded), details: &details{}}
	for item, err := range azure.Cursor[outputItem](ctx, p.client, run.rowsPath()) {
		if err != nil && run.Unfinished != "" && azure.As(err).Cause == azure.NotFound {
			break // it failed before its first row
		} else if err != nil {
			return err
		}
		r.add(item)
	}
	listed, counted := r.builder.Rows.Len(), run.counts.Total-run.counts.Skipped
	if run.Unfinished == "" && listed < min(max(run.counts.Passed, 1), counted) {
		return p.client.Malformed("run " + run.ID + " lists fewer rows than it counts")
	}
	if listed == 0 {
		return nil
	}
	for r.builder.Rows.Len() < min(counted, maxRows) {
		r.add(outputItem{}) // a row that is counted and has no output was never answered
	}
	r.builder.Finish(run.Run)
	run.Setup = r.setup
	run.SetDetails(evals.DetailsInMemory(r.details.at))

	// Where no row has a verdict, the totals decide. They may count a row with no answer as passed.
	if run.Rows.Scores[evals.PassRate] == nil && counted > 0 {
		passed := min(run.counts.Passed, max(counted-r.unanswered, 0))
		run.Metrics[evals.PassRate] = float64(passed) / float64(counted)
		run.DeriveVerdict(passed, counted)
	}
	return nil
}

func (r *rowReader) add(item outputItem) {
	detail := item.detail()
	var row evals.Row
	row.Reset(r.builder.Rows.Len())
	if index, numbered := item.Index.(float64); numbered {
		row.Index = int(index)
	}
	row.Input, row.ID = evals.InputHash([]byte(detail.Input)), evals.InputHash([]byte(detail.ID))
	row.Tags = item.tags()
	item.transcript().Fill(&row, &detail)

	// The run and the row of an agent that could not be called are still "completed", and its empty answer is scored.
	unscored := len(item.Results) == 0 && !isOneOf(item.Status, "skipped")
	row.Errored = detail.Error != "" || unscored && detail.Answer == ""
	passed := false
	if row.Errored {
		r.unanswered++
		row.Tools = 0 // Foundry lists no call, whatever the agent did before it failed
	} else {
		row.Ungraded = unscored || isErrorStatus(item.Status)
		r.addUsage(&row, item)
		passed = r.addScores(&row, item)
	}
	r.builder.Add(&row)
	r.details.add(detail, passed)
}

func (r *rowReader) addUsage(row *evals.Row, item outputItem) {
	r.setup.Model = cmp.Or(r.setup.Model, item.Sample.Model)
	if milliseconds := item.Sample.Milliseconds; milliseconds != nil {
		row.Latency = *milliseconds / 1000
	}
	if tokens := item.Sample.Usage.Tokens; tokens != nil {
		row.Tokens = *tokens
	}
}

// addScores reports whether the row was scored in full and failed no criterion.
func (r *rowReader) addScores(row *evals.Row, item outputItem) bool {
	graded, passed, incomplete := false, true, row.Ungraded
	for _, result := range item.Results {
		r.setup.EvaluatorModel = cmp.Or(r.setup.EvaluatorModel, result.Sample.Model)
		value, errored := result.value()
		metric := r.builder.Metric([]byte(item.metricOf(result)))
		row.Scores = append(row.Scores, evals.Score{Metric: metric, Value: value, Errored: errored})
		incomplete = incomplete || errored
		if verdict, given := result.verdict(); given {
			graded, passed = true, passed && verdict
		}
	}
	if graded && !incomplete { // an outage of the evaluators is no drop in quality
		r.builder.SetPassed(row, flag(passed))
	}
	return passed && !incomplete
}
