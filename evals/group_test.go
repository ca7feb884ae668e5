package evals_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

func TestAgentsLoseTheirVersionAndSecrets(t *testing.T) {
	const hosted = "https://p.services.ai.azure.com/api/projects/p/agents/support/versions/7"
	for want, targets := range map[string][]evals.Target{
		"support": {
			{Kind: "foundry_prompt", Raw: "support:3", Name: "support"}, {Kind: "foundry_prompt", Raw: "support:beta"},
			{Raw: "support:v1.2"}, {Raw: "support:latest"}, {Kind: "foundry_hosted", Raw: hosted, Name: "support"},
			{Kind: "http_json", Raw: hosted, Name: "support"},
		},
		"bot.example.com/api/chat": {
			{Raw: "https://Bot.example.com/api/v2/chat/"},
			{Raw: "http://me:pw@bot.example.com/api/chat?code=1&api-version=2#top"},
			{Raw: "https://bot.example.com/api/versions/beta/chat"},
			{Raw: "https://bot.example.com/api/chat/version/4"},
			{Raw: "https://bot.example.com/api/chat:4"},
		},
		"localhost:8080/bots/12?agent=billing": {{Raw: "http://localhost:8080/bots/12?key=1&agent=billing"}},
		"model:gpt-4o":                         {{Kind: "model_direct", Raw: "model:gpt-4o"}},
		"openai:gpt-5":                         {{Raw: "openai:gpt-5"}},
	} {
		for _, target := range targets {
			if got := evals.Agent(target); got != want {
				t.Errorf("Agent(%+v) = %q, want %q", target, got, want)
			}
		}
	}
}

func TestASuiteOutlivesManyRunsOnSampledInputs(t *testing.T) {
	var results evals.Results
	for night := range 200 {
		age, scores, unnamed := float64(24*night), fakerun.Scores{"fluency": {4, 4}}, fakerun.Dataset("")
		results.Runs = append(results.Runs, fakerun.New(age, scores, unnamed),
			fakerun.New(age+1, scores, unnamed, fakerun.From(2+2*night)))
	}
	if got := len(evals.Group(results)); got != 201 {
		t.Errorf("got %d series, want the suite and 200 samples", got)
	}
}

func TestNamesakesKeepTheirNumbers(t *testing.T) {
	suite := func(age float64, first int) *evals.Run {
		return fakerun.New(age, fakerun.Scores{"fluency": {4, 4}}, fakerun.Dataset(""), fakerun.From(first))
	}
	nameOfFirst := func(runs ...*evals.Run) string {
		all := evals.Group(evals.Results{Runs: runs})
		return all[slices.IndexFunc(all, func(s *evals.Series) bool { return s.Newest() == runs[0] })].Name
	}
	if last, first := nameOfFirst(suite(1, 0), suite(2, 50)), nameOfFirst(suite(2, 0), suite(1, 50)); last != first {
		t.Errorf("a suite is %q when it runs last, and %q when it runs first", last, first)
	}
	if got := nameOfFirst(suite(1, 0), suite(48, 50), suite(72, 90)); got != "support" {
		t.Errorf("beside retired suites, the one in use is %q", got)
	}
}

func TestRunsOfOneTimeKeepTheirOrder(t *testing.T) {
	for _, dataset := range []string{"smoke", ""} {
		scores := fakerun.Scores{"fluency": {4}}
		ninth, tenth := fakerun.New(1, scores, fakerun.Dataset(dataset)),
			fakerun.New(1, scores, fakerun.Dataset(dataset))
		ninth.File, tenth.File = "run-9.json", "run-10.json"
		if got := evals.Group(evals.Results{Runs: []*evals.Run{ninth, tenth}})[0].Newest(); got != tenth {
			t.Errorf("on dataset %q, the newest is %s", dataset, got.File)
		}
	}
}

