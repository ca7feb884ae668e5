package evidence

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

type result = analyzer.Result

func series(name string, verdict evals.Verdict) *evals.Series {
	run := &evals.Run{Target: evals.Target{Raw: name}, Verdict: verdict, Metrics: map[string]float64{"fluency": 4}}
	return &evals.Series{Name: name, Runs: []*evals.Run{run}, Current: true, Committed: run}
}

// ready is a project that has all it needs, with the cloud switched off.
func ready() *result {
	off := sources.Status{State: sources.Disabled}
	return &result{
		Options: analyzer.Options{Floor: rules.Never},
		Signals: &sources.Signals{
			Status: map[sources.ID]sources.Status{sources.MonitorID: off, sources.FoundryID: off},
			Evals:  evals.Results{Series: []*evals.Series{series("support", evals.VerdictPassed)}},
			Workspace: sources.Workspace{
				Project: sources.Project{Thresholds: []evals.Threshold{{Metric: "fluency"}}},
				CI:      sources.CI{Workflows: []sources.Workflow{{OnPullRequest: true, OnRelease: true, Calls: []sources.Call{{Program: sources.Doctor}}}}},
			},
		},
	}
}

func finding(id string, severity rules.Severity) []analyzer.Finding {
	return []analyzer.Finding{{Finding: rules.Finding{ID: id, Severity: severity, Subject: "support"}, Waiver: &sources.Waiver{}}}
}

func newest(r *result) *evals.Run { return r.Signals.Evals.Series[0].Newest() }

func state(id sources.ID, s sources.State) func(*result) {
	return func(r *result) { r.Signals.Status[id] = sources.Status{State: s} }
}

func foundry(project sources.Foundry) func(*result) {
	return func(r *result) {
		project.HasEvaluations = true
		r.Signals.Status[sources.FoundryID], r.Signals.Cloud.Foundry = sources.Status{State: sources.OK}, project
	}
}

