package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// ComparisonFormats lists the ways to show two runs side by side.
func ComparisonFormats() []string { return []string{"text", "markdown", "json"} }

// RenderComparisons shows runs side by side, and names the series that had nothing to be compared with.
func RenderComparisons(
	format string, display Display, comparisons []analyzer.Comparison, unmatched []string,
) ([]byte, error) {
	var p page
	room := inComment
	switch strings.ToLower(format) {
	case "text":
		p, room = &textPage{display: display}, inTerminal
	case "markdown", "md":
		p = &markdownPage{}
	case "json":
		return comparisonsJSON(comparisons, unmatched)
	default:
		return nil, fmt.Errorf("--format: %q is not one of %s", format, strings.Join(ComparisonFormats(), ", "))
	}
	if display.Verbose {
		room = inFull
	}
	room.scores = 0 // a fuller table follows
	for _, c := range comparisons {
		p.facts("Before: "+describeRun(c.Before), "After: "+describeRun(c.After))
		p.diagnosis(c.Diagnosis, room)
		showChanges(p, c.Comparison)
	}
	if len(unmatched) > 0 {
		p.facts("Nothing to compare with: " + text.List(unmatched))
	}
	return p.bytes(), nil
}

func describeRun(run *evals.Run) string {
	rows := text.Count(run.ItemsTotal, "row")
	if gaps := run.Completeness().Gaps; len(gaps) > 0 {
		rows += "; it " + text.List(gaps)
	}
	about := []string{evals.Versioned(run.Target), run.Dataset, summary.Clock(run.Time), rows}
	about = slices.DeleteFunc(about, func(s string) bool { return s == "" })
	return fmt.Sprintf("%s (%s)", run.File, strings.Join(about, ", "))
}

func showChanges(p page, c evals.Comparison) {
	metrics := [][]string{{"Metric", "Before", "After", "Change", "95% interval", "Pairs", "Reading"}}
	cases := [][]string{{"Moved most", "Before", "After", "Case"}}
	for _, change := range c.Changes {
		metrics = append(metrics, []string{
			change.Metric, text.Number(change.Before), text.Number(change.After),
			cmp.Or(diagnosis.ChangeOf(change.Metric, change.Before, change.After), "0"),
			interval(change), strconv.Itoa(change.Pairs), string(change.Movement()),
		})
		for _, row := range change.Rows {
			name := cmp.Or(row.ID, row.Input, fmt.Sprintf("case %d", row.Position+1))
			cases = append(cases, []string{change.Metric, text.Number(row.Before), text.Number(row.After), name})
		}
	}
	p.table(metrics)
	p.facts(remarksOn(c)...)
	p.table(cases)
}

func interval(change evals.MetricChange) string {
	if !change.Tested() {
		return "none"
	}
	return text.Signed(change.Bars.Low) + " to " + text.Signed(change.Bars.High)
}

func remarksOn(c evals.Comparison) (remarks []string) {
	remark := func(label string, metrics []string) {
		if len(metrics) > 0 {
			remarks = append(remarks, label+": "+strings.Join(metrics, ", "))
		}
	}
	var sharedOnly []string
	untested := false
	for _, change := range c.Changes {
		if change.SharedOnly {
			sharedOnly = append(sharedOnly, change.Metric)
		}
		untested = untested || !change.Tested() && evals.KindOf(change.Metric) == evals.QualityMetric
	}
	remark("Only before", c.Lost)
	remark("Only after", c.Gained)
	remark("Measured on the inputs that both runs scored", sharedOnly)
	switch {
	case c.SharedInputs == 0:
		remarks = append(remarks,
			"The runs show no input in common, so a change may come from the questions and not from the agent.")
	case untested:
		remarks = append(remarks, fmt.Sprintf(
			"An interval takes %d paired inputs; with fewer, a change cannot be told from noise.", evals.MinPairs))
	}
	return remarks
}
