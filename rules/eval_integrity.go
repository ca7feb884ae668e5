package rules

import (
	"fmt"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// It needs no source: when the only run is unreadable there are no runs, and that is when it matters most.
var resultsUnreadable = Rule{
	ID: "opex.results_unreadable", Title: "An eval result cannot be read",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: runsSource,
	Check: checkResultsUnreadable,
}

var evalIncomplete = Rule{
	ID: "opex.eval_incomplete", Title: "Part of the eval was not scored",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkEvalIncomplete,
}

func checkResultsUnreadable(p *Pass) {
	switch status := p.Status[sources.ResultsID]; {
	case status.State == sources.Disabled, status.State == sources.Failed:
		p.NotChecked(Unavailable(sources.ResultsID, status))
	case len(p.Evals.Runs)+len(p.Evals.Baselines) == 0:
		p.NotApplicable("there is no results file")
	}
	for _, file := range distinct(p.Evals.Unreadable, func(file evals.UnreadableRun) string { return file.At.File }) {
		stake, advice := "It is left out of the history.", "Delete it, or restore it from the job that wrote it."
		switch {
		case file.IsBaseline:
			stake = "It is a committed baseline, so a regression could go unseen."
			advice = "Restore it from Git, or delete it and run 'agentops baseline accept' on a good run."
		case file.MayBeNewest:
			stake = "It may be the newest run, so nothing vouches for the agent as it is now."
			advice = "See in the eval's log why it wrote this, then delete the file and run the eval again."
		}
		p.Report(Finding{
			Subject: file.At.File, At: file.At, Severity: criticalIf(file.IsBaseline || file.MayBeNewest),
			Summary:        fmt.Sprintf("%s cannot be used: %s. %s", file.At.File, strings.TrimSuffix(file.Reason, "."), stake),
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

func checkEvalIncomplete(p *Pass) {
	for _, s := range p.Evals.Series {
		if s.Superseded {
			reportRun(p, s, Finding{
				Summary:        runPlace(s.Newest()) + " has no input and no score. It is taken for a broken try of a suite that has run since.",
				Recommendation: "If so, delete it. If it is another suite's, run that eval again.",
			})
		}
	}
	for _, s := range judgedSeries(p) {
		run := s.Newest()
		completeness := run.Completeness()
		gaps := completeness.Gaps
		var advice []string
		if completeness.Level != evals.Fine {
			advice = append(advice, fmt.Sprintf("Read the errors in %s, fix what failed (often the judge's quota, a timeout or "+
				"a missing evaluator), and run the eval again.", runPlace(run)))
		}
		if len(s.Lost) > 0 {
			gaps = append(gaps, "lacks "+text.List(s.Lost)+", which its baseline has")
			advice = append(advice, "Restore the missing evaluator or, if it was dropped on purpose, "+acceptStep(p, run)+".")
		}
		if len(gaps) == 0 {
			continue
		}
		reportRun(p, s, Finding{
			Severity:       criticalIf(completeness.Level == evals.Severe),
			Summary:        fmt.Sprintf("The newest run of %s %s.", s.Name, text.List(gaps)),
			Recommendation: strings.Join(advice, " "),
			Evidence: struct {
				RunID          string   `json:"run_id"`
				Rows           int      `json:"rows"`
				ErroredRows    int      `json:"errored_rows"`
				Unfinished     string   `json:"unfinished,omitempty"`
				MissingMetrics []string `json:"missing_metrics,omitempty"`
			}{run.ID, completeness.Rows, completeness.Errored, run.Unfinished, s.Lost},
		})
	}
}
