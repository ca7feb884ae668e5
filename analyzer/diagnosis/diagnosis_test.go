package diagnosis

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

const cases = 40

func span(from, to int) (rows []int) {
	for row := from; row < to; row++ {
		rows = append(rows, row)
	}
	return rows
}

// runFailing has four topics of ten cases, and two metrics that move together.
func runFailing(hoursAgo float64, failing ...int) *evals.Run {
	passes, grades := fakerun.Repeat(1, cases), fakerun.Repeat(5, cases)
	for _, row := range failing {
		passes[row], grades[row] = 0, 1
	}
	run := fakerun.New(hoursAgo, fakerun.Scores{evals.PassRate: passes, "relevance": grades})
	run.Rows.Tags = map[evals.Tag][]int32{}
	for row := range cases {
		tag := evals.Tag{Key: "topic", Value: string(rune('a' + row/10))}
		run.Rows.Tags[tag] = append(run.Rows.Tags[tag], int32(row))
	}
	run.SetDetails(evals.DetailsInMemory(func(row int) evals.Detail {
		return evals.Detail{ID: fmt.Sprint("c", row), Input: "Why?", Answer: fmt.Sprint("graded ", grades[row])}
	}))
	return run
}

// draft runs the real rules on a history, which is oldest first. The baseline may be nil.
func draft(config rules.Config, baseline *evals.Run, runs ...*evals.Run) *Draft {
	results := evals.Results{Runs: runs}
	if baseline != nil {
		fakerun.Committed(baseline)
		results.Baselines = []*evals.Run{baseline}
	}
	results.Series = evals.Build(results, nil, config.Policy(), 10)
	signals := &sources.Signals{
		Evals: results, Status: map[sources.ID]sources.Status{sources.ResultsID: {State: sources.OK}},
	}
	var findings []Finding
	for _, rule := range rules.All() {
		if rule.Origin != rules.FromRuns {
			continue
		}
		for _, f := range rule.Run(rules.Inputs{Signals: signals, Config: config, Now: fakerun.Now}).Findings {
			if f.Series != nil {
				findings = append(findings, Finding{Finding: f, Blocks: f.Severity == rules.Critical})
			}
		}
	}
	return OfSeries(results.Series[0], findings)
}

func finish(d *Draft) *Diagnosis {
	for _, request := range d.Details {
		for _, detail := range request.Run.Details([]int{request.Position}) {
			request.Fill(detail)
		}
	}
	return d.Finish(Prompts{})
}

func diagnose(baseline *evals.Run, runs ...*evals.Run) *Diagnosis {
	return finish(draft(rules.DefaultConfig(), baseline, runs...))
}

