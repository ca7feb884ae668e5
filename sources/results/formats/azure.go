package formats

import (
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// azureEvaluation is what evaluate(output_path=...) of azure-ai-evaluation writes: flat rows with dotted keys.
var azureEvaluation = Format{
	marks: []string{"rows[].inputs.*", "rows[].outputs.*", "rows[].line_number", "studio_url"},
	read: func(d *document) []*evals.Run {
		r := newAzureReader(d)
		for name := range d.Members() {
			switch string(name) {
			case "rows":
				r.readRows(r.readRow)
			case "metrics":
				for name := range d.Members() {
					key := azureMetricKey(string(name))
					setNumber(r.stored, key, d.Float())
				}
			}
		}
		return []*evals.Run{r.result()}
	},
}

// azureLines is those rows alone, as JSON Lines.
var azureLines = Format{
	read: func(d *document) []*evals.Run {
		r := newAzureReader(d)
		for _, into := range d.eachLine() {
			r.readRow(into)
			r.add(into)
		}
		return []*evals.Run{r.result()}
	},
}

// azureArray is those rows alone, as a JSON array.
var azureArray = Format{
	read: func(d *document) []*evals.Run {
		r := newAzureReader(d)
		r.readRows(r.readRow)
		return []*evals.Run{r.result()}
	},
}

// isAzureOutput knows the key of an evaluator's output, "outputs.<alias>.<name>".
func isAzureOutput(key string) bool {
	name, isOutput := strings.CutPrefix(key, "outputs.")
	return isOutput && strings.Contains(name, ".")
}

type azureReader struct {
	caseReader
	columns        map[string]*azureColumn
	start          azureColumn // stands before a row's first column
	checks         map[string]*azureCheck
	stored         map[string]float64
	votes          directionVotes  // by subject
	lowerIsBetter  map[string]bool // by subject, where the rows say so outright
	evaluatorModel string

	current azureRow
}

// azureRow is what must be known of a whole row before any of it can be understood.
type azureRow struct {
	number      int // from 1
	inputRank   int
	inputKey    string
	latencyRank int
	noAnswer    bool
	tokenParts  float64
	checks      []*azureCheck // that it has a cell of
	scoreChecks []*azureCheck // for each of its scores
}

func newAzureReader(d *document) *azureReader {
	return &azureReader{
		caseReader:    newCaseReader(d, chat.Input),
		columns:       map[string]*azureColumn{},
		checks:        map[string]*azureCheck{},
		stored:        map[string]float64{},
		votes:         directionVotes{},
		lowerIsBetter: map[string]bool{},
	}
}

func (r *azureReader) result() *evals.Run {
	run := &evals.Run{Runner: "azure-ai-evaluation", Setup: evals.Setup{EvaluatorModel: publicName(r.evaluatorModel)}}
	r.nameMetrics(run)
	settleRows(&r.Rows)
	return r.finish(run)
}

func (r *azureReader) readRow(into *row) {
	from := &r.current
	*from = azureRow{
		number: from.number + 1, inputRank: math.MaxInt, latencyRank: math.MaxInt,
		checks: from.checks[:0], scoreChecks: from.scoreChecks[:0],
	}
	r.transcript.Reset(into.detail != nil)
	column := &r.start
	for name := range r.Members() {
		column = r.columnAfter(column, name)
		if column.check != nil {
			r.readCheckCell(into, column)
		} else {
			r.readCaseCell(into, column)
		}
	}
	r.transcript.Fill(&into.Row, into.detail)
	into.Tags = slices.DeleteFunc(into.Tags, func(tag evals.Tag) bool { return tag.Key == from.inputKey })
	if math.IsNaN(into.Tokens) && from.tokenParts > 0 {
		into.Tokens = from.tokenParts
	}
	passed := r.settleChecks(into)
	if from.noAnswer {
		into.setAgentError("no response")
	}
	noneRan := len(into.Scores) == 0 && math.IsNaN(passed)
	into.Ungraded = !into.Errored && (into.Ungraded || noneRan)
	r.SetPassed(&into.Row, passed)
}

// readCaseCell reads a cell of the data or of the target's output.
func (r *azureReader) readCaseCell(into *row, column *azureColumn) {
	from := &r.current
	switch column.role {
	case azureIndex:
		into.Index = readCount(r.Scanner, into.Index)
	case azureInput, azureLabel, azureID, azureTruth:
		r.readInputCell(into, column)
	case azureConversation:
		if r.readConversation(into, column.rank < from.inputRank) {
			from.inputRank, from.inputKey = column.rank, ""
		}
	case azureAnswer:
		r.readAnswer(into)
	case azureExpected:
		r.readExpected(into)
	case azureCalls:
		r.transcript.ReadCalls(r.Scanner)
	case azureLatency:
		seconds := r.Float() * column.seconds
		if math.IsNaN(seconds) || column.rank > from.latencyRank {
			return
		}
		if column.rank < from.latencyRank || seconds > into.Latency { // the client's time includes the server's
			into.Latency, from.latencyRank = seconds, column.rank
		}
	case azureTokens:
		into.Tokens = r.Float()
	case azureTokenPart:
		from.tokenParts += zeroIfNaN(r.Float())
	case azureCost:
		into.Cost = r.Float()
	}
}

// readInputCell reads a column that may identify the row, and otherwise labels it.
func (r *azureReader) readInputCell(into *row, column *azureColumn) {
	from := &r.current
	isBest := column.rank < from.inputRank
	var text []byte
	switch kind := r.Kind(); {
	case kind == jsonscan.Array && !isBest && column.role == azureLabel:
		into.Tags = r.texts.appendTagValues(into.Tags, column.name, r.Scanner)
	case kind == jsonscan.Object || kind == jsonscan.Array:
		if isBest {
			text = chat.Input(r.Scanner)
		}
	case column.role == azureID:
		text = r.Bytes()
		into.setID(text)
	case column.role == azureLabel:
		text = r.Bytes()
		into.Tags = r.texts.appendTag(into.Tags, column.name, text)
	case column.role == azureTruth && into.detail != nil:
		text = r.Bytes()
		into.detail.Expected = string(text)
	case isBest:
		text = r.Bytes()
	}
	if isBest && into.setInput(text) {
		from.inputRank, from.inputKey = column.rank, column.name
	}
}

func (r *azureReader) readAnswer(into *row) {
	switch r.Kind() {
	case jsonscan.Null:
		r.current.noAnswer = true
	case jsonscan.String:
		answer := r.Bytes()
		r.current.noAnswer = isAzureGap(answer)
		if into.detail != nil && !r.current.noAnswer {
			r.transcript.Answer = string(answer)
		}
	default:
		r.current.noAnswer = false
		r.transcript.ReadAnswer(r.Scanner)
	}
}

// isAzureGap knows what the SDK fills a cell with when the call that should have filled it failed.
func isAzureGap(cell []byte) bool { return string(cell) == jsonscan.NaN || string(cell) == "(Failed)" }
