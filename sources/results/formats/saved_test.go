package formats

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

// drawnRun has some of a few cases, in any order, with every kind of draw.
func drawnRun(random *rand.Rand) *evals.Run {
	builder := evals.NewBuilder(func(int) bool { return true })
	var details []evals.Detail
	var row evals.Row
	for _, n := range random.Perm(6)[:1+random.IntN(6)] {
		detail := evals.Detail{ID: fmt.Sprint("case-", n), Input: fmt.Sprintf("\"Café\"\n%d?", n/2),
			Answer: "The reply"}
		row.Reset(n)
		row.ID, row.Input = evals.InputHash([]byte(detail.ID)), evals.InputHash([]byte(detail.Input))
		row.Tags = []evals.Tag{{Key: "topic", Value: fmt.Sprint("a=", n%2)}}
		row.Errored, row.Ungraded, row.Cached = random.IntN(5) == 0, random.IntN(5) == 0, random.IntN(5) == 0
		row.Latency, row.Cost = []float64{0.5, 1.25, nan}[random.IntN(3)], 0.00012345678*float64(1+random.IntN(2))
		if calls := random.IntN(4); calls > 0 {
			detail.ToolCalls = []evals.ToolCall{{Name: "find", Arguments: "{}"}, {Name: "track"}}[:calls-1]
			row.Tools = evals.ToolsHash(detail.ToolCalls)
		}
		for _, metric := range []string{"coherence", evals.PassRate} {
			score := evals.Score{Metric: builder.Metric([]byte(metric)), Value: []float64{0, 1, 1, nan}[random.IntN(4)]}
			score.Errored = random.IntN(6) == 0
			row.Scores = append(row.Scores, score)
		}
		detail.Reasons = []evals.Reason{{Metric: "coherence", Text: "Clear", Failed: row.Errored}}
		builder.Add(&row)
		details = append(details, detail)
	}
	run := &evals.Run{Runner: "promptfoo", Time: now, Dataset: "Support",
		Setup: evals.Setup{Model: "m", Prompt: "a\nb"}}
	builder.Finish(run)
	run.SetDetails(evals.DetailsInMemory(func(position int) evals.Detail { return details[position] }))
	return run
}

// everyDraw describes each row with the part of its detail that is asked for, in an order that no grouping changes.
func everyDraw(run *evals.Run, text func(evals.Detail) any) (draws []string) {
	rows, tags := &run.Rows, run.Rows.TagsByRow()
	for i, detail := range run.AllDetails() {
		draw := fmt.Append(nil, rows.Input[i], rows.ID.At(i), tags[i], rows.Errored[i], rows.Ungraded.At(i),
			rows.Cached.At(i),
			rows.Latency[i], rows.Tools.At(i), text(detail))
		for _, metric := range run.MetricNames() {
			if column := rows.Scores[metric]; column != nil {
				draw = fmt.Append(draw, metric, column.Values[i], column.Errored[i])
			}
		}
		draws = append(draws, string(draw))
	}
	return slices.Sorted(slices.Values(draws))
}

func TestSavedRunsKeepEveryDraw(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	whole := func(detail evals.Detail) any { return detail }
	names := func(detail evals.Detail) any {
		return []any{detail.ID, detail.Input, evals.ToolsHash(detail.ToolCalls)}
	}
	head := func(r *evals.Run) []any {
		return []any{evals.Key(r), r.Time, max(r.Attempts, 1), r.Verdict, r.VerdictFromRows, r.Metrics, r.Setup,
			r.ItemsTotal}
	}
	for range 100 {
		attempts := make([]*evals.Run, 1+random.IntN(4))
		for i := range attempts {
			attempts[i] = drawnRun(random)
		}
		run := evals.Pool(attempts)
		data, err := encodeBaseline(run)
		must(t, err)
		for _, file := range []string{string(data), withSortedKeys(t, data), withConfigLast(data)} {
			back := parseOne(t, file)
			same(t, head(run), head(back))
			same(t, everyDraw(run, names), everyDraw(back, names))
		}

		var file bytes.Buffer
		must(t, WriteStoredRuns(&file, []*evals.Run{attempts[0], run}, nil))
		stored, err := parse(file.String())
		must(t, err)
		same(t, head(run), head(stored[1]))
		same(t, everyDraw(run, whole), everyDraw(stored[1], whole))
	}
}

