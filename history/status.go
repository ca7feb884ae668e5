package history

import (
	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// Status is how the project stood at the time of a run, apart from its findings.
type Status struct {
	Readiness *analyzer.Readiness `json:"readiness,omitempty"` // nil if the run looked at only some categories
	Runs      []CheckedRun        `json:"judged_runs"`

	// What --results and --config named, from the workspace or else absolute.
	ResultsPaths []string `json:"results_paths,omitempty"`
	ConfigFile   string   `json:"config_file,omitempty"`

	Workflows []Workflow     `json:"workflows"`
	Telemetry *Telemetry     `json:"telemetry,omitempty"` // nil unless azure_monitor is ok
	Links     []sources.Link `json:"links"`
}

// CheckedRun is the newest run of a current series.
type CheckedRun struct {
	Series  string        `json:"series"`
	ID      string        `json:"id"`
	Time    summary.Stamp `json:"time"`
	InCloud bool          `json:"in_cloud,omitzero"` // Foundry keeps it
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
	status := Status{
		Readiness: r.Readiness, Links: summary.Links(r), ResultsPaths: r.ResultsPaths, ConfigFile: r.ConfigFile,
	}
	for _, series := range signals.Evals.Current() {
		run := series.Newest()
		checked := CheckedRun{series.Name, run.ID, summary.Stamp{Time: run.Time}, run.File == ""}
		status.Runs = append(status.Runs, checked)
	}
	for _, w := range signals.Workspace.CI.Workflows {
		if len(w.Calls) > 0 {
			workflow := Workflow{w.File, w.IsGate(), w.IsDeploy(), w.IsScheduledDoctor()}
			status.Workflows = append(status.Workflows, workflow)
		}
	}
	if t := signals.Cloud.Telemetry; signals.Status[sources.MonitorID].State == sources.OK {
		status.Telemetry = &Telemetry{t.Requests, t.Errors, t.P95Seconds}
	}
	return status
}
