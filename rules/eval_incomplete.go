package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

var evalIncomplete = Rule{
	ID: "opex.eval_incomplete", Title: "Part of the eval was not scored",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkEvalIncomplete,
}

type incompleteEvidence struct {
	RunID          string              `json:"run_id"`
	Rows           int                 `json:"rows"`
	ErroredRows    int                 `json:"errored_rows"`
	Unfinished     string              `json:"unfinished,omitempty"`
	MissingMetrics []string            `json:"missing_metrics,omitempty"`
	BaselineCases  int                 `json:"baseline_cases,omitzero"`
	AbsentCases    int                 `json:"absent_cases,omitzero"`
	Absent         []string            `json:"absent,omitempty"` // the first few, by id or input
	UnscoredCases  int                 `json:"unscored_cases,omitzero"`
	Rescaled       []evals.ScaleChange `json:"rescaled,omitempty"`
	Reversed       []string            `json:"reversed,omitempty"`
}

// incompleteness gathers all that one run lacks into one finding.
type incompleteness struct {
	severity     Severity
	gaps, advice []string // each gap continues the sentence "The run ..."
	evidence     incompleteEvidence
	details      []DetailRequest
}

func (in *incompleteness) add(severity Severity, gap, advice string) {
	in.severity, in.gaps = max(in.severity, severity), append(in.gaps, gap)
	if !slices.Contains(in.advice, advice) {
		in.advice = append(in.advice, advice)
	}
}

func checkEvalIncomplete(p *Pass) {
	for _, s := range currentSeries(p) {
		in := &incompleteness{evidence: incompleteEvidence{RunID: s.Newest().ID}}
		in.addErrors(s.Newest())
		in.addCases(p, s)
		in.addMetrics(p, s)
		in.addMustPass(p, s)
		if len(in.gaps) > 0 {
			reportRun(p, s, in.finding(s))
		} else if s.Shortfall.Absent > 0 {
			p.Note("The newest run of %s %s.", s.Label, lacksCases(s))
		}
	}
}

func (in *incompleteness) finding(s *evals.Series) Finding {
	summary := func() string {
		sentence := fmt.Sprintf("The newest run of %s %s.", s.Label, text.List(in.gaps))
		if named := in.evidence.Absent; len(named) > 0 {
			return sentence + " Among the absent: " + strings.Join(named, "; ") + "."
		}
		return sentence
	}
	f := Finding{
		Severity: in.severity, Summary: summary(), Recommendation: strings.Join(in.advice, " "),
		Evidence: &in.evidence, Details: in.details, Reword: summary, Rows: firstRows(s.MustPass.Unscored),
	}
	if len(in.details) > 0 {
		f.Title = fmt.Sprintf("%d of the %d cases of %s did not run", s.Shortfall.Absent, s.Shortfall.Cases, s.Label)
	}
	if in.severity == Info {
		f.Title, f.Release = "Only part of the suite ran, on purpose", HoldsRelease
	}
	return f
}

func (in *incompleteness) addErrors(run *evals.Run) {
	c := run.Completeness()
	in.evidence.Rows, in.evidence.ErroredRows, in.evidence.Unfinished = c.Rows, c.Errored, run.Unfinished
	advice := fmt.Sprintf("Read the errors in %s, fix what failed (often the judge's quota, a timeout or a missing "+
		"evaluator), and run the eval again.", runPlace(run))
	if run.Dataset == "" && run.Rows.Len() == 0 && run.File != "" {
		advice += " Nothing shows which suite this file is of, so no later run clears it: then move it to where " +
			"Doctor does not look for results."
	}
	for _, gap := range c.Gaps {
		in.add(criticalIf(c.Level == evals.Severe), gap, advice)
	}
}

func lacksCases(s *evals.Series) string {
	return fmt.Sprintf("lacks %d of the %s of its baseline", s.Shortfall.Absent, text.Count(s.Shortfall.Cases, "case"))
}

