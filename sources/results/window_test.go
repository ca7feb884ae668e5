package results

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"testing/fstest"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/sources/results/formats"
)

func TestDatesInNames(t *testing.T) {
	for name, want := range map[string]string{
		"nightly-2026-03-09.json":                "2026-03-09",
		"support_20260309.csv":                   "2026-03-09",
		"gpt-4o-2026-03-09T12-00-00Z.json":       "2026-03-09",
		"gpt-4o-2024-08-06_2026-03-09.json":      "2026-03-09",
		"gpt-4o-2024-08-06-20260309.json":        "2026-03-09",
		"2026-03-09/o3-2025-04-16.json":          "2026-03-09",
		"2026-03-09_claude-opus-4@20250514.json": "2026-03-09",
		"gpt-4.1-mini-2025-04-14.json":           "",
		"eval_GPT-4o-2024-08-06_run2.json":       "",
		"gpt_4o_2024_08_06.csv":                  "",
		"claude-3-5-sonnet-20241022":             "",
		"acme-70b-2025-01-31/out.json":           "",
	} {
		got := ""
		if when := dateInName(name); !when.IsZero() {
			got = when.Format(time.DateOnly)
		}
		if got != want {
			t.Errorf("%s is dated %q, want %q", name, got, want)
		}
	}
}

func TestALongHistoryIsReadOnlyAsFarAsItMatters(t *testing.T) {
	const nights = 60
	wasBetter := func(earlier *evals.Run, recent []*evals.Run) bool {
		return evals.DefaultConfig().WasBetter(earlier, recent, nil, nil)
	}
	reported := func(run *evals.Run) bool { return now.Sub(run.Time) < 14*day }
	for name, c := range map[string]struct {
		goodFrom, goodTo int // nights ago
		reach            Reach
		want             int
	}{
		"steady":                            {0, nights, Reach{WasBetter: wasBetter}, 10},
		"regressions that were reported":    {0, nights, Reach{Regressed: reported}, 24},
		"regressions that nobody checked":   {14, nights, Reach{WasBetter: wasBetter}, 24},
		"though only the first run is good": {nights - 1, nights, Reach{WasBetter: wasBetter}, nights},
		"or only a few in between":          {14, 17, Reach{WasBetter: wasBetter}, 24},
	} {
		contents := tree{}
		for night := range nights {
			score := 3.0
			if night >= c.goodFrom && night < c.goodTo {
				score = 5
			}
			contents[fileOf(24*night)] = result(24*night, "a", score)
		}
		request := workspace(t, contents)
		request.Reach = c.reach
		if got := len(read(t, request).Runs); got != c.want {
			t.Errorf("%s: read %d runs, want %d", name, got, c.want)
		}
	}
}

func TestLinksInACircleEnd(t *testing.T) {
	request := workspace(t, tree{"a/out.json": result(1, "a", 4)})
	for name, target := range map[string]string{"a/self": ".", "a/up": "..", "top": "../.."} {
		if err := os.Symlink(target, request.Dir.Abs(".agentops/results/"+name)); err != nil {
			t.Skip(err)
		}
	}
	same(t, []string{"a/out.json"}, outcome(read(t, request)))
}

func TestNamesAndOrderOfFilesNeverMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		contents := tree{}
		for hoursAgo, name := range random.Perm(14) {
			contents[fmt.Sprint("run", name, "/", formats.RunFile)] = result(hoursAgo, "a", float64(hoursAgo))
		}
		var got []float64
		for _, run := range read(t, workspace(t, contents)).Runs {
			got = append(got, run.Metrics["coherence"])
		}
		same(t, []float64{9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, got)
	}
}

func TestBaselinesOfAnyRunnerOrBroken(t *testing.T) {
	runs, unreadable := ReadBaselines(t.Context(), checkout.FromFS(fstest.MapFS{
		BaselineFolder + "/results.json":            {Data: []byte(result(1, "a", 4, 5)[:400])},
		BaselineFolder + "/log.json":                {Data: []byte(fixture(t, "inspect"))},
		BaselineFolder + "/README.md":               {},
		BaselineFolder + "/cloud_output_items.json": {Data: []byte("[]")}, // a whole run folder was copied
	}), now)
	if len(runs) != 1 || len(runs[0].Rows.Index) != 4 || len(unreadable) != 1 || !unreadable[0].IsBaseline {
		t.Errorf("got %+v and %+v", runs, unreadable)
	}
}

func TestAStoredRunReplacesTheFilesItWasMadeOf(t *testing.T) {
	request := workspace(t, tree{fileOf(3): result(3, "a", 5), fileOf(2): result(2, "a", 1)})
	batch, err := ReadBatch(t.Context(), request, request.Dir.Abs(request.Config.Path))
	must(t, err)
	var stored bytes.Buffer
	must(t, formats.WriteStoredRuns(&stored, []*evals.Run{evals.Pool(batch.Runs)}, batch.Files))

	elsewhere := workspace(t, tree{
		"stored.json": stored.String(), fileOf(2): result(2, "a", 1), "latest/results.json": result(2, "a", 1),
		"moved.json": result(3, "a", 5), fileOf(1): result(1, "a", 4),
	})
	elsewhere.Now = now.Add(time.Hour)
	var means []float64
	for _, run := range read(t, elsewhere).Runs {
		means = append(means, run.Metrics["coherence"])
	}
	same(t, []float64{3, 4}, means)
}
