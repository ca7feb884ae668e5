package formats

import (
	"bytes"
	"cmp"
	"math"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/results/columns"
)

// take reads one cell of the current row.
func (t *scoreTable) take(column *tableColumn, cell []byte) {
	current := &t.current
	switch column.Role {
	case columns.Input:
		current.Input = current.identify(cell)
	case columns.ID:
		current.ID = current.identify(cell)
	case columns.Answer:
		current.answered = !columns.IsBlank(cell)
	case columns.Error:
		current.hasError = current.hasError || columns.IsError(cell)
	case columns.EvaluatorError:
		current.Ungraded = current.Ungraded || columns.IsError(cell)
	case columns.Latency, columns.Tokens, columns.Cost:
		t.takeUsage(column, cell)
	case columns.Model:
		if !columns.IsBlank(cell) && string(cell) != current.model {
			current.model = string(cell)
		}
	case columns.ToolCalls:
		t.takeCalls(cell)
	case columns.Messages:
		t.takeConversation(cell)
	case columns.Score, columns.ScoreOrTag:
		t.takeScore(column, cell)
	case columns.Tag:
		t.takeTag(column, cell)
	}
	if current.detail != nil && len(cell) > 0 {
		keepText(current.detail, column, string(cell))
	}
}

func (r *tableRow) identify(cell []byte) uint64 {
	r.hasKey = true
	if columns.IsTotal(cell) {
		r.isTotal = true
	} else if len(cell) > 0 {
		r.isCase = true
	}
	return evals.InputHash(cell)
}

func (t *scoreTable) takeUsage(column *tableColumn, cell []byte) {
	var thousands byte // "1,234" seconds or dollars is more likely a fraction
	switch isCount := column.Role == columns.Tokens; {
	case t.hasDecimalComma, t.separator == ';' && isCount:
		thousands = '.'
	case t.separator != ';' && (isCount || column.seconds == 0.001):
		thousands = ','
	}
	amount, unit := columns.ReadAmount(cell, thousands)
	switch {
	case math.IsNaN(amount):
	case column.Role == columns.Cost:
		t.current.Cost = amount
	case column.Role == columns.Latency:
		column.seconds = cmp.Or(column.seconds, unit)
		t.current.Latency = amount * cmp.Or(unit, column.seconds, 1)
	case column.Rank == columns.PartOfTokens:
		t.current.partsOfTokens += amount
	default:
		t.current.Tokens = amount
	}
}

// takeScore keeps a cell both ways where its column may turn out to be either: see isScore and isTag.
func (t *scoreTable) takeScore(column *tableColumn, cell []byte) {
	value, kind := columns.ReadScore(cell)
	if kind == columns.Text && column.isHarm {
		if level, isLabel := evals.HarmScore(string(cell)); isLabel {
			value, kind = level, columns.Number
		}
	}
	switch kind {
	case columns.Empty:
		return
	case columns.Number:
		column.numbers++
		t.hasDecimalComma = t.hasDecimalComma || bytes.HasPrefix(cell, []byte("0,"))
	case columns.Flag:
		column.numbers++
		t.current.isCase = true
	case columns.Verdict:
		column.numbers++
		column.verdicts++
		t.current.isCase = true
	case columns.Failed:
		column.failures++
		if column.isStatus && !columns.IsBlank(cell) {
			t.current.hasError, t.current.crashed = true, true
		}
	case columns.Text:
		t.takeTag(column, cell)
		const plainlyText = 1000 // cells, after which a column takes no more room for scores
		if column.numbers == 0 && column.texts > plainlyText && !column.IsSet {
			return
		}
	}
	score := evals.Score{Metric: column.metric, Value: value, Errored: math.IsNaN(value)}
	t.current.scored = t.current.scored || kind != columns.Text
	t.current.Scores = append(t.current.Scores, score)
}

func (t *scoreTable) takeTag(column *tableColumn, cell []byte) {
	if columns.IsBlank(cell) {
		return
	}
	t.current.isTotal = t.current.isTotal || !t.current.isCase && columns.IsTotal(cell)
	column.texts++
	column.hasLongText = column.hasLongText || len(cell) > longestLabel
	if column.mayBeTag() {
		t.current.Tags = column.labels.appendTag(t.current.Tags, column.Label, cell)
	}
}
