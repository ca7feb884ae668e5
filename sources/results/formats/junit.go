package formats

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/results/columns"
)

// junit is the XML report of a test runner. A test is a case, and its properties are the columns of a table.
var junit = Format{
	matches: func(fileName string, start []byte) bool {
		start = bytes.TrimLeft(start, "\ufeff \t\r\n")
		return strings.HasSuffix(strings.ToLower(fileName), ".xml") ||
			bytes.HasPrefix(start, []byte("<?xml")) || bytes.HasPrefix(start, []byte("<testsuite"))
	},
	readText: func(p *pass, open func() io.Reader) []*evals.Run {
		text := newXMLText(open())
		p.input = text
		r := junitReader{xmlText: text, table: newScoreTable(p), top: &tableColumn{}}
		r.read()
		return r.table.runs(JUnitRunner)
	},
}

type junitReader struct {
	*xmlText
	table *scoreTable
	top   *tableColumn // whose members are the properties
	class *tableColumn
	suite string // the name of the latest
}

type junitCase struct {
	Name       string `xml:"name,attr"`
	Class      string `xml:"classname,attr"`
	Status     string `xml:"status,attr"`
	Properties []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
		Text  string `xml:",chardata"`
	} `xml:"properties>property"`
	Failures []junitMessage `xml:"failure"`
	Error    *junitMessage  `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
}

// ran is false for a skipped test. That is missing from the run, which a baseline notices.
func (c junitCase) ran() bool {
	return c.Skipped == nil && c.Status != "notrun" && c.Status != "disabled"
}

// isTeardownOf knows the second entry that pytest writes where a test fails, and then its fixture does.
func (c junitCase) isTeardownOf(previous junitCase) bool {
	return c.Error != nil && len(previous.Failures) > 0 && c.Name == previous.Name && c.Class == previous.Class
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// String prefers the message, unless that only says "Failed", as Go's reporters have it.
func (m junitMessage) String() string {
	if strings.Contains(m.Message, " ") {
		return m.Message
	}
	return cmp.Or(strings.TrimSpace(m.Text), m.Message)
}

func (r *junitReader) read() {
	root, found := r.nextElement()
	switch {
	case !found:
		r.Fail(jsonscan.ErrEmpty)
	case !strings.HasPrefix(root.Name.Local, "testsuite"), nameOf(root) == "AgentOps Doctor":
		r.Fail(ErrNotRun)
	}
	testName := columns.Column{Role: columns.ID, Rank: math.MinInt}
	r.table.best[columns.ID] = &tableColumn{Column: testName}
	r.table.hasVerdicts = true
	r.class = r.table.addColumn("class")
	r.class.Role, r.class.isLabel = columns.Tag, true
	r.suite = nameOf(root)
	var previous junitCase
	for index := 0; ; {
		element, found := r.nextElement()
		if !found {
			return
		}
		if element.Name.Local == "testsuite" {
			r.suite = nameOf(element)
		}
		if element.Name.Local != "testcase" {
			continue
		}
		var test junitCase
		r.failOn(r.decoder.DecodeElement(&test, &element))
		if test.ran() && !test.isTeardownOf(previous) && r.table.start(index) {
			r.readCase(test)
		}
		previous = test
		index++
	}
}

func nameOf(element xml.StartElement) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == "name" {
			return attribute.Value
		}
	}
	return ""
}

// readCase leaves out the test's time, which includes its evaluator's.
func (r *junitReader) readCase(test junitCase) {
	t := r.table
	group := test.Class
	if group == test.Name { // as Jest has it
		group = r.suite
	}
	t.takeTag(r.class, []byte(group))
	for _, property := range test.Properties {
		value := strings.TrimSpace(cmp.Or(property.Value, property.Text))
		t.takeText(t.member(r.top, property.Name), []byte(value))
	}
	fullName := test.Name
	if test.Class != "" && !strings.HasPrefix(test.Name, test.Class) {
		fullName = test.Class + "::" + test.Name
	}
	// The name identifies the case, since a test that fails early may not have recorded its input.
	current := &t.current
	current.Input, current.ID = evals.InputHash([]byte(fullName)), evals.InputHash([]byte(test.Name))
	current.hasKey, current.isCase, current.scored = true, true, true
	if test.Error != nil {
		current.hasError, current.crashed = true, true
	}
	passed := 0.0
	if test.Error == nil && len(test.Failures) == 0 {
		passed = 1
	}
	t.metrics.SetPassed(&current.Row, passed)
	if detail := current.detail; detail != nil {
		detail.ID, detail.Input = test.Name, cmp.Or(detail.Input, fullName)
		for _, failure := range test.Failures {
			detail.Reasons = append(detail.Reasons, evals.Reason{Text: failure.String(), Failed: true})
		}
		if test.Error != nil {
			detail.Error = test.Error.String()
		}
	}
	t.end()
}

// xmlText is XML as the input of a pass.
type xmlText struct {
	decoder *xml.Decoder
	meter   *files.Meter
	err     error
}

func newXMLText(text io.Reader) *xmlText {
	// Test runners let the colour codes of a terminal through, which XML forbids.
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' && r != '\n' }
	withoutControls := runes.Remove(runes.Predicate(isControl))
	x := &xmlText{meter: files.NewMeter(transform.NewReader(text, withoutControls))}
	x.decoder = xml.NewDecoder(x.meter)
	x.decoder.CharsetReader = func(_ string, utf8 io.Reader) (io.Reader, error) { return utf8, nil }
	return x
}

func (x *xmlText) nextElement() (xml.StartElement, bool) {
	for x.err == nil {
		x.meter.StartPiece()
		token, err := x.decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		x.failOn(err)
		if element, isStart := token.(xml.StartElement); isStart {
			return element, true
		}
	}
	return xml.StartElement{}, false
}

// failOn rewords the decoder's errors, which may quote the text.
func (x *xmlText) failOn(err error) {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case !isSyntax:
		x.Fail(err)
	case strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		x.Fail(jsonscan.ErrCutShort)
	default:
		x.Fail(errors.New("the file is not valid XML"))
	}
}

func (x *xmlText) Err() error     { return x.err }
func (x *xmlText) Fail(err error) { x.err = cmp.Or(x.err, err) }
func (x *xmlText) Offset() int64  { return x.decoder.InputOffset() }

func (x *xmlText) Line() int {
	line, _ := x.decoder.InputPos()
	return line
}
