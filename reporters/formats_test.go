package reporters

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

var broken = analyzer.WorkspaceResult{Path: "agents/b", Err: errors.New("agent.yaml:2: unknown key")}

func TestSARIFIsValid(t *testing.T) {
	clean := fixture("x", "x")
	clean.Findings = nil
	for _, r := range []*analyzer.Result{fixture("a [b](c) é?key=1", "a b:c#.yml"), clean} {
		outputs := renderAll(t, r, broken)
		for _, name := range []string{"one.sarif", "all.sarif"} {
			report, err := sarif.FromBytes(outputs[name])
			must(t, err)
			// The library validates its own structs, which turn absent keys into empty values.
			run := report.Runs[0]
			run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en", "en", []string{"\n"}
			must(t, report.Validate())
		}
	}
}

func TestSARIFLocations(t *testing.T) {
	for file, want := range map[string]string{
		"agentops.yaml":                 "agents/a/agentops.yaml:2",
		"../../.github/workflows/a.yml": ".github/workflows/a.yml:2",
		"my specs/plan#1.md":            "agents/a/my%20specs/plan%231.md:2",
		"runs/results.json":             "agents/a/agentops.yaml:1",
		"":                              "agents/a/agentops.yaml:1",
		"/elsewhere/results.json":       "agents/a/agentops.yaml:1",
		"../../../outside.json":         "agents/a/agentops.yaml:1",
	} {
		r := fixture("x", "results.json")
		r.Findings[0].At.File = file
		var log sarifLog
		must(t, json.Unmarshal(renderAll(t, r, broken)["one.sarif"], &log))
		place := log.Runs[0].Results[0].Locations[0].Physical
		if got := fmt.Sprintf("%s:%d", place.Artifact.URI, place.Region.StartLine); got != want {
			t.Errorf("a finding in %q is at %s, want %s", file, got, want)
		}
	}
}

func TestJUnitFailsOnlyWhatBlocks(t *testing.T) {
	for floor, failures := range map[rules.Severity]int{rules.Info: 3, rules.Never: 0} {
		r := fixture("x", "x")
		r.Options.Floor = floor
		var report junitReport
		must(t, xml.Unmarshal(renderAll(t, r, broken)["all.junit"], &report))
		want := junitTotals{Name: "AgentOps Doctor", Tests: 12, Failures: failures, Errors: 2, Skipped: 4}
		if failures == 0 {
			want.Skipped++ // the case that broke
		}
		if diff := cmp.Diff(want, report.junitTotals); diff != "" {
			t.Errorf("floor %s: %s", floor, diff)
		}
	}
}

func TestAnnotations(t *testing.T) {
	want := `::error title=AgentOps Doctor is incomplete::azure_monitor (error): 5%25,: x. Next: 5%25,: x.
::error file=agents/a/a%2Cb.yml,line=2,title=blocking.5%25%2C%3A x::5%25,: x. 5%25,: x%0ANext: 5%25,: x
::notice file=agents/a/a%2Cb.yml,line=2,title=old.5%25%2C%3A x::5%25,: x (existing, does not block). ` +
		"5%25,: x%0ANext: 5%25,: x\n"
	r := fixture("5%,: x", "a,b.yml")
	r.Findings = r.Findings[1:3]
	if diff := cmp.Diff(want, string(renderAll(t, r, broken)["one.github"])); diff != "" {
		t.Error(diff)
	}
}

func TestComment(t *testing.T) {
	const howToAccept, notEvaluated = "label `accept-gate-changes`", "The agent was not evaluated"
	for name, c := range map[string]struct {
		change      func(*analyzer.Result)
		has, hasNot string
	}{
		"blocked":  {func(*analyzer.Result) {}, howToAccept, notEvaluated},
		"held":     {func(*analyzer.Result) {}, "holds the new ones", "baseline accept"},
		"accepted": {func(r *analyzer.Result) { r.Signals.Gate.Base.Accepted = true }, "**Blocking**", howToAccept},
		"only old": {func(r *analyzer.Result) { r.Findings = r.Findings[2:3] }, "1 existing finding", howToAccept},
		"without runs": {
			func(r *analyzer.Result) { r.Signals.Evals, r.Findings = evals.Results{}, nil }, notEvaluated, "Blocking",
		},
	} {
		r := fixture("x", "x")
		c.change(r)
		got := string(renderAll(t, r, broken)["one.comment"])
		isMarked := strings.HasPrefix(got, commentMarker+"\n")
		if !isMarked || !strings.Contains(got, c.has) || strings.Contains(got, c.hasNot) {
			t.Errorf("%s: want the marker, %q and no %q:\n%s", name, c.has, c.hasNot, got)
		}
	}
}

