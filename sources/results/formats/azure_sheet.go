package formats

import (
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/sheet"
	"github.com/agentops/agentops/sources/results/columns"
)

// readAzureSheet reads azure-ai-evaluation's rows as pandas saves them, by turning each back into JSON.
func readAzureSheet(p *pass, lines *sheet.Reader) []*evals.Run {
	r := newAzureReader(&document{pass: p, Scanner: jsonscan.New(strings.NewReader(""))})
	var into row
	var object []byte
	index := 0
	for cells := range lines.Rows() {
		if !isAzureTotal(lines.Header, cells) && p.startRow(&into, index) {
			object = appendAzureRow(object[:0], lines, cells)
			r.Restart(object)
			r.readRow(&into)
			r.add(&into)
		}
		index++
	}
	if lines.EndsMidRow() {
		lines.Fail(jsonscan.ErrCutShort)
	}
	return []*evals.Run{r.result()}
}

// isAzureTotal knows a row that someone added below the others: a word such as "Total", and no other input.
func isAzureTotal(header, cells []string) bool {
	for i := 1; i < len(cells); i++ {
		if cells[i] != "" && strings.HasPrefix(header[i], "inputs.") {
			return false
		}
	}
	return columns.IsTotal([]byte(cells[0]))
}

// appendAzureRow quotes every cell, since numbers and booleans are read from strings too. An empty one was NaN.
func appendAzureRow(object []byte, lines *sheet.Reader, cells []string) []byte {
	separator := byte('{')
	for i, cell := range cells {
		key := lines.Header[i]
		if lines.Separator != ',' && strings.HasPrefix(key, "outputs.") {
			cell = withDecimalPoint(cell)
		}
		object, _ = jsontext.AppendQuote(append(object, separator), key) // it replaces what is not valid Unicode
		object, separator = append(object, ':'), ','
		if cell == "" {
			object = append(object, "null"...)
		} else {
			object, _ = jsontext.AppendQuote(object, cell)
		}
	}
	return append(object, '}')
}

// withDecimalPoint changes a number with a decimal comma, and nothing else.
func withDecimalPoint(cell string) string {
	number := strings.Replace(cell, ",", ".", 1)
	if math.IsNaN(jsonscan.ParseFloat([]byte(number))) {
		return cell
	}
	return number
}
