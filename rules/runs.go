package rules

import (
	"cmp"
	"math"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
)

// runRules lists the rules about eval runs.
func runRules() []Rule {
	return []Rule{
		regression, baselineBehind, costRule, evalSafety(), evalLatency, evalTailLatency,
		resultsUnreadable, evalIncomplete, suiteMissing, staleEvaluation, flakyMetric, resultsBloat,
		thresholdMissed, mustPass,
		noEvalEvidence, latestEvalFailed, noBaseline, evalOutdated, evalTargetMismatch,
	}
}

const (
	runsSource    = string(sources.ResultsID)
	releaseSource = "release_readiness"
)

var needsRuns = []sources.ID{sources.ResultsID}

// currentSeries returns the series whose newest run counts. With none, the rule has not passed: it had nothing to
// check.
func currentSeries(p *Pass) []*evals.Series {
	current := p.Evals.Current()
	if len(current) == 0 {
		p.NotChecked("there is no eval run")
	}
	return current
}

// eachCurrent runs a check on every current series. The check returns whether it had anything to look at; if none had,
// the rule is not applicable for the reason given.
func eachCurrent(p *Pass, otherwise string, check func(s *evals.Series) (applies bool)) {
	applied := false
	for _, s := range currentSeries(p) {
		applied = check(s) || applied
	}
	if !applied {
		p.NotApplicable(otherwise)
	}
}

// reportRun reports a finding about the newest run of a series.
func reportRun(p *Pass, s *evals.Series, f Finding) {
	f.Subject, f.Series = s.Name, s
	f.At = cmp.Or(f.At, sources.Location{File: s.Newest().File})
	p.Report(f)
}

// criticalIf picks between a warning and a critical finding.
func criticalIf(severe bool) Severity {
	if severe {
		return Critical
	}
	return Warning
}

func roundTo(decimals int, value float64) float64 {
	shift := math.Pow10(decimals)
	return math.Round(value*shift) / shift
}

// acceptStep says how a run becomes a baseline. Given no name, the command takes the newest in the results folder.
func acceptStep(p *Pass, run *evals.Run) string {
	const plain = "abcdefghijklmnopqrstuvwxyz0123456789._-/:"
	const andCommit = " and commit the new baseline"
	name := " " + run.File
	switch newest := p.Evals.Runs[len(p.Evals.Runs)-1]; {
	case p.Gate.Base != nil && p.Gate.Base.HeldBaselines[evals.Key(run)]:
		return "have a maintainer accept the baseline that this change holds (--accept-gate-changes)"
	case run.File == "":
		return "store a run in .agentops/results, since Foundry's cannot be accepted, " +
			"then run 'agentops baseline accept'" + andCommit
	case run.File == newest.File && p.Evals.Folder != "" && strings.HasPrefix(run.File, p.Evals.Folder+"/"):
		name = ""
	case strings.Trim(strings.ToLower(run.File), plain) != "" || run.File[0] == '-': // a shell would act on it
		name = " RUN"
	}
	return "run 'agentops baseline accept" + name + "'" + andCommit
}

// runPlace says where a person finds a run.
func runPlace(run *evals.Run) string { return cmp.Or(run.File, "the Foundry run "+run.ID) }
