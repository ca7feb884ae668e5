package reporters

import (
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// report writes report.md.
type report struct {
	md.Document
	r *analyzer.Result
}

// Report is report.md.
func Report(r *analyzer.Result) ([]byte, error) {
	p := report{r: r}
	p.verdict()
	p.diagnoses()
	p.summary()
	if err := p.findings(); err != nil {
		return nil, err
	}
	p.setAside()
	p.Section("## Notes", r.Notes)
	p.Fold("Recent runs, sources and rules", func() {
		p.runs()
		p.sources()
		p.outcomes()
	})
	return p.Bytes(), nil
}

func severityIcon(s rules.Severity) md.Inline {
	return [...]md.Inline{rules.Info: "ℹ️", rules.Warning: "⚠️", rules.Critical: "🚨"}[s]
}

func severityLabel(s rules.Severity) md.Inline { return md.Format("%s %s", severityIcon(s), s) }

// verdictLabel shows the highest severity, unless findings may be missing.
func verdictLabel(r *analyzer.Result) md.Inline {
	switch worst := summary.Count(r.Findings).Max(); {
	case r.Verdict() == analyzer.Incomplete:
		return md.Text(summary.Verdict(r))
	case worst != nil:
		return md.Format("%s %s", severityIcon(*worst), summary.Verdict(r))
	}
	return md.Format("✅ %s", summary.Verdict(r))
}

func (p *report) verdict() {
	p.Line("# AgentOps Doctor Report")
	p.Line("Generated: %s", summary.Clock(p.r.GeneratedAt))
	p.Line("## Verdict: %s", verdictLabel(p.r))
	p.Line("%s", summary.Reason(p.r))
	for _, source := range summary.FailedSources(p.r) {
		p.Item("- %s (%s): %s", md.Code(string(source.Name)), source.Status, source.Explanation())
	}
	for _, group := range analyzer.ByID(analyzer.Where(p.r.Findings, p.r.Blocks)) {
		f := group[0]
		p.Item("- %s %s: %s%s", severityIcon(f.Severity), md.Code(f.ID), f.Title, andMore(len(group)-1))
	}
	if n := summary.RuleCount(summary.NotChecked(p.r)); n > 0 {
		p.Line("Not checked: %s, listed with the reasons at the end.", text.Count(n, "rule"))
	}
	if base := p.r.Signals.Gate.Base; base != nil {
		p.Line("Judged as a change to %s (%s).", md.Code(base.Ref), md.Code(base.Commit))
	}
}

func andMore(n int) md.Inline {
	if n == 0 {
		return ""
	}
	return md.Format(", and %d more", n)
}

// diagnoses folds those that have nothing to explain, where there are several.
func (p *report) diagnoses() {
	room := inComment
	room.names, room.diffLines, room.scores = inFull.names, inFull.diffLines, inFull.scores
	write := func(all []*diagnosis.Diagnosis) {
		for _, d := range all {
			p.Line("### %s", d.Label)
			writeDiagnosis(&p.Document, d, room)
		}
	}
	write(diagnosesWhere(p.r, (*diagnosis.Diagnosis).HasLoss))
	others := diagnosesWhere(p.r, func(d *diagnosis.Diagnosis) bool { return !d.HasLoss() })
	if len(others) > 0 && len(p.r.Diagnoses) > 1 {
		p.Fold(md.Format("The scores of %s with no regression", text.Count(len(others), "suite")), func() {
			write(others)
		})
	} else {
		write(others)
	}
}

func (p *report) summary() {
	p.Line("## Summary")
	p.Item("- **Findings:** %s", summary.Count(p.r.Findings))
	for _, category := range rules.Categories() {
		only, found := p.r.Options.Categories, len(p.in(category))
		if len(only) > 0 && !slices.Contains(only, category) {
			p.Item("  - %s: left out by --categories", category.Label())
		} else if found > 0 {
			p.Item("  - %s: %d", category.Label(), found)
		}
	}
	suites := summary.SuitesOf(p.r)
	if len(suites.Judged) > 0 {
		p.Item("- **Judged:** %s", md.Codes(suites.Judged))
	}
	for _, remark := range suites.Remarks {
		p.Item("  - %s", remark)
	}
	for _, suite := range suites.NotJudged {
		p.Item("- **Not judged:** %s", suite)
	}
}

func (p *report) sources() {
	p.Line("## Sources")
	p.Table("Source", "Status", "Detail", "Time")
	for _, source := range summary.Sources(p.r) {
		took := text.Number(source.Seconds*1000) + " ms"
		p.Row(md.Code(string(source.Name)), source.Status, source.Explanation(), took)
	}
}

func (p *report) setAside() {
	if len(p.r.Waived) > 0 {
		p.Line("## Waived")
		p.Table("Severity", "ID", "Finding", "Reason", "Expires")
	}
	for _, f := range p.r.Waived {
		p.Row(severityLabel(f.Severity), md.Code(f.ID), summary.Located(f.Summary, f.At),
			f.Waiver.Reason, summary.Day(f.Waiver.Expires))
	}
	if len(p.r.Exclusions) > 0 {
		p.Line("## Excluded")
		p.Line("Excluded by flag or config: %s.", md.Codes(p.r.Exclusions))
	}
	for _, group := range analyzer.ByID(p.r.Excluded) {
		f := group[0]
		title := summary.Located(f.Title, f.At)
		p.Item("- %s %s: %s%s", severityLabel(f.Severity), md.Code(f.ID), title, andMore(len(group)-1))
	}
}

func (p *report) runs() {
	const most = 10
	runs := p.r.Signals.Evals.Runs
	if len(runs) == 0 {
		return
	}
	p.Line("## Recent runs")
	p.Table("Run ID", "Timestamp", "Items pass", "Run pass", "Agent", "Dataset")
	passed := [...]string{
		evals.VerdictUnknown: "unknown", evals.VerdictPassed: "yes",
		evals.VerdictSomeRowsFailed: "some rows failed", evals.VerdictFailed: "no",
	}
	for _, run := range runs[max(0, len(runs)-most):] {
		p.Row(md.Code(run.ID), summary.Clock(run.Time), md.Format("%d/%d", run.ItemsPassed, run.ItemsTotal),
			passed[run.Verdict], md.Code(run.Target.Raw), md.Code(run.Dataset))
	}
}

func (p *report) outcomes() {
	ended := map[rules.Outcome][]string{}
	for _, o := range p.r.Rules {
		if !o.Excluded {
			ended[o.Outcome] = append(ended[o.Outcome], o.Rule.ID)
		}
	}
	p.Line("## Rules")
	p.Line("%d fired, %d passed, %d not applicable, %d not checked.", len(ended[rules.Fired]),
		len(ended[rules.Passed]), len(ended[rules.NotApplicable]), len(ended[rules.NotChecked]))
	summary.WriteGaps(&p.Document, "### Not checked", summary.NotChecked(p.r))
	summary.WriteGaps(&p.Document, "### Not applicable", summary.NotApplicable(p.r))
	p.ids("### Fired", ended[rules.Fired])
	p.ids("### Passed", ended[rules.Passed])
}

func (p *report) ids(heading md.Inline, ids []string) {
	if len(ids) > 0 {
		p.Line("%s", heading)
		p.Line("%s", md.Codes(ids))
	}
}
