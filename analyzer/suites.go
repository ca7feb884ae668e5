package analyzer

import (
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
)

// accountForSuites looks again at the runs that were passed over, and then lists what was judged and what was not.
func (a *analysis) accountForSuites() {
	found, in := &a.signals.Evals, a.inputs(a.signals)
	policy, lookback := a.config.Checks.Rules.Policy(), a.config.Sources.Results.LookbackRuns
	for _, s := range found.PassedOver(a.options.Now) {
		isWhole := s.PassedOver == evals.Retired || s.PassedOver == evals.NotFresh
		onlyWarns := isWhole || s.PassedOver == evals.Fuller
		if onlyWarns && in.IsStale(s.Newest().Time) {
			continue
		}
		assessed := *s
		found.Assess(&assessed, a.signals.Gate.Thresholds, policy, lookback)
		faults := criticalIDs(rules.FindingsOn(in, assessed))
		// A run that may well be the one to judge counts for any regression. The others do only if they block.
		mayBeTheOne := s.PassedOver == evals.Named || s.PassedOver == evals.MaybeNewest
		switch {
		case isWhole:
			s.Faults = faults
		case onlyWarns && len(faults) > 0:
			s.Faults = faults
			found.Series = append(found.Series, s)
		case len(faults) > 0, mayBeTheOne && assessed.Worst() != evals.Fine:
			assessed.Current = true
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
