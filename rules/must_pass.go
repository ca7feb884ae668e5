package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// MustPassID is the id of the finding about cases that may never fail.
const MustPassID = "regression.must_pass"

var mustPass = Rule{
	ID: MustPassID, Title: "A case that must pass did not",
	Category: Quality, Severity: Critical, Origin: FromRuns, Source: runsSource, Needs: needsRuns,
	Check: checkMustPass,
}

func checkMustPass(p *Pass) {
	config := p.Config.Regression
	if len(config.MustPass) == 0 {
		p.NotApplicable("checks.regression.must_pass lists nothing")
		return
	}
	current := currentSeries(p)
	if len(current) == 0 {
		return
	}
	matched, inUse := map[string]bool{}, map[*evals.Run]bool{}
	for _, s := range current {
		result := s.MustPass
		maps.Copy(matched, result.Matched)
		inUse[s.Committed] = true
		if p.Evals.Scope.Partial {
			result.Missing = nil
		}
		reportMustPass(p, s, result)
	}
	for _, baseline := range p.Evals.Baselines { // an entry for a suite that did not run is no typing error
		if !inUse[baseline] {
			ownCases := evals.CheckMustPass(baseline, []*evals.Run{baseline}, p.Gate.Thresholds, config)
			maps.Copy(matched, ownCases.Matched)
		}
	}
	for _, entry := range slices.Compact(slices.Sorted(slices.Values(config.MustPass))) {
		if !matched[entry] {
			reportUnmatchedEntry(p, entry, current)
		}
	}
}

// mustPassCase is a case in the evidence. Its text is filled in after the rules have run.
type mustPassCase struct {
	ID    string `json:"id"`
	Input string `json:"input"`
	row   int32
}

func (c *mustPassCase) name() string {
	if c.ID == "" && c.Input == "" {
		return fmt.Sprintf("row %d", c.row)
	}
	return cmp.Or(c.ID, `"`+text.Excerpt(c.Input, 60)+`"`)
}

func reportMustPass(p *Pass, s *evals.Series, result evals.MustPass) {
	if len(result.Failed)+len(result.Missing) == 0 {
		return
	}
	f := Finding{Rows: firstRows(result.Failed)}
	list := func(run *evals.Run, positions []int) (cases []*mustPassCase) {
		const mostListed, longestText = 100, 200
		for _, position := range positions[:min(len(positions), mostListed)] {
			c := &mustPassCase{row: run.Rows.Index[position]}
			cases = append(cases, c)
			f.Details = append(f.Details, DetailRequest{Run: run, Position: position, Fill: func(detail evals.Detail) {
				c.ID, c.Input = text.Excerpt(detail.ID, longestText), text.Excerpt(detail.Input, longestText)
			}})
		}
		return cases
	}
	failed, missing := list(s.Newest(), result.Failed), list(result.Baseline, result.Missing)
	f.Reword = func() string {
		faults := slices.Concat(
			describeCases("failed", len(result.Failed), failed),
			describeCases("did not run", len(result.Missing), missing))
		return fmt.Sprintf("In the newest run of %s, %s.", s.Label, strings.Join(faults, "; "))
	}
	f.Summary = f.Reword()
	f.Evidence = struct {
		Failed  []*mustPassCase `json:"failed"`
		Missing []*mustPassCase `json:"missing"`
	}{failed, missing}
	f.Recommendation = "Fix the agent. One failure in any attempt is enough, so running it again does not help."
	if len(failed) == 0 {
		f.Recommendation = "Put the cases back, or pass --partial to run only some on purpose. " +
			"If they are gone for good, " + acceptStep(p, s.Newest()) + "."
	}
	reportRun(p, s, f)
}

// addMustPass is for cases that the evaluator failed on. That is no fault of the agent, but nor are they known to pass.
func (in *incompleteness) addMustPass(p *Pass, s *evals.Series) {
	if len(s.MustPass.Unscored) > 0 {
		in.add(criticalIf(p.RequireEval), "has no score for "+unscoredMustPass(s),
			"A must-pass case has to be scored, so run the eval again once its evaluator works.")
	}
}

func unscoredMustPass(s *evals.Series) string {
	return text.Count(len(s.MustPass.Unscored), "must-pass case")
}

func describeCases(what string, count int, listed []*mustPassCase) []string {
	const mostNamed = 5
	if count == 0 {
		return nil
	}
	var names []string
	for _, c := range listed[:min(count, mostNamed)] {
		names = append(names, c.name())
	}
	named := text.List(names)
	if count > mostNamed {
		named = fmt.Sprintf("%s and %d more", strings.Join(names, ", "), count-mostNamed)
	}
	return []string{fmt.Sprintf("%s %s: %s", text.Count(count, "must-pass case"), what, named)}
}

func reportUnmatchedEntry(p *Pass, entry string, current []*evals.Series) {
	advice := "Give a case's id, or a tag as key=value, in checks.regression.must_pass."
	var tags []string
	for _, s := range current {
		for _, tag := range s.Newest().Rows.SortedTags() {
			tags = append(tags, tag.String())
		}
	}
	switch {
	case entry == evals.EverySteadyCase:
		advice = "It stands for the cases that pass throughout the baseline. " +
			"Make one with 'agentops baseline record --eval COMMAND'."
	case strings.Contains(entry, "=") && len(tags) > 0:
		advice += fmt.Sprintf(" The nearest tag is %s.", text.Nearest(entry, tags))
	}
	p.Report(Finding{
		Subject: "entry " + entry, Severity: Warning,
		Title:          fmt.Sprintf("The must-pass entry %q matches no case", entry),
		Summary:        "No case of a judged run or a baseline has that id or tag, so it protects nothing.",
		Recommendation: advice,
	})
}
