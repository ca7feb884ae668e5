package history

import (
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// Status is how the project stood at the time of a run, apart from its findings.
type Status struct {
	Readiness *analyzer.Readiness `json:"readiness,omitempty"` // nil if the run looked at only some categories
	Judged    []JudgedRun         `json:"judged_runs"`
	// Standard is the StandardDigest of the workspace. It is empty if the run was held to another revision or config.
	Standard  string         `json:"standard_digest,omitempty"`
	Workflows []Workflow     `json:"workflows"`
	Telemetry *Telemetry     `json:"telemetry,omitempty"` // nil unless azure_monitor is ok
	Links     []sources.Link `json:"links"`
}

// JudgedRun is the newest run of a judged series.
type JudgedRun struct {
	Series string        `json:"series"`
	ID     string        `json:"id"`
	Time   summary.Stamp `json:"time"`
	Digest string        `json:"digest,omitempty"` // see RunDigest
}

// Workflow is one that runs Doctor, an eval or azd.
type Workflow struct {
	File      string `json:"file"`
	Gate      bool   `json:"pr_gate,omitzero"`
	Deploy    bool   `json:"deploy,omitzero"`
	Scheduled bool   `json:"scheduled_doctor,omitzero"`
}

// Telemetry is production over the lookback window.
type Telemetry struct {
	Requests   int64    `json:"request_count"`
	Errors     int64    `json:"error_count"`
	P95Seconds *float64 `json:"p95_duration_seconds"`
}

func newStatus(r *analyzer.Result) Status {
	signals := r.Signals
	status := Status{Readiness: r.Readiness, Links: slices.Concat(signals.Cloud.Links, summary.EvalLinks(r))}
	for _, series := range signals.Evals.Current() {
		run := series.Newest()
		status.Judged = append(status.Judged, JudgedRun{series.Name, run.ID, summary.Stamp{Time: run.Time}, RunDigest(run)})
	}
	if signals.Gate.Base == nil && r.Options.ConfigFile == "" && r.Config.Sources.Results.Enabled {
		status.Standard = StandardDigest(signals.Workspace.Project, r.Config.Checks.Rules.Regression, signals.Evals.Baselines)
	}
	for _, w := range signals.Workspace.CI.Workflows {
		if len(w.Calls) > 0 {
			status.Workflows = append(status.Workflows, Workflow{w.File, w.IsGate(), w.IsDeploy(), w.IsScheduledDoctor()})
		}
	}
	if t := signals.Cloud.Telemetry; signals.Status[sources.MonitorID].State == sources.OK {
		status.Telemetry = &Telemetry{t.Requests, t.Errors, t.P95Seconds}
	}
	return status
}
