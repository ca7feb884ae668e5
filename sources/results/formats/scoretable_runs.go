package formats

import (
	"maps"
	"math"
	"slices"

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
		settleRows(&rows.Rows)
		name := publicName(model)
		run := &evals.Run{
			Runner: runner,
			Target: evals.Target{Raw: name, Name: name},
			Setup:  evals.Setup{Model: name},
			ReadAs: t.readAs(),
		}
		t.settleVerdictColumns(run, rows.Rows.Scores)
		runs = append(runs, rows.finish(run))
	}
	if len(runs) > 1 && !shareCases(runs) { // one agent, which picks a model for each case
		whole := evals.Pool(runs)
		whole.Target, whole.Setup, whole.Parts = evals.Target{}, evals.Setup{}, nil
		return []*evals.Run{whole}
	}
	return runs
}

// shareCases reports whether most cases went to several models. A few do wherever an agent falls back on another.
func shareCases(runs []*evals.Run) bool {
	var inputs []uint64 // once for each model that had it
	for _, run := range runs {
		inputs = append(inputs, slices.Compact(slices.Sorted(slices.Values(run.Rows.Input)))...)
	}
	slices.Sort(inputs)
	shared := 0
	for i := 1; i < len(inputs); i++ {
		if inputs[i] == inputs[i-1] && (i == 1 || inputs[i] != inputs[i-2]) {
			shared++
		}
	}
	return 2*shared > len(slices.Compact(inputs))
}

// settleColumns gives each column of scores or tags the role that its cells showed. Settings that list scores or tags
// list all of them, for the tables that they are about.
func (t *scoreTable) settleColumns() {
	isMapped := slices.ContainsFunc(t.columns, func(c *tableColumn) bool { return c.IsSet })
	onlySetScores, onlySetTags := isMapped && len(t.config.Scores) > 0, isMapped && len(t.config.Tags) > 0
	hasRealScore := t.hasVerdicts || slices.ContainsFunc(t.columns, func(c *tableColumn) bool {
		return c.isScore() && !c.IsBehaviour() && !c.isStatus
	})
	undecided := []columns.Role{columns.Score, columns.Tag, columns.ScoreOrTag}
	for _, column := range t.columns {
		switch {
		case column.IsSet || !slices.Contains(undecided, column.Role):
		case column.isScore() && !onlySetScores && (!column.IsBehaviour() || !hasRealScore):
			column.Role = columns.Score
		case column.isTag() && !onlySetTags:
			column.Role = columns.Tag
		default:
			column.Role = columns.Ignored
		}
	}
}

// isScore goes by the name where it can, so that a bad run, with more odd cells than scores, keeps its metric.
func (c *tableColumn) isScore() bool {
	_, isKnown := evals.KnownDirection(c.metric.Name)
	switch {
	case evals.KindOf(c.metric.Name) == evals.OtherMetric:
		return false
	case isKnown, c.NamesAScore():
		return c.numbers > 0 || c.failures > 0 && c.texts == 0
	}
	return c.numbers > c.texts
}

// isTag holds for short labels that several rows share.
func (c *tableColumn) isTag() bool {
	repeats := len(c.labels) < c.texts
	return c.Role != columns.Score && c.numbers <= c.texts && !c.isScore() && c.mayBeTag() && (repeats || c.isLabel)
}

func (c *tableColumn) mayBeTag() bool {
	return c.isLabel || !c.IsSet && !c.hasLongText && len(c.labels) <= mostLabels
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
	metrics := map[string]bool{evals.Tokens: true, evals.Cost: true, evals.PassRate: t.hasVerdicts}
	tags := map[string]bool{}
	for _, column := range t.columns {
		metrics[column.metric.Name] = metrics[column.metric.Name] || column.Role == columns.Score
		tags[column.Label] = tags[column.Label] || column.Role == columns.Tag
	}
	maps.DeleteFunc(rows.Scores, func(metric string, _ *evals.Scores) bool { return !metrics[metric] })
	maps.DeleteFunc(rows.Tags, func(tag evals.Tag, _ []int32) bool { return !tags[tag.Key] })
}

// settleVerdictColumns is for a column of pass and fail. Higher is better there, even if it is called toxicity, and
// under the name of a harm it is a check for that harm, not the harm.
func (t *scoreTable) settleVerdictColumns(run *evals.Run, scores map[string]*evals.Scores) {
	run.LowerIsBetter = map[string]bool{}
	for _, column := range t.withRole(columns.Score) {
		name := column.metric.Name
		if 2*column.verdicts <= column.numbers || scores[name] == nil {
			continue
		}
		if column.isHarm {
			scores[name+teamsOwn] = scores[name]
			delete(scores, name)
			name += teamsOwn
		}
		run.LowerIsBetter[name] = false
	}
}

// settleLatency gives a unit to times that have none, the same for every model.
func (t *scoreTable) settleLatency(times []float64) {
	column := t.best[columns.Latency]
	if column == nil || column.seconds != 0 && !column.unitGuessed {
		return
	}
	if !column.unitGuessed {
		column.seconds, column.unitGuessed = guessUnit(column.Label, times), true
	}
	for i := range times {
		times[i] *= column.seconds
	}
}

// guessUnit takes times for milliseconds if, as seconds, they would be too slow for an answer. Whole numbers get there
// sooner, since seconds are seldom rounded. A task's duration may really be minutes.
func guessUnit(name string, times []float64) (seconds float64) {
	const slowest, slowestWhole = 100, 20
	mean, _ := evals.Mean(times)
	areWhole := !slices.ContainsFunc(times, func(time float64) bool { return math.Mod(time, 1) > 0 })
	isOfAnAnswer := text.ContainsAny(name, "latency", "response")
	if mean >= slowest && (areWhole || isOfAnAnswer) || mean >= slowestWhole && areWhole && isOfAnAnswer {
		return 0.001
	}
	return 1
}
