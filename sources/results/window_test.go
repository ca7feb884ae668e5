package results

import (
	"os"
	"testing"
	"time"

	"github.com/agentops/agentops/evals"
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
		badNights int
		reach     Reach
		want      int
	}{
		"steady":                            {0, Reach{WasBetter: wasBetter}, 10},
		"regressions that were reported":    {0, Reach{Regressed: reported}, 24},
		"regressions that nobody checked":   {14, Reach{WasBetter: wasBetter}, 40},
		"though only the first run is good": {nights - 1, Reach{WasBetter: wasBetter}, nights},
	} {
		contents := tree{}
		for night := range nights {
			score := 5.0
			if night < c.badNights {
				score = 3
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
