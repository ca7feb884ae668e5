package formats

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

	identified      bool // some row had an input or an id
	hasDecimalComma bool // as a score has shown, so that a point parts thousands

	current    tableRow
	transcript chat.Transcript
}

// tableColumn is a column, and what its cells have shown so far.
type tableColumn struct {
	columns.Column
	metric *evals.Metric

	// What the name says, worked out once for all the rows.
	isHarm, isStatus, isLabel bool
	unfolds, holdsScores      bool

	seconds     float64 // in one unit of a latency; 0 if neither its name nor its cells say
	unitGuessed bool

	numbers, failures, texts int
	verdicts                 int // of the numbers, those that are words for pass or fail
	hasLongText              bool
	labels                   stringCache
	members                  map[string]*tableColumn // of a column that holds objects
}

// tableRow is the row that is being read.
type tableRow struct {
	row
	model                      string
	answered, scored, hasError bool
	crashed                    bool // its status says that the error is no failed assertion
	isTotal                    bool
	hasKey                     bool // it has a cell for an input or an id, though that may be empty
	isCase                     bool // it has what no total has: a name of its own, or a word for pass or fail
	partsOfTokens              float64
	conversation               uint64 // the hash of what the user said in it
}

func newScoreTable(p *pass) *scoreTable {
	return &scoreTable{
		pass:    p,
		best:    map[columns.Role]*tableColumn{},
		byModel: map[string]*collector{},
		metrics: evals.NewBuilder(p.claim),
	}
}

// addColumn works out a new column's meaning.
func (t *scoreTable) addColumn(name string) *tableColumn {
	if len(t.columns) == maxColumns {
		t.input.Fail(errors.New("the table has more than the limit of 10,000 columns"))
		return &tableColumn{Column: columns.Column{Role: columns.Ignored}}
	}
	column := &tableColumn{Column: t.config.Describe(name), seconds: columns.SecondsPerUnit(name)}
	column.labels = stringCache{}
	metric := column.Label
	if metric != evals.PassRate || t.hasVerdicts { // a table may give the verdicts itself
		metric = apartFromOwn(metric)
	}
	column.metric = t.metrics.Metric([]byte(metric))
	column.isHarm, column.isStatus, column.isLabel = evals.HarmOf(metric) != "", column.IsStatus(), column.IsLabel()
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
	// A row that failed early may not name its model.
	t.current = tableRow{row: t.current.row, model: t.current.model}
	return t.startRow(&t.current.row, index)
}

// end adds the current row, unless it only sums up the others.
func (t *scoreTable) end() {
	current := &t.current
	current.Input = cmp.Or(current.Input, current.ID, current.conversation)
	t.identified = t.identified || current.Input != 0
	if t.isSummary(current) {
		return
	}
	if math.IsNaN(current.Tokens) && current.partsOfTokens > 0 {
		current.Tokens = current.partsOfTokens
	}
	// Beside an answer, an error is what a failed assertion said. So it is beside a score, in a table with no answers.
	showsAnswer := current.answered || current.scored && t.best[columns.Answer] == nil && !current.crashed
	current.Errored = current.hasError && !showsAnswer
	current.Ungraded = !current.Errored && (current.Ungraded || !current.scored)
	if current.detail != nil {
		current.completeDetail()
	}
	t.collectorOf(current.model).add(&current.row)
}

// isSummary knows a row of totals, a remark below a sheet, and a last line of JSON with members of its own.
func (t *scoreTable) isSummary(r *tableRow) bool {
	switch {
	case r.answered:
		return false
	case r.isTotal:
		return !r.isCase
	case r.Input != 0, r.hasError:
		return false
	}
	return !r.scored || !r.hasKey
}

func (t *scoreTable) collectorOf(model string) *collector {
	if rows := t.byModel[model]; rows != nil {
		return rows
	}
	if len(t.models) == maxModels {
		t.input.Fail(errors.New("the table has more than the limit of 100 models; if that column is not the " +
			"agent's model, list it under sources.results_history.columns.ignore"))
	}
	if unnamed := t.byModel[""]; unnamed != nil { // the first rows failed before they could name it
		t.models, t.byModel = []string{model}, map[string]*collector{model: unnamed}
		return unnamed
	}
	t.models, t.byModel[model] = append(t.models, model), newCollector(t.pass)
	return t.byModel[model]
}
