package reporters

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/version"
	"github.com/agentops/agentops/rules"
)

// jsonReport is the history's record, with what is too long to keep for every run.
type jsonReport struct {
	history.Record
	ToolVersion string             `json:"tool_version"`
	Workspace   string             `json:"workspace"`
	ExitCode    int                `json:"exit_code"`
	Rules       []jsonRule         `json:"rules"`
	Excluded    []analyzer.Finding `json:"excluded"`

	Suites    []evals.Suite          `json:"suites"`
	Diagnoses []*diagnosis.Diagnosis `json:"diagnoses"` // these hold answers, which the history does not keep
}

type jsonRule struct {
	ID       string        `json:"id"`
	Outcome  rules.Outcome `json:"outcome"`
	Reason   string        `json:"reason,omitempty"`
	Excluded bool          `json:"excluded,omitzero"`
}

type jsonSummary struct {
	Version    int              `json:"version"`
	Verdict    analyzer.Verdict `json:"verdict"`
	ExitCode   int              `json:"exit_code"`
	Findings   []jsonFinding    `json:"findings"`
	Workspaces []jsonWorkspace  `json:"workspaces"`
}

type jsonFinding struct {
	Workspace string `json:"workspace"`
	analyzer.Finding
}

type jsonWorkspace struct {
	Path    string           `json:"path"`
	Verdict analyzer.Verdict `json:"verdict"`
	Error   string           `json:"error,omitempty"`
	Report  *jsonReport      `json:"report,omitempty"`
}

func renderJSON(in Input) ([]byte, error) {
	if !in.Recursive {
		return indented(newJSONReport(in.Workspaces[0].Result))
	}
	worst := analyzer.Worst(in.Workspaces)
	all := jsonSummary{Version: history.Version, Verdict: worst, ExitCode: worst.ExitCode()}
	for _, w := range in.Workspaces {
		workspace := jsonWorkspace{Path: w.Path, Verdict: w.Verdict()}
		if w.Err != nil {
			workspace.Error = w.Err.Error()
		}
		if w.Result != nil {
			workspace.Report = newJSONReport(w.Result)
			for _, f := range w.Result.Findings {
				all.Findings = append(all.Findings, jsonFinding{w.Path, f})
			}
		}
		all.Workspaces = append(all.Workspaces, workspace)
	}
	return indented(all)
}

func newJSONReport(r *analyzer.Result) *jsonReport {
	report := &jsonReport{
		Record: history.New(r), ToolVersion: version.Number(), Workspace: r.Workspace, ExitCode: r.Verdict().ExitCode(),
		Excluded: r.Excluded, Suites: r.Signals.Evals.Suites, Diagnoses: r.Diagnoses,
	}
	for _, o := range r.Rules {
		report.Rules = append(report.Rules, jsonRule{o.Rule.ID, o.Outcome, o.Reason, o.Excluded})
	}
	return report
}

func indented(v any) ([]byte, error) { return redact.JSON(v, jsontext.WithIndent("  ")) }
