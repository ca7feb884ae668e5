package analyzer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/rules"
)

// suiteFile is a run of some of a suite's cases, in the format of one runner, and where it lies.
type suiteFile struct {
	runner, suite string
	cases         []int
	metrics       []string
	isBad         bool // its first metric has fallen on the suite's first failingCases
	path          string
	when, written time.Time
	keptShare     float64 // of its bytes; 0 for all
}

const suiteCases, failingCases = 30, 12

func (f suiteFile) rows(row func(input string, scores []string) string, score string) string {
	var rows []string
	for _, number := range f.cases {
		var scores []string
		for _, metric := range f.metrics {
			value := 5
			if f.isBad && number < failingCases && strings.HasPrefix(metric, "relevance") {
				value = 1
			}
			scores = append(scores, fmt.Sprintf(score, metric, value))
		}
		rows = append(rows, row(fmt.Sprintf("Case %d of %s?", number, f.suite), scores))
	}
	return strings.Join(rows, map[bool]string{true: "\n", false: ",\n"}[f.runner == "table"])
}

func (f suiteFile) content() string {
	row := func(shape string) func(string, []string) string {
		return func(input string, scores []string) string {
			return fmt.Sprintf(shape, input, strings.Join(scores, ","))
		}
	}
	when := f.when.Format(time.RFC3339)
	switch f.runner {
	case "agentops":
		return fmt.Sprintf(`{"finished_at": %q, "target": {"raw": "support:3"}, "dataset_path": %q, "rows": [%s],
			"summary": {"overall_passed": true}}`,
			when, f.suite, f.rows(row(`{"input": %q, "metrics": [%s]}`), `{"name": %q, "value": %d}`))
	case "promptfoo":
		shape := `{"promptIdx": 0, "vars": {"q": %q}, "success": true, "namedScores": {%s}}`
		return fmt.Sprintf(`{"results": {"timestamp": %q, "prompts": [{"provider": "small"}], "results": [%s]},
			"config": {"description": %q}}`, when, f.rows(row(shape), `%q: %d`), f.suite)
	case "azure":
		return fmt.Sprintf(`{"rows": [%s], "metrics": {}}`,
			f.rows(row(`{"inputs.query": %q, %s}`), `"outputs.qa.%s": %d`))
	}
	return "input," + strings.Join(f.metrics, ",") + "\n" + f.rows(row("%s,%s"), "%[2]d") + "\n"
}

