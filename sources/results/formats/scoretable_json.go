package formats

import (
	"bytes"
	"cmp"
	"iter"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
	"github.com/agentops/agentops/sources/results/columns"
)

// scoreLines is a table of scores in JSON Lines.
func scoreLines() *Format { return jsonTable(func(r *jsonTableReader) { r.readRows(r.Values()) }) }

// scoreArray is a table of scores as a JSON array of rows.
func scoreArray() *Format { return jsonTable(func(r *jsonTableReader) { r.readRows(r.Elements()) }) }

// scoreArrayAt is an object that holds such an array under a key.
func scoreArrayAt(key string) *Format {
	return jsonTable(func(r *jsonTableReader) {
		for range r.Member(key) {
			r.readRows(r.Elements())
		}
	})
}

// scoreFrame is how pandas (orient="split") and MLflow save a table: the names apart, and each row a list.
func scoreFrame(names []string) *Format {
	return jsonTable(func(r *jsonTableReader) {
		r.header = r.table.addHeader(names)
		for range r.Member("data") {
			r.readRows(r.Elements())
		}
	})
}

func jsonTable(read func(*jsonTableReader)) *Format {
	return &Format{read: func(d *document) []*evals.Run {
		r := &jsonTableReader{Scanner: d.Scanner, table: newScoreTable(d.pass), top: &tableColumn{}}
		read(r)
		return r.table.runs(TableRunner)
	}}
}

type jsonTableReader struct {
	*jsonscan.Scanner
	table  *scoreTable
	top    *tableColumn   // whose members are the columns of rows that are objects
	header []*tableColumn // of rows that are lists
}

func (r *jsonTableReader) readRows(positions iter.Seq[int]) {
	for position := range positions {
		if !r.table.start(position) {
			continue
		}
		if r.header == nil {
			r.readMembers(r.top)
		} else {
			r.readList()
		}
		r.table.end()
	}
}

func (r *jsonTableReader) readList() {
	for i := range r.Elements() {
		if i < len(r.header) {
			r.readCell(r.header[i])
		}
	}
}

func (r *jsonTableReader) readMembers(parent *tableColumn) {
	for name := range r.Members() {
		column := parent.members[string(name)]
		if column == nil {
			column = r.table.member(parent, string(name))
		}
		r.readCell(column)
	}
}

func (r *jsonTableReader) readCell(column *tableColumn) {
	switch kind := r.Kind(); {
	case kind == jsonscan.Object && column.unfolds:
		r.table.makeGroup(column)
		r.readMembers(column)
	case column.Role == columns.Ignored:
	case kind != jsonscan.Object && kind != jsonscan.Array:
		r.table.take(column, bytes.TrimSpace(r.Bytes()))
	case column.Role == columns.Tag:
		for range r.Elements() {
			r.table.take(column, r.Bytes())
		}
	case column.Role == columns.ScoreOrTag, column.Role == columns.Score:
		r.readNamedScores(column)
	case column.Role == columns.Input:
		r.table.take(column, r.readStructuredInput())
	case column.Role == columns.Answer:
		r.table.take(column, r.readStructuredAnswer())
	default:
		r.table.take(column, r.Raw())
	}
}

// takeText reads a cell of a format that has only text, where a script may have printed a whole object of scores.
func (t *scoreTable) takeText(column *tableColumn, cell []byte) {
	if column.holdsScores {
		if value, ok := columns.AsJSON(cell); ok {
			r := jsonTableReader{Scanner: jsonscan.New(bytes.NewReader(value)), table: t}
			r.readCell(column)
			return
		}
	}
	t.take(column, cell)
}

// readNamedScores reads a list such as [{"name": "tone", "score": 4, "reason": "..."}].
func (r *jsonTableReader) readNamedScores(list *tableColumn) {
	if !list.holdsScores {
		return
	}
	for range r.Elements() {
		var name, score, passed, reason string
		for key := range r.Members() {
			switch string(key) {
			case "name", "metric", "metric_name", "key", "evaluator":
				name = r.Text()
			case "score", "value":
				score = r.Text()
			case "pass", "passed", "success":
				passed = r.Text()
			case "reason", "reasoning", "explanation", "comment":
				reason = r.Text()
			}
		}
		if name != "" {
			r.table.take(r.table.member(list, name+".score"), []byte(cmp.Or(score, passed)))
			r.table.take(r.table.member(list, name+".reason"), []byte(reason))
		}
	}
}

// readStructuredInput is what the user said in a conversation, or else the value as JSON.
func (r *jsonTableReader) readStructuredInput() []byte {
	if r.Kind() == jsonscan.Object {
		return plainInput(r.Scanner)
	}
	value := r.Raw()
	if said := chat.Input(jsonscan.New(bytes.NewReader(value))); len(said) > 0 {
		return said
	}
	return plainInput(jsonscan.New(bytes.NewReader(value)))
}

// readStructuredAnswer is the one text of a list, as lm-evaluation-harness has it, or else the value as JSON.
func (r *jsonTableReader) readStructuredAnswer() []byte {
	value := r.Raw()
	var only []string
	if r.table.current.detail != nil && json.Unmarshal(value, &only) == nil && len(only) == 1 {
		return []byte(only[0])
	}
	return value
}