func TestDecisions(t *testing.T) {
	const latest, doctor, continuous = "Latest eval gate", "Doctor readiness", "Foundry continuous evaluation"
	agents := []sources.Agent{{Name: "support"}}
	for _, c := range []struct {
		name, check string
		want        Status
		change      func(*result)
	}{
		{"passed", latest, Ready, func(*result) {}},
		{"no run", latest, Blocked, func(r *result) { r.Signals.Evals.Series = nil }},
		{"runs switched off", latest, Unknown, func(r *result) {
			r.Signals.Evals.Series = nil
			state(sources.ResultsID, sources.Disabled)(r)
		}},
		{"failed", latest, Blocked, func(r *result) { newest(r).Verdict = evals.VerdictFailed }},
		{"failed the base's thresholds, waived", latest, Blocked, func(r *result) { r.Waived = finding("opex.release.latest_eval_failed", rules.Critical) }},
		{"some rows failed", latest, Warning, func(r *result) { newest(r).Verdict = evals.VerdictSomeRowsFailed }},
		{"no verdict", latest, Warning, func(r *result) { newest(r).Verdict = evals.VerdictUnknown }},
		{"unfinished", latest, Blocked, func(r *result) { newest(r).Unfinished = "cancelled" }},
		{"newest unreadable", latest, Blocked, func(r *result) { r.Signals.Evals.Unreadable = []evals.UnreadableRun{{MayBeNewest: true}} }},
		{"old one unreadable", latest, Ready, func(r *result) { r.Signals.Evals.Unreadable = []evals.UnreadableRun{{}} }},
		{"official runner", latest, Blocked, func(r *result) {
			r.Signals.Evals.Series, r.Signals.Workspace.OfficialEval = nil, sources.OfficialEval{Status: sources.FileOK, Passed: new(true)}
		}},
		{"another runner's pass marks", "Threshold policy", Unknown, func(r *result) {
			r.Signals.Workspace.Project.Thresholds, r.Signals.Evals.Runs = nil, []*evals.Run{{File: "out.json", Runner: "promptfoo"}}
		}},
		{"no thresholds", "Threshold policy", Warning, func(r *result) { r.Signals.Workspace.Project.Thresholds = nil }},
		{"only earlier runs", "Regression baseline", Warning, func(r *result) { r.Signals.Evals.Series[0].Committed = nil }},
		{"the run's own baseline", "Regression baseline", Ready, func(r *result) {
			r.Signals.Evals.Series[0].Committed, newest(r).Comparison = nil, map[string]float64{"fluency": 4}
		}},
		{"a baseline that was not used", "Regression baseline", Warning, func(r *result) {
			r.Rules = []analyzer.RuleOutcome{{Rule: rules.Rule{ID: "regression"}, Outcome: rules.NotChecked, Reason: "no such metric"}}
		}},
		{"no gate", "PR gate", Warning, func(r *result) { r.Signals.Workspace.CI.Workflows[0].OnPullRequest = false }},
		{"gate cannot fail", "PR gate", Warning, func(r *result) { r.Findings = finding("opex.pr_gate_not_enforced", rules.Warning) }},
		{"no deploy, opted out", "Deploy workflows", Unknown, func(r *result) {
			r.Signals.Workspace.CI.Workflows[0].OnRelease, r.Exclusions = false, []string{"opex.no_deploy_workflow"}
		}},
		{"info", doctor, Ready, func(r *result) { r.Findings = finding("x", rules.Info) }},
		{"warning", doctor, Warning, func(r *result) { r.Findings = finding("x", rules.Warning) }},
		{"waived warning", doctor, Ready, func(r *result) { r.Waived = finding("x", rules.Warning) }},
		{"critical under any floor", doctor, Blocked, func(r *result) { r.Findings = finding("x", rules.Critical) }},
		{"waived critical", doctor, Warning, func(r *result) { r.Waived = finding("x", rules.Critical) }},
		{"excluded critical", doctor, Warning, func(r *result) { r.Excluded = finding("x", rules.Critical) }},
		{"offline", doctor, Warning, func(r *result) { r.Options.Offline = true }},
		{"a source failed", doctor, Blocked, state(sources.ResourcesID, sources.Failed)},
		{"the judge failed", doctor, Ready, state(sources.JudgeID, sources.Failed)},
		{"foundry off", "Foundry control plane", Unknown, func(*result) {}},
		{"foundry skipped", "Foundry control plane", Warning, state(sources.FoundryID, sources.Skipped)},
		{"no agents", continuous, Unknown, foundry(sources.Foundry{})},
		{"no rule", continuous, Warning, foundry(sources.Foundry{Agents: agents})},
		{"a rule, but some agents unread", continuous, Warning, func(r *result) {
			foundry(sources.Foundry{Rules: sources.Read[[]sources.EvaluationRule]{Value: []sources.EvaluationRule{{Enabled: true}}}})(r)
			r.Rules = []analyzer.RuleOutcome{{Rule: rules.Rule{ID: "opex.release.no_continuous_eval"}, Outcome: rules.NotChecked, Reason: "403"}}
		}},
		{"a schedule", continuous, Ready, foundry(sources.Foundry{
			Agents: agents, Schedules: sources.Read[[]sources.EvaluationRule]{Value: []sources.EvaluationRule{{Enabled: true}}},
		})},
		{"monitor ok", "Runtime monitoring", Ready, state(sources.MonitorID, sources.OK)},
		{"monitor failed", "Runtime monitoring", Blocked, state(sources.MonitorID, sources.Failed)},
		{"half set up", "Foundry observability", Warning, func(r *result) { r.Signals.Workspace.Project.Observability = &sources.Observability{} }},
		{"bad manifest", "Trace-to-dataset flywheel", Warning, func(r *result) { r.Signals.Workspace.Traces.Status = sources.FileInvalid }},
		{"zone with gaps", "AI Landing Zone readiness", Warning, func(r *result) { r.Signals.Workspace.LandingZone.Value = &sources.LandingZone{} }},
		{"partial ACS", "Governance artifacts", Warning, func(r *result) { r.Signals.Workspace.Governance.ACS.Status = sources.FilePartial }},
		{"identity wanted", "Agent identity", Warning, func(r *result) { r.Signals.Workspace.Identity.Declared = true }},
		{"identity recorded", "Agent identity", Ready, func(r *result) { r.Signals.Workspace.Identity.AgentID = "id" }},
	} {
		r := ready()
		c.change(r)
		pack := Build(r)
		got := pack.Checks[slices.IndexFunc(pack.Checks, func(check Check) bool { return check.Name == c.check })]
		overall := map[Status]Status{Ready: Ready, Unknown: Ready, Warning: ReadyWithWarnings, Blocked: Blocked}[c.want]
		if got.Status != c.want || pack.Status != overall {
			t.Errorf("%s: %s is %s (%s) and the pack %s, want %s and %s", c.name, c.check, got.Status, got.Summary, pack.Status, c.want, overall)
		}
	}
}