func (f suiteFile) write(t *testing.T, workspace string) {
	content, name := f.content(), filepath.Join(workspace, ".agentops", f.path+".json")
	if f.runner == "table" {
		name = strings.TrimSuffix(name, ".json") + ".csv"
	}
	if f.keptShare > 0 {
		content = content[:int(f.keptShare*float64(len(content)))]
	}
	for _, err := range []error{
		os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666),
		os.Chtimes(name, f.written, f.written),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// failingWorkspace has a baseline for each of three suites, and then their runs. The first suite has regressed.
func failingWorkspace(random *rand.Rand) (baselines, runs []suiteFile) {
	every := make([]int, suiteCases)
	for number := range every {
		every[number] = number
	}
	for i := range 3 {
		ago := func(hours float64) time.Time { return fakerun.Now.Add(-time.Duration(hours * float64(time.Hour))) }
		f := suiteFile{
			runner: []string{"agentops", "promptfoo", "azure", "table"}[random.IntN(4)], suite: fmt.Sprint("suite", i),
			cases: every, metrics: []string{"relevance", "fluency"}, when: ago(500), written: ago(500),
		}
		f.path = "baseline/" + f.suite
		baselines = append(baselines, f)
		shards := 1 + random.IntN(3)
		for shard, cases := range slices.Collect(slices.Chunk(every, suiteCases/shards)) {
			f.cases, f.isBad, f.path = cases, i == 0, fmt.Sprint("results/", f.suite, "-", shard)
			f.when = ago(3 * random.Float64())
			f.written = f.when
			runs = append(runs, f)
		}
	}
	return baselines, runs
}

// mishaps each change one run's file. A file that is left with no path has been removed.
func mishaps(random *rand.Rand) map[string]func(*suiteFile) {
	hours := func() time.Duration { return time.Duration([]int{3, 7, 20, 30, 200, 9000}[random.IntN(6)]) * time.Hour }
	return map[string]func(*suiteFile){
		"removed":             func(f *suiteFile) { f.path = "" },
		"cut short":           func(f *suiteFile) { f.keptShare = 0.001 + 0.9*random.Float64() },
		"moved":               func(f *suiteFile) { f.path = "results/job/a/b/" + filepath.Base(f.path) },
		"hidden":              func(f *suiteFile) { f.path = "results/.out/" + filepath.Base(f.path) },
		"mislaid":             func(f *suiteFile) { f.path = "elsewhere/" + filepath.Base(f.path) },
		"named after a model": func(f *suiteFile) { f.path += "-gpt-4.1-mini-2025-04-14" },
		"named after a day":   func(f *suiteFile) { f.path += "-2025-04-14" },
		"dated back":          func(f *suiteFile) { f.when = f.when.Add(-hours()); f.written = f.when },
		"dated ahead":         func(f *suiteFile) { f.when = f.when.Add(hours()) },
		"touched":             func(f *suiteFile) { f.written = f.written.Add(hours()) },
		"without its failing cases": func(f *suiteFile) {
			f.cases = slices.DeleteFunc(slices.Clone(f.cases), func(number int) bool { return number < failingCases })
		},
		"with one case":    func(f *suiteFile) { f.cases = f.cases[max(0, len(f.cases)-1):] },
		"without a metric": func(f *suiteFile) { f.metrics = []string{"fluency"} },
		"with one renamed": func(f *suiteFile) { f.metrics = []string{"relevance_v2", "fluency"} },
		"under a new name": func(f *suiteFile) { f.suite += " v2" },
	}
}

// worstOfRuns returns the severity of the worst finding about runs.
func worstOfRuns(t *testing.T, files []suiteFile) (worst rules.Severity) {
	workspace := t.TempDir()
	for _, f := range files {
		if f.path != "" {
			f.write(t, workspace)
		}
	}
	result, err := analyzer.Analyze(t.Context(), analyzer.Options{
		Workspace: workspace, Floor: rules.Critical, Offline: true, Now: fakerun.Now,
		LookupEnv: func(string) (string, bool) { return "", false },
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		if f.Origin == rules.FromRuns {
			worst = max(worst, f.Severity)
		}
	}
	return worst
}

func TestNoMishapTurnsAFailureIntoACleanPass(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 13))
		baselines, runs := failingWorkspace(random)
		if seed%10 == 0 { // or the test would pass for a gate that always warns
			healthy := slices.Clone(runs)
			for i := range healthy {
				healthy[i].isBad = false
			}
			before, after := worstOfRuns(t, slices.Concat(baselines, healthy)),
				worstOfRuns(t, slices.Concat(baselines, runs))
			if before >= rules.Warning || after != rules.Critical {
				t.Fatalf("seed %d: the worst finding is %v when healthy, and %v when failing", seed, before, after)
			}
		}
		all := mishaps(random)
		names := slices.Sorted(maps.Keys(all))
		var story []string
		for range 1 + random.IntN(3) {
			name, chosen, wholeSuite := names[random.IntN(len(names))], random.IntN(len(runs)), random.IntN(2) == 0
			if random.IntN(3) > 0 { // most should befall the file that shows the failure
				chosen = 0
			}
			suite := runs[chosen].suite
			for i := range runs {
				if runs[i].path != "" && (i == chosen || wholeSuite && runs[i].suite == suite) {
					story = append(story, fmt.Sprintf("%s (%s) is %s", runs[i].path, runs[i].runner, name))
					all[name](&runs[i])
				}
			}
		}
		isLeft := func(f suiteFile) bool { return strings.HasPrefix(f.path, "results/") }
		if slices.ContainsFunc(runs, isLeft) && worstOfRuns(t, slices.Concat(baselines, runs)) < rules.Warning {
			t.Errorf("seed %d passes cleanly after: %s", seed, strings.Join(story, "; "))
		}
	}
}

