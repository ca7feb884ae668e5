package analyzer

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// withoutFindings is a project that has a run, with the cloud switched off.
func withoutFindings() *Result {
	off := sources.Status{State: sources.Disabled}
	series := &evals.Series{Name: "support", Runs: []*evals.Run{{Verdict: evals.VerdictPassed}}, Current: true}
	return &Result{
		Options: Options{Floor: rules.Never},
		Signals: &sources.Signals{
			Status: map[sources.ID]sources.Status{sources.MonitorID: off, sources.FoundryID: off},
			Evals:  evals.Results{Series: []*evals.Series{series}},
		},
	}
}

func TestReadinessComesFromFindings(t *testing.T) {
	type change = func(*Result)
	finding := func(id string, severity rules.Severity, release rules.Release) Finding {
		return Finding{
			Finding: rules.Finding{ID: id, Rule: id, Severity: severity, Release: release}, Standing: Existing,
		}
	}
	found := func(id string, severity rules.Severity, release rules.Release) change {
		return func(r *Result) { r.Findings = append(r.Findings, finding(id, severity, release)) }
	}
	waived := func(id string, severity rules.Severity) change {
		return func(r *Result) {
			r.Waived = []Finding{finding(id, severity, rules.NoEffect)}
			r.Waived[0].Waiver = &sources.Waiver{}
		}
	}
	excluded := func(id string, severity rules.Severity) change {
		return func(r *Result) { r.Excluded = []Finding{finding(id, severity, rules.NoEffect)} }
	}
	source := func(id sources.ID, state sources.State) change {
		return func(r *Result) { r.Signals.Status[id] = sources.Status{State: state} }
	}
	offline := func(r *Result) {
		r.Signals.Status[sources.MonitorID] = sources.Status{State: sources.Skipped, Offline: true}
	}
	const failed, noRun = "opex.release.latest_eval_failed", "opex.release.no_eval_evidence"
	const noGate = "opex.no_pr_gate"
	const doctor, eval, monitoring = rules.DoctorCheck, rules.EvalCheck, rules.MonitoringCheck
	for name, c := range map[string]struct {
		change  change
		check   rules.CheckKey
		want    ReleaseStatus
		restsOn string
	}{
		"nothing found":             {func(*Result) {}, eval, Ready, ""},
		"info":                      {found("new", rules.Info, rules.NoEffect), doctor, Ready, ""},
		"info that holds":           {found("new", rules.Info, rules.HoldsRelease), doctor, Warning, "new"},
		"info that blocks":          {found("new", rules.Info, rules.BlocksRelease), doctor, Blocked, "new"},
		"warning":                   {found("new", rules.Warning, rules.NoEffect), doctor, Warning, "new"},
		"critical under any floor":  {found("new", rules.Critical, rules.HoldsRelease), doctor, Blocked, "new"},
		"waived warning":            {waived("new", rules.Warning), doctor, Ready, ""},
		"waived critical":           {waived("new", rules.Critical), doctor, Warning, "new"},
		"excluded critical":         {excluded("new", rules.Critical), doctor, Warning, "new"},
		"a check's own warning":     {found(noGate, rules.Warning, 0), rules.PullRequestCheck, Warning, noGate},
		"a check's own, excluded":   {excluded(noGate, rules.Warning), rules.PullRequestCheck, Unknown, noGate},
		"a warning that blocks":     {found(noRun, rules.Warning, rules.BlocksRelease), eval, Blocked, noRun},
		"a failed run, waived":      {waived(failed, rules.Critical), eval, Blocked, failed},
		"some failing rows, waived": {waived(failed, rules.Warning), eval, Unknown, failed},
		"offline":                   {func(r *Result) { r.Options.Offline = true }, doctor, Warning, ""},
		"runs switched off":         {source(sources.ResultsID, sources.Disabled), eval, Unknown, ""},
		"a source failed":           {source(sources.ResourcesID, sources.Failed), doctor, Blocked, ""},
		"the judge failed":          {source(sources.JudgeID, sources.Failed), doctor, Ready, ""},
		"monitor ok":                {source(sources.MonitorID, sources.OK), monitoring, Ready, ""},
		"monitor failed":            {source(sources.MonitorID, sources.Failed), monitoring, Blocked, ""},
		"monitor not used":          {source(sources.MonitorID, sources.Skipped), monitoring, Unknown, ""},
		"monitor offline":           {offline, monitoring, Warning, ""},
	} {
		r := withoutFindings()
		c.change(r)
		readiness := DecideReadiness(r)
		got := readiness.Check(c.check)
		overall := map[ReleaseStatus]ReleaseStatus{
			Ready: Ready, Unknown: Ready, Warning: ReadyWithWarnings, Blocked: Blocked,
		}
		if got.Status != c.want || readiness.Status != overall[c.want] {
			t.Errorf("%s: the check is %s (%s) and the release %s", name, got.Status, got.Summary, readiness.Status)
		}
		if !slices.Equal(got.FindingIDs, strings.Fields(c.restsOn)) {
			t.Errorf("%s: the check rests on %q", name, got.FindingIDs)
		}
	}
}

func TestSomeCategoriesDecideNoRelease(t *testing.T) {
	r := withoutFindings()
	r.Options.Categories = []rules.Category{rules.Security}
	if readiness := DecideReadiness(r); readiness != nil {
		t.Errorf("got %+v", readiness)
	}
}
