package cockpit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/analyzer"
)

// plain writes a run of some rows that all have the same scores, given as JSON members.
func (s *site) plain(id string, ago time.Duration, totals, row string) {
	var rows []string
	for i := range 12 {
		rows = append(rows, fmt.Sprintf(`{"row_index": %d, "input": "Question %d?", %s}`, i, i, row))
	}
	const run = `{"version": 1, "finished_at": %q, "dataset_path": "returns.jsonl", "aggregate_metrics": {%s},
		"target": {"kind": "foundry_prompt", "raw": "returns-desk:4", "name": "returns-desk", "version": "4"},
		"rows": [%s]}`
	s.write(".agentops/results/"+id+"/results.json",
		fmt.Sprintf(run, today.Add(-ago).Format(time.RFC3339), totals, strings.Join(rows, ",")))
}

func TestARegressionThatWasNotMeasuredIsNotFixed(t *testing.T) {
	for name, next := range map[string]func(*site){
		"a crash":        func(s *site) { s.plain("r6", 0, "", `"error": "HTTP 500"`) },
		"another metric": func(s *site) { s.plain("r6", 0, "", `"metrics": [{"name": "coherence", "value": 5}]`) },
		"another agent": func(s *site) {
			for i := range 3 { // with a baseline of its own, so that the rule runs in full
				s.run(eval{id: fmt.Sprint("eu", i), agent: "-eu", version: "1", ago: time.Duration(i) * time.Hour})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t).steady()
			s.run(eval{id: "r5", version: "4", ago: 30 * time.Hour, fell: byTwo})
			next(s.doctor(29 * time.Hour))
			for range 2 { // before the next check, and after it
				s.page("/").has("Not checked: groundedness fell").lacks("Fixed: ")
				s.doctor(0)
			}
		})
	}
}

func TestAFindingThatGetsWorseOrComesBackIsAChange(t *testing.T) {
	s := newSite(t).steady()
	s.run(eval{id: "r5", version: "4", ago: day, fell: func(int) float64 { return 0.3 }})
	s.doctor(day).run(eval{id: "r6", version: "4", fell: byTwo})
	s.page("/").has("Worse: groundedness fell", "now critical")

	waive(s.doctor(time.Hour), "regression", day)
	s.page("/").has("Waived: groundedness fell")
	s.doctor(time.Minute).remove(analyzer.WaiversFile)
	s.page("/").has("Back: groundedness fell")
}

func TestEachAgentStandsUnderItsOwnNumbers(t *testing.T) {
	s := newSite(t).steady().regress()
	for i := range 3 {
		s.run(eval{id: fmt.Sprint("eu", i), agent: "-eu", version: "1", ago: time.Duration(3-i) * day})
	}
	s.run(eval{id: "eu3", agent: "-eu", version: "1", fell: func(int) float64 { return 1 }})
	groups := strings.Split(s.page("/").text, `<article class="card group">`)
	for _, group := range groups[1:3] {
		want := map[bool]string{true: "to 3.5</h3>", false: "to 2.5</h3>"}[strings.Contains(group, "returns-desk-eu")]
		markup{t, group}.has("<h3>groundedness fell from 4.5 " + want)
	}
}

func TestChartsOfWhatBlocksComeFirst(t *testing.T) {
	s := newSite(t)
	s.write("agentops.yaml", "version: 1\nthresholds:\n  relevance: '>=4.5'\n")
	s.plain("r1", 0, `"avg_latency_seconds": 90`, `"metrics": [{"name": "coherence", "value": 5},
		{"name": "relevance", "value": 4}, {"name": "violence", "value": 6}]`)
	got := strings.Join(s.page("/").all(`class="card chart (\w*)"`), ",")
	names := strings.Join(s.page("/").all(`<div class="row spread"><b>(\w+)`), ",")
	if got != "critical,critical,critical," || names != "relevance,violence,avg_latency_seconds,coherence" {
		t.Errorf("the charts are %s, and marked %s", names, got)
	}
}

func TestAnOldRegressionIsStillMarked(t *testing.T) {
	s := newSite(t)
	for i := range 70 {
		run := eval{id: fmt.Sprint("r", i), version: "3", ago: time.Duration(i) * day}
		if i == 60 {
			run.fell = byTwo
		}
		s.run(run)
	}
	s.page("/runs/r60").has("Critical regression", "Broken <b>40</b>")
	if got := strings.Count(s.page("/runs?page=3").text, "Critical regression"); got != 1 {
		t.Errorf("%d runs of the last page are marked", got)
	}
}