func TestUnreadCloudRunsAreNotCalledMissing(t *testing.T) {
	r := ready()
	r.Signals.Evals.Series, r.Signals.Cloud.RunsUnread = nil, "not permitted"
	if blockers := Build(r).Blockers; len(blockers) != 1 || !strings.Contains(blockers[0], "not permitted") {
		t.Errorf("got %q", blockers)
	}
}

func TestTheWorstSeriesDecides(t *testing.T) {
	r := ready()
	r.Signals.Evals.Series = append(r.Signals.Evals.Series, series("billing", evals.VerdictFailed), series("search", evals.VerdictUnknown))
	if pack := Build(r); pack.Status != Blocked || *pack.Target != "billing" || *pack.LatestEval.(scoredEval).Passed {
		t.Errorf("got %s for %s", pack.Status, *pack.Target)
	}
}

func TestThePackAnchorsGuardsLog(t *testing.T) {
	r := ready()
	r.Signals.Guard.LogHead = sources.GuardHead{Seq: 7, Hash: "c0ffee"}
	data, _ := redact.JSON(Build(r))
	if !strings.Contains(string(data), `"guard_log_head":{"seq":7,"hash":"c0ffee"}`) || !strings.Contains(string(Build(r).Markdown()), "--anchor 7:c0ffee") {
		t.Errorf("the head is missing from a file:\n%s", data)
	}
}

func TestNothingIsAddedWhereThePythonToolsReadersRefuseIt(t *testing.T) {
	data, err := redact.JSON(Build(ready()))
	var pack map[string]any
	if err != nil || json.Unmarshal(data, &pack) != nil {
		t.Fatal(err, string(data))
	}
	for want, object := range map[string]map[string]any{
		"agent_identity ailz blockers checks doctor foundry generated_at governance latest_eval links monitoring observability " +
			"official_eval ready status target trace_dataset version warnings workflows workspace": pack,
		"evidence name status summary": pack["checks"].([]any)[0].(map[string]any),
	} {
		if diff := cmp.Diff(strings.Fields(want), slices.Sorted(maps.Keys(object))); diff != "" {
			t.Error(diff)
		}
	}
}

// The sample is of the first release, and is never regenerated.
func TestTheSampleOpens(t *testing.T) {
	pack, err := Open("testdata/v1")
	if err != nil || pack.Status != Blocked || pack.Doctor.Provenance.Files[0].SHA256 == "" {
		t.Fatalf("read %+v, %v", pack, err)
	}
	data, _ := os.ReadFile("testdata/v1/evidence.json")
	if err := json.Unmarshal(data, new(Pack), json.RejectUnknownMembers(true)); err != nil {
		t.Errorf("a key was dropped or renamed: %v", err)
	}
}
