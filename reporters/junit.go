package reporters

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

type junitTotals struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Seconds  float64 `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Body    string `xml:",chardata"`
}

// renderJUnit has a failure or an error exactly when the exit code is not 0.
func renderJUnit(in Input) ([]byte, error) {
	report := junitReport{junitTotals: junitTotals{Name: "AgentOps Doctor"}}
	for _, w := range in.Workspaces {
		suite := junitSuite{junitTotals: junitTotals{Name: text.Line(in.about(w, report.Name))}}
		for _, fault := range faults(w) {
			name, _, _ := strings.Cut(text.Line(fault), ": ")
			message := &junitMessage{Message: text.Line(fault)}
			suite.Cases = append(suite.Cases, junitCase{Name: name, Class: "sources", Error: message})
		}
		if w.Result != nil {
			suite.Seconds = summary.Seconds(w.Result.Duration)
			suite.Cases = append(suite.Cases, junitCases(w)...)
			for _, d := range w.Result.Diagnoses {
				suite.Cases = append(suite.Cases, junitEvalCases(w.Result, d)...)
			}
		}
		for i, c := range suite.Cases {
			suite.Cases[i].Class = text.Line(in.about(w, c.Class))
			suite.count(c)
			report.count(c)
		}
		report.Seconds = max(report.Seconds, suite.Seconds)
		report.Suites = append(report.Suites, suite)
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func (t *junitTotals) count(c junitCase) {
	t.Tests++
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}

// junitCases has a case for each finding, and one for each rule that has none or was checked only in part.
func junitCases(w analyzer.WorkspaceResult) []junitCase {
	r := w.Result
	var cases []junitCase
	for _, f := range r.Findings {
		c := junitFinding(w, f)
		if d := diagnosisLedBy(r, f); d != nil {
			var t terminal
			t.diagnosis(d, inTerminal)
			c.Output += "\n\n" + t.out.String()
		}
		if r.Blocks(f) {
			c.Failure, c.Output = &junitMessage{text.Line(f.Title), f.Severity.String(), c.Output}, ""
		}
		cases = append(cases, c)
	}
	for _, f := range r.Waived {
		reason := fmt.Sprintf("waived until %s: %s", summary.Day(f.Waiver.Expires), f.Waiver.Reason)
		cases = append(cases, junitFinding(w, f).skip(reason))
	}
	for _, f := range r.Excluded {
		cases = append(cases, junitFinding(w, f).skip("excluded"))
	}
	for _, o := range r.Rules {
		c := junitCase{Name: o.Rule.ID, Class: string(o.Rule.Category)}
		switch {
		case o.Outcome == rules.Fired && o.Reason == "":
		case o.Excluded:
			cases = append(cases, c.skip("excluded"))
		case o.Outcome == rules.Passed:
			cases = append(cases, c)
		case o.Outcome == rules.NotApplicable:
			cases = append(cases, c.skip("not applicable: "+o.Reason))
		default:
			cases = append(cases, c.skip("not checked: "+o.Reason))
		}
	}
	return cases
}

func junitFinding(w analyzer.WorkspaceResult, f analyzer.Finding) junitCase {
	return junitCase{
		Name: strings.TrimSuffix(text.Line(f.ID)+": "+text.Line(f.Subject), ": "), Class: string(f.Category),
		File: text.Line(inRepository(w, f.At.File)), Line: f.At.Line,
		Output: fmt.Sprintf("%s: %s\nNext: %s", f.Severity, text.Line(message(f)), text.Line(f.Recommendation)),
	}
}

func (c junitCase) skip(reason string) junitCase {
	c.Skipped = &junitMessage{Message: text.Line(reason)}
	return c
}
