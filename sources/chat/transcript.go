package chat

import (
	"bytes"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// Transcript is what an agent did for one case. A reader keeps one for a whole file and resets it for each row.
//
// It knows the shapes of OpenAI (chat and responses), Anthropic, Gemini, Bedrock, LangChain, Azure, Inspect and
// DeepEval. Files often record calls twice, so those that a read finds take the place of earlier ones.
type Transcript struct {
	Calls  []evals.ToolCall
	Answer string // the last thing that the agent said
	System string // the first system message

	recorded bool // there was a list of calls or a message of the agent's, so that no calls means none were made
	withText bool
	text     []byte // of the messages that are being read
	names    map[string]string
}

// Reset starts a row. Without text only the tools' names are read, and nothing is allocated.
func (t *Transcript) Reset(withText bool) {
	*t = Transcript{Calls: t.Calls[:0], withText: withText, text: t.text[:0], names: t.names}
}

// Fill gives a row its tools and, unless detail is nil, their text and the answer.
func (t *Transcript) Fill(row *evals.Row, detail *evals.Detail) {
	if t.recorded || len(t.Calls) > 0 {
		row.Tools = evals.ToolsHash(t.Calls)
	}
	if detail == nil {
		return
	}
	detail.ToolCalls = append([]evals.ToolCall(nil), t.Calls...)
	if t.Answer != "" {
		detail.Answer = t.Answer
	}
}

// ReadCalls reads a list of tool calls, or of tools' names.
func (t *Transcript) ReadCalls(s *jsonscan.Scanner) {
	t.recorded = t.recorded || s.Kind() == jsonscan.Array
	t.read(s, true)
}

// ReadMessages reads a conversation, one message, or a message's content.
func (t *Transcript) ReadMessages(s *jsonscan.Scanner) { t.read(s, false) }

// ReadAnswer is ReadMessages for a value that may also be any other JSON, which is then the answer as it is written.
func (t *Transcript) ReadAnswer(s *jsonscan.Scanner) {
	kind := s.Kind()
	if !t.withText || kind != jsonscan.Object && kind != jsonscan.Array {
		t.ReadMessages(s)
		return
	}
	value := s.Raw().Clone()
	t.Answer = ""
	t.ReadMessages(jsonscan.New(bytes.NewReader(value)))
	if t.Answer == "" && value.Compact(jsonscan.Lenient()) == nil {
		t.Answer = string(value)
	}
}

func (t *Transcript) read(s *jsonscan.Scanner, isCall bool) {
	earlier := len(t.Calls)
	t.text = t.text[:0]
	t.readValue(s, isCall)
	if len(t.Calls) > earlier {
		t.Calls = slices.Delete(t.Calls, 0, earlier)
	}
	t.endMessage(agent, 0)
}

// readValue takes a string for text or, where a call must be, for a tool's name.
func (t *Transcript) readValue(s *jsonscan.Scanner, isCall bool) {
	switch kind := s.Kind(); {
	case kind == jsonscan.Array:
		for range s.Elements() {
			t.readValue(s, isCall)
		}
	case kind == jsonscan.Object:
		t.readObject(s, isCall)
	case kind == jsonscan.String && isCall:
		t.addCall(t.readName(s), "")
	case t.withText && !isCall:
		if part := s.Bytes(); len(part) > 0 {
			t.text = append(append(t.text, part...), '\n')
		}
	default:
		s.Raw()
	}
}

// speaker is who a message is from.
type speaker int

const (
	unnamed speaker = iota // the object is a part of a message
	agent
	system
	other // the user, a tool, or the agent's private reasoning
)

// readObject reads a message, a part of one, or a call. Only its last member may tell which.
func (t *Transcript) readObject(s *jsonscan.Scanner, isCall bool) {
	var name, arguments string
	from, textStart, callsStart := unnamed, len(t.text), len(t.Calls)
	for key := range s.Members() {
		switch string(key) {
		case "role":
			from = speakerOf(s.Bytes(), other)
		case "type":
			kind := s.Bytes()
			isCall = isCall || isCallType(kind)
			from = speakerOf(kind, from)
		case "name", "toolName", "tool_name", "tool":
			name = t.readName(s)
		case "function":
			if s.Kind() == jsonscan.String {
				name = t.readName(s)
			} else {
				t.readValue(s, true)
			}
		case "arguments", "args", "input", "parameters", "inputParameters", "input_parameters":
			arguments = t.readArguments(s)
		case "tool_calls", "toolCalls", "toolsCalled", "tools_called", "tool_call", "function_call", "functionCall",
			"toolUse":
			t.readValue(s, true)
		case "messages", "message", "choices", "content", "parts", "text":
			t.readValue(s, false)
		}
	}
	if from == other { // a tool's result may repeat the call
		t.Calls = t.Calls[:callsStart]
	}
	switch {
	case isCall && from != other:
		t.text = t.text[:textStart]
		if len(t.Calls) == callsStart { // else it only wraps one
			t.addCall(name, arguments)
		}
	case from != unnamed:
		t.recorded = t.recorded || from == agent
		t.endMessage(from, textStart)
	}
}

// endMessage takes the text that has been gathered since start.
func (t *Transcript) endMessage(from speaker, start int) {
	said := bytes.TrimSuffix(t.text[start:], []byte("\n"))
	t.text = t.text[:start]
	switch {
	case len(said) == 0:
	case from == agent:
		t.Answer = string(said)
	case from == system && t.System == "":
		t.System = string(said)
	}
}

// speakerOf reads a role, or a type that stands for one.
func speakerOf(word []byte, fallback speaker) speaker {
	switch string(word) {
	case "assistant", "model", "ai", "agent":
		return agent
	case "system", "developer":
		return system
	case "human", "tool", "tool_result", "tool-result", "function_call_output", "reasoning", "thinking":
		return other
	}
	return fallback
}

func isCallType(kind []byte) bool {
	switch string(kind) {
	case "function", "function_call", "tool_call", "tool-call", "tool_use", "server_tool_use", "mcp_tool_use",
		"mcp_call", "custom_tool_call", "openapi_call":
		return true
	}
	return false
}

func (t *Transcript) addCall(name, arguments string) {
	if name != "" {
		t.Calls = append(t.Calls, evals.ToolCall{Name: name, Arguments: arguments})
	}
}

// readName allocates each name once.
func (t *Transcript) readName(s *jsonscan.Scanner) string {
	const mostRemembered = 10_000
	written := s.Bytes()
	name, known := t.names[string(written)]
	if known {
		return name
	}
	if t.names == nil {
		t.names = map[string]string{}
	}
	name = string(written)
	if len(t.names) < mostRemembered {
		t.names[name] = name
	}
	return name
}

func (t *Transcript) readArguments(s *jsonscan.Scanner) string {
	if !t.withText {
		return ""
	}
	return Text(s)
}

// Text reads a value to be shown: a string's text, nothing for null, and anything else as JSON on one line.
func Text(s *jsonscan.Scanner) string {
	if kind := s.Kind(); kind != jsonscan.Object && kind != jsonscan.Array {
		return s.Text()
	}
	value := s.Raw().Clone()
	if value.Compact(jsonscan.Lenient()) != nil {
		return ""
	}
	return string(value)
}
