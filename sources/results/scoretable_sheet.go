package results

import (
	"io"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/sheet"
	"github.com/agentops/agentops/sources/results/columns"
)

// tableRunner stands for whatever script wrote a table.
const tableRunner = "table"

// scoreSheet is a table of scores in CSV or TSV.
var scoreSheet = format{
	matches: func(fileName string, _ []byte) bool { return endsWithAny(strings.ToLower(fileName), ".csv", ".tsv") },
	readText: func(p *pass, open func() io.Reader) []*evals.Run {
		reader := sheet.NewReader(open, p.config.Knows)
		p.input = reader
		if reader.Header == nil {
			reader.Fail(jsonscan.ErrEmpty)
		}
		if promptfooOutputs(reader.Header) != nil {
			return readPromptfooSheet(p, reader)
		}
		if slices.ContainsFunc(reader.Header, isAzureOutput) {
			return readAzureSheet(p, reader)
		}
		t := newScoreTable(p)
		t.separator = reader.Separator
		header := t.addHeader(reader.Header)
		var cell []byte
		index := 0
		for cells := range reader.Rows() {
			index++
			if !t.start(index - 1) {
				continue
			}
			for i, column := range header {
				if column.Role != columns.Ignored {
					cell = append(cell[:0], cells[i]...)
					t.take(column, cell)
				}
			}
			t.end()
		}
		if reader.EndsMidRow() {
			reader.Fail(jsonscan.ErrCutShort)
		}
		return t.runs(tableRunner)
	},
}

func (t *scoreTable) addHeader(names []string) []*tableColumn {
	header := make([]*tableColumn, len(names))
	for i, name := range names {
		header[i] = t.addColumn(name)
		t.compete(header[i])
	}
	return header
}
