package reporters

import (
	"fmt"
	"strings"

	"github.com/fatih/color"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// What fits in five seconds of reading. --verbose lifts these.
const (
	explainedRules = 5
	listedRules    = 20
	listedSubjects = 3
	listedGaps     = 6
)

// indent is the column after a severity.
const indent = "            "

// renderText is the summary. Users' scripts look for its "Label: value" lines.
func renderText(in Input) ([]byte, error) {
	t := terminal{Display: in.Display}
	if in.Recursive {
		t.workspaces(in.Workspaces)
		return t.out.Bytes(), nil
	}
	r := in.Workspaces[0].Result
	t.verdict(in.Workspaces[0])
	t.diagnoses(r, (*diagnosis.Diagnosis).HasLoss)
	t.findings(r)
	t.diagnoses(r, func(d *diagnosis.Diagnosis) bool { return !d.HasLoss() })
	t.suites(r)
	t.gaps(r)
	t.totals(r)
	t.files(r)
	if t.InHistory {
		t.line("Appended history: %s", t.fromHere(r.Workspace, history.File))
	}
	return t.out.Bytes(), nil
}

// Opening is the start of the summary, cut to one screen: the verdict, the worst diagnosis and the findings.
func Opening(r *analyzer.Result, display Display) []byte {
	t := terminal{Display: display}
	t.verdict(analyzer.WorkspaceResult{Result: r})
	if len(r.Diagnoses) > 0 {
		t.line("")
		room := inBrief
		room.scores = 0
		t.diagnosis(r.Diagnoses[0], room)
	}
	t.findings(r)
	return t.out.Bytes()
}

// Faults explains exit code 1 when standard output is not for people.
func Faults(in Input) []byte {
	var t terminal
	for _, w := range in.Workspaces {
		for _, fault := range faults(w) {
			t.line("agentops: incomplete: %s", in.about(w, fault))
		}
	}
	return t.out.Bytes()
}

func (t *terminal) verdict(w analyzer.WorkspaceResult) {
	r := w.Result
	word := t.paint(summary.Verdict(r), color.Bold, verdictColor(r.Verdict()))
	t.line("Verdict: %s. %s", word, summary.Reason(r))
	for _, fault := range faults(w) {
		t.hanging("  ", fault)
	}
}

// findings explains those that block, gives the next step for the worst of the rest, and lists the others.
func (t *terminal) findings(r *analyzer.Result) {
	others := analyzer.Where(r.Findings, func(f analyzer.Finding) bool { return !r.Blocks(f) })
	groups := append(analyzer.ByID(analyzer.Where(r.Findings, r.Blocks)), analyzer.ByID(others)...)
	if len(groups) == 0 {
		return
	}
	t.line("\nFinding summary:")
	listed := t.shown(len(groups), listedRules)
	for i, group := range groups[:listed] {
		first := group[0]
		if t.Verbose || i < explainedRules && r.Blocks(first) {
			t.explain(r, group)
			continue
		}
		t.heading(r, first, len(group)-1)
		t.hanging(indent, withStanding(first.Title, first))
		if i < explainedRules && first.Severity > rules.Info && !isInherited(first) {
			t.advise(r, first)
		}
	}
	if more := len(groups) - listed; more > 0 {
		t.line("  and %s in the report", text.Count(more, "more rule"))
	}
}

func (t *terminal) heading(r *analyzer.Result, f analyzer.Finding, others int) {
	var aside []string
	if f.At.File != "" {
		f.At.File = t.fromHere(r.Workspace, f.At.File)
		aside = append(aside, f.At.String())
	}
	if others > 0 {
		aside = append(aside, fmt.Sprintf("and %d more", others))
	}
	t.line("  %s  %s  %s", t.paint(fmt.Sprintf("%-8s", f.Severity), severityColor(f.Severity)),
		t.paint(f.ID, color.Bold), t.paint(strings.Join(aside, " "), color.Faint))
}

func (t *terminal) explain(r *analyzer.Result, group []analyzer.Finding) {
	shown := t.shown(len(group), listedSubjects)
	for _, f := range group[:shown] {
		t.heading(r, f, 0)
		if isExplained(f) && !t.Verbose {
			t.hanging(indent, f.Title)
		} else {
			t.hanging(indent, message(f))
		}
		t.advise(r, f)
	}
	if more := len(group) - shown; more > 0 {
		t.line(indent+"and %d more like this in the report", more)
	}
}

func (t *terminal) advise(r *analyzer.Result, f analyzer.Finding) {
	if !isAdvised(r, f) {
		t.hanging(indent+"Next: ", f.Recommendation)
	}
}

func (t *terminal) gaps(r *analyzer.Result) {
	gaps := summary.NotChecked(r)
	if len(gaps) == 0 {
		return
	}
	t.line("\nNot checked: %s", text.Count(summary.RuleCount(gaps), "rule"))
	shown := t.shown(len(gaps), listedGaps)
	for _, gap := range gaps[:shown] {
		t.hanging(fmt.Sprintf("  %8s  ", text.Count(len(gap.Rules), "rule")), gap.Reason)
		for _, id := range gap.Rules[:t.shown(len(gap.Rules), 0)] {
			t.line(indent+"%s", t.paint(id, color.Faint))
		}
	}
	if shown < len(gaps) {
		t.line("  and %s in the report", text.Count(len(gaps)-shown, "more reason"))
	}
}

func (t *terminal) totals(r *analyzer.Result) {
	counts := summary.Count(r.Findings)
	t.line("\nFindings: %s", counts)
	if worst := counts.Max(); worst == nil {
		t.line("Max severity: none")
	} else {
		t.line("Max severity: %s", worst)
	}
	if r.Options.Floor == rules.Never {
		t.line("Finding gate: off (--severity-fail none)")
	}
	if t.Pack != nil {
		t.readiness(r)
	}
	if len(r.Waived) > 0 {
		t.line("Waived: %s", text.Count(len(r.Waived), "finding"))
	}
	if len(r.Exclusions) > 0 {
		t.line("Excluded: %s (%s)", text.List(r.Exclusions), text.Count(len(r.Excluded), "finding"))
	}
	for _, note := range r.Notes[:t.shown(len(r.Notes), 0)] {
		t.hanging("Note: ", note)
	}
}

// readiness says what blocks a release where the verdict does not.
func (t *terminal) readiness(r *analyzer.Result) {
	t.line("Release readiness: %s", r.Readiness.Status)
	if r.Verdict() == analyzer.Pass {
		for _, blocker := range r.Readiness.Summaries(analyzer.Blocked) {
			t.hanging("  ", blocker)
		}
	}
}

func (t *terminal) files(r *analyzer.Result) {
	t.line("Wrote: %s", t.fromHere(r.Workspace, t.Report))
	if t.Pack != nil {
		t.line("Evidence pack: %s", t.fromHere(r.Workspace, t.Pack[0]))
		t.line("Evidence report: %s", t.fromHere(r.Workspace, t.Pack[1]))
	}
	for _, format := range t.Saved {
		t.line("Wrote %s: %s", format.Name, t.fromHere(r.Workspace, format.Path))
	}
}
