package reporters

import (
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/reporters/summary"
)

func diagnosesWhere(r *analyzer.Result, test func(*diagnosis.Diagnosis) bool) []*diagnosis.Diagnosis {
	return slices.DeleteFunc(slices.Clone(r.Diagnoses), func(d *diagnosis.Diagnosis) bool { return !test(d) })
}

// isExplained reports whether a diagnosis says all that a finding does, so that its title is enough.
func isExplained(f analyzer.Finding) bool { return f.Change != nil }

// isAdvised reports whether the diagnosis of a finding's series ends with advice that serves for it. The metrics
// that fell together take one next step.
func isAdvised(r *analyzer.Result, f analyzer.Finding) bool {
	isOfScore := f.Change != nil && !evals.IsUsage(f.Metric)
	return f.Series != nil && slices.ContainsFunc(r.Diagnoses, func(d *diagnosis.Diagnosis) bool {
		return d.Series == f.Series.Name && (d.NextStep == f.Recommendation || isOfScore && d.Certainty != "")
	})
}

// writeDiagnosis is the Markdown of the comment, the report and a comparison.
func writeDiagnosis(out *md.Document, d *diagnosis.Diagnosis, room depth) {
	writeLead(out, d)
	for _, sentence := range []string{summary.Tally(d), summary.OtherSlices(d), summary.OnsetOf(d)} {
		if sentence != "" {
			out.Line("%s", sentence)
		}
	}
	writeDifferences(out, d, room)
	for _, c := range d.Cases[:min(len(d.Cases), room.cases)] {
		writeCase(out, c, room.excerpt)
	}
	for _, list := range summary.OtherCases(d, room.cases, room.names) {
		out.Line("%s: %s%s", list.Label, md.Codes(list.Names), andMore(list.More))
	}
	if room.scores > 0 {
		table, more := summary.ScoreTable(d, room.scores)
		writeTable(out, table)
		if more > 0 {
			out.Line("The JSON report has %s.", text.Count(more, "more metric"))
		}
	}
	if d.NextStep != "" {
		out.Line("Next: %s", d.NextStep)
	}
}

func writeLead(out *md.Document, d *diagnosis.Diagnosis) { out.Line("**%s**", short(summary.Lead(d))) }

func writeDifferences(out *md.Document, d *diagnosis.Diagnosis, room depth) {
	sentence, prompt := summary.Differences(d)
	if sentence != "" {
		out.Line("%s", sentence)
	}
	lines, more := summary.DiffLines(prompt, room.diffLines)
	if more > 0 {
		lines = append(lines, "… and "+text.Count(more, "more line"))
	}
	out.Diff(lines)
}

func writeCase(out *md.Document, c *diagnosis.Case, excerpt int) {
	id, input := summary.CaseTitle(c, excerpt)
	title := md.Text(input)
	if id != "" {
		title = md.Format("%s %s", md.Code(id), title)
	}
	if scores := summary.CaseScores(c); scores != "" {
		title = md.Format("%s (%s)", title, scores)
	}
	out.Item("- %s", title)
	for _, line := range summary.CaseLines(c, excerpt) {
		out.Item("  - **%s:** %s", strings.ToUpper(line.Label[:1])+line.Label[1:], line.Text)
	}
}

// writeTable leaves out a table that has only its heading.
func writeTable(out *md.Document, table [][]string) {
	if len(table) > 1 {
		out.Table(table[0]...)
	}
	for _, row := range table[1:] {
		cells := make([]any, len(row))
		for i, cell := range row {
			cells[i] = cell
		}
		out.Row(cells...)
	}
}
