package formats

import (
	"bytes"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/chat"
)

// caseReader reads the parts of a case that every runner's rows have.
type caseReader struct {
	*jsonRows
	transcript chat.Transcript
	texts      stringCache
	second     *jsonscan.Scanner // for a value that is read twice
}

func newCaseReader(d *document, inputOf inputFunc) caseReader {
	return caseReader{jsonRows: newJSONRows(d, inputOf), texts: stringCache{}}
}

// readName reads text that many rows repeat.
func (c *caseReader) readName() string { return c.texts.get(c.Bytes()) }

// readDetail reads the current value as text to show, if the row's text is wanted.
func (c *caseReader) readDetail(r *row) string {
	if r.detail == nil {
		return ""
	}
	return chat.Text(c.Scanner)
}

func (c *caseReader) readExpected(r *row) {
	if expected := c.readDetail(r); expected != "" {
		r.detail.Expected = expected
	}
}

// readError reads a message, an object or null. It gives the message only if the row's text is wanted.
func (c *caseReader) readError(r *row) (message string, failed bool) {
	if r.detail == nil {
		return "", readHasError(c.Scanner)
	}
	message = chat.Text(c.Scanner)
	if message == "false" {
		return "", false
	}
	return message, message != ""
}

// readConversation reads turns that hold both the input and the answer, and reports whether it took the input.
func (c *caseReader) readConversation(r *row, wantsInput bool) bool {
	if !wantsInput {
		c.transcript.ReadMessages(c.Scanner)
		return false
	}
	if kind := c.Kind(); kind != jsonscan.Object && kind != jsonscan.Array {
		return c.readInput(r)
	}
	turns := c.Raw() // to be scanned twice
	c.transcript.ReadMessages(c.rescan(turns))
	return r.setInput(chat.Input(c.rescan(turns)))
}

func (c *caseReader) rescan(value []byte) *jsonscan.Scanner {
	if c.second == nil {
		c.second = jsonscan.New(bytes.NewReader(nil))
	}
	c.second.Restart(value)
	return c.second
}

// teamsOwn ends the name of a team's metric that would otherwise be taken for one of Doctor's.
const teamsOwn = "_check"

// teamMetric returns a metric that a team named. Its check of the cost scores 1 or 0, and is not the cost.
func (c *caseReader) teamMetric(name []byte) *evals.Metric {
	metric := c.Metric(name)
	if apart := apartFromOwn(metric.Name); apart != metric.Name {
		return c.Metric([]byte(apart))
	}
	return metric
}

func apartFromOwn(name string) string {
	switch name {
	case evals.PassRate, evals.Cost, evals.Tokens, evals.AverageLatency:
		return name + teamsOwn
	}
	return name
}

// setInput takes a text as the row's input, unless it is empty.
func (r *row) setInput(input []byte) (taken bool) {
	if len(input) == 0 {
		return false
	}
	r.Input = evals.InputHash(input)
	if r.detail != nil {
		r.detail.Input = string(input)
	}
	return true
}

func (r *row) setID(id []byte) {
	r.ID = evals.InputHash(id)
	if r.detail != nil {
		r.detail.ID = string(id)
	}
}

// setAgentError records that the agent gave no answer.
func (r *row) setAgentError(message string) {
	r.Errored = true
	if r.detail != nil {
		r.detail.Error = message
	}
}

func (r *row) addReason(reason evals.Reason) {
	if r.detail != nil && reason.Text != "" {
		r.detail.Reasons = append(r.detail.Reasons, reason)
	}
}

// settleRows does what can be done only when all of a run's rows are known.
func settleRows(rows *evals.Rows) {
	// Runners write nothing for no calls, so one row with calls shows that the others made none.
	if !slices.ContainsFunc(rows.Tools, func(tools uint64) bool { return tools != 0 }) {
		return
	}
	none := evals.ToolsHash(nil)
	for position, errored := range rows.Errored {
		if !errored && rows.Tools.At(position) == 0 {
			rows.Tools.Set(position, none)
		}
	}
}

// stringCache allocates each text once.
type stringCache map[string]string

func (c stringCache) get(text []byte) string {
	known, found := c[string(text)]
	if !found {
		known = string(text)
		remember(c, known, known)
	}
	return known
}

// appendTags reads an object of labels. A key that starts with an underscore is a runner's own.
func (c stringCache) appendTags(tags []evals.Tag, s *jsonscan.Scanner) []evals.Tag {
	for key := range s.Members() {
		if !bytes.HasPrefix(key, []byte("_")) {
			tags = c.appendTagValues(tags, c.get(key), s)
		}
	}
	return tags
}

// appendTagValues reads a label, or a list of them.
func (c stringCache) appendTagValues(tags []evals.Tag, key string, s *jsonscan.Scanner) []evals.Tag {
	if s.Kind() != jsonscan.Array {
		return c.appendTag(tags, key, s.Bytes())
	}
	for range s.Elements() {
		tags = c.appendTag(tags, key, s.Bytes())
	}
	return tags
}

func (c stringCache) appendTag(tags []evals.Tag, key string, value []byte) []evals.Tag {
	const longestLabel = 100
	value = bytes.TrimSpace(value)
	isProse := len(value) > longestLabel || bytes.IndexByte(value, '\n') >= 0
	if len(value) == 0 || isProse || string(value) == jsonscan.NaN {
		return tags
	}
	return append(tags, evals.Tag{Key: key, Value: c.get(value)})
}