// withSortedKeys lays a file out as a repository's formatter might.
func withSortedKeys(t *testing.T, data []byte) string {
	var value any
	must(t, json.Unmarshal(data, &value))
	sorted, err := json.MarshalIndent(value, "", "  ")
	must(t, err)
	return string(sorted)
}

func withConfigLast(data []byte) string {
	config, rest, _ := strings.Cut(strings.Trim(string(data), "{}\n"), ",\n  \"version\": 1,")
	return "{" + rest + "," + config + "}"
}

func TestABaselineHasNoKeyThatThePythonToolRefuses(t *testing.T) {
	data, err := encodeBaseline(drawnRun(rand.New(rand.NewPCG(1, 1))))
	must(t, err)
	var members map[string]json.RawMessage
	must(t, json.Unmarshal(data, &members))
	same(t, strings.Fields("aggregate_metrics config dataset_path duration_seconds evaluators finished_at rows "+
		"started_at summary target thresholds version"), slices.Sorted(maps.Keys(members)))
}

func TestAMaskedInputKeepsNoHashAndStillPairs(t *testing.T) {
	asking := func(scores []float64, inputs ...string) *evals.Run {
		run := fakerun.New(1, fakerun.Scores{"fluency": scores})
		for i, input := range inputs {
			run.Rows.Input[i] = evals.InputHash([]byte(input))
		}
		run.SetDetails(evals.DetailsInMemory(func(i int) evals.Detail { return evals.Detail{Input: inputs[i]} }))
		return run
	}
	accepted := asking([]float64{1, 2, 3, 4}, "password=hunter2", "Hi", "password=hunter3", "password=hunter2")
	data, err := encodeBaseline(accepted)
	must(t, err)
	if bytes.Contains(data, []byte("hash")) || bytes.Contains(data, []byte("hunter")) {
		t.Errorf("a password could be guessed from:\n%s", data)
	}
	baseline, run := parseOne(t, string(data)), asking([]float64{1, 2, 3}, "Hi", "password=hunter2", "password=hunter3")
	for range 2 {
		PairMasked([]*evals.Run{baseline}, []*evals.Run{run})
		same(t, []uint64{run.Rows.Input[1], run.Rows.Input[1], run.Rows.Input[0], run.Rows.Input[2]},
			baseline.Rows.Input)
	}
}

func TestABrokenOrNewerBaselineIsRefused(t *testing.T) {
	for _, edit := range [][3]string{
		{`"format": 2`, `"format": 3`, "newer version"},
		{`"draws":3`, `"draws":4`, "number of draws"},
		{`"rows": [`, `"rows": [{"draws": 2000000000},`, "limit"},
	} {
		_, err := parse(strings.Replace(fixture(t, "baseline-v2"), edit[0], edit[1], 1))
		if err == nil || !strings.Contains(err.Error(), edit[2]) {
			t.Errorf("with %s: %v", edit[1], err)
		}
	}
}

// The samples are what a release wrote: never regenerate them.
func TestTheSamplesOfSeveralAttemptsOpen(t *testing.T) {
	for _, name := range []string{"baseline-v2", "stored-run-v2"} {
		run := parseOne(t, fixture(t, name))
		var draws []string
		for i, detail := range run.AllDetails() {
			if detail.ID == "refund" {
				draws = append(draws, fmt.Sprint(run.Rows.Scores[evals.PassRate].Values[i], len(detail.ToolCalls)))
			}
		}
		same(t, []string{"1 2", "0 1", "1 2"}, draws)
		same(t, []any{3, 9, "small", "Be brief.\n{{q}}", 6, evals.VerdictSomeRowsFailed, 64}, []any{
			run.Attempts, run.Rows.Len(), run.Setup.Model, run.Setup.Prompt,
			len(run.Rows.Tags[evals.Tag{Key: "topic", Value: "orders"}]), run.Verdict, len(run.Stamp.CodeDigest),
		})
	}
}
