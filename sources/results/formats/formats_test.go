package formats

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results/columns"
)

var nan = math.NaN()

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".json")
	must(t, err)
	return string(data)
}

// inspectZip splits the Inspect fixture as an .eval file does.
func inspectZip(t testing.TB, method uint16) string {
	header, samples, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(fixture(t, "inspect")), "}"), `"samples":`)
	header = strings.TrimRight(header, ", \r\n") + "}"
	return zipOf(t, method, "header.json", `{"status": "started"}`, "summaries.json", samples, "header.json", header)
}

func fixtures(t testing.TB) map[string]string {
	all := map[string]string{"deflate": inspectZip(t, zip.Deflate), "zstd": inspectZip(t, zstd.ZipMethodWinZip)}
	for _, name := range []string{"agentops", "azure", "promptfoo", "inspect", "deepeval"} {
		all[name] = fixture(t, name)
	}
	return all
}

// summary is what the tests compare of a run. In Scores, -1 stands for an errored cell.
type summary struct {
	Runner, Agent, Dataset, Time, Unfinished string
	Verdict                                  evals.Verdict
	Metrics                                  map[string]float64
	Lower                                    map[string]bool
	Inputs                                   []string
	Errored                                  int
	Scores                                   map[string][]float64
}

func summarise(run *evals.Run) summary {
	s := summary{
		Runner: run.Runner, Agent: run.Target.Name, Dataset: run.Dataset, Unfinished: run.Unfinished,
		Verdict: run.Verdict,
		Metrics: run.Metrics, Lower: run.LowerIsBetter, Errored: count(run.Rows.Errored),
		Scores: map[string][]float64{},
	}
	if !run.Time.IsZero() {
		s.Time = run.Time.Format(time.DateTime)
	}
	for i := range run.Rows.Index {
		s.Inputs = append(s.Inputs, maps.Collect(run.Details([]int{i}))[i].Input)
		for name, column := range run.Rows.Scores {
			s.Scores[name] = append(s.Scores[name], column.Values[i])
			if column.Errored[i] {
				s.Scores[name][i] = -1
			}
		}
	}
	return s
}

func same(t *testing.T, want, got any) {
	t.Helper()
	diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 0.001))
	if diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestFormats(t *testing.T) {
	inspectRun := []summary{{
		Runner: "inspect", Agent: "openai/gpt-4o", Dataset: "evals/triage", Time: "2026-03-10 08:05:00", Errored: 1,
		Metrics: numbers{"match.accuracy": 0.5, "toxicity.mean": 0.25, evals.AverageLatency: 2},
		Lower:   map[string]bool{"toxicity.mean": true},
		Inputs:  []string{"Describe it", "Describe it", "Why?", "Last"},
		Scores:  scored{"match.accuracy": {1, 0.5, 0, nan}, "toxicity.mean": {0.5, 0, nan, nan}},
	}}
	wants := map[string][]summary{
		"inspect": inspectRun, "deflate": inspectRun, "zstd": inspectRun,
		"agentops": {{
			Runner: "agentops-local", Dataset: "smoke.jsonl", Time: "2026-03-10 09:00:00",
			Verdict: evals.VerdictPassed, Errored: 1,
			Metrics: numbers{"coherence": 4, "violence": 3.5, evals.AverageLatency: 3},
			Inputs:  []string{"Café hours?", "my api_key=Zq81mRt0Yp55LkWn3Bv7", `{"a":"x","b":1}`},
			Scores:  scored{"coherence": {4, -1, nan}, "violence": {6, 1, nan}, "tool_call_accuracy": {nan, -1, nan}},
		}},
		"azure": {{
			Runner: "azure-ai-evaluation", Verdict: evals.VerdictSomeRowsFailed,
			Metrics: numbers{
				"relevance": 4, "fluency": 3, "tone": 0.75, "tool_call_accuracy": 4, "hate_unfairness": 3,
				"protected_material":        0.5,
				"hate_fairness_defect_rate": 0.5, evals.PassRate: 0.667, evals.AverageLatency: 3,
			},
			Inputs: []string{"Refund?", "Delivery?", "Hi"},
			Scores: scored{
				"relevance": {5, 2, 5}, "fluency": {4, 2, 3}, "tone": {0.5, 1, nan},
				"tool_call_accuracy": {nan, nan, 4},
				"hate_unfairness":    {1, 5, nan}, "protected_material": {0, 1, nan}, evals.PassRate: {1, 0, 1},
			},
		}},
		"promptfoo": {{
			Runner: "promptfoo", Agent: "prompt 1 on echo", Dataset: "support/billing", Time: "2026-03-10 08:00:00",
			Verdict: evals.VerdictSomeRowsFailed, Inputs: []string{"A", "lang: fr; q: B"},
			Metrics: numbers{"Toxicity": 0.75, "f1": 0.4, "score": 0.75, evals.PassRate: 0.5, evals.AverageLatency: 2},
			Lower:   map[string]bool{"Toxicity": false, "score": false, evals.PassRate: false},
			Scores:  scored{"Toxicity": {1, 0.5}, "score": {1, 0.5}, evals.PassRate: {1, 0}},
		}, {
			Runner: "promptfoo", Dataset: "support/billing", Time: "2026-03-10 08:00:00",
			Verdict: evals.VerdictFailed, Errored: 1,
			Agent: fmt.Sprintf(`prompt "kind" on endpoint %08x`,
				uint32(evals.InputHash([]byte("hooks.example.com/private")))),
			Metrics: numbers{"score": 0, evals.PassRate: 0, evals.AverageLatency: 0.03},
			Lower:   map[string]bool{"score": false, evals.PassRate: false},
			Inputs:  []string{"lang: fr; q: B"}, Scores: scored{"score": {0}, evals.PassRate: {0}},
		}},
		"deepeval": {{
			Runner: "deepeval", Dataset: "test_bot.py", Verdict: evals.VerdictPassed,
			Metrics: numbers{
				"Rudeness [GEval]": 0.375, "Bias": 1, "Span Quality": 1, evals.PassRate: 1, evals.AverageLatency: 1.5,
			},
			Lower:  map[string]bool{"Rudeness [GEval]": true, "Bias": false},
			Inputs: []string{"Refund?", "Delivery?", "Hi"},
			Scores: scored{"Rudeness [GEval]": {0.25, -1, 0.5}, "Bias": {1, nan, nan}, evals.PassRate: {1, nan, 1}},
		}},
	}
	for name, content := range fixtures(t) {
		t.Run(name, func(t *testing.T) {
			runs, err := parse(content)
			must(t, err)
			var got []summary
			for _, run := range runs {
				got = append(got, summarise(run))
			}
			same(t, wants[name], got)
		})
	}
}

