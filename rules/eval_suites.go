package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

var suiteMissing = Rule{
	ID: "opex.suite_missing", Title: "A suite did not run",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkSuites,
}

func checkSuites(p *Pass) {
	isRun := func(file evals.UnreadableRun) bool { return file.MayBeNewest }
	if len(p.Evals.Runs) == 0 && !slices.ContainsFunc(p.Evals.Unreadable, isRun) {
		p.NotChecked("there is no eval run") // which another rule says, once
		return
	}
	var leftOut []string
	for _, suite := range p.Evals.Suites {
		switch suite.Status {
		case evals.SuiteMissing:
			reportMissing(p, suite)
		case evals.SuiteCovered:
			reportCovered(p, suite)
		case evals.SuiteRetired:
			reportUncleared(p, suite)
		case evals.SuiteLeftOut:
			leftOut = append(leftOut, suite.Label)
		}
	}
	for _, part := range distinct(p.Evals.Scope.Suites, func(part string) string { return part }) {
		checkNamedSuite(p, part)
	}
	if len(leftOut) > 0 {
		p.Note("--suite leaves out %s.", text.List(leftOut))
	}
}

func reportSuite(p *Pass, suite evals.Suite, f Finding) {
	f.Subject, f.Evidence = suite.Name, suite
	f.At.File = cmp.Or(f.At.File, suite.Baseline)
	p.Report(f)
}

func reportMissing(p *Pass, suite evals.Suite) {
	reportSuite(p, suite, Finding{
		Title: "No run of " + suite.Label + " was judged", Severity: criticalIf(p.RequireEval),
		Summary: fmt.Sprintf("A baseline of %s is committed, but no run of it was judged.", suite.Label),
		Recommendation: fmt.Sprintf("Run it too. A job that runs only some suites on purpose names them with --suite. "+
			"If this one is gone for good, remove its baseline, %s, from Git.", suite.Baseline),
	})
}

func reportCovered(p *Pass, suite evals.Suite) {
	reportSuite(p, suite, Finding{
		Title:   "The baseline of " + suite.Label + " is out of use",
		Summary: fmt.Sprintf("No run was compared with the baseline of %s: %s.", suite.Label, suite.Reason),
		Recommendation: fmt.Sprintf("If the one has replaced the other, as after a change of model or name, "+
			"remove %s from Git. Otherwise run it too.", suite.Baseline),
	})
}

// reportUncleared keeps a failure in sight after its series has retired. Only a recent one has faults.
func reportUncleared(p *Pass, suite evals.Suite) {
	if len(suite.Faults) == 0 {
		return
	}
	reportSuite(p, suite, Finding{
		Title: "The last full run of " + suite.Label + " was critical",
		At:    sources.Location{File: lastFile(suite)},
		Summary: fmt.Sprintf("The run of %s on %s was critical (%s). It is no longer judged, since %s.",
			suite.Label, suite.RanAt.UTC().Format(time.DateOnly), text.List(suite.Faults), suite.Reason),
		Recommendation: "Fix that and run the whole suite again, then commit a baseline of it, so that it is always " +
			"judged. A job that runs only some suites on purpose names them with --suite.",
	})
}

func lastFile(suite evals.Suite) string {
	if len(suite.Files) == 0 {
		return ""
	}
	return suite.Files[len(suite.Files)-1]
}

// checkNamedSuite keeps a mistyped --suite from excusing every suite.
func checkNamedSuite(p *Pass, part string) {
	var known []string
	for _, suite := range p.Evals.Suites {
		if suite.Status == evals.SuiteRetired || suite.Status == evals.SuiteUnreadable {
			continue
		}
		if suite.Matches(part) {
			return
		}
		known = append(known, suite.Label)
	}
	advice := "Run that suite, or correct the flag."
	if len(known) > 0 {
		advice += " The suites are " + text.List(known) + "."
	}
	p.Report(Finding{
		Title:   "No suite matches --suite " + part,
		Subject: "--suite " + part, Severity: criticalIf(p.RequireEval), Recommendation: advice,
		Summary: fmt.Sprintf("--suite names %q, which is no part of the name of a judged suite or a baseline.", part),
	})
}

// IsStale reports whether a run of that time is too old to say anything of the agent as it is now.
func (in Inputs) IsStale(ranAt time.Time) bool {
	return in.Now.Sub(ranAt).Hours()/24 > float64(in.Config.Opex.StaleAfterDays)
}

// FindingsOn returns what the rules about one run would say of a series, if it were current and the only one.
func FindingsOn(in Inputs, s evals.Series) (findings []Finding) {
	signals := *in.Signals
	s.Current = true
	signals.Evals.Series = []*evals.Series{&s}
	signals.Evals.Scope.Partial = signals.Evals.Scope.Partial || s.PassedOver == evals.Diluted
	in.Signals, in.RequireEval = &signals, false
	for _, rule := range append(OfOneRun(), mustPass) {
		findings = append(findings, rule.Run(in).Findings...)
	}
	return findings
}
