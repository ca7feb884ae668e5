package reporters

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/internal/text"
)

// diagnosisLedBy returns the diagnosis whose headline is of a finding, if there is one.
func diagnosisLedBy(r *analyzer.Result, f analyzer.Finding) *diagnosis.Diagnosis {
	for _, d := range r.Diagnoses {
		if f.Series != nil && d.Series == f.Series.Name && slices.Index(d.Findings, f.ID) == 0 {
			return d
		}
	}
	return nil
}

// junitEvalCases has a test for each case that broke or must pass. It fails only if a finding about it blocks.
func junitEvalCases(r *analyzer.Result, d *diagnosis.Diagnosis) (tests []junitCase) {
	blocking := map[string]bool{}
	for _, f := range r.Findings {
		if f.Series != nil && f.Series.Name == d.Series && r.Blocks(f) {
			blocking[f.ID] = true
		}
	}
	named := map[string]int{}
	for _, c := range slices.Concat(d.Cases, d.MoreBroken) {
		if !c.Broke && !c.MustPass {
			continue
		}
		var t terminal
		t.oneCase(c, inFull.excerpt)
		test := junitCase{Name: text.Line(c.Name), Class: d.Label, Output: t.out.String()}
		named[c.Name]++
		if named[c.Name] > 1 { // CI systems merge tests of one name
			test.Name += fmt.Sprintf(" (%d)", named[c.Name])
		}
		if slices.ContainsFunc(c.Findings, func(id string) bool { return blocking[id] }) {
			message := text.Excerpt(cmp.Or(c.Why, d.Headline), inComment.excerpt)
			test.Failure, test.Output = &junitMessage{Message: message, Type: "case", Body: test.Output}, ""
		} else {
			test = test.skip("it broke, and that does not block")
		}
		tests = append(tests, test)
	}
	return tests
}