func TestGroup(t *testing.T) {
	type runs = []*evals.Run
	sized := func(age float64, rows int, options ...fakerun.Option) *evals.Run {
		return fakerun.New(age, fakerun.Scores{"fluency": fakerun.Repeat(4, rows)}, options...)
	}
	run := func(age float64, options ...fakerun.Option) *evals.Run { return sized(age, 10, options...) }
	inCloud := func(eval string) fakerun.Option {
		return func(run *evals.Run) {
			run.File, run.Dataset, run.CloudEvaluation = "", "", &evals.Evaluation{EvalID: eval}
		}
	}
	byRunner := func(runner string) fakerun.Option {
		return func(run *evals.Run) { run.Runner, run.Target, run.Dataset = runner, evals.Target{}, "" }
	}
	unnamed, tools, billing, from := fakerun.Dataset(""), fakerun.Dataset("tools"), fakerun.Agent("billing", "1"),
		fakerun.From

	safety := fakerun.Scores{"violence": fakerun.Repeat(0, 10)}

	// A series is shown as the ages of its runs, and then that of its baseline.
	for _, c := range []struct {
		name            string
		runs, baselines runs
		want            string
	}{
		{"agent and dataset split",
			runs{run(1), run(2, tools), run(3, billing), run(4, fakerun.Agent("support", "1"))}, nil, "4 1 | 3 | 2"},
		{"no dataset joins by inputs",
			runs{run(3), run(2, tools, from(50)), run(1, unnamed, from(54)), run(4, unnamed)}, nil, "4 3 | 2 1"},
		{"half is not most", runs{run(2, unnamed), run(1, unnamed, from(5))}, nil, "2 | 1"},
		{"a suite may grow", runs{run(2, unnamed), sized(1, 40, unnamed)}, nil, "2 1"},
		{"the best fit wins", runs{sized(3, 40), run(2, tools), run(1, unnamed)}, nil, "3 | 2 1"},
		{"never another agent's", runs{run(2), run(1, unnamed, billing)}, nil, "2 | 1"},
		{"nor another runner's", runs{run(3, byRunner("a")), run(2, byRunner("b")), run(1, byRunner("a"))}, nil,
			"3 1 | 2"},
		{"no inputs either", runs{run(2, unnamed, fakerun.NoRows), run(1, unnamed, fakerun.NoRows)},
			runs{run(9, unnamed, fakerun.NoRows)}, "2 1 (9)"},
		{"cloud runs go by inputs", runs{run(3, inCloud("a")), run(2, inCloud("a"), from(50)), run(1, inCloud("b"))},
			nil, "3 1 | 2"},

		{"a baseline by name", runs{run(2, from(50)), run(1, tools, from(90))}, runs{run(9)}, "2 (9) | 1"},
		{"by inputs, once no run has the name", runs{run(1, tools, from(4))}, runs{run(9)}, "1 (9)"},
		{"or only a retired suite does", runs{run(30), run(1, tools)}, runs{run(99)}, "30 (99) | 1 (99)"},
		{"under another agent too", runs{run(30), run(1, tools, billing)}, runs{run(99)}, "30 (99) | 1 (99)"},
		{"most of them", runs{run(1, tools, from(5))}, runs{run(9)}, "1"},
		{"a name beats inputs", runs{run(1, tools)}, runs{run(9, tools, from(50)), run(8)}, "1 (9)"},
		{"the newer of two", runs{run(1)}, runs{run(8), run(9)}, "1 (8)"},
		{"a renamed agent keeps it", runs{run(1, billing)}, runs{run(9)}, "1 (9)"},
		{"so does a swapped model", runs{run(2), run(1, billing)}, runs{run(9)}, "2 (9) | 1 (9)"},
		{"unless its own agent ran later", runs{run(2, billing), run(1)}, runs{run(9)}, "2 | 1 (9)"},
		{"or in the same file", runs{run(1), run(1, billing)}, runs{run(9)}, "1 (9) | 1"},
		{"a shared name is not enough", runs{run(1, billing, from(50))}, runs{run(9)}, "1"},
		{"unnamed shards join by their baseline", runs{sized(2, 5, unnamed), sized(1, 5, unnamed, from(5))},
			runs{run(9, unnamed)}, "2 1 (9)"},
		{"those of another model too", runs{sized(2, 5, unnamed, billing), sized(1, 5, unnamed, billing, from(5))},
			runs{run(9, unnamed)}, "2 1 (9)"},
		{"other metrics are another suite", runs{run(2, unnamed), fakerun.New(1, safety, unnamed)}, nil, "2 | 1"},
		{"its own comes first", runs{run(1, billing)}, runs{run(9, billing), run(8)}, "1 (9)"},
		{"a third takes the newer", runs{run(1, fakerun.Agent("sales", "1"))}, runs{run(9, billing), run(8)}, "1 (8)"},
		{"each unnamed suite its own", runs{run(2, unnamed), run(1, unnamed, from(50))},
			runs{run(9, unnamed), run(8, unnamed, from(50))}, "2 (9) | 1 (8)"},
	} {
		var got []string
		names := map[string]bool{}
		for _, s := range evals.Group(evals.Results{Runs: c.runs, Baselines: c.baselines}) {
			for _, run := range s.Runs {
				got = append(got, fmt.Sprint(fakerun.Now.Sub(run.Time).Hours()))
			}
			if s.Committed != nil {
				got = append(got, fmt.Sprintf("(%v)", fakerun.Now.Sub(s.Committed.Time).Hours()))
			}
			got = append(got, "|")
			if names[s.Name] {
				t.Errorf("%s: two series are called %q", c.name, s.Name)
			}
			names[s.Name] = true
		}
		if diff := cmp.Diff(c.want+" |", strings.Join(got, " ")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