func (in *incompleteness) addCases(p *Pass, s *evals.Series) {
	const wholeSuite = "Run the whole suite, without --partial, before a release."
	short := s.Shortfall
	in.evidence.BaselineCases, in.evidence.AbsentCases = short.Cases, short.Absent
	in.evidence.UnscoredCases = short.Unscored
	unaccounted := short.Unscored
	if !p.Evals.Scope.Partial {
		unaccounted += short.Absent
	}
	level := evals.GapLevel(unaccounted, short.Cases)
	switch {
	case p.Evals.Scope.Partial && short.Absent == 0:
		in.add(Info, "is declared to be partial", wholeSuite)
	case p.Evals.Scope.Partial:
		in.add(Info, lacksCases(s)+", as --partial allows", wholeSuite)
	case level != evals.Fine && short.Absent > 0:
		in.add(criticalIf(level == evals.Severe), lacksCases(s), "Run the whole suite, and give Doctor the file of "+
			"every shard. Pass --partial if only some cases were meant to run. If they are gone for good, "+
			acceptStep(p, s.Newest())+".")
		in.nameAbsent(s)
	}
	if level != evals.Fine && short.Unscored > 0 {
		gap := fmt.Sprintf("has no score of %s for %s that its baseline scored",
			text.List(short.UnscoredMetrics), text.Count(short.Unscored, "case"))
		in.add(criticalIf(level == evals.Severe), gap, "Find out why the evaluator skipped those cases.")
	}
}

func (in *incompleteness) nameAbsent(s *evals.Series) {
	const mostNamed, longest = 3, 60
	name := func(detail evals.Detail) {
		in.evidence.Absent = append(in.evidence.Absent, text.Excerpt(cmp.Or(detail.ID, detail.Input), longest))
	}
	rows := s.Shortfall.AbsentRows
	for _, position := range rows[:min(len(rows), mostNamed)] {
		in.details = append(in.details, DetailRequest{Run: s.Committed, Position: position, Fill: name})
	}
}

func (in *incompleteness) addMetrics(p *Pass, s *evals.Series) {
	short, severity := s.Shortfall, criticalIf(p.RequireEval)
	if s.Committed != nil && s.Committed.Unfinished != "" {
		in.add(severity, "is not compared with its baseline, whose own run did not finish",
			"If this run is good, "+acceptStep(p, s.Newest())+".")
	}
	promised := short.Metrics
	if !p.Evals.Scope.Partial {
		promised = slices.Concat(promised, short.AbsentMetrics)
	}
	lost := promised
	if !p.Evals.Scope.Partial && !s.Borrowed { // a part of a suite need not measure all that the whole does
		lost = slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, s.Lost))))
	}
	if len(lost) > 0 {
		in.evidence.MissingMetrics = lost
		// Earlier runs promise nothing, so a metric that only they have never blocks.
		in.add(criticalIf(p.RequireEval && len(promised) > 0), "lacks "+text.List(lost)+", which its baseline has",
			"Restore the missing evaluator or, if it was dropped or renamed on purpose, "+acceptStep(p, s.Newest())+".")
	}
	reaccept := "Read some rows to see whether the evaluator or the agent changed. If it is the evaluator, " +
		acceptStep(p, s.Newest()) + "."
	in.evidence.Rescaled = short.Rescaled
	for _, change := range short.Rescaled {
		in.add(severity, fmt.Sprintf("seems to score %s on another scale (%s, and %s in its baseline)",
			change.Metric, scoreRange(change.After), scoreRange(change.Before)), reaccept)
	}
	in.evidence.Reversed = slices.DeleteFunc(slices.Clone(short.Reversed), p.Config.Regression.SetsDirection)
	if reversed := in.evidence.Reversed; len(reversed) > 0 {
		in.add(severity, "disagrees with its baseline on whether higher is better for "+text.List(reversed), reaccept)
	}
}

func scoreRange(ends [2]float64) string {
	if ends[0] == ends[1] {
		return "all " + text.Number(ends[0])
	}
	return text.Number(ends[0]) + " to " + text.Number(ends[1])
}
