package formats

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// The failureReason of a row whose provider, or whose grading, threw an error.
const promptfooError = 2

// promptfooRow is what must be known of a whole row before any of it can be understood.
type promptfooRow struct {
	promptIndex            int
	provider, model, label string
	rendered               []byte // the prompt, read only if the file lists none

	passed, score float64
	failureReason int
	failure       []byte // a failed assertion fills it in too
	failed        bool
	answered      bool
	graded        bool
	namedAreMeans bool // as they are since promptfoo weighs them; before that they were sums
	assertions    []promptfooAssertion
}

func (r *promptfooReader) readRow(into *row) {
	from := &r.current
	*from = promptfooRow{
		promptIndex: -1, failureReason: -1, passed: math.NaN(), score: math.NaN(),
		rendered: from.rendered[:0], failure: from.failure[:0], assertions: from.assertions[:0],
	}
	r.transcript.Reset(into.detail != nil)
	for name := range r.Members() {
		switch string(name) {
		case "promptIdx":
			from.promptIndex = readCount(r.Scanner, -1)
		case "provider":
			r.readProvider()
		case "prompt":
			r.readPrompt()
		case "testIdx":
			into.Index = readCount(r.Scanner, into.Index)
		case "vars":
			r.readInput(into)
		case "testCase":
			r.readTestCase(into)
		case "success":
			from.passed = readWord(r.Scanner)
		case "score":
			from.score = r.Float()
		case "namedScores":
			for name := range r.Members() {
				into.Scores = append(into.Scores, r.readScore(r.namedMetric(name)))
			}
		case "latencyMs":
			into.Latency = r.Float() / 1000
		case "cost":
			into.Cost = r.Float()
		case "response":
			r.readResponse(into)
		case "failureReason":
			from.failureReason = readCount(r.Scanner, -1)
		case "error":
			r.readFailure()
		case "gradingResult":
			r.readGrading(into)
		}
	}
	r.transcript.Fill(&into.Row, into.detail)
	into.Input = cmp.Or(into.Input, into.ID)
	if into.detail != nil {
		into.detail.Input = cmp.Or(into.detail.Input, into.detail.ID)
	}
	r.assignFailure(into)
	r.settleScores(into)
	if into.Cached { // the cache's time and price are not the agent's
		into.Latency, into.Cost = math.NaN(), math.NaN()
	}
	if into.Errored || into.Ungraded && !from.answered {
		into.Tokens, into.Cost = math.NaN(), math.NaN()
	}
}

func (r *promptfooReader) readProvider() {
	from := &r.current
	for name := range r.Members() {
		switch string(name) {
		case "id":
			from.model = r.readName()
		case "label":
			from.provider = r.readName()
		}
	}
	from.provider = cmp.Or(from.provider, from.model)
}

func (r *promptfooReader) readPrompt() {
	from := &r.current
	for name := range r.Members() {
		switch string(name) {
		case "label":
			from.label = cmp.Or(r.readName(), from.label)
		case "display":
			from.label = cmp.Or(from.label, r.readName())
		case "raw":
			if len(r.prompts) == 0 {
				from.rendered = append(from.rendered, r.Bytes()...)
			}
		}
	}
}

// readTestCase takes the test's own metadata. The row's has the response's mixed in.
func (r *promptfooReader) readTestCase(into *row) {
	for name := range r.Members() {
		switch string(name) {
		case "description":
			into.setID(plainInput(r.Scanner))
		case "metadata":
			into.Tags = r.texts.appendTags(into.Tags, r.Scanner)
		}
	}
}

func (r *promptfooReader) readResponse(into *row) {
	hasOutput, hasError := false, false
	for name := range r.Members() {
		switch string(name) {
		case "output":
			hasOutput = r.Kind() != jsonscan.Null
			r.transcript.ReadAnswer(r.Scanner)
		case "error":
			hasError = readHasError(r.Scanner)
		case "cached":
			into.Cached = r.Bool()
		case "tokenUsage":
			into.Tokens = r.readTokens()
		case "metadata":
			for key := range r.Members() {
				if string(key) == "toolCalls" || string(key) == "tool_calls" {
					r.transcript.ReadCalls(r.Scanner)
				}
			}
		}
	}
	r.current.answered = hasOutput && !hasError
}

// readTokens gives NaN for the zeros that stand for no count.
func (r *promptfooReader) readTokens() float64 {
	var total, parts float64
	for name := range r.Members() {
		switch string(name) {
		case "total":
			total = zeroIfNaN(r.Float())
		case "prompt", "completion":
			parts += zeroIfNaN(r.Float())
		}
	}
	return cmp.Or(total, parts, math.NaN())
}

func (r *promptfooReader) readFailure() {
	from := &r.current
	if kind := r.Kind(); kind == jsonscan.Object || kind == jsonscan.Array {
		from.failure = append(from.failure, r.Raw()...)
	} else {
		from.failure = append(from.failure, r.Bytes()...)
	}
	from.failed = len(from.failure) > 0 && string(from.failure) != "false"
}

// assignFailure tells an error of the agent's from one of the grading, which promptfoo records alike.
func (r *promptfooReader) assignFailure(into *row) {
	from := &r.current
	// An empty response has an error and the reason 0. Old files have no reasons.
	threw := from.failureReason == promptfooError || from.failureReason <= 0 && from.failed && !from.graded
	if !threw {
		return
	}
	message := ""
	if into.detail != nil {
		message = string(from.failure)
	}
	// When grading throws, the response may be lost, and only the stack shows that there was one.
	notTheAgent := []string{
		"runAssertion", "runJsonGradingPrompt", "at matches", "at async matches", "Evaluation exceeded max duration",
	}
	if from.answered && from.failureReason == promptfooError || containsAny(from.failure, notTheAgent) {
		into.Ungraded = true
		into.addReason(evals.Reason{Text: message})
	} else {
		into.setAgentError(message)
	}
}

// promptfooVars reads a test's variables as its input.
func promptfooVars(s *jsonscan.Scanner) []byte {
	if s.Kind() != jsonscan.Object {
		return plainInput(s)
	}
	const usualLength = 128
	var vars promptfooVariables
	for name := range s.Members() {
		if !isRuntimeVariable(name) {
			prefix := append(make([]byte, 0, usualLength), name...) // a name does not outlast the read of its value
			vars.add(append(prefix, ": "...), plainInput(s))
		}
	}
	return vars.input()
}

// isRuntimeVariable knows those that promptfoo adds, which differ on each run.
func isRuntimeVariable(name []byte) bool {
	return bytes.HasPrefix(name, []byte("_")) || string(name) == "sessionId"
}

type promptfooVariables struct {
	named [][]byte
	last  []byte // without its name
}

// add appends a value to "name: ", and keeps that buffer.
func (v *promptfooVariables) add(named, value []byte) {
	named = append(named, value...)
	v.named = append(v.named, named)
	v.last = named[len(named)-len(value):]
}

// input is the one variable's value, or all of them by name.
func (v *promptfooVariables) input() []byte {
	if len(v.named) == 1 {
		return v.last
	}
	slices.SortFunc(v.named, bytes.Compare)
	return bytes.Join(v.named, []byte("; "))
}
