package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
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

	Verdict      analyzer.Verdict   `json:"verdict"`
	Base         *sources.Base      `json:"base,omitempty"`
	Sources      []summary.Source   `json:"sources"`
	NotChecked   []summary.Gap      `json:"not_checked"`
	Exclusions   []string           `json:"exclusions"`
	Excluded     []Finding          `json:"excluded"`
	Waivers      []WaivedFinding    `json:"waivers"`
	GuardLogHead sources.GuardHead  `json:"guard_log_head,omitzero"` // kept here, it shows if the log is later cut short
	Provenance   sources.Provenance `json:"provenance"`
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

func (b *builder) doctor() Check {
	const top = 10
	r, counts := b.r, summary.Count(b.r.Findings)
	b.Doctor = Doctor{
		Status: "ok", Total: len(r.Findings), MaxSeverity: counts.Max(), Counts: counts,
		Verdict: r.Verdict(), Base: r.Signals.Gate.Base, Sources: summary.Sources(r), NotChecked: summary.NotChecked(r),
		Exclusions: r.Exclusions, GuardLogHead: r.Signals.Guard.LogHead, Provenance: r.Provenance,
	}
	for _, f := range r.Findings[:min(len(r.Findings), top)] {
		b.Doctor.TopFindings = append(b.Doctor.TopFindings, named(f))
	}
	for _, f := range r.Excluded {
		b.Doctor.Excluded = append(b.Doctor.Excluded, named(f))
	}
	for _, f := range r.Waived {
		b.Doctor.Waivers = append(b.Doctor.Waivers, WaivedFinding{named(f), f.Subject, f.Waiver.Reason, summary.Day(f.Waiver.Expires)})
	}

	c := check("Doctor readiness", &b.Doctor)
	blockers, warnings := doctorsReasons(r)
	switch {
	case len(blockers) > 0:
		return c.is(Blocked, strings.Join(blockers, " "))
	case len(warnings) > 0:
		return c.is(Warning, strings.Join(warnings, " "))
	}
	return c.is(Ready, "Doctor found nothing above info in the rules that it checked.")
}

// doctorsReasons weighs findings whatever the floor and their standing: a release ships old debt too.
func doctorsReasons(r *analyzer.Result) (blockers, warnings []string) {
	for _, source := range summary.FailedSources(r) {
		blockers = append(blockers, fmt.Sprintf("The analysis is incomplete: %s could not be read.", source.Name))
	}
	if critical := summary.Where(r.Findings, isCritical); len(critical) > 0 {
		blockers = append(blockers, "Doctor has "+describe(critical, "critical finding"))
	}
	if hidden := summary.Where(slices.Concat(r.Waived, r.Excluded), isCritical); len(hidden) > 0 {
		warnings = append(warnings, "A waiver or an exclusion sets aside "+describe(hidden, "critical finding"))
	}
	if found := summary.Where(r.Findings, func(f analyzer.Finding) bool { return f.Severity == rules.Warning }); len(found) > 0 {
		warnings = append(warnings, "Doctor has "+describe(found, "warning"))
	}
	if r.Options.Offline {
		warnings = append(warnings, "Doctor ran with --offline, so nothing in the cloud was checked.")
	}
	return blockers, warnings
}

// describe counts findings and names their ids, a critical one's with its title.
func describe(findings []analyzer.Finding, noun string) string {
	var names []string
	for _, group := range summary.ByID(findings) {
		name := group[0].ID
		if isCritical(group[0]) {
			name += " (" + group[0].Title + ")"
		}
		names = append(names, name)
	}
	return text.Count(len(findings), noun) + ": " + text.List(names) + "."
}
