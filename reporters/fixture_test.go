package reporters

import (
	"testing"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// fixture is an analysis with something of every kind, and with name wherever a user's text can stand.
func fixture(name, file string) *analyzer.Result {
	now := time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC)
	finding := func(id string, severity rules.Severity, standing analyzer.Standing) analyzer.Finding {
		return analyzer.Finding{
			Finding: rules.Finding{
				ID: id + "." + name, Severity: severity, Category: rules.Security,
				Title: name, Summary: name, Recommendation: name,
				Fixes: []string{name}, Source: "test", Subject: name, At: sources.Location{File: file, Line: 2},
				Evidence: map[string]string{name: name}, Rule: id,
			},
			Fingerprint: id, Standing: standing,
			WAF: knowledge.Item{
				Pillar: name, Area: name, ItemID: name, Title: name,
				URL: "https://example.com/" + name, LandingZone: name,
			},
		}
	}
	drop := finding("blocking", rules.Critical, analyzer.Counts)
	drop.Change = &evals.MetricChange{Metric: name, Bars: &evals.ErrorBars{}, Rows: []evals.CaseChange{{Input: name}}}
	waiver := &sources.Waiver{Rule: "waived", Subject: name, Reason: name, Expires: now}
	waived := finding("waived", rules.Critical, analyzer.Counts)
	waived.Waiver = waiver
	run := &evals.Run{
		ID: name, File: "runs/" + file, Runner: name, Time: now, Target: evals.Target{Raw: name}, Dataset: name,
		Verdict:         evals.VerdictPassed,
		Metrics:         map[string]float64{name: 1, "fluency": 4},
		CloudEvaluation: &evals.Evaluation{ReportURL: "https://example.com/" + name},
	}
	r := &analyzer.Result{
		GeneratedAt: now, Workspace: "/work", RepoPrefix: "agents/a",
		Options: analyzer.Options{Floor: rules.Critical},
		Config:  analyzer.DefaultConfig(),
		Signals: &sources.Signals{
			Status: map[sources.ID]sources.Status{
				sources.ResultsID: {State: sources.OK, Detail: name},
				sources.MonitorID: {State: sources.Failed, Detail: name, NextStep: name},
			},
			Evals: evals.Results{
				Runs: []*evals.Run{run}, Series: []*evals.Series{{Name: name, Runs: []*evals.Run{run}, Current: true}},
			},
			Workspace: sources.Workspace{
				Project: sources.Project{Present: true, Thresholds: []evals.Threshold{{Metric: name}}},
			},
			Gate: sources.Gate{
				Thresholds: []evals.Threshold{{Metric: name}}, Waivers: []*sources.Waiver{waiver},
				Base: &sources.Base{Ref: name, Commit: "c0ffee"},
			},
		},
		Findings: []analyzer.Finding{
			drop, finding("blocking", rules.Critical, analyzer.Counts),
			finding("old", rules.Critical, analyzer.Existing), finding("judged", rules.Warning, analyzer.Advisory),
		},
		Waived:     []analyzer.Finding{waived},
		Excluded:   []analyzer.Finding{finding("excluded", rules.Info, analyzer.Counts)},
		Exclusions: []string{name}, Notes: []string{name},
		Rules: []analyzer.RuleOutcome{
			{Rule: rules.Rule{ID: "blocking", Title: "Blocking"}, Outcome: rules.Fired},
			{Rule: rules.Rule{ID: "passing"}, Outcome: rules.Passed},
			{Rule: rules.Rule{ID: "idle"}, Outcome: rules.NotApplicable, Reason: name},
			{Rule: rules.Rule{ID: "unread"}, Outcome: rules.NotChecked, Reason: name},
		},
		Provenance: sources.Provenance{
			ToolVersion: "dev", Files: []sources.HashedFile{{Path: file, Role: sources.PromptRole, Unread: name}},
		},
	}
	point := analyzer.Point{Run: run, Findings: []analyzer.Finding{drop}, Scores: []analyzer.Score{{Metric: name}}}
	r.Provenance.CI = &sources.CIRun{System: "Jenkins", ID: name, URL: "https://example.com/" + name}
	r.Provenance.Code = &sources.RecordedCode{Digest: "c0ffee", Uncommitted: []string{name}, UncommittedTotal: 1}
	r.Runs = []sources.CurrentRun{{
		Suite: name, Label: name, Model: name, Code: sources.UnknownCode, Rows: 1,
		FailingTotal: 1, Failing: []sources.FailingCase{{ID: name, Input: name}},
	}}
	r.Trends = &analyzer.Trends{
		Series: []analyzer.Trend{{Series: r.Signals.Evals.Series[0], Points: []analyzer.Point{point}}},
	}
	r.Findings[0].Series, r.Diagnoses = r.Signals.Evals.Series[0], []*diagnosis.Diagnosis{diagnosed(name, drop.ID)}
	r.Signals.Evals.Suites = []evals.Suite{
		{Label: name, Status: evals.SuiteJudged, ReadAs: name, BorrowedFrom: name},
		{Label: name, Status: evals.SuiteMissing, Reason: name},
	}
	r.Readiness = analyzer.DecideReadiness(r)
	return r
}

