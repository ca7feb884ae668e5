package formats

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/sheet"
)

// The cells of one prompt in promptfoo's CSV, counted from its output. Its reason comes some way after them.
const (
	sheetStatus = 1 + iota
	sheetScore
	sheetNamedScores
)

// promptfooOutputs returns the column of each prompt's output, or nil if the header is not that of `-o x.csv`.
func promptfooOutputs(header []string) (outputs []int) {
	marks := []string{"Status", "Score", "Named Scores"}
	for i := 0; i+sheetNamedScores < len(header); i++ {
		if slices.EqualFunc(header[i+sheetStatus:i+sheetNamedScores+1], marks, strings.EqualFold) {
			outputs = append(outputs, i)
		}
	}
	return outputs
}

// readPromptfooSheet reads a line for each test, which has its variables and then some cells for each prompt.
func readPromptfooSheet(p *pass, lines *sheet.Reader) []*evals.Run {
	r := newPromptfooReader(&document{pass: p})
	header, outputs := lines.Header, promptfooOutputs(lines.Header)
	var into row
	index := 0
	for cells := range lines.Rows() {
		for prompt, start := range outputs {
			if cells[start+sheetStatus] == "" || !p.startRow(&into, index) {
				continue
			}
			r.current = promptfooRow{promptIndex: prompt, label: header[start]}
			if provider, label, found := strings.Cut(header[start], "] "); found && strings.HasPrefix(provider, "[") {
				r.current.provider, r.current.label = provider[1:], label
			}
			readSheetTest(&into, header[:outputs[0]], cells)
			r.readSheetResult(&into, header[start:], cells[start:])
			r.rowsOfCurrent().add(&into)
		}
		index++
	}
	if lines.EndsMidRow() {
		lines.Fail(jsonscan.ErrCutShort)
	}
	return r.runs()
}

func readSheetTest(into *row, header, cells []string) {
	var vars promptfooVariables
	for i, name := range header {
		if i == 0 && strings.EqualFold(name, "Description") {
			into.setID([]byte(cells[i]))
		} else if cells[i] != "" && !isRuntimeVariable([]byte(name)) {
			vars.add([]byte(name+": "), []byte(cells[i]))
		}
	}
	if !into.setInput(vars.input()) {
		into.Input = into.ID
	}
}

func (r *promptfooReader) readSheetResult(into *row, header, cells []string) {
	from, status, reason := &r.current, strings.ToUpper(cells[sheetStatus]), ""
	i := slices.IndexFunc(header, func(name string) bool { return strings.EqualFold(name, "Grader Reason") })
	if i >= 0 {
		reason = cells[i]
	}
	from.score = jsonscan.ParseFloat([]byte(withDecimalPoint(cells[sheetScore])))
	from.namedAreMeans = true
	named := r.rescan([]byte(cells[sheetNamedScores]))
	for name := range named.Members() {
		metric, value := r.namedMetric(name), named.Float()
		into.Scores = append(into.Scores, evals.Score{Metric: metric, Value: value, Errored: math.IsNaN(value)})
	}
	switch status {
	case "PASS":
		from.passed = 1
	case "ERROR":
		from.failureReason, from.failure = promptfooError, []byte(cells[0])
	case "FAIL":
		from.assertions = []promptfooAssertion{{graderFailed: isGraderFailure([]byte(reason))}}
	default:
		r.input.Fail(errors.New("a Status is not PASS, FAIL or ERROR"))
		return
	}
	if into.detail != nil && status != "ERROR" {
		into.detail.Answer = cells[0]
		into.addReason(evals.Reason{Text: reason, Failed: from.passed == 0 && !from.assertions[0].graderFailed})
	}
	r.assignFailure(into)
	r.settleScores(into)
}