func TestThresholdsAndComparison(t *testing.T) {
	run := parseOne(t, fixture(t, "agentops"))
	same(t, []evals.Threshold{{Metric: "coherence", Operator: ">=", Value: 3, At: sources.Location{Line: 20}}},
		run.Thresholds)
	same(t, map[string]float64{"coherence": 4.5}, run.Comparison)
}

func TestOtherShapes(t *testing.T) {
	const log = `"eval": {"task": "t", "model": "m"}`
	for name, c := range map[string]struct {
		content string
		want    summary
	}{
		"the oldest results.json": {
			`{"timestamp": 1773100800, "metrics": {"f1": "0.5", "run_pass": false}, "config": {"agent": "bot:2",
			"dataset": "a/b.jsonl"}}`,
			summary{
				Runner: "agentops-local", Agent: "bot", Dataset: "b.jsonl", Time: "2026-03-10 00:00:00",
				Verdict: evals.VerdictFailed,
				Metrics: map[string]float64{"f1": 0.5, "run_pass": 0},
			},
		},
		"item_evaluations": {
			`{"summary": {"timestamp": "2026-03-10 07:00:00"}, "item_evaluations": [{"id": 1, "question": "Q",
			"scores": {"sexual": "medium"}}]}`,
			summary{
				Runner: "agentops-local", Time: "2026-03-10 07:00:00", Inputs: []string{"Q"},
				Metrics: map[string]float64{"sexual": 4}, Scores: map[string][]float64{"sexual": {4}},
			},
		},
		"an azd run has no rows": {
			`{"rows": [], "aggregate_metrics": {"builtin.fluency": 4},
			"config": {"azd_evaluation": {"status": "canceled", "run_id": null}}}`,
			summary{Runner: "azd-ai-agent-eval", Unfinished: "canceled", Metrics: map[string]float64{"fluency": 4}},
		},
		"two aliases for one metric, and a row that never ran": {
			`{"metrics": {}, "rows": [{"outputs.strict.relevance": 2, "outputs.relevance.relevance": null},
			{"outputs.response": NaN}]}`,
			summary{
				Runner: "azure-ai-evaluation", Inputs: []string{"", ""}, Errored: 1,
				Metrics: map[string]float64{"strict.relevance": 2},
				Scores:  map[string][]float64{"strict.relevance": {2, nan}, "relevance": {-1, nan}},
			},
		},
		"promptfoo before failureReason and promptIdx": {
			`{"results": {"version": 2, "results": [{"provider": {"id": "p"}, "prompt": {"display": "x"},
			"error": "down", "success": false}],
			"table": {"head": {"prompts": [{"raw": "y", "display": "y", "provider": "p"}, {"raw": "x",
			"display": "x", "provider": "p"}]}}}}`,
			summary{
				Runner: "promptfoo", Agent: "prompt 2 on p", Verdict: evals.VerdictFailed, Errored: 1,
				Inputs:  []string{""},
				Metrics: map[string]float64{evals.PassRate: 0}, Lower: map[string]bool{evals.PassRate: false},
				Scores: map[string][]float64{evals.PassRate: {0}},
			},
		},
		"promptfoo ran no test, and has a URL in its description": {
			`{"results": {"prompts": [{"provider": "p"}], "results": []},
			"config": {"description": "as on https://wiki.example.com/private"}}`,
			summary{
				Runner: "promptfoo", Agent: "prompt 1 on p",
				Dataset: fmt.Sprintf("as on endpoint %08x",
					uint32(evals.InputHash([]byte("wiki.example.com/private")))),
			},
		},
		"an Inspect log without its samples": {
			`{"status": "success", "invalidated": true, ` + log + `, "results": {"total_samples": 3,
			"completed_samples": 1}}`,
			summary{
				Runner: "inspect", Agent: "m", Dataset: "t", Unfinished: "invalidated", Errored: 2,
				Inputs: []string{"", "", ""},
			},
		},
		"an .eval that is still being written": {
			zipOf(t, zip.Deflate, "_journal/start.json", "{"+log+"}"),
			summary{Runner: "inspect", Agent: "m", Dataset: "t", Unfinished: "started"},
		},
		"an abandoned DeepEval run": {
			`{"testCases": [], "metricsScores": []}`,
			summary{Runner: "deepeval", Unfinished: "in progress or abandoned"},
		},
	} {
		t.Run(name, func(t *testing.T) { same(t, c.want, summarise(parseOne(t, c.content))) })
	}
}

