package results

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/chat"
	"github.com/agentops/agentops/sources/results/columns"
)

const (
	maxColumns   = 10_000
	maxModels    = 100
	longestLabel = 64
)

// scoreTable reads a home-made table, whatever its format: the format hands it cells, and says where rows end.
type scoreTable struct {
	*pass
	separator   rune // of a sheet
	hasVerdicts bool // the format says whether each row passed, so that no column has to
	columns     []*tableColumn
	best        map[columns.Role]*tableColumn // of the roles that one column fills

	models  []string // in order of appearance
	byModel map[string]*collector
	metrics *evals.Builder // only names them

	current    tableRow
	transcript chat.Transcript
}

// tableColumn is a column, and what its cells have shown so far.
type tableColumn struct {
	columns.Column
	metric               *evals.Metric
	isHarm               bool
	unfolds, holdsScores bool
	seconds              float64 // in one unit of a latency; 0 if neither its name nor its cells say
	unitGuessed          bool

	numbers, failures, texts int
	hasLongText              bool
	labels                   map[string]string       // so that each is allocated once
	members                  map[string]*tableColumn // of a column that holds objects
}

// tableRow is the row that is being read.
type tableRow struct {
	row
	model                       string
	answered, hasError, isTotal bool
	hasLabel                    bool // its input or id is not the word for a total
	partsOfTokens               float64
	conversation                uint64 // the hash of what the user said in it
}

func newScoreTable(p *pass) *scoreTable {
	return &scoreTable{
		pass: p, best: map[columns.Role]*tableColumn{}, byModel: map[string]*collector{}, metrics: evals.NewBuilder(p.claim),
	}
}

// addColumn works out a new column's meaning.
func (t *scoreTable) addColumn(name string) *tableColumn {
	if len(t.columns) == maxColumns {
		t.input.Fail(errors.New("the table has more than the limit of 10,000 columns"))
		return &tableColumn{Column: columns.Column{Role: columns.Ignored}}
	}
	column := &tableColumn{Column: t.config.Describe(name), seconds: columns.SecondsPerUnit(name)}
	column.metric = t.metrics.Metric([]byte(column.Label))
	column.isHarm = evals.HarmOf(column.Label) != ""
	column.unfolds, column.holdsScores = column.Unfold(), column.HoldsScores()
	t.columns = append(t.columns, column)
	return column
}

// member returns the column of a name within an object.
func (t *scoreTable) member(parent *tableColumn, name string) *tableColumn {
	column := parent.members[name]
	if column == nil {
		column = t.addColumn(strings.TrimPrefix(parent.Name+"."+name, "."))
		t.compete(column)
		if parent.members == nil {
			parent.members = map[string]*tableColumn{}
		}
		parent.members[name] = column
	}
	return column
}

// makeGroup is for a column that turns out to hold objects. Its members have the roles, in its place.
func (t *scoreTable) makeGroup(column *tableColumn) {
	if t.best[column.Role] == column {
		delete(t.best, column.Role)
		column.Role = columns.Ignored
	}
}

// compete keeps the best column of a role that only one can fill. A row that lacks it must not fall back on another:
// an empty response is not to be replaced by the right answer.
func (t *scoreTable) compete(column *tableColumn) {
	switch column.Role {
	case columns.Input, columns.ID, columns.Answer, columns.Expected, columns.Latency, columns.Cost, columns.Model,
		columns.ToolCalls, columns.Messages:
	case columns.Tokens:
		if column.Rank == columns.PartOfTokens {
			return
		}
	default:
		return
	}
	winner, loser := t.best[column.Role], column
	if winner == nil || column.Rank < winner.Rank {
		winner, loser = column, winner
	}
	t.best[column.Role] = winner
	if loser == nil {
		return
	}
	switch loser.Role {
	case columns.Input, columns.ID:
		loser.Role = columns.Tag
	case columns.Answer:
		loser.Role, loser.Rank = columns.Expected, math.MaxInt
		t.compete(loser)
	default:
		loser.Role = columns.Ignored
	}
}

// start readies the next row, and reports whether it is to be read.
func (t *scoreTable) start(index int) bool {
	t.current = tableRow{row: t.current.row, model: t.current.model} // a row that failed early may not name its model
	return t.startRow(&t.current.row, index)
}

// take reads one cell of the current row.
func (t *scoreTable) take(column *tableColumn, cell []byte) {
	current := &t.current
	switch column.Role {
	case columns.Input:
		current.Input = current.identify(cell)
	case columns.ID:
		current.ID = current.identify(cell)
	case columns.Answer:
		current.answered = len(cell) > 0
	case columns.Error:
		current.hasError = current.hasError || columns.IsError(cell)
	case columns.EvaluatorError:
		current.Ungraded = current.Ungraded || columns.IsError(cell)
	case columns.Latency, columns.Tokens, columns.Cost:
		t.takeUsage(column, cell)
	case columns.Model:
		if len(cell) > 0 && string(cell) != current.model {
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
	if columns.IsTotal(cell) {
		r.isTotal = true
	} else if len(cell) > 0 {
		r.hasLabel = true
	}
	return evals.InputHash(cell)
}

func (t *scoreTable) takeUsage(column *tableColumn, cell []byte) {
	var thousands byte // "1,234" seconds or dollars is more likely a fraction
	switch isCount := column.Role == columns.Tokens; {
	case t.separator == ';' && isCount:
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
	case columns.Failed:
		column.failures++
	case columns.Text:
		t.takeTag(column, cell)
		if column.numbers == 0 && !column.IsSet {
			return
		}
	}
	score := evals.Score{Metric: column.metric, Value: value, Errored: kind != columns.Number}
	t.current.Scores = append(t.current.Scores, score)
}

func (t *scoreTable) takeTag(column *tableColumn, cell []byte) {
	if len(cell) == 0 {
		return
	}
	column.texts++
	column.hasLongText = column.hasLongText || len(cell) > longestLabel
	if !column.mayBeTag() {
		return
	}
	label, known := column.labels[string(cell)]
	if !known {
		if column.labels == nil {
			column.labels = map[string]string{}
		}
		label = string(cell)
		remember(column.labels, label, label)
	}
	t.current.Tags = append(t.current.Tags, evals.Tag{Key: column.Label, Value: label})
}

// end adds the current row, unless it only sums up the others.
func (t *scoreTable) end() {
	current := &t.current
	current.Input = cmp.Or(current.Input, current.ID, current.conversation)
	scored := len(current.Scores) > 0
	isBlank := current.Input == 0 && !scored && !current.hasError
	if !current.answered && (isBlank || current.isTotal && !current.hasLabel) {
		return
	}
	if math.IsNaN(current.Tokens) && current.partsOfTokens > 0 {
		current.Tokens = current.partsOfTokens
	}
	// Beside an answer, an error is what a failed assertion said.
	current.Errored = current.hasError && !current.answered
	current.Ungraded = !current.Errored && (current.Ungraded || !scored)
	if current.detail != nil {
		current.completeDetail()
	}
	t.collectorOf(current.model).add(&current.row)
}

func (t *scoreTable) collectorOf(model string) *collector {
	rows := t.byModel[model]
	if rows == nil {
		if len(t.models) == maxModels {
			t.input.Fail(errors.New("the table has more than the limit of 100 models"))
		}
		rows = newCollector(t.pass)
		t.models, t.byModel[model] = append(t.models, model), rows
	}
	return rows
}