func TestTheNewestRunHidesNoneThatStillCounts(t *testing.T) {
	all := func(score float64) fakerun.Scores { return fakerun.Scores{"groundedness": fakerun.Repeat(score, 12)} }
	baseline := storedRun{hoursAgo: 900, scores: all(5), folder: "baseline"}
	nights := func(agent string, scores ...float64) (runs []storedRun) {
		for i, score := range scores {
			runs = append(runs, storedRun{hoursAgo: 8 * (len(scores) - i), scores: all(score), agent: agent})
		}
		return runs
	}
	weekly := func(hoursAgo int) storedRun {
		scores := fakerun.Scores{"fluency": {1}}
		return storedRun{hoursAgo: hoursAgo, scores: scores, agent: "support:3", dataset: "weekly.jsonl", failed: true}
	}
	good := nights("", 5, 5, 5)
	const regressed = "critical regression.groundedness"
	for name, c := range map[string]struct {
		runs []storedRun
		want string
	}{
		"a clock that is ahead":  {[]storedRun{baseline, {hoursAgo: -3, scores: all(5)}, {scores: all(3)}}, regressed},
		"with nothing behind it": {[]storedRun{baseline, {hoursAgo: -3, scores: all(5)}, {scores: all(5)}}, ""},
		"a cheaper model":        {[]storedRun{baseline, {scores: all(3), agent: "model:small"}}, regressed},
		"many bad runs": {
			nights("", slices.Concat(fakerun.Repeat(5, 3), fakerun.Repeat(3, 25))...), regressed,
		},
		"a model that was given up": {
			[]storedRun{
				baseline, {hoursAgo: 50, scores: all(3), agent: "model:tiny"}, {scores: all(5), agent: "model:small"},
			},
			"warning opex.suite_missing",
		},
		"a retired failure": {append(nights("", 5, 5, 5), weekly(40)), "warning opex.suite_missing"},
		"that is stale":     {append(good, weekly(400)), ""},
	} {
		if got := runFindings(t, c.runs); got != c.want {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
}

func TestDroppingACaseDoesNotDiluteTheOthersWithEarlierPasses(t *testing.T) {
	good := fakerun.Scores{"groundedness": fakerun.Repeat(5, 12)}
	baseline := storedRun{hoursAgo: 900, scores: good, folder: "baseline"}
	bad := storedRun{scores: fakerun.Scores{"groundedness": slices.Concat(fakerun.Repeat(1, 5), fakerun.Repeat(5, 6))}}
	alone := runFindings(t, []storedRun{baseline, bad})
	pooled := runFindings(t, []storedRun{baseline, {hoursAgo: 1, scores: good}, bad})
	if alone == "" || strings.HasPrefix(alone, "info") || pooled != alone {
		t.Errorf("by itself the run gives %q, and after a good one %q", alone, pooled)
	}
}

func TestTheOrderOfCopyingDecidesNoVerdict(t *testing.T) {
	baselines, _ := failingWorkspace(rand.New(rand.NewPCG(1, 1)))
	baseline := baselines[0]
	baseline.runner = "azure"
	const moment = 3 * time.Millisecond
	for _, c := range []struct {
		good, bad string
		badLater  time.Duration
		blocks    bool
	}{
		{"zebra", "apple", -moment, true},
		{"zebra", "apple", -time.Minute, false},
		{"run9", "run10", -moment, true},
		{"run10", "run9", moment, false},
		{"run10", "run9", time.Minute, true},
		{"today", "acme-tuned-2025-04-14", time.Minute, true},
		{"today", "nightly-2025-04-14", moment, false},
	} {
		good, bad := baseline, baseline
		good.path, good.written = "results/"+c.good, fakerun.Now.Add(-time.Hour)
		bad.path, bad.written, bad.isBad = "results/"+c.bad, good.written.Add(c.badLater), true
		if blocks := worstOfRuns(t, []suiteFile{baseline, good, bad}) == rules.Critical; blocks != c.blocks {
			t.Errorf("%+v: blocks is %v", c, blocks)
		}
	}
}
