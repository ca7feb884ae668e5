package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/reporters/summary"
)

// markdown is evidence.md. It opens with the decision and its reasons.
func (p *Pack) markdown() []byte {
	var d md.Document
	d.Line("# AgentOps Release Evidence")
	d.Line("**Production readiness:** %s", label(p.Status))
	d.Item("- **Generated:** %s", summary.Clock(p.GeneratedAt.Time))
	d.Item("- **Workspace:** %s", md.Code(p.Workspace))
	if p.Target != nil {
		d.Item("- **Target:** %s", md.Code(*p.Target))
	}
	if p.scored != nil {
		d.Item("- **Eval:** %s", p.scored.describe())
	}
	p.Doctor.subject(&d)
	d.Section("## Blocking items", p.Blockers)
	d.Section("## Warnings", p.Warnings)
	p.Doctor.suites(&d)
	d.Section("## Ready signals", p.Ready)
	p.Doctor.findings(&d)
	d.Line("## Readiness checks")
	d.Table("Check", "Status", "Summary")
	for _, check := range p.Checks {
		d.Row(check.Name, label(check.Status), check.Summary)
	}
	if len(p.Links) > 0 {
		d.Line("## Links")
	}
	for _, link := range p.Links {
		d.Item("- %s", md.Link(link.Label, link.URL))
	}
	summary.WriteGaps(&d, "## Not checked", p.Doctor.NotChecked)
	p.Doctor.provenance(&d)
	return d.Bytes()
}

func (e scoredEval) describe() string {
	const most = 12
	parts := []string{text.Count(e.ItemsTotal, "row") + " at " + summary.Clock(e.time)}
	for _, metric := range slices.Sorted(maps.Keys(e.Metrics))[:min(len(e.Metrics), most)] {
		parts = append(parts, metric+" "+text.Number(e.Metrics[metric]))
	}
	if more := len(e.Metrics) - most; more > 0 {
		parts = append(parts, text.Count(more, "more metric"))
	}
	return strings.Join(parts, "; ")
}

func label(s analyzer.ReleaseStatus) md.Inline {
	icon := map[analyzer.ReleaseStatus]md.Inline{
		analyzer.Ready: "✅", analyzer.ReadyWithWarnings: "⚠️", analyzer.Warning: "⚠️",
		analyzer.Blocked: "❌", analyzer.Unknown: "❔",
	}[s]
	return md.Format("%s %s", icon, s)
}

func (doctor *Doctor) findings(d *md.Document) {
	if doctor.Total+len(doctor.Waivers)+len(doctor.Exclusions) == 0 {
		return
	}
	d.Line("## Doctor finding summary")
	d.Line("Findings: %s", doctor.Counts)
	for i, f := range doctor.TopFindings {
		category := strings.ReplaceAll(string(f.Category), "_", " ")
		d.Item("%d. **%s** (%s) %s: %s", i+1, f.Severity, category, md.Code(f.ID), summary.Located(f.Title, f.at))
	}
	if more := doctor.Total - len(doctor.TopFindings); more > 0 {
		d.Line("The report has %d more.", more)
	}
	if len(doctor.Waivers) > 0 {
		d.Line("### Waived")
		d.Table("Severity", "ID", "Subject", "Reason", "Expires")
	}
	for _, f := range doctor.Waivers {
		d.Row(f.Severity, md.Code(f.ID), f.Subject, f.Reason, f.Expires)
	}
	if len(doctor.Exclusions) > 0 {
		d.Line("### Excluded")
		d.Line("Excluded by flag or config: %s.", md.Codes(doctor.Exclusions))
	}
	for _, f := range doctor.Excluded {
		d.Item("- **%s** %s: %s", f.Severity, md.Code(f.ID), summary.Located(f.Title, f.at))
	}
}

func (doctor *Doctor) provenance(d *md.Document) {
	d.Line("## Provenance")
	d.Line("Made by agentops %s. `agentops evidence verify` tells whether a checkout still has this commit, this "+
		"code and these files.", doctor.Provenance.ToolVersion)
	if base := doctor.Base; base != nil {
		d.Line("Judged as a change to %s (%s).", md.Code(base.Ref), md.Code(base.Commit))
	}
	if head := doctor.GuardLogHead; head.Hash != "" {
		d.Line("To check that guard's receipts up to here are intact: %s",
			md.Code(fmt.Sprintf("agentops guard log --verify --anchor %d:%s", head.Seq, head.Hash)))
	}
	d.Table("File", "Role", "SHA-256")
	for _, file := range doctor.Provenance.Files {
		d.Row(md.Code(file.Path), file.Role, cmp.Or(md.Code(file.SHA256), md.Text(file.Unread), "absent"))
	}
}
