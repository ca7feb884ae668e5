package evals_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
)

// runOfCases has a row for each word, which is written input/id.
func runOfCases(words string) *evals.Run {
	run := &evals.Run{}
	for position, word := range strings.Fields(words) {
		input, id, _ := strings.Cut(word, "/")
		run.Rows.Input = append(run.Rows.Input, evals.InputHash([]byte(input)))
		run.Rows.ID.Set(position, evals.InputHash([]byte(id)))
	}
	return run
}

func TestPairs(t *testing.T) {
	for _, test := range []struct{ name, run, baseline, want string }{
		{"by input", "a b c", "b a d", "[0][1] [1][0] [2][] [][2]"},
		{"repeats are one case", "a a", "a a a", "[0 1][0 1 2]"},
		{"the input beats the id", "a/1 b/2", "a/2 b/1", "[0][0] [1][1]"},
		{"an edited input", "a/1 c/2", "a/1 b/2", "[0][0] [1][1]"},
		{"no inputs", "/1 /2 /2", "/2 /1", "[0][1] [1 2][0]"},
		{"an input that only one side records", "a/1", "/1", "[0][0]"},
		{"one input, two cases", "a/1 a/2", "a/2 a/1", "[0][1] [1][0]"},
		{"one of the two removed", "a/1", "a/2 a/1", "[0][1] [][0]"},
		{"ids made up for each row", "a/1 a/2", "a/3 a/4", "[0 1][0 1]"},
		{"a baseline with no ids", "a/1 a/2", "a a", "[0 1][0 1]"},
		{"an id that several cases have", "a/1 b/1", "c/1", "[0][] [1][] [][0]"},
		{"neither input nor id", "/ /", "/", "[0][] [1][] [][0]"},
	} {
		var pairs []string
		for mine, theirs := range evals.Pairs(runOfCases(test.run), runOfCases(test.baseline)) {
			mine, theirs = slices.Sorted(slices.Values(mine)), slices.Sorted(slices.Values(theirs))
			pairs = append(pairs, fmt.Sprintf("%v%v", mine, theirs))
		}
		slices.Sort(pairs)
		if got := strings.Join(pairs, " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestARunWhoseInputsAllChangedFindsItsBaselineByIDs(t *testing.T) {
	for _, test := range []struct {
		run, baseline string
		want          bool
	}{
		{"new-a/refund new-b/hours", "a/refund b/hours", true},
		{"new-a/refund new-b/postage", "a/refund b/hours", false},
		{"c/1 d/2", "a/1 b/2", false},
		{"c d", "a b", false},
	} {
		results := evals.Results{
			Runs: []*evals.Run{runOfCases(test.run)}, Baselines: []*evals.Run{runOfCases(test.baseline)},
		}
		if got := evals.Group(results)[0].Committed != nil; got != test.want {
			t.Errorf("%s has the baseline %s: %t", test.run, test.baseline, got)
		}
	}
}
