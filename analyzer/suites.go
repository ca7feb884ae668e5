package analyzer

import (
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/workspace"
)

// accountForSuites looks again at the runs that were passed over, and then lists what was judged and what was not.
func (a *analysis) accountForSuites() {
	found, in := &a.signals.Evals, a.inputs(a.signals)
	policy, lookback := a.config.Checks.Rules.Policy(), a.config.Sources.Results.LookbackRuns
	faultsOf := func(s evals.Series) []string { return criticalIDs(rules.FindingsOn(in, s)) }
	for _, s := range found.PassedOver(a.options.Now) {
		isWhole := s.Whole == nil
		onlyWarns := isWhole || s.PassedOver == evals.Fuller
		if onlyWarns && in.IsStale(s.Newest().Time) {
			continue
		}
		assessed := *s
		assessed.Current = true
		found.Assess(&assessed, a.signals.Gate.Thresholds, policy, lookback)
		faults := faultsOf(assessed)
		// A run that may well be the one to judge counts for any regression. The others do only if they block.
		mayBeTheOne := slices.Contains([]evals.Cause{evals.Named, evals.MaybeNewest, evals.Diluted}, s.PassedOver)
		switch {
		case isWhole:
			s.Faults = faults
		case len(faults) == 0 && (!mayBeTheOne || assessed.Worst() <= s.Whole.Worst()): // it hides nothing
		case s.PassedOver == evals.Diluted:
			if len(faultsOf(*s.Whole)) == 0 {
				assessed.Whole = nil
				*s.Whole = assessed
			}
		case len(faults) > 0 && slices.Equal(faults, faultsOf(*s.Whole)): // said already
		case onlyWarns:
			s.Faults = faults
			found.Series = append(found.Series, s)
		default:
			found.Series = append(found.Series, &assessed)
		}
	}
	found.Suites = evals.Account(*found)
}

func criticalIDs(findings []rules.Finding) (ids []string) {
	for _, f := range findings {
		if f.Severity == rules.Critical && !slices.Contains(ids, f.ID) {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// reach tells the reader which runs from before the lookback still matter. Most checks never ask any of it.
func (a *analysis) reach() results.Reach {
	project, _ := workspace.ReadProject(a.tree.FS) // the workspace source reports a broken one
	reach := results.Reach{Pinned: project.Agent}
	reach.WasBetter = func(earlier *evals.Run, recent []*evals.Run) bool {
		return a.config.Checks.Rules.Regression.WasBetter(earlier, recent, a.gate.baselines().runs, project.Thresholds)
	}
	if a.options.RegressedRuns != nil {
		reach.Regressed = a.options.RegressedRuns(a.tree.FS)
	}
	return reach
}
