package foundry

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/chat"
)

const maxRows = 100 * azure.MaxPages

type outputItem struct {
	Index   any                       `json:"datasource_item_id"`
	Status  string                    `json:"status"`
	Inputs  map[string]jsontext.Value `json:"datasource_item"`
	Results []result                  `json:"results"`
}

type result struct {
	Name   string `json:"name"` // the user's label
	Metric string `json:"metric"`
	Status string `json:"status"`
	Label  string `json:"label"`
	Score  any    `json:"score"` // a number, a harm label or a flag
	Passed *bool  `json:"passed"`
	Sample struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"sample"`
}

// readRows fills in a run's rows, and the means that Foundry does not give.
func (p *Project) readRows(ctx context.Context, run *evals.Run) error {
	builder := evals.NewBuilder(func(int) bool { return true }) // paging bounds the rows
	var inputs []string
	add := func(item outputItem) {
		input := item.input()
		inputs = append(inputs, text.Excerpt(input, 200)) // a run of any size then stays small
		item.addTo(builder, input)
	}
	path := runsPath(run.CloudEvaluation.EvalID) + "/" + url.PathEscape(run.ID) + "/output_items?order=asc"
	for item, err := range azure.Cursor[outputItem](ctx, p.client, path) {
		if err != nil && run.Unfinished != "" && azure.As(err).Cause == azure.NotFound {
			break // it failed before its first row
		} else if err != nil {
			return err
		}
		add(item)
	}
	if run.Unfinished == "" && len(inputs) < min(max(run.ItemsPassed, 1), run.ItemsTotal) {
		return p.client.Malformed("run " + run.ID + " lists fewer rows than it counts")
	}
	for len(inputs) < min(run.ItemsTotal, maxRows) {
		add(outputItem{}) // a row that is counted and has no output has errored
	}
	passed, total := run.ItemsPassed, run.ItemsTotal
	clear(run.Metrics)
	builder.Finish(run)
	run.SetDetails(evals.DetailsInMemory(func(position int) evals.Detail { return evals.Detail{Input: inputs[position]} }))
	if run.Rows.Scores[evals.PassRate] == nil {
		setCounts(run, passed, total)
	}
	return nil
}

// setCounts goes by Foundry's totals, for a run whose rows give no verdict: "completed" only means finished.
func setCounts(run *evals.Run, passed, total int) {
	if total > 0 {
		run.ItemsTotal = total
		run.Metrics[evals.PassRate] = float64(passed) / float64(total)
		run.DeriveVerdict(passed, total)
	}
}

// input is the question alone: Foundry also stores the agent's answer among a row's inputs.
func (item outputItem) input() string {
	for _, key := range []string{"query", "input", "question", "prompt", "messages"} {
		if raw, ok := item.Inputs[key]; ok {
			return string(chat.Input(jsonscan.New(bytes.NewReader(raw))))
		}
	}
	return ""
}

func (item outputItem) addTo(builder *evals.Builder, input string) {
	var row evals.Row
	row.Reset(builder.Rows.Len())
	if index, numbered := item.Index.(float64); numbered {
		row.Index = int(index)
	}
	row.Input = evals.InputHash([]byte(input))
	row.Errored = len(item.Results) == 0 && item.Status != "skipped"
	graded, passed, errored := false, true, row.Errored
	for _, r := range item.Results {
		value, failed := r.value()
		row.Scores = append(row.Scores, evals.Score{Metric: builder.Metric([]byte(item.metricOf(r))), Value: value, Errored: failed})
		errored = errored || failed
		if r.Passed != nil {
			graded, passed = true, passed && *r.Passed
		}
	}
	if graded && !errored { // an outage of the graders is no drop in quality
		builder.SetPassed(&row, flag(passed))
	}
	builder.Add(&row)
}

// metricOf goes by the user's label only where two criteria share a metric, as custom evaluators do.
func (item outputItem) metricOf(r result) string {
	shared := slices.ContainsFunc(item.Results, func(other result) bool { return other.Metric == r.Metric && other.Name != r.Name })
	if shared {
		return evals.MetricName(r.Name)
	}
	return evals.MetricName(cmp.Or(r.Metric, r.Name))
}

// value is NaN where there is no score, which is an error unless the evaluator did not apply or gave only a verdict.
func (r result) value() (score float64, errored bool) {
	switch {
	case r.Status == "skipped", r.Label == "skipped", r.Label == "not_applicable":
		return math.NaN(), false
	case r.Status == "error", r.Sample.Error.Message != "":
		return math.NaN(), true
	}
	switch score := r.Score.(type) {
	case float64:
		return score, false
	case bool:
		return flag(score), false
	case string:
		if level, ok := evals.HarmScore(score); ok {
			return level, false
		}
		if number, err := strconv.ParseFloat(score, 64); err == nil && !math.IsInf(number, 0) {
			return number, math.IsNaN(number)
		}
	}
	metric := cmp.Or(r.Metric, r.Name)
	_, hasScale := evals.KnownDirection(metric)
	switch {
	case r.Passed == nil:
		return math.NaN(), true
	case slices.Contains(evals.FlaggedHarms(), evals.HarmOf(metric)):
		return flag(!*r.Passed), false
	case hasScale: // on which a pass is no 1
		return math.NaN(), !*r.Passed && r.Label != "fail"
	}
	return flag(*r.Passed), false
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