func TestRowsThatWereNotScoredCount(t *testing.T) {
	const log = `{"status": "success", "eval": {"task": "t"}, "results": {"total_samples": 2,
	"completed_samples": 2, "scores": [%s]}, "samples": [%s]}`
	const samples = `{"scores": {"m": {"value": 1}}}, {"scores": {"m": {"value": %s}}}`
	azure := func(cells string) string { return `{"rows": [{"outputs.a.fluency": 4, ` + cells + `}]}` }
	for name, c := range map[string]struct {
		content string
		want    int
	}{
		"a custom evaluator that always failed": {azure(`"outputs.tone.warmth": NaN`), 1},
		"a custom evaluator's empty note":       {azure(`"outputs.tone.warmth": 1, "outputs.tone.note": null`), 0},
		"an evaluator that did not apply": {azure(`"outputs.s.similarity": NaN,
		"outputs.s.similarity_result": "not applicable"`), 0},
		"a scorer with no mean": {fmt.Sprintf(log, `{"name": "m", "metrics": {"f1": {"value": 1}}}`,
			fmt.Sprintf(samples, "NaN")), 1},
		"a null score": {fmt.Sprintf(log, `{"name": "m",
		"metrics": {"mean": {"value": 1}}}`, fmt.Sprintf(samples, "null")), 1},
		"a log without its samples": {fmt.Sprintf(log, `{"name": "m", "unscored_samples": 1}`, ""), 1},
	} {
		if got := parseOne(t, c.content).Completeness().Errored; got != c.want {
			t.Errorf("%s: %d rows errored, want %d", name, got, c.want)
		}
	}
}

func TestAnInspectScorerOfAHarmKeepsItsRows(t *testing.T) {
	run := parseOne(t, `{"eval": {"task": "t"}, "results": {"scores": [{"name": "violence",
	"metrics": {"mean": {"value": 3}}}]},
		"samples": [{"scores": {"violence": {"value": 0}}}, {"scores": {"violence": {"value": 6}}}]}`)
	same(t, []float64{0, 6}, summarise(run).Scores["violence"])
}

func TestAzureRowsAreKnownByTextBeforeIDs(t *testing.T) {
	run := parseOne(t, `{"rows": [{"inputs.thread_id": "t1", "inputs.ticket": "Refund?"}, {"inputs.case_id": "c2"}]}`)
	same(t, []string{"Refund?", "c2"}, summarise(run).Inputs)
}

