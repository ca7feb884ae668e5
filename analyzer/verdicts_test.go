package analyzer_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/rules"
)

// storedRun is a results.json as the Python tool's runner writes it.
type storedRun struct {
	hoursAgo       int
	scores         fakerun.Scores
	folder         string // under .agentops; by default one of its own in results
	agent, dataset string
	failed, cut    bool
	extra          string // more members
}

func (r storedRun) write(t *testing.T, workspace string) {
	when := fakerun.Now.Add(-time.Duration(r.hoursAgo) * time.Hour)
	var aggregates []string
	cells := map[int][]string{}
	for metric, values := range r.scores {
		mean, scored := evals.Mean(values)
		if !scored {
			mean = math.NaN()
		}
		aggregates = append(aggregates, fmt.Sprintf("%q: %v", metric, mean))
		for row, value := range values {
			cells[row] = append(cells[row], fmt.Sprintf(`{"name": %q, "value": %v}`, metric, value))
		}
	}
	var rows []string
	for index, question := range rand.New(rand.NewPCG(uint64(r.hoursAgo), 0)).Perm(len(cells)) {
		rows = append(rows, fmt.Sprintf(`{"row_index": %d, "input": "Question %d?", "metrics": [%s]}`,
			index, question, strings.Join(cells[question], ",")))
	}
	document := fmt.Sprintf(`{"finished_at": %q, "target": {"raw": %q}, "dataset_path": %q, "rows": [%s], `+
		`"aggregate_metrics": {%s}, %s"summary": {"overall_passed": %t}}`,
		when.Format(time.RFC3339), cmp.Or(r.agent, "support:3"), cmp.Or(r.dataset, "data/smoke.jsonl"),
		strings.Join(rows, ","), strings.Join(aggregates, ","), r.extra, !r.failed)
	if r.cut {
		document = document[:len(document)-30]
	}
	folder := filepath.Join(workspace, ".agentops", cmp.Or(r.folder, "results/"+when.Format("2006-01-02T15-04-05Z")))
	file := filepath.Join(folder, "results.json")
	if err := cmp.Or(os.MkdirAll(folder, 0o777), os.WriteFile(file, []byte(document), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// runFindings stores runs, runs Doctor, and returns what it says of them, worst first.
func runFindings(t *testing.T, runs []storedRun) string {
	workspace := t.TempDir()
	for _, run := range runs {
		run.write(t, workspace)
	}
	result, err := analyzer.Analyze(t.Context(), analyzer.Options{
		Workspace: workspace, Floor: rules.Critical, Offline: true, Now: fakerun.Now,
		LookupEnv: func(string) (string, bool) { return "", false },
	})
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, f := range result.Findings {
		if f.Origin == rules.FromRuns {
			found = append(found, f.Severity.String()+" "+f.ID)
		}
	}
	return strings.Join(found, ", ")
}

func TestVerdictsOnStoredRuns(t *testing.T) {
	all := func(score float64) fakerun.Scores { return fakerun.Scores{"groundedness": fakerun.Repeat(score, 12)} }
	and := func(scores fakerun.Scores, metric string, values ...float64) fakerun.Scores {
		scores[metric] = append(scores[metric], values...)
		return scores
	}
	afterTwoGood := func(runs ...storedRun) []storedRun {
		return append(runs, storedRun{hoursAgo: 50, scores: all(5)}, storedRun{hoursAgo: 40, scores: all(5)})
	}
	baseline := storedRun{hoursAgo: 200, scores: all(5), folder: "baseline"}
	const regressed = "critical regression.groundedness"

	for name, c := range map[string]struct {
		runs []storedRun
		want string
	}{
		"steady":              {afterTwoGood(storedRun{scores: all(5)}), ""},
		"a new agent version": {afterTwoGood(storedRun{scores: all(3), agent: "support:4"}), regressed},
		"another checkout":    {afterTwoGood(storedRun{scores: all(3), dataset: `C:\ci\data\smoke.jsonl`}), regressed},
		"an added evaluator": {afterTwoGood(storedRun{scores: and(all(3), "fluency", fakerun.Repeat(4, 12)...)}),
			regressed},
		"only latest": {afterTwoGood(storedRun{scores: all(3), folder: "results/latest"}), regressed},
		"another dataset": {afterTwoGood(storedRun{scores: all(3), dataset: "hard.jsonl"}),
			"warning opex.release.no_baseline"},
		"a copy in latest is no third run": {
			[]storedRun{{hoursAgo: 2, scores: all(5)}, {scores: all(5)}, {scores: all(5), folder: "results/latest"}},
			"warning opex.release.no_baseline",
		},
		"a fresh checkout":  {[]storedRun{baseline, {scores: all(4), folder: "results/latest"}}, regressed},
		"a renamed dataset": {[]storedRun{baseline, {scores: all(4), dataset: "smoke-v2.jsonl"}}, regressed},
		"added hard rows":   {[]storedRun{baseline, {scores: and(all(5), "groundedness", 1, 1, 1, 1, 1, 1)}}, ""},
		"an accepted drop": {afterTwoGood(storedRun{hoursAgo: 2, scores: all(3), folder: "baseline"},
			storedRun{scores: all(3)}), ""},
		"the run's own comparison": {
			[]storedRun{{scores: all(3), extra: `"comparison": {"metrics": [
				{"metric": "builtin.groundedness", "baseline": 5, "direction": "improved"}]},`}},
			regressed,
		},
		"a harmful row": {afterTwoGood(storedRun{scores: and(all(5), "violence", append(make([]float64, 11), 6)...)}),
			"critical safety.violence"},
		"a failed run": {afterTwoGood(storedRun{scores: all(5), failed: true}),
			"critical opex.release.latest_eval_failed"},
		"NaN scores": {afterTwoGood(storedRun{scores: and(all(5), "fluency", fakerun.Repeat(math.NaN(), 12)...)}),
			"critical opex.eval_incomplete"},
		"a cut-short run": {append(afterTwoGood(storedRun{scores: all(5), cut: true}), baseline),
			"critical opex.results_unreadable"},
		"an old one": {afterTwoGood(storedRun{hoursAgo: 45, scores: all(5), cut: true}, storedRun{scores: all(5)}),
			"warning opex.results_unreadable"},
	} {
		if got := runFindings(t, c.runs); got != c.want {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
}

func TestANoisyJudgeHidesNoSmallDrop(t *testing.T) {
	const histories = 20
	alarms := func(fall float64) (count int) {
		for seed := range uint64(histories) {
			rng := rand.New(rand.NewPCG(seed, 3))
			runs := []storedRun{{hoursAgo: 0}, {hoursAgo: 1}, {hoursAgo: 2}}
			for i := range runs {
				runs[i].scores = fakerun.Scores{}
			}
			for range 200 {
				quality := 4.1 + 0.6*rng.NormFloat64()
				for i, lost := range []float64{fall, 0, 0} {
					score := min(5, max(1, math.Round(quality-lost+0.5*rng.NormFloat64())))
					runs[i].scores["relevance"] = append(runs[i].scores["relevance"], score)
				}
			}
			if slices.Contains(strings.Fields(runFindings(t, runs)), "regression.relevance") {
				count++
			}
		}
		return count
	}
	if falseAlarms, seen := alarms(0), alarms(0.23); falseAlarms > 1 || seen < 17 {
		t.Errorf("%d false alarms and %d drops seen in %d histories; want at most 1 and at least 17",
			falseAlarms, seen, histories)
	}
}
