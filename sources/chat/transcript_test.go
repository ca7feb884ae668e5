package chat

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

func readWith(t *testing.T, read func(*Transcript, *jsonscan.Scanner), text string) (evals.Row, evals.Detail) {
	t.Helper()
	var rows [2]evals.Row
	details := [2]*evals.Detail{nil, {}}
	var transcript Transcript
	for i, detail := range details {
		s := jsonscan.New(strings.NewReader(text))
		transcript.Reset(detail != nil)
		read(&transcript, s)
		transcript.Fill(&rows[i], detail)
		if err := s.End(); err != nil {
			t.Fatal(err)
		}
	}
	if rows[0].Tools != rows[1].Tools {
		t.Error("the tools differ with and without text")
	}
	return rows[0], *details[1]
}

func TestConversations(t *testing.T) {
	want := evals.Detail{Answer: "Shipped.", ToolCalls: []evals.ToolCall{{Name: "find", Arguments: `{"id":7}`}}}
	for name, text := range map[string]string{
		"OpenAI chat": `[{"role": "user", "content": "Where?"}, {"role": "assistant", "content": null, "tool_calls":
			[{"type": "function", "function": {"name": "find", "arguments": "{\"id\":7}"}}]},
			{"role": "tool", "name": "find", "content": "ok"}, {"content": "Shipped.", "role": "assistant"}]`,
		"OpenAI responses": `[{"type": "reasoning", "content": [{"text": "Hm"}]},
			{"type": "function_call", "name": "find", "arguments": "{\"id\":7}"},
			{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Shipped."}]}]`,
		"Anthropic": `{"messages": [{"role": "assistant", "content": [{"type": "text", "text": "One moment."},
			{"type": "tool_use", "name": "find", "input": {"id": 7}}]},
			{"role": "user", "content": [{"type": "tool_result", "content": "ok"}]},
			{"role": "assistant", "content": "Shipped."}, {"role": "user", "content": "Thanks"}]}`,
		"Gemini": `[{"parts": [{"functionCall": {"name": "find", "args": {"id": 7}}}], "role": "model"},
			{"parts": [{"text": "Shipped."}], "role": "model"}]`,
		"LangChain": `[{"type": "ai", "content": "", "tool_calls": [{"name": "find", "args": {"id": 7}}]},
			{"type": "tool", "name": "find", "content": "ok"}, {"type": "ai", "content": "Shipped."}]`,
		"Azure": `[{"role": "assistant", "content": [{"type": "tool_call", "tool_call":
			{"type": "function", "function": {"name": "find", "arguments": {"id": 7}}}}]},
			{"role": "assistant", "content": [{"type": "text", "text": "Shipped."}]}]`,
		"Inspect": `[{"role": "assistant", "content": "", "tool_calls": [{"function": "find", "arguments": {"id": 7}}]},
			{"role": "tool", "function": "find", "content": "ok"}, {"role": "assistant", "content": "Shipped."}]`,
		"DeepEval": `[{"role": "assistant", "content": "Shipped.",
			"toolsCalled": [{"name": "find", "inputParameters": {"id": 7}, "output": "ok"}]}]`,
		"content alone": `[{"type": "text", "text": "Shipped."}, {"type": "tool_use", "name": "find",
		"input": {"id": 7}}]`,
	} {
		t.Run(name, func(t *testing.T) {
			row, got := readWith(t, (*Transcript).ReadAnswer, text)
			if diff := cmp.Diff(want, got); diff != "" || row.Tools != evals.ToolsHash(want.ToolCalls) {
				t.Errorf("tools %x, and (-want +got)\n%s", row.Tools, diff)
			}
		})
	}
}

func TestOtherAnswersHoldNoCalls(t *testing.T) {
	for text, want := range map[string]string{
		`"Shipped."`: "Shipped.", `null`: "", `42`: "42", `{"name": "Ada", "args": 1}`: `{"name":"Ada","args":1}`,
	} {
		if row, got := readWith(t, (*Transcript).ReadAnswer, text); got.Answer != want || row.Tools != 0 {
			t.Errorf("%s: answer %q, tools %x", text, got.Answer, row.Tools)
		}
	}
}

func TestListsOfCalls(t *testing.T) {
	two := evals.ToolsHash([]evals.ToolCall{{Name: "find"}, {Name: "refund"}})
	for text, want := range map[string]uint64{
		`["find", "refund"]`: two, `[{"name": "find"}, {"tool": "refund"}]`: two, `[]`: evals.ToolsHash(nil), `null`: 0,
	} {
		if row, _ := readWith(t, (*Transcript).ReadCalls, text); row.Tools != want {
			t.Errorf("%s: got %x, want %x", text, row.Tools, want)
		}
	}
}
