package results

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/results/columns"
)

// mostLabels is how many values a column may have and still be taken for a tag.
const mostLabels = 50

// runs settles what the columns were, and returns a run for each model that was tried.
func (t *scoreTable) runs(runner string) []*evals.Run {
	if t.input.Err() != nil || t.details != nil {
		return nil
	}
	t.settleColumns()
	t.input.Fail(t.unplaced())
	if len(t.models) == 0 {
		t.collectorOf("") // a header alone is a run of nothing
	}
	var runs []*evals.Run
	for _, model := range t.models {
		rows := t.byModel[model]
		t.dropOtherColumns(&rows.Rows)
		t.settleLatency(rows.Rows.Latency)
		name := publicName(model)
		run := &evals.Run{
			Runner: runner, Target: evals.Target{Raw: name, Name: name}, Setup: evals.Setup{Model: name}, ReadAs: t.readAs(),
		}
		runs = append(runs, rows.finish(run))
	}
	if len(runs) > 1 && !shareCases(runs) { // one agent, which picks a model for each case
		whole := evals.Pool(runs)
		whole.Target, whole.Setup, whole.Parts = evals.Target{}, evals.Setup{}, nil
		return []*evals.Run{whole}
	}
	return runs
}

func shareCases(runs []*evals.Run) bool {
	owners := map[uint64]*evals.Run{}
	for _, run := range runs {
		for _, input := range run.Rows.Input {
			if cmp.Or(owners[input], run) != run {
				return true
			}
			owners[input] = run
		}
	}
	return false
}

// settleColumns gives each column of scores or tags the role that its cells showed. Settings that list scores or tags
// list all of them, for the tables that they are about.
func (t *scoreTable) settleColumns() {
	isMapped := slices.ContainsFunc(t.columns, func(c *tableColumn) bool { return c.IsSet })
	onlySetScores, onlySetTags := isMapped && len(t.config.Scores) > 0, isMapped && len(t.config.Tags) > 0
	for _, column := range t.columns {
		switch {
		case column.IsSet || !slices.Contains([]columns.Role{columns.Score, columns.Tag, columns.ScoreOrTag}, column.Role):
		case column.isScore() && !onlySetScores:
			column.Role = columns.Score
		case column.isTag() && !onlySetTags:
			column.Role = columns.Tag
		default:
			column.Role = columns.Ignored
		}
	}
}

// isScore is also true where an evaluator failed on every row.
func (c *tableColumn) isScore() bool { return c.numbers > c.texts || c.failures > 0 && c.texts == 0 }

// isTag holds for short labels that several rows share.
func (c *tableColumn) isTag() bool {
	return c.Role != columns.Score && !c.isScore() && c.mayBeTag() && len(c.labels) < c.texts
}

func (c *tableColumn) mayBeTag() bool {
	if c.IsSet {
		return c.Role == columns.Tag
	}
	return !c.hasLongText && len(c.labels) <= mostLabels
}

func (t *scoreTable) withRole(role columns.Role) (found []*tableColumn) {
	for _, column := range t.columns {
		if column.Role == role {
			found = append(found, column)
		}
	}
	return found
}

func (t *scoreTable) dropOtherColumns(rows *evals.Rows) {
	metrics, tags := map[string]bool{evals.Tokens: true, evals.Cost: true, evals.PassRate: t.hasVerdicts}, map[string]bool{}
	for _, column := range t.columns {
		metrics[column.metric.Name] = metrics[column.metric.Name] || column.Role == columns.Score
		tags[column.Label] = tags[column.Label] || column.Role == columns.Tag
	}
	maps.DeleteFunc(rows.Scores, func(metric string, _ *evals.Scores) bool { return !metrics[metric] })
	maps.DeleteFunc(rows.Tags, func(tag evals.Tag, _ []int32) bool { return !tags[tag.Key] })
}

// settleLatency takes times that have no unit for milliseconds if, as seconds, they would be minutes for an answer.
func (t *scoreTable) settleLatency(times []float64) {
	const slowest = 100
	column := t.best[columns.Latency]
	if column == nil || column.seconds != 0 && !column.unitGuessed {
		return
	}
	if !column.unitGuessed {
		mean, _ := evals.Mean(times)
		hasFractions := slices.ContainsFunc(times, func(time float64) bool { return math.Mod(time, 1) > 0 })
		column.seconds, column.unitGuessed = 1, true
		if mean >= slowest && (!hasFractions || text.ContainsAny(column.Label, "latency", "response")) {
			column.seconds = 0.001
		}
	}
	for i := range times {
		times[i] *= column.seconds
	}
}

// readAs says how the columns were taken.
func (t *scoreTable) readAs() string {
	var parts []string
	for _, role := range []columns.Role{
		columns.Input, columns.ID, columns.Answer, columns.Score, columns.Tag, columns.Expected, columns.Reason,
		columns.Error, columns.Latency, columns.Tokens, columns.Cost, columns.ToolCalls, columns.Messages, columns.Model,
	} {
		if names := namesOf(t.withRole(role)); len(names) > 0 {
			parts = append(parts, fmt.Sprintf("%s: %s", role, listOf(names, 12)))
		}
	}
	if latency := t.best[columns.Latency]; latency != nil && latency.unitGuessed && latency.seconds < 1 {
		parts = append(parts, "times in milliseconds")
	}
	return strings.Join(parts, "; ")
}

// unplacedError is about a table as a whole, and so has no line.
type unplacedError string

func (e unplacedError) Error() string { return string(e) }

// unplaced says what to set if a table lacks what a comparison needs.
func (t *scoreTable) unplaced() error {
	var gaps, settings []string
	if t.best[columns.Input] == nil && t.best[columns.ID] == nil && t.best[columns.Messages] == nil {
		gaps = append(gaps, "its input or id")
		settings = append(settings, "input: "+t.likeliest(func(c *tableColumn) bool { return c.texts > c.numbers }))
	}
	scores := t.withRole(columns.Score)
	if len(scores) == 0 && t.rowsSeen > 0 && !t.hasVerdicts {
		gaps = append(gaps, "a score")
	}
	if len(gaps) == 0 {
		return nil
	}
	settings = append(settings, "scores: ["+cmp.Or(listOf(namesOf(scores), 12), "COLUMN")+"]")
	return unplacedError(fmt.Sprintf("no column of this table is known as %s. Its columns are %s. Name them in .agentops/agent.yaml, "+
		"under sources.results_history.columns: {%s}",
		strings.Join(gaps, ", nor as "), listOf(namesOf(t.columns), 40), strings.Join(settings, ", ")))
}

func (t *scoreTable) likeliest(fits func(*tableColumn) bool) string {
	if i := slices.IndexFunc(t.columns, fits); i >= 0 {
		return namesOf(t.columns[i : i+1])[0]
	}
	return "COLUMN"
}

func namesOf(all []*tableColumn) (names []string) {
	for _, column := range all {
		if column.Name != "" && column.members == nil {
			names = append(names, text.Excerpt(column.Name, longestLabel))
		}
	}
	return names
}

func listOf(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
