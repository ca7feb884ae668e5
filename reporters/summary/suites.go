package summary

import (
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// Suites is what a check covered, and what it did not.
type Suites struct {
	Judged    []string // their labels
	Remarks   []string // on those, each starting with a label
	NotJudged []string // each label with the reason
}

// SuitesOf accounts for every suite of an analysis.
func SuitesOf(r *analyzer.Result) (suites Suites) {
	for _, suite := range r.Signals.Evals.Suites {
		if suite.Status != evals.SuiteJudged {
			suites.NotJudged = append(suites.NotJudged, text.Sentence(suite.Label+": "+suite.Reason))
			continue
		}
		suites.Judged = append(suites.Judged, suite.Label)
		if remarks := remarksOn(suite); len(remarks) > 0 {
			suites.Remarks = append(suites.Remarks, text.Sentence(suite.Label+": "+strings.Join(remarks, "; ")))
		}
	}
	return suites
}

func remarksOn(suite evals.Suite) (remarks []string) {
	if suite.Reason != "" {
		remarks = append(remarks, "this run is judged, since "+suite.Reason)
	}
	if len(suite.Files) > 1 {
		remarks = append(remarks, text.Count(len(suite.Files), "file")+" are taken as one run")
	}
	if suite.Reruns {
		remarks = append(remarks, "the newest reruns only some cases, so the scores of "+suite.Files[0]+" still count")
	}
	if suite.BorrowedFrom != "" {
		remarks = append(remarks, "its baseline was accepted for "+suite.BorrowedFrom)
	}
	if suite.AbsentCases > 0 {
		remarks = append(remarks, text.Count(suite.AbsentCases, "case")+" of its baseline did not run")
	}
	if suite.ReadAs != "" {
		remarks = append(remarks, "its columns were read as ("+suite.ReadAs+")")
	}
	return remarks
}
