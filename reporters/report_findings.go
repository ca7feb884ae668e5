package reporters

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

const securityGuidance = "https://learn.microsoft.com/azure/well-architected/ai/security"

// longestEvidence keeps a report within the megabyte that GitHub shows of a job's summary.
const longestEvidence = 16 << 10

func (p *report) in(category rules.Category) []analyzer.Finding {
	return analyzer.Where(p.r.Findings, func(f analyzer.Finding) bool { return f.Category == category })
}

func (p *report) findings() error {
	p.Line("## Findings")
	if len(p.r.Findings) == 0 {
		p.Line("None.")
	}
	for _, category := range rules.Categories() {
		groups := analyzer.ByID(p.in(category))
		if len(groups) == 0 {
			continue
		}
		p.Line("### %s", category.Label())
		p.Table("Severity", "ID", "Title", "Source")
		for _, group := range groups {
			f := group[0]
			title := md.Format("%s%s", withStanding(f.Title, f), andMore(len(group)-1))
			p.Row(severityLabel(f.Severity), md.Code(f.ID), title, f.Source)
		}
		for _, group := range groups {
			if err := p.group(group); err != nil {
				return err
			}
		}
		if category == rules.Security {
			const title = "Security for AI workloads, in the Well-Architected Framework"
			p.Line("Reference: %s", md.Link(title, securityGuidance))
		}
	}
	return nil
}

// group shows the findings that share an id. What they have in common is said once.
func (p *report) group(group []analyzer.Finding) error {
	first := group[0]
	p.Line("#### %s: %s", md.Code(first.ID), first.Title)
	p.Item("- **Severity:** %s", severityLabel(first.Severity))
	p.Item("- **Category:** %s", first.Category.Label())
	p.Item("- **Source:** %s", first.Source)
	if waf := first.WAF; waf.ItemID != "" || waf.URL != "" {
		link := md.Link(cmp.Or(waf.ItemID, "reference"), waf.URL)
		p.Item("- **WAF:** %s / %s, %s %s", waf.Pillar, waf.Area, link, waf.Title)
	}
	if item := first.WAF.LandingZone; item != "" {
		p.Item("- **AI Landing Zone:** %s", item)
	}
	if len(group) == 1 {
		if first.Subject != "" {
			p.Item("- **Subject:** %s", md.Code(first.Subject))
		}
		p.place(first)
		return p.finding(first, true)
	}
	sameAdvice := !slices.ContainsFunc(group, func(f analyzer.Finding) bool {
		return f.Recommendation != first.Recommendation
	})
	if sameAdvice {
		p.Line("**Recommendation:** %s", first.Recommendation)
	}
	for i, f := range group {
		p.Line("##### %d of %d: %s", i+1, len(group), cmp.Or(f.Subject, f.Title))
		if f.Severity != first.Severity {
			p.Item("- **Severity:** %s", severityLabel(f.Severity))
		}
		p.place(f)
		if err := p.finding(f, !sameAdvice); err != nil {
			return err
		}
	}
	return nil
}

func (p *report) place(f analyzer.Finding) {
	if f.At.File != "" {
		p.Item("- **Location:** %s", md.Code(f.At.String()))
	}
	if standing := summary.Standing(f); standing != "" {
		p.Item("- **Standing:** %s", standing)
	}
}

func (p *report) finding(f analyzer.Finding, advise bool) error {
	p.Line("%s", f.Summary)
	if advise {
		p.Line("**Recommendation:** %s", f.Recommendation)
	}
	p.Section("**Suggested fixes:**", f.Fixes)
	if f.Change != nil {
		p.change(*f.Change)
	}
	countingCases := json.WithMarshalers(json.MarshalFunc(countCases))
	evidence, err := redact.JSON(f.Evidence, jsontext.WithIndent("  "), countingCases)
	switch {
	case len(evidence) > longestEvidence:
		p.Line("Its evidence is too long for this page. The JSON report has it.")
	case err == nil && string(evidence) != "{}\n":
		p.Fold("Evidence", func() { p.JSON(evidence) })
	}
	return err
}

// countCases stands in for a list of cases, which the diagnosis shows once for all metrics.
func countCases(cases []evals.CaseChange) ([]byte, error) {
	return json.Marshal(text.Count(len(cases), "case"))
}

func (p *report) change(c evals.MetricChange) {
	p.Table("Baseline", "Before", "After", "Change", "95% interval", "Paired cases")
	p.Row(c.Baseline, text.Number(c.Before), text.Number(c.After), text.Signed(c.After-c.Before), interval(c), c.Pairs)
}
