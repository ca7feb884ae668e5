package reporters

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// ComparisonFormats lists the ways to show two runs side by side.
func ComparisonFormats() []string { return []string{"text", "markdown", "json"} }

// RenderComparisons shows runs side by side, and names the series that had nothing to be compared with.
func RenderComparisons(format string, comparisons []evals.Comparison, unmatched []string) ([]byte, error) {
	var p page
	switch strings.ToLower(format) {
	case "text":
		p = &textPage{}
	case "markdown", "md":
		p = &markdownPage{}
	case "json":
		return comparisonsJSON(comparisons, unmatched)
	default:
		return nil, fmt.Errorf("--format: %q is not one of %s", format, strings.Join(ComparisonFormats(), ", "))
	}
	for _, c := range comparisons {
		p.facts("Before: "+describeRun(c.Before), "After: "+describeRun(c.After))
		showChanges(p, c)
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
	return fmt.Sprintf("%s (%s)", run.File, strings.Join(slices.DeleteFunc(about, func(s string) bool { return s == "" }), ", "))
}

func showChanges(p page, c evals.Comparison) {
	metrics := [][]string{{"Metric", "Before", "After", "Change", "95% interval", "Pairs", "Reading"}}
	rows := [][]string{{"Moved most", "Row", "Before", "After", "Input"}}
	var sharedOnly []string
	for _, change := range c.Changes {
		interval := "none"
		if bars := change.Bars; bars != nil {
			interval = signed(bars.Low) + " to " + signed(bars.High)
		}
		metrics = append(metrics, []string{
			change.Metric, text.Number(change.Before), text.Number(change.After), signed(change.After - change.Before),
			interval, strconv.Itoa(change.Pairs), string(change.Movement()),
		})
		for _, row := range change.Rows {
			rows = append(rows, []string{change.Metric, strconv.Itoa(row.RowIndex), text.Number(row.Before), text.Number(row.After), row.Input})
		}
		if change.SharedOnly {
			sharedOnly = append(sharedOnly, change.Metric)
		}
	}
	var remarks []string
	remark := func(label string, metrics []string) {
		if len(metrics) > 0 {
			remarks = append(remarks, label+": "+strings.Join(metrics, ", "))
		}
	}
	remark("Only before", c.Lost)
	remark("Only after", c.Gained)
	remark("Measured on the inputs that both runs scored", sharedOnly)
	lacksBars := func(c evals.MetricChange) bool { return c.Bars == nil && evals.KindOf(c.Metric) == evals.QualityMetric }
	if c.SharedInputs == 0 {
		remarks = append(remarks, "The runs show no input in common, so a change may come from the questions and not from the agent.")
	} else if slices.ContainsFunc(c.Changes, lacksBars) {
		remarks = append(remarks, fmt.Sprintf("An interval takes %d paired inputs; with fewer, a change cannot be told from noise.", evals.MinPairs))
	}
	p.table(metrics)
	p.facts(remarks...)
	p.table(rows)
}
