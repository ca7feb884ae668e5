package reporters

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fatih/color"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// depth is how much of a diagnosis an output has room for.
type depth struct {
	cases     int // shown in full
	names     int // in each list of the other cases
	diffLines int
	scores    int
	excerpt   int // characters of an input, an answer or a reason
}

var (
	inFull     = depth{cases: 10, names: 200, diffLines: 100, scores: 100, excerpt: 1000}
	inComment  = depth{cases: 3, names: 20, diffLines: 16, scores: 12, excerpt: 300}
	inTerminal = depth{cases: 3, names: 10, diffLines: 10, scores: 8, excerpt: 200}
	inBrief    = depth{cases: 1, names: 5, diffLines: 6, scores: 5, excerpt: 160}
)

// diagnoses gives the worst its due, the next few less, and leaves the others to the report.
func (t *terminal) diagnoses(r *analyzer.Result, wanted func(*diagnosis.Diagnosis) bool) {
	const mostShown = 5
	all := diagnosesWhere(r, wanted)
	shown := t.shown(len(all), mostShown)
	for i, d := range all[:shown] {
		t.line("")
		if len(r.Diagnoses) > 1 || len(r.Signals.Evals.Suites) > 1 {
			t.line("Suite: %s", t.paint(d.Label, color.Bold))
		}
		switch {
		case t.Verbose:
			t.diagnosis(d, inFull)
		case i == 0 && d.HasLoss():
			t.diagnosis(d, inTerminal)
		default:
			t.diagnosis(d, inBrief)
		}
	}
	if more := len(all) - shown; more > 0 {
		t.line("\nand %s in the report", text.Count(more, "more suite"))
	}
}

func (t *terminal) diagnosis(d *diagnosis.Diagnosis, room depth) {
	t.paragraph("", summary.Lead(d), color.Bold, statusColor(d.Status))
	for _, sentence := range []string{summary.Tally(d), summary.OtherSlices(d), summary.OnsetOf(d)} {
		t.paragraph("  ", sentence)
	}
	t.differences(d, room)
	for _, c := range d.Cases[:min(len(d.Cases), room.cases)] {
		t.oneCase(c, room.excerpt)
	}
	for _, list := range summary.OtherCases(d, room.cases, room.names) {
		t.hanging("  "+list.Label+": ", strings.Join(list.Names, ", ")+string(andMore(list.More)))
	}
	if room.scores > 0 {
		t.scores(d, room.scores)
	}
	if d.NextStep != "" {
		t.hanging("  Next: ", d.NextStep)
	}
}

func statusColor(status diagnosis.Status) color.Attribute {
	colors := map[diagnosis.Status]color.Attribute{
		diagnosis.Blocked: color.FgRed, diagnosis.NoRegression: color.FgGreen, diagnosis.NotCompared: color.Bold,
	}
	return cmp.Or(colors[status], color.FgYellow)
}

func (t *terminal) differences(d *diagnosis.Diagnosis, room depth) {
	sentence, prompt := summary.Differences(d)
	t.paragraph("  ", sentence)
	lines, more := summary.DiffLines(prompt, room.diffLines)
	for _, line := range lines {
		t.paragraph("    ", line, map[byte]color.Attribute{'-': color.FgRed, '+': color.FgGreen}[line[0]])
	}
	if more > 0 {
		t.line("    and %s", text.Count(more, "more line"))
	}
}

func (t *terminal) oneCase(c *diagnosis.Case, excerpt int) {
	id, input := summary.CaseTitle(c, excerpt)
	parts := []painted{t.paint(id, color.Bold), t.paint(input), t.paint(summary.CaseScores(c), color.Faint)}
	var title []string
	for _, part := range parts {
		if part != "" {
			title = append(title, string(part))
		}
	}
	t.line("  %s", painted(strings.Join(title, "  ")))
	lines, width := summary.CaseLines(c, excerpt), 0
	for _, line := range lines {
		width = max(width, len(line.Label))
	}
	for _, line := range lines {
		t.hanging(fmt.Sprintf("    %-*s  ", width, line.Label), line.Text)
	}
}

func (t *terminal) scores(d *diagnosis.Diagnosis, most int) {
	table, more := summary.ScoreTable(d, most)
	for line := range strings.Lines(aligned(table)) {
		t.line("  %s", painted(strings.TrimSpace(line)))
	}
	if more > 0 {
		t.line("  and %s in the report", text.Count(more, "more metric"))
	}
}

func (t *terminal) suites(r *analyzer.Result) {
	suites := summary.SuitesOf(r)
	if len(suites.Judged)+len(suites.NotJudged) > 0 {
		t.line("")
	}
	if len(suites.Judged) > 0 {
		t.hanging("Judged: ", strings.Join(suites.Judged, "; "))
	}
	for _, remark := range suites.Remarks {
		t.paragraph("  ", remark)
	}
	for _, suite := range suites.NotJudged {
		t.hanging("Not judged: ", suite)
	}
}
