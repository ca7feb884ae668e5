package rules

import (
	"fmt"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
)

// It needs no source: when the only run is unreadable there are no runs, and that is when it matters most.
var resultsUnreadable = Rule{
	ID: "opex.results_unreadable", Title: "An eval result cannot be read",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: runsSource,
	Check: checkResultsUnreadable,
}

func checkResultsUnreadable(p *Pass) {
	switch status := p.Status[sources.ResultsID]; {
	case status.State == sources.Disabled, status.State == sources.Failed:
		p.NotChecked(whyUnavailable(sources.ResultsID, status))
	case len(p.Evals.Runs)+len(p.Evals.Baselines) == 0:
		p.NotApplicable("there is no results file")
	}
	for _, file := range distinct(p.Evals.Unreadable, func(file evals.UnreadableRun) string { return file.At.File }) {
		stake := "It is left out of the comparison."
		advice := "Restore it from the job that wrote it, or move it to where Doctor does not look for results."
		switch {
		case file.IsBaseline:
			stake = "It is a committed baseline, so a regression could go unseen."
			advice = "Restore it from Git, or take it out of .agentops/baseline and run 'agentops baseline accept' " +
				"on a good run."
		case file.MayBeNewest:
			stake = "It may be the newest run of a suite, so nothing vouches for the agent as it is now."
			advice = "Fix that, or see in the eval's log why it wrote this file and run the eval again. Once a good " +
				"run replaces it, move it to where Doctor does not look for results."
		}
		reason := strings.TrimSuffix(file.Reason, ".")
		p.Report(Finding{
			Subject: file.At.File, At: file.At, Severity: criticalIf(file.IsBaseline || file.MayBeNewest),
			Summary:        fmt.Sprintf("%s cannot be used: %s. %s", file.At.File, reason, stake),
			Recommendation: advice,
			Evidence: struct {
				File        string `json:"file"`
				Reason      string `json:"reason"`
				MayBeNewest bool   `json:"may_be_newest"`
				IsBaseline  bool   `json:"is_baseline"`
			}{file.At.File, file.Reason, file.MayBeNewest, file.IsBaseline},
		})
	}
}
