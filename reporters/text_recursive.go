package reporters

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// workspaces gives a line to each workspace, and under it what keeps it from passing.
func (t *terminal) workspaces(workspaces []analyzer.WorkspaceResult) {
	t.line("Verdict: %s\n", t.paint(summary.Overall(workspaces), color.Bold, verdictColor(analyzer.Worst(workspaces))))
	for _, w := range summary.WorstFirst(workspaces) {
		verdict := w.Verdict()
		t.line("  %s  %s  %s", t.paint(fmt.Sprintf("%-10s", summary.Word(verdict)), verdictColor(verdict)),
			t.paint(w.Path, color.Bold), t.paint(t.tally(w), color.Faint))
		const indent = "              "
		for _, fault := range faults(w) {
			t.hanging(indent, fault)
		}
		if w.Result != nil {
			t.suitesInBrief(indent, w.Result)
		}
		isShown := func(f analyzer.Finding) bool { return t.Verbose || w.Result.Blocks(f) }
		groups := analyzer.ByID(analyzer.Where(findingsOf(w), isShown))
		shown := t.shown(len(groups), listedSubjects)
		for _, group := range groups[:shown] {
			f := group[0]
			severity := t.paint(f.Severity.String(), severityColor(f.Severity))
			t.line(indent+"%s %s: %s", severity, f.ID, withStanding(f.Title, f))
		}
		if more := len(groups) - shown; more > 0 {
			t.line(indent+"and %s in its report", text.Count(more, "more rule"))
		}
	}
	t.line("\nWrote: %s in each workspace that was judged", filepath.Clean(t.Report))
	for _, format := range t.Saved {
		t.line("Wrote %s: %s", format.Name, format.Path)
	}
}

func (t *terminal) tally(w analyzer.WorkspaceResult) string {
	r := w.Result
	if w.Err != nil {
		return ""
	}
	parts := []string{"findings: " + summary.Count(r.Findings).String()}
	if n := summary.RuleCount(summary.NotChecked(r)); n > 0 {
		parts = append(parts, "not checked: "+text.Count(n, "rule"))
	}
	if t.Pack != nil && r.Readiness != nil {
		parts = append(parts, "release: "+string(r.Readiness.Status))
	}
	return strings.Join(parts, "; ")
}

// suitesInBrief has a line for each suite that got worse or was not judged, and one that names those that were.
func (t *terminal) suitesInBrief(indent string, r *analyzer.Result) {
	losses := diagnosesWhere(r, (*diagnosis.Diagnosis).HasLoss)
	for _, d := range losses[:t.shown(len(losses), listedSubjects)] {
		t.hanging(indent, summary.Lead(d))
	}
	suites := summary.SuitesOf(r)
	if len(suites.Judged) > 0 {
		t.hanging(indent+"Judged: ", strings.Join(suites.Judged, "; "))
	}
	for _, suite := range suites.NotJudged {
		t.hanging(indent+"Not judged: ", suite)
	}
}
