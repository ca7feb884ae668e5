package history

import (
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// Status is how the project stood at the time of a run, apart from its findings.
type Status struct {
	Readiness *analyzer.Readiness `json:"readiness,omitempty"` // nil if the run looked at only some categories
	Runs      []CheckedRun        `json:"judged_runs"`
	Standard  string              `json:"standard_digest,omitempty"`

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
	// Metrics are those that it scored: none if it is critically incomplete, and nil in an older record.
	Metrics []string `json:"metrics"`
}

// measured reports whether the run could have shown a fault in a metric or harm or, given none, in the run as a whole.
func (r CheckedRun) measured(metric string) bool {
	switch {
	case r.Metrics == nil:
		return true
	case metric == "" || metric == evals.Answered:
		return len(r.Metrics) > 0
	}
	return slices.ContainsFunc(r.Metrics, func(name string) bool {
		return strings.EqualFold(name, metric) || evals.HarmOf(name) == metric
	})
}

func checkedRuns(r *analyzer.Result) (runs []CheckedRun) {
	for _, series := range r.Signals.Evals.Current() {
		run, metrics := series.Newest(), []string{}
		if run.Completeness().Level != evals.Severe {
			metrics = append(metrics, run.MetricNames()...)
		}
		runs = append(runs, CheckedRun{series.Name, run.ID, summary.Stamp{Time: run.Time}, run.File == "", metrics})
	}
	return runs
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
		Runs: checkedRuns(r), Standard: standardDigest(r),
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
