package formats

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/sheet"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/results/columns"
)

// scoreSheet is a table of scores in CSV or TSV.
var scoreSheet = Format{
	matches: func(fileName string, start []byte) bool {
		return text.EndsWithAny(strings.ToLower(fileName), ".csv", ".tsv") && !startsLikeJSON(start)
	},
	readText: func(p *pass, open func() io.Reader) []*evals.Run {
		reader := sheet.NewReader(open, p.config.Knows)
		p.input = reader
		switch {
		case reader.Header == nil:
			reader.Fail(jsonscan.ErrEmpty)
			return nil
		case promptfooOutputs(reader.Header) != nil:
			return readPromptfooSheet(p, reader)
		case slices.ContainsFunc(reader.Header, isAzureOutput):
			return readAzureSheet(p, reader)
		}
		return readScoreSheet(p, reader)
	},
}

func startsLikeJSON(start []byte) bool {
	inside := bytes.TrimLeft(start, "\ufeff[ \t\r\n")
	members, isObject := bytes.CutPrefix(inside, []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimSpace(members), []byte(`"`))
}

// isMisnamedSheet knows a sheet that was saved as text, as JSON or with no extension, by a header of usual names.
func isMisnamedSheet(fileName string, text func() io.Reader, config *columns.Config) bool {
	if !slices.Contains([]string{"", ".txt", ".tab", ".json", ".jsonl"}, strings.ToLower(path.Ext(fileName))) {
		return false
	}
	header := sheet.NewReader(text, config.Knows).Header
	isKey := func(name string) bool {
		role := config.Describe(name).Role
		return role == columns.Input || role == columns.ID
	}
	isCode := func(name string) bool { return strings.ContainsAny(name, `{}"`) }
	return len(header) > 1 && slices.ContainsFunc(header, isKey) && !slices.ContainsFunc(header, isCode)
}

func readScoreSheet(p *pass, reader *sheet.Reader) []*evals.Run {
	t := newScoreTable(p)
	t.separator = reader.Separator
	header := t.addHeader(reader.Header)
	var cell []byte
	index := -1
	for cells := range reader.Rows() {
		index++
		if !t.start(index) {
			continue
		}
		for i, column := range header {
			if column.Role != columns.Ignored {
				cell = append(cell[:0], cells[i]...)
				t.takeText(column, cell)
			}
		}
		t.end()
	}
	if reader.EndsMidRow() {
		reader.Fail(jsonscan.ErrCutShort)
	}
	return t.runs(TableRunner)
}

func (t *scoreTable) addHeader(names []string) []*tableColumn {
	header := make([]*tableColumn, len(names))
	for i, name := range names {
		header[i] = t.addColumn(name)
		t.compete(header[i])
	}
	return header
}
