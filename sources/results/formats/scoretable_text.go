package formats

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
	"github.com/agentops/agentops/sources/results/columns"
)

// pythonCallName finds the tools in a list of objects that Python printed into a cell, such as ToolCall(name='find').
var pythonCallName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bname'?[:=] ?'([^']+)'`) })

// takeCalls reads a list of calls as JSON, as Python prints it, or as names with anything between them.
func (t *scoreTable) takeCalls(cell []byte) {
	if list, ok := columns.AsJSON(cell); ok && list[0] == '[' {
		t.readTranscript(list, t.transcript.ReadCalls)
		return
	}
	var calls []evals.ToolCall
	switch {
	case columns.IsBlank(cell):
	case bytes.ContainsAny(cell, "{="):
		for _, match := range pythonCallName().FindAllSubmatch(cell, -1) {
			calls = append(calls, evals.ToolCall{Name: string(match[1])})
		}
	default:
		for name := range strings.FieldsFuncSeq(strings.ReplaceAll(string(cell), "->", " "), partsNames) {
			calls = append(calls, evals.ToolCall{Name: name})
		}
	}
	t.current.Tools = evals.ToolsHash(calls)
	if t.current.detail != nil {
		t.current.detail.ToolCalls = calls
	}
}

func partsNames(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|>→[]'"`, r) }

// takeConversation takes from a list of chat messages whatever the row's other columns do not give.
func (t *scoreTable) takeConversation(cell []byte) {
	current := &t.current
	messages, ok := columns.AsJSON(cell)
	if !ok { // plain text holds the answers too, and so names no case
		return
	}
	if t.best[columns.Input] == nil {
		said := chat.Input(jsonscan.New(bytes.NewReader(messages)))
		current.conversation = evals.InputHash(said)
		if current.detail != nil {
			current.detail.Input = string(said)
		}
	}
	t.readTranscript(messages, t.transcript.ReadMessages)
}

func (t *scoreTable) readTranscript(cell []byte, read func(*jsonscan.Scanner)) {
	t.transcript.Reset(t.current.detail != nil)
	read(jsonscan.New(bytes.NewReader(cell)))
	var found evals.Detail
	t.transcript.Fill(&t.current.Row, &found)
	if detail := t.current.detail; detail != nil {
		detail.ToolCalls, detail.Answer = found.ToolCalls, cmp.Or(detail.Answer, found.Answer)
	}
}

func keepText(detail *evals.Detail, column *tableColumn, cell string) {
	switch column.Role {
	case columns.Input:
		detail.Input = cell
	case columns.ID:
		detail.ID = cell
	case columns.Answer:
		detail.Answer = cell
	case columns.Expected:
		detail.Expected = cell
	case columns.Error:
		if columns.IsError([]byte(cell)) {
			detail.Error = cell
		}
	case columns.Reason, columns.EvaluatorError:
		// "tone_reason" and "tone.reason" are about the metric tone.
		metric := column.Label[:max(0, strings.LastIndexAny(column.Label, "_."))]
		detail.Reasons = append(detail.Reasons, evals.Reason{Metric: metric, Text: cell})
	}
}

func (r *tableRow) completeDetail() {
	detail := r.detail
	detail.Input = cmp.Or(detail.Input, detail.ID)
	if detail.Error != "" && !r.Errored {
		detail.Reasons = append(detail.Reasons, evals.Reason{Text: detail.Error, Failed: true})
		detail.Error = ""
	}
}
