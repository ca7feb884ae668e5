package evals_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

func TestShardsAndReruns(t *testing.T) {
	type runs = []*evals.Run
	part := func(age float64, first, cases int, options ...fakerun.Option) *evals.Run {
		scores := fakerun.Scores{"fluency": fakerun.Repeat(4, cases)}
		return fakerun.New(age, scores, append(options, fakerun.From(first))...)
	}
	whole := func(age float64) *evals.Run { return part(age, 0, 20) }
	left := func(age float64) *evals.Run { return part(age, 0, 10) }
	right := func(age float64, options ...fakerun.Option) *evals.Run { return part(age, 10, 10, options...) }
	prompt := func(text string) fakerun.Option { return func(run *evals.Run) { run.Setup.Prompt = text } }

	// A run is shown as its rows.
	for _, c := range []struct {
		name            string
		runs, baselines runs
		want            string
	}{
		{"whole runs stay apart", runs{whole(2), whole(1)}, nil, "20 20"},
		{"two shards", runs{left(7), right(1)}, nil, "20"},
		{"too far apart", runs{left(7.1), right(1)}, nil, "10 10"},
		{"of other prompts", runs{right(2, prompt("a")), part(1, 0, 10, prompt("b"))}, nil, "10 10"},
		{"of other versions", runs{left(2), right(1, fakerun.Agent("support", "4"))}, nil, "10 10"},
		{"retries add draws", runs{whole(3), part(2, 0, 1), part(1, 0, 1)}, nil, "22"},
		{"so does a retried shard", runs{left(3), right(2), left(1)}, nil, "30"},
		{"before the other has finished, too", runs{left(3), left(2), right(1)}, nil, "30"},
		{"a whole new round replaces the last", runs{left(4), right(3), left(2), right(1)}, nil, "20 20"},
		{"as does a whole run", runs{whole(4), part(3, 0, 1), whole(2), part(1, 0, 1)}, nil, "21 21"},
		{"a suite that grew", runs{left(2), whole(1)}, nil, "10 20"},
		{"or was edited", runs{whole(2), part(1, 2, 20)}, nil, "20 20"},
		{"or was cut down, and accepted", runs{whole(3), left(1)}, runs{left(2)}, "20 10"},
		{"what this check ran stands alone", runs{left(2), right(1, func(r *evals.Run) { r.Fresh = true })}, nil,
			"10 10"},
	} {
		var got []string
		for _, run := range evals.Assemble(evals.Results{Runs: c.runs, Baselines: c.baselines})[0].Runs {
			got = append(got, fmt.Sprint(run.Rows.Len()))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func onAgent(name string) fakerun.Option { return fakerun.Target(evals.Target{Raw: name, Name: name}) }

func TestLabelsSayOnlyWhatTellsSeriesApart(t *testing.T) {
	for want, agents := range map[string][]string{
		"Support":                                {"prompt 1 on small"},
		"Support (small); Support (large)":       {"prompt 1 on small", "prompt 1 on large"},
		"Support (prompt 1); Support (prompt 2)": {"prompt 1 on small", "prompt 2 on small"},
		"Support (a/x); Support (b/y)":           {"a/x", "b/y"},
	} {
		var results evals.Results
		for _, agent := range agents {
			run := fakerun.New(1, fakerun.Scores{"fluency": {4}}, fakerun.Dataset("Support"), onAgent(agent))
			results.Runs = append(results.Runs, run)
		}
		var labels []string
		for _, s := range evals.Group(results) {
			labels = append(labels, s.Label)
		}
		if got := strings.Join(labels, "; "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachPromptOfASwappedMatrixTakesItsOwnBaseline(t *testing.T) {
	var results evals.Results
	scores := fakerun.Scores{"fluency": {4, 4}}
	for i := range 3 {
		results.Runs = append(results.Runs, fakerun.New(1, scores, onAgent(fmt.Sprintf("prompt %d on small", i))))
		results.Baselines = append(results.Baselines,
			fakerun.New(9, scores, onAgent(fmt.Sprintf("prompt %d on large", i))))
	}
	for i, s := range evals.Group(results) {
		if s.Committed != results.Baselines[i] || !s.Borrowed {
			t.Errorf("%s did not borrow the baseline of its prompt", s.Name)
		}
	}
}

func TestHundredsOfUnnamedSuitesKeepTheirRunsAndBaselines(t *testing.T) {
	const suites = 800
	var results evals.Results
	for _, age := range []float64{48, 1} {
		for i := range suites {
			run := fakerun.New(age, fakerun.Scores{"fluency": {4, 4}}, fakerun.Dataset(""), fakerun.From(2*i))
			results.Runs = append(results.Runs, run)
		}
	}
	results.Baselines = results.Runs[:suites/2]
	all := evals.Group(results)
	if len(all) != suites {
		t.Fatalf("got %d series", len(all))
	}
	for i, s := range all {
		if len(s.Runs) != 2 || (s.Committed == s.Runs[0]) != (i < suites/2) {
			t.Fatalf("series %d has %d runs and the baseline %v", i, len(s.Runs), s.Committed)
		}
	}
}
