package evidence

import (
	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// Doctor is the analysis behind the pack.
type Doctor struct {
	Status      string          `json:"status"` // always ok; Verdict says whether the analysis was complete
	Total       int             `json:"findings_total"`
	MaxSeverity *rules.Severity `json:"max_severity"`
	Counts      summary.Counts  `json:"counts"`
	TopFindings []Finding       `json:"top_findings"`

	Verdict      analyzer.Verdict     `json:"verdict"`
	Base         *sources.Base        `json:"base,omitempty"`
	Sources      []summary.Source     `json:"sources"`
	NotChecked   []summary.Gap        `json:"not_checked"`
	Exclusions   []string             `json:"exclusions"`
	Excluded     []Finding            `json:"excluded"`
	Suites       []evals.Suite        `json:"suites"`
	Runs         []sources.CurrentRun `json:"runs"`
	Waivers      []WaivedFinding      `json:"waivers"`
	GuardLogHead sources.GuardHead    `json:"guard_log_head,omitzero"` // shows if the log is later cut short
	Provenance   sources.Provenance   `json:"provenance"`

	MarkdownSHA256 string `json:"markdown_sha256,omitempty"` // see MarkdownHash
}

// Finding names a finding. The report has the rest.
type Finding struct {
	ID       string         `json:"id"`
	Severity rules.Severity `json:"severity"`
	Title    string         `json:"title"`
	Category rules.Category `json:"category"`

	at sources.Location
}

// WaivedFinding is a finding and the waiver that covers it.
type WaivedFinding struct {
	Finding
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
	Expires string `json:"expires"` // its last day
}

func named(f analyzer.Finding) Finding { return Finding{f.ID, f.Severity, f.Title, f.Category, f.At} }

func newDoctor(r *analyzer.Result) Doctor {
	const top = 10
	counts := summary.Count(r.Findings)
	doctor := Doctor{
		Status: "ok", Total: len(r.Findings), MaxSeverity: counts.Max(), Counts: counts,
		Verdict: r.Verdict(), Base: r.Signals.Gate.Base, Sources: summary.Sources(r), NotChecked: summary.NotChecked(r),
		Exclusions: r.Exclusions, GuardLogHead: r.Signals.Guard.LogHead, Provenance: r.Provenance,
		Suites: r.Signals.Evals.Suites, Runs: r.Runs,
	}
	for _, f := range r.Findings[:min(len(r.Findings), top)] {
		doctor.TopFindings = append(doctor.TopFindings, named(f))
	}
	for _, f := range r.Excluded {
		doctor.Excluded = append(doctor.Excluded, named(f))
	}
	for _, f := range r.Waived {
		waived := WaivedFinding{named(f), f.Subject, f.Waiver.Reason, summary.Day(f.Waiver.Expires)}
		doctor.Waivers = append(doctor.Waivers, waived)
	}
	return doctor
}