func TestHeadlines(t *testing.T) {
	crashed := runFailing(1, span(0, 10)...)
	for row := range 10 {
		crashed.Rows.Errored[row] = true
	}
	for _, c := range []struct {
		name          string
		baseline, run *evals.Run
		status        Status
		headline      string
		broken, fixed int
		slices        int
	}{
		{
			"one topic", runFailing(9, 0), runFailing(1, span(10, 20)...), Blocked,
			"topic=b stopped working, from 10 of 10 passing to 0", 10, 1, 1,
		},
		{"two topics", runFailing(9), runFailing(1, span(0, 20)...), Blocked, "pass_rate fell from 1 to 0.5", 20, 0, 2},
		{"every topic", runFailing(9), runFailing(1, span(0, 40)...), Blocked, "pass_rate fell from 1 to 0", 40, 0, 0},
		{
			"errors", runFailing(9), crashed, Blocked,
			"the agent gave an error on 100% of the cases of topic=a, up from 0%", 10, 0, 1,
		},
		{
			"a swap", runFailing(9, 0), runFailing(1, 39), NoRegression,
			"No regression against the committed baseline", 1, 1, 0,
		},
		{"a first run", nil, runFailing(1), NotCompared, "No baseline to compare with", 0, 0, 0},
	} {
		d := diagnose(c.baseline, c.run)
		got := []any{d.Status, d.Headline, d.BrokenCount, len(d.Broken()), d.FixedCount, len(d.Fixed), len(d.Slices)}
		want := []any{c.status, c.headline, c.broken, c.broken, c.fixed, c.fixed, c.slices}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}

func TestACaseIsShownOnceWithBothAnswers(t *testing.T) {
	d := diagnose(runFailing(9), runFailing(1, slices.Concat([]int{3}, span(20, 30))...))
	first := d.Cases[0]
	got := []any{d.Findings, first.Name, first.Tags, first.Before.Text, first.After.Text, len(first.Scores)}
	want := []any{
		[]string{"regression.pass_rate", "regression.relevance"}, "c20", []string{"topic=c"}, "graded 5", "graded 1", 2,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAMustPassCaseIsAmongTheFirstShown(t *testing.T) {
	config := rules.DefaultConfig()
	config.Regression.MustPass = []string{"topic=d"}
	d := finish(draft(config, runFailing(9, 39), runFailing(1, append(span(0, 10), 39)...)))
	if c := d.Cases[1]; c.Name != "c39" || !c.MustPass || c.Broke || c.Before == nil {
		t.Errorf("the second case is %+v", c)
	}
}

func TestCountsGoPastTheLists(t *testing.T) {
	scores := func(a, b []float64) fakerun.Scores { return fakerun.Scores{"relevance": a, "coherence": b} }
	good, bad := fakerun.Repeat(5, 300), fakerun.Repeat(1, 300)
	all := draft(rules.DefaultConfig(),
		fakerun.New(9, scores(slices.Concat(good, good), slices.Concat(good, good))),
		fakerun.New(1, scores(slices.Concat(good, bad), slices.Concat(bad, good))))
	all.ListAllBroken()
	d := finish(all)
	if d.BrokenCount != 600 || len(d.Cases) != mostCases {
		t.Errorf("%d broke, and %d are listed", d.BrokenCount, len(d.Cases))
	}
	positions := map[int]bool{}
	for _, c := range slices.Concat(d.Cases, d.MoreBroken) {
		positions[c.Position] = true
		if len(c.Findings) != 1 {
			t.Fatalf("%s has the findings %q", c.Name, c.Findings)
		}
	}
	if len(positions) != 600 || len(d.MoreBroken) != 600-mostCases {
		t.Errorf("%d cases are named, %d of them in brief", len(positions), len(d.MoreBroken))
	}
}

func TestARunOnDiskHasTheAnswersThatTheBaselineLacks(t *testing.T) {
	for name, c := range map[string]struct {
		earlier *evals.Run
		want    string
	}{
		"the accepted run": {runFailing(9), "graded 5"},
		"a later good run": {runFailing(5), "graded 5"},
		"it failed there":  {runFailing(5, 0), ""},
	} {
		baseline := runFailing(9)
		baseline.SetDetails(nil)
		first := diagnose(baseline, c.earlier, runFailing(1, span(0, 10)...)).Cases[0]
		got := ""
		if first.Before != nil {
			got = first.Before.Text
		}
		if got != c.want {
			t.Errorf("%s: %s was %q", name, first.Name, got)
		}
	}
}

func TestTheHeadlineNamesAMustPassCase(t *testing.T) {
	config := rules.DefaultConfig()
	config.Regression.MustPass = []string{"topic=d"}
	if d := finish(draft(config, runFailing(9), runFailing(1, 39))); d.Headline != "the must-pass case c39 failed" {
		t.Error(d.Headline)
	}
}

func TestPraiseIsNoReasonForACost(t *testing.T) {
	c := Case{Scores: []CaseScore{{Metric: evals.Cost}}, After: Answer{Reasons: []Reason{{Text: "All passed"}}}}
	if got := c.mainReason(); got != "" {
		t.Error(got)
	}
}

func TestAPassInWhichNothingBrokeAsksForNoText(t *testing.T) {
	run := runFailing(1)
	run.Rows.Scores["relevance"].Values[0] = 4
	run.SetDetails(func([]int) iter.Seq2[int, evals.Detail] { panic("the file was read again") })
	if d := diagnose(runFailing(9), run); len(d.Scores) != 2 {
		t.Errorf("the scores are %+v", d.Scores)
	}
}

func TestOnset(t *testing.T) {
	var runs []*evals.Run
	for i, failing := range [][]int{nil, nil, nil, {39}, span(0, 10), span(0, 10), span(0, 10)} {
		run := runFailing(float64(10-i), failing...)
		run.Stamp.Commit = fmt.Sprint("commit", i)
		runs = append(runs, run)
	}
	for _, baseline := range []*evals.Run{nil, runFailing(20)} {
		d := diagnose(baseline, runs...)
		want := &Onset{FirstBad: refTo(runs[4]), LastGood: new(refTo(runs[3])), BadRuns: 3}
		if diff := cmp.Diff(want, d.Onset); diff != "" {
			t.Error(diff)
		}
		if got := d.Differences[0].Summary; got != "the code, in commits commit3..commit4" {
			t.Error(got)
		}
	}
}

func TestExpensesChangeInPercent(t *testing.T) {
	for metric, want := range map[string]string{
		evals.Cost: "+200%", evals.Tokens: "+200%", evals.AverageLatency: "+200%", "relevance": "+0.2",
	} {
		if got := ChangeOf(metric, 0.1, 0.3); got != want {
			t.Errorf("%s: got %s, want %s", metric, got, want)
		}
	}
}

func TestTextIsRedactedBeforeItIsCut(t *testing.T) {
	const secret = "ghp_Zq81mRt0Yp55LkWn3Bv7Zq81mRt0Yp55LkWn"
	long := func(limit int) string {
		return strings.Repeat("x", limit-12) + " " + secret + strings.Repeat(" y", 1<<16)
	}
	run := runFailing(1, 0)
	run.SetDetails(evals.DetailsInMemory(func(int) evals.Detail {
		return evals.Detail{
			ID: long(longestName), Input: long(longestText), Answer: long(longestText), Error: long(longestText),
			Reasons:   []evals.Reason{{Text: long(longestRemark)}},
			ToolCalls: []evals.ToolCall{{Name: long(longestName), Arguments: long(longestRemark)}},
		}
	}))
	kept := fmt.Sprint(*diagnose(runFailing(9), run).Cases[0])
	if strings.Contains(kept, secret[:8]) || len(kept) > 6*longestText {
		t.Errorf("the case has %d bytes, or part of the secret", len(kept))
	}
}

func TestToolChange(t *testing.T) {
	calling := func(calls string) Answer {
		var detail evals.Detail
		for call := range strings.FieldsSeq(calls) {
			name, arguments, _ := strings.Cut(call, ":")
			detail.ToolCalls = append(detail.ToolCalls, evals.ToolCall{Name: name, Arguments: arguments})
		}
		return answerOf(&evals.Run{}, 0, detail)
	}
	for _, c := range [][3]string{
		{"find check pay", "find pay", "no longer calls check"},
		{"find", "", "no longer calls find"},
		{"find", "find pay", "now calls pay"},
		{"find check", "find pay", "calls pay instead of check"},
		{"find", strings.Repeat("find ", 30), "calls find 30 times, not 1"},
		{"check pay", "pay check", "calls them in another order: pay -> check"},
		{"pay:10", "pay:100", "calls pay with 100, not 10"},
		{"pay", "pay:100", ""}, // a baseline keeps no arguments
	} {
		if got := toolChange(calling(c[0]), calling(c[1])); got != c[2] {
			t.Errorf("from %q to %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestWhy(t *testing.T) {
	praise := Reason{Metric: "fluency", Text: "fluent", isOfScore: true}
	for want, reasons := range map[string][]Reason{
		"off topic": {praise, {Metric: "relevance", Text: "off topic", isOfScore: true}},
		"a / b":     {{Text: "a", Failed: true}, {Text: "b", Failed: true}, {Text: "passed"}},
		"too vague": {praise, {Metric: "judge", Text: "too vague"}},
		"":          {praise},
	} {
		c := Case{Scores: []CaseScore{{Metric: "relevance"}}, After: Answer{Reasons: reasons}}
		if got := c.mainReason(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPromptDifference(t *testing.T) {
	paragraph := strings.Repeat("word ", 200)
	key := func(body string) string {
		return "Sign.\n-----BEGIN PRIVATE KEY-----\n" + strings.Repeat(body, 16) + "\n-----END PRIVATE KEY-----"
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"a line":             {"a\nb\nc", "a\nB\nc\n", "-b +B"},
		"line endings":       {"a\r\nb\r\n", "a\nb", ""},
		"unknown":            {"", "a", ""},
		"an env file":        {"HOST=a\nPORT=1", "HOST=b\nPORT=1", ""},
		"inside a secret":    {key("MIIa"), key("MIIb"), ""},
		"late in a long one": {paragraph + "yes", paragraph + "no", "-…yes +…no"},
	} {
		difference, differs := promptDifference(Prompts{Before: c.before, After: c.after})
		var lines []string
		for _, line := range difference.Diff {
			lines = append(lines, line.Sign+strings.ReplaceAll(line.Text, "word ", ""))
		}
		if got := strings.Join(lines, " "); got != c.want || differs != (c.want != "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