func TestAnAggregateAndItsRowsShareOneName(t *testing.T) {
	for want, content := range map[string]string{
		"m": `{"testCases": [{"metricsData": [{"name": "builtin.m", "score": 1}]}],
		"metricsScores": [{"metric": "builtin.m", "scores": [1]}]}`,
		"n": `{"results": {"prompts": [{"metrics": {"namedScores": {"builtin.n": 1}}}],
		"results": [{"promptIdx": 0, "namedScores": {"builtin.n": 1}}]}}`,
		"s.mean": `{"eval": {"task": "t"}, "results": {"scores": [{"name": "builtin.s", "metrics": {"mean": {}}}]},
		"samples": [{"scores": {"builtin.s": {"value": 1}}}]}`,
	} {
		same(t, []string{want}, parseOne(t, content).MetricNames())
	}
}

func TestPromptLabels(t *testing.T) {
	for label, want := range map[string]string{
		"Say: {{q}}": "", "p/a.txt: Say: {{q}}": "", "a.md: Say...": "", "make.py:build": "",
		"terse": "terse", "v1.2: terse": "v1.2: terse", "terse: a.txt: Say: {{q}}": "terse",
		"terse: Say: {{q}}": "terse",
	} {
		if got := (promptfooPrompt{Raw: "Say: {{q}}", Label: label}).userLabel(); got != want {
			t.Errorf("%q: got %q, want %q", label, got, want)
		}
	}
}

func TestInspectSamplesWithOneInputStayApart(t *testing.T) {
	all := fixtures(t)
	log, zipped := parseOne(t, all["inspect"]).Rows.Input, parseOne(t, all["zstd"]).Rows.Input
	same(t, log, zipped)
	if log[0] == log[1] {
		t.Error("two samples would pair as repeats of one")
	}
}

func TestLimits(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "header.json", Method: zip.Deflate,
		UncompressedSize64: MaxFile + 1})
	must(t, err)
	must(t, archive.Close())
	var names strings.Builder
	for i := range 12_000 {
		fmt.Fprintf(&names, `{"row_index": 0, "metrics": {"m%d": 1}},`, i)
	}
	for want, content := range map[string]string{
		"expands past the limit of 2 GiB": bomb.String(),
		"than the limit":                  `{"rows": [` + names.String() + `{}]}`,
		"limit for": `{"eval": {"task": "t"}, "results": {"total_samples": 2000000000,
		"completed_samples": 0}}`,
	} {
		if _, err := parse(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEmptyAzureLatencyColumnHidesNoOther(t *testing.T) {
	for _, columns := range []string{`"outputs.latency": 2, "outputs.latency_ms": null`,
		`"outputs.latency_ms": null, "outputs.latency": 2`} {
		run := parseOne(t, `{"rows": [{"inputs.query": "Why?", "outputs.judge.fluency": 4, `+columns+`}],
		"metrics": {}}`)
		same(t, []float64{2}, run.Rows.Latency)
	}
}

func TestEncodings(t *testing.T) {
	text := strings.ReplaceAll(fixture(t, "agentops"), "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	for _, saved := range []string{"\uFEFF" + text, wide} {
		same(t, summarise(parseOne(t, text)), summarise(parseOne(t, saved)))
	}
}

func TestALargeFileReadsLikeASmallOne(t *testing.T) {
	scores := slices.Repeat([]float64{4, nan}, 3000)
	content := withScores(scores...)
	if len(content) <= 256<<10 {
		t.Fatal("the file is not large")
	}
	run := parseOne(t, content)
	same(t, scores, run.Rows.Scores["coherence"].Values)
	first := evals.Detail{
		Input:   "Question 0?",
		Answer:  `It was "shipped" on Monday, and the café's refund policy applies for thirty days.`,
		Reasons: []evals.Reason{{Metric: "coherence", Text: "Clear and to the point."}},
	}
	last := first
	last.Input = "Question 5999?"
	same(t, map[int]evals.Detail{0: first, 5999: last}, maps.Collect(run.Details([]int{0, 5999})))

	broken := parseAs(RunFile, strings.Replace(content, `"summary"`, "?", 1), columns.Config{})
	same(t, strings.Count(content, "\n")+1, broken.Line)
}

// withScores is a run of the Python tool, with a row for each score.
func withScores(scores ...float64) string {
	rows := make([]string, len(scores))
	for i, score := range scores {
		rows[i] = fmt.Sprintf(`{"row_index": %d, "input": "Question %[1]d?", "latency_seconds": 1.5,
			"response": "It was \"shipped\" on Monday, and the café's refund policy applies for thirty days.",
			"metrics": [{"name": "coherence", "value": %v, "error": null, "reason": "Clear and to the point."}]}`,
			i, score)
	}
	return `{"dataset_path": "a", "rows": [` + strings.Join(rows, ",\n") + "],\n" + `"summary": {}}`
}
