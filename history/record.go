// Package history is Doctor's own log of checks, history.jsonl: one line for each.
package history

import (
	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// File is the history's place in the workspace.
const File = ".agentops/agent/history.jsonl"

// Version rises when a key changes its meaning or goes away. Added keys leave it alone.
const Version = 1

// Head is the part of a record that a trend needs.
type Head struct {
	Version     int              `json:"version"` // 0 in the Python tool's lines
	Timestamp   summary.Stamp    `json:"timestamp"`
	Verdict     analyzer.Verdict `json:"verdict"` // empty in the Python tool's lines
	Total       int              `json:"findings_total"`
	BySeverity  summary.Counts   `json:"findings_by_severity"`
	MaxSeverity *rules.Severity  `json:"max_severity"`
}

// Record is one Doctor run.
type Record struct {
	Head

	ByCategory     map[rules.Category]int `json:"findings_by_category"`
	SourcesEnabled []sources.ID           `json:"sources_enabled"`
	LookbackDays   int                    `json:"lookback_days"`
	Seconds        float64                `json:"duration_seconds"`
	Findings       []analyzer.Finding     `json:"findings"` // the Python tool's have no fingerprint or standing

	// The Python tool's lines have none of the rest.

	Headline   string             `json:"headline"`
	Reason     string             `json:"reason"`
	Floor      rules.Severity     `json:"severity_fail"`
	Categories []rules.Category   `json:"categories"` // empty unless the run looked at only some
	Base       *sources.Base      `json:"base,omitempty"`
	Sources    []summary.Source   `json:"sources"`
	NotChecked []summary.Gap      `json:"not_checked"`
	Exclusions []string           `json:"exclusions"`
	Waivers    []*sources.Waiver  `json:"waivers"`
	Waived     []analyzer.Finding `json:"waived"`
	Notes      []string           `json:"notes"`
	Status
}

// Append adds an analysis to the history of its workspace.
func Append(workspace *files.Dir, r *analyzer.Result) error {
	line, err := redact.JSON(New(r))
	if err != nil {
		return err
	}
	return workspace.AppendLine(File, line)
}

// New is the record of an analysis.
func New(r *analyzer.Result) Record {
	counts := summary.Count(r.Findings)
	record := Record{
		Head: Head{
			Version: Version, Timestamp: summary.Stamp{Time: r.GeneratedAt}, Verdict: r.Verdict(),
			Total: len(r.Findings), BySeverity: counts, MaxSeverity: counts.Max(),
		},
		ByCategory: map[rules.Category]int{}, LookbackDays: r.Config.LookbackDays, Seconds: summary.Seconds(r.Duration),
		Findings: r.Findings, Floor: r.Options.Floor, Categories: r.Options.Categories, Base: r.Signals.Gate.Base,
		Sources: summary.Sources(r), NotChecked: summary.NotChecked(r), Exclusions: r.Exclusions,
		Waivers: r.Signals.Gate.Waivers, Waived: r.Waived,
		Headline: summary.Verdict(r), Reason: summary.Reason(r), Notes: r.Notes, Status: newStatus(r),
	}
	for _, category := range rules.Categories() {
		record.ByCategory[category] = 0
	}
	for _, f := range r.Findings {
		record.ByCategory[f.Category]++
	}
	for _, source := range record.Sources {
		switch source.Name {
		case sources.ResultsID, sources.MonitorID, sources.FoundryID, sources.ResourcesID, sources.M365ID:
			if source.Status != sources.Disabled {
				record.SourcesEnabled = append(record.SourcesEnabled, source.Name)
			}
		default: // the others have no entry under sources in agent.yaml
		}
	}
	return record
}