// diagnosed has one case shown in full, and one that was fixed.
func diagnosed(name, findingID string) *diagnosis.Diagnosis {
	run := diagnosis.RunRef{ID: name, File: name}
	calls := []diagnosis.ToolCall{{Name: name, Arguments: name}}
	c := &diagnosis.Case{
		Name: name, ID: name, Input: "ask " + name, Expected: name, Tags: []string{name}, Broke: true,
		Findings: []string{findingID}, Scores: []diagnosis.CaseScore{{Metric: name, Before: new(1.0)}},
		Before: &diagnosis.Answer{Text: "old " + name, ToolCalls: calls},
		After:  diagnosis.Answer{Text: name, Reasons: []diagnosis.Reason{{Metric: name, Text: name}}, ToolCalls: calls},
		Why:    name, ToolChange: name,
	}
	return &diagnosis.Diagnosis{
		Series: name, Label: name, Run: run, Status: diagnosis.Blocked, Headline: name, Certainty: "sure",
		Findings: []string{findingID}, NextStep: name, Baseline: &diagnosis.Baseline{Name: "the baseline"},
		Scores: []diagnosis.Score{{Metric: name, Before: new(1.0), Change: "-1"}},
		Slices: []diagnosis.Slice{{Metric: name, SliceChange: evals.SliceChange{Name: name}}},
		Differences: []diagnosis.Difference{
			{Kind: diagnosis.Model, Summary: name},
			{Kind: diagnosis.Prompt, Summary: name, Diff: []diagnosis.DiffLine{{Sign: "-", Text: name}}},
		},
		Onset:       &diagnosis.Onset{FirstBad: run, BadRuns: 2},
		BrokenCount: 1, FixedCount: 1, Cases: []*diagnosis.Case{c}, Fixed: []*diagnosis.Case{c},
	}
}

// renderAll returns every output of a result by name, alone and as one of several workspaces.
func renderAll(t interface{ Fatal(...any) }, r *analyzer.Result, other analyzer.WorkspaceResult) map[string][]byte {
	outputs := map[string][]byte{}
	keep := func(name string) func([]byte, error) {
		return func(data []byte, err error) {
			if err != nil {
				t.Fatal(name, err)
			}
			outputs[name] = data
		}
	}
	display := Display{Report: "report.md", Pack: []string{"evidence.json", "evidence.md"}, Verbose: true}
	one := Input{Workspaces: []analyzer.WorkspaceResult{{Path: ".", Result: r}}, Display: display}
	several := Input{Workspaces: []analyzer.WorkspaceResult{{Path: other.Path, Result: r}, other}, Display: display}
	several.Recursive = true
	incomplete := Incomplete{Reason: other.Err, At: r.GeneratedAt, Workspace: r.Workspace}
	keep("incomplete.md")(incomplete.Report())
	for _, format := range formats() {
		keep("one." + format.Name)(format.Render(one))
		keep("all." + format.Name)(format.Render(several))
		keep("incomplete." + format.Name)(incomplete.As(format))
	}
	keep("report.md")(Report(r))
	keep("history.json")(indented(history.New(r)))
	pack, packMarkdown, err := evidence.Build(r).Render()
	keep("evidence.json")(pack, err)
	outputs["evidence.md"], outputs["stderr.text"] = packMarkdown, Faults(several)
	return outputs
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
