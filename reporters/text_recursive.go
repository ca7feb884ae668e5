package reporters

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// workspaces gives a line to each workspace, and under it what keeps it from passing.
func (t *terminal) workspaces(visits []analyzer.WorkspaceResult) {
	t.line("Verdict: %s\n", t.paint(summary.Overall(visits), color.Bold, verdictColor(analyzer.Worst(visits))))
	for _, visit := range summary.WorstFirst(visits) {
		verdict := visit.Verdict()
		t.line("  %s  %s  %s", t.paint(fmt.Sprintf("%-10s", summary.Word(verdict)), verdictColor(verdict)),
			t.paint(visit.Path, color.Bold), t.paint(t.tally(visit), color.Faint))
		const indent = "              "
		for _, fault := range faults(visit) {
			t.hanging(indent, fault)
		}
		groups := analyzer.ByID(analyzer.Where(findingsOf(visit), func(f analyzer.Finding) bool { return t.Verbose || visit.Result.Blocks(f) }))
		shown := t.shown(len(groups), listedSubjects)
		for _, group := range groups[:shown] {
			f := group[0]
			t.line(indent+"%s %s: %s", t.paint(f.Severity.String(), severityColor(f.Severity)), f.ID, withStanding(f.Title, f))
		}
		if more := len(groups) - shown; more > 0 {
			t.line(indent+"and %s in its report", text.Count(more, "more rule"))
		}
	}
	t.line("\nWrote: %s in each workspace that was judged", filepath.Clean(t.Report))
	for _, format := range t.saved() {
		t.line("Wrote %s: %s", format.Name, format.Path)
	}
}

func (t *terminal) tally(visit analyzer.WorkspaceResult) string {
	r := visit.Result
	if visit.Err != nil {
		return ""
	}
	parts := []string{"findings: " + summary.Count(r.Findings).String()}
	if n := summary.RuleCount(summary.NotChecked(r)); n > 0 {
		parts = append(parts, "not checked: "+text.Count(n, "rule"))
	}
	if t.Evidence != "" && r.Readiness != nil {
		parts = append(parts, "release: "+string(r.Readiness.Status))
	}
	return strings.Join(parts, "; ")
}