func TestCommentFitsOnGitHub(t *testing.T) {
	long := strings.Repeat("@|", 2000)
	r := fixture(long, long)
	for i := range 100 {
		f := r.Findings[0]
		f.ID = fmt.Sprint(i, long)
		r.Findings = append(r.Findings, f)
		r.Diagnoses = append(r.Diagnoses, r.Diagnoses[0])
		r.Signals.Evals.Suites = append(r.Signals.Evals.Suites, r.Signals.Evals.Suites[:2]...)
	}
	many := Input{Recursive: true}
	for range 300 {
		many.Workspaces = append(many.Workspaces, analyzer.WorkspaceResult{Path: long, Result: r})
	}
	for _, s := range []Input{{Workspaces: many.Workspaces[:1]}, many} {
		got, err := renderComment(s)
		must(t, err)
		if len(got) > 64000 || !strings.Contains(string(got), "accept-gate-changes") {
			t.Errorf("the comment has %d bytes, or lost its last lines", len(got))
		}
	}
}

func TestALongCommentStillNamesWhatBlocksAndEverySuite(t *testing.T) {
	r := fixture("x", "x")
	r.Diagnoses, r.Signals.Evals.Suites = nil, nil
	for i := range 500 {
		d := diagnosed(strings.Repeat("answer ", 40), "blocking.x")
		d.Label, d.Headline = fmt.Sprint("suite", i), "it fell"
		r.Diagnoses = append(r.Diagnoses, d)
		r.Signals.Evals.Suites = append(r.Signals.Evals.Suites, evals.Suite{Label: d.Label, Status: evals.SuiteJudged})
	}
	data, err := renderComment(Input{Workspaces: []analyzer.WorkspaceResult{{Result: r}}})
	must(t, err)
	got := string(data)
	for _, want := range []string{"**Was:**", "more suites", "**Blocking**\n\n- 🚨 `blocking.x`", "`suite499`"} {
		if !strings.Contains(got, want) || len(got) > 64000 {
			t.Errorf("the comment has %d bytes, or lacks %q", len(got), want)
		}
	}
}

// The sample is of the first release. Scripts rely on its keys, so it is never regenerated.
func TestJSONKeepsTheKeysOfTheSample(t *testing.T) {
	data, err := os.ReadFile("testdata/report.v1.json")
	must(t, err)
	var report jsonReport
	must(t, json.Unmarshal(data, &report, json.RejectUnknownMembers(true)))
	if report.ExitCode != 2 || report.Findings[0].ID != "regression.groundedness" || len(report.Rules) == 0 {
		t.Errorf("read %+v", report)
	}
}

func TestSummary(t *testing.T) {
	passing := func(r *analyzer.Result) {
		r.Findings = nil
		delete(r.Signals.Status, sources.MonitorID)
	}
	for want, change := range map[string]func(*analyzer.Result){
		"Verdict: Pass. No findings in what was checked. The agent was not evaluated": func(r *analyzer.Result) {
			passing(r)
			r.Signals.Evals = evals.Results{}
		},
		"Release readiness: blocked\n  The newest run of x failed.": func(r *analyzer.Result) {
			passing(r)
			r.Waived[0].Rule, r.Waived[0].Summary = "opex.release.latest_eval_failed", "The newest run of x failed."
			r.Readiness = analyzer.DecideReadiness(r)
		},
		"Doctor looked only at security.": func(r *analyzer.Result) {
			r.Options.Categories = []rules.Category{rules.Security}
		},
		// What fails the run comes before old debt, however severe.
		"Finding summary:\n  warning   judged.x": func(r *analyzer.Result) {
			r.Findings, r.Options.Floor = r.Findings[2:], rules.Warning
			r.Findings[1].Standing = analyzer.Counts
		},
	} {
		r := fixture("x", "x")
		change(r)
		if got := string(renderAll(t, r, broken)["one.text"]); !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestTheReviewerSeesTheScores(t *testing.T) {
	const want = "- **Eval:** 0 rows at 2027-01-02 06:00:00 UTC; fluency 4; x 1\n"
	if got := string(renderAll(t, fixture("x", "x"), broken)["evidence.md"]); !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}

func TestJUnitHasEveryBrokenCase(t *testing.T) {
	r := fixture("x", "x")
	d := r.Diagnoses[0]
	d.MoreBroken = []*diagnosis.Case{{Name: "the last of many", Broke: true, Findings: d.Findings}}
	if got := string(renderAll(t, r, broken)["one.junit"]); !strings.Contains(got, `name="the last of many"`) {
		t.Error(got)
	}
}

func TestTheReportHasTheFiguresOfARegressionAndCountsItsCases(t *testing.T) {
	r := fixture("x", "x")
	r.Findings[0].Change = &evals.MetricChange{}
	r.Findings[0].Evidence = rules.RegressionEvidence{DropRatio: 0.25, Broken: make([]evals.CaseChange, 3)}
	report, err := Report(r)
	must(t, err)
	for _, want := range []string{`"drop_ratio": 0.25`, `"broken": "3 cases"`} {
		if !strings.Contains(string(report), want) {
			t.Errorf("the report lacks %s:\n%s", want, report)
		}
	}
}