func TestCostAndLatencyKeepTheirSize(t *testing.T) {
	s := newSite(t).suite(suite{id: "old", ago: day, cost: 0.01, latency: 0.1})
	s.suite(suite{id: "new", cost: 0.05, latency: 0.3})
	s.page("/compare?before=old&after=new").has("(&#43;200%)", "(&#43;400%)")

	s = newSite(t).suite(suite{id: "old", ago: day, cost: 0.0002}).suite(suite{id: "new", cost: 0.00025})
	s.page("/runs/new").has("<b>0.00025</b>")
	_, chart, _ := strings.Cut(s.page("/").text, "<b>cost</b>")
	heights := markup{t, chart}.has(`"value">0.00025<`, ">0.0002</text>").all(`class="mark"[^>]* y="(\d+)`)
	if heights[0] != "138" || len(heights[1]) != 2 { // the foot of the plot, and its upper half
		t.Errorf("the two costs are drawn at %v", heights[:2])
	}
}

func TestPassesAreCountedOnlyWhereTheRunnerDoes(t *testing.T) {
	s := newSite(t)
	var samples []string
	for i, score := range []string{"C", "C", "C", "I"} {
		const sample = `{"id": %d, "epoch": 1, "input": "Question %d?", "scores": {"match": {"value": %q}}}`
		samples = append(samples, fmt.Sprintf(sample, i, i, score))
	}
	s.write(".agentops/results/log.json", `{"version": 2, "status": "success",
		"eval": {"run_id": "x", "task": "sums", "model": "small", "created": "2027-01-15T09:00:00Z"}, "plan": {},
		"results": {"scores": [{"name": "match", "scorer": "match", "metrics": {"accuracy": {"value": 0.75}}}]},
		"samples": [`+strings.Join(samples, ",")+`]}`)
	s.page("/runs/latest").has("Passed <b>3</b>", "Failed <b>1</b>").lacks("Rows passed")
	s.page("/runs").lacks("4 of 4")
	s.page("/api/eval-runs").has(`"items_passed_all":null`)
	newSite(t).spanishBreaks().page("/runs/today").has("40 of 50")
}

func TestFallsComeBeforeLargerRises(t *testing.T) {
	s := newSite(t)
	s.run(eval{id: "old", ago: day, fell: func(row int) float64 { return float64(row / 35 * 3) }})
	s.run(eval{id: "new", fell: func(row int) float64 { return float64(1 - row/35) }})
	s.page("/compare?before=old&after=new").has("Fell <b>35</b>", "Rose <b>5</b>", "Question 0?").lacks("Question 35?")
}

func TestAWaivedFindingIsShownAsWaived(t *testing.T) {
	s := newSite(t).steady().regress()
	waive(s, "regression", day)
	verdict, findings, _ := strings.Cut(s.page("/").text, "<h2>Findings")
	markup{t, verdict}.has("<dt>Waived</dt><dd>1</dd>", "groundedness fell")
	markup{t, findings}.has("Waived critical", "<h3>groundedness fell", "Waived until 2027-01-16: agreed.")
}

func TestCompareWithTheRunBeforeKeepsToTheSeries(t *testing.T) {
	s := newSite(t)
	for i, topic := range []string{"tax", "travel", "tax"} { // such files name neither agent nor dataset
		var rows []string
		for row := range 12 {
			const line = `{"inputs.query": "On %s, %d?", "outputs.coherence.coherence": 4}`
			rows = append(rows, fmt.Sprintf(line, topic, row))
		}
		s.write(fmt.Sprintf(".agentops/results/2027-01-1%d-%s.json", i+1, topic),
			`{"rows": [`+strings.Join(rows, ",")+`], "metrics": {"coherence.coherence": 4}, "studio_url": null}`)
	}
	s.page(s.page("/runs/latest").link(">Compare with the run before")).has("On tax").lacks("On travel")
}

func TestTheFirstCommandIsOneThatWorks(t *testing.T) {
	s := newSite(t)
	first := func(want string) {
		t.Helper()
		if got := s.page("/").lacks("agentops eval run").all(`class="command">([^<]*)`)[0]; got != want {
			t.Errorf("the first command is %s, want %s", got, want)
		}
	}
	s.write("agentops.yaml", "version: 1\nagent: returns-desk:1\ndataset: smoke.jsonl\n")
	first("agentops doctor")
	s.write("agentops.yaml", "version: 1\n")
	s.write("promptfooconfig.yaml", "prompts: [hello]\n")
	if got := s.page("/").all(`class="command">([^<]*)`)[0]; !strings.HasPrefix(got, "agentops doctor --eval ") {
		t.Errorf("with promptfoo, the first command is %s", got)
	}
}
