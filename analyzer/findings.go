package analyzer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// runRules runs rules in order, and sorts what they find into findings, waived and excluded.
func (a *analysis) runRules(ctx context.Context, list []rules.Rule, checklist knowledge.Checklist, result *Result) {
	result.Exclusions = a.exclusions()
	debt := newOldDebt(a)
	in := a.inputs(a.signals)
	in.Earlier, in.NeededWaivers = map[string]rules.Conclusion{}, map[*sources.Waiver]bool{}

	for _, rule := range list {
		var conclusion rules.Conclusion
		recalled := a.isRecalled(rule)
		if recalled {
			conclusion = a.options.Recall.conclusion(rule)
		} else {
			conclusion = rule.Run(in)
		}
		in.Earlier[rule.ID] = conclusion
		for _, waiver := range a.gate.waivers {
			if a.needs(waiver, rule, conclusion) {
				in.NeededWaivers[waiver] = true
			}
		}
		if !a.inCategories(rule) {
			continue
		}
		excluded := a.excludes(rule.ID)
		result.Rules = append(result.Rules, RuleOutcome{rule, conclusion.Outcome, conclusion.Reason, excluded})
		if !excluded {
			result.Notes = append(result.Notes, conclusion.Notes...)
		}
		for _, found := range conclusion.Findings {
			f := Finding{Finding: found, Fingerprint: fingerprint(found), WAF: checklist.Lookup(found.ID)}
			f.Standing, f.Recalled = debt.standing(ctx, rule, f), recalled
			a.file(f, result)
		}
	}
	for _, findings := range [][]Finding{result.Findings, result.Waived, result.Excluded} {
		slices.SortStableFunc(findings, byRank)
	}
}

// file adds a finding to the list where it belongs.
func (a *analysis) file(f Finding, result *Result) {
	if a.excludes(f.ID) || f.StandsFor != "" && a.excludes(f.StandsFor) {
		result.Excluded = append(result.Excluded, f)
		return
	}
	f.Waiver = a.waiverFor(f.Finding)
	if f.Waiver != nil {
		result.Waived = append(result.Waived, f)
	} else {
		result.Findings = append(result.Findings, f)
	}
}

func (a *analysis) exclusions() []string {
	checks := a.config.Checks.Rules
	all := slices.Concat(a.options.ExcludeRules, checks.Posture.ExcludeRules, checks.OperationalExcellence.Specs.Skip)
	slices.Sort(all)
	return slices.Compact(all)
}

func (a *analysis) excludes(id string) bool { return isExcluded(a.exclusions(), id) }

func isExcluded(exclusions []string, id string) bool {
	return slices.ContainsFunc(exclusions, func(selector string) bool { return rules.Selects(selector, id) })
}

func (a *analysis) inCategories(rule rules.Rule) bool {
	return len(a.options.Categories) == 0 || slices.Contains(a.options.Categories, rule.Category)
}

func (a *analysis) inputs(signals *sources.Signals) rules.Inputs {
	return rules.Inputs{
		Signals: signals, Config: a.config.Checks.Rules, Now: a.options.Now,
		LookbackDays: a.config.LookbackDays, RequireEval: a.options.RequireEval,
	}
}

func (a *analysis) waiverFor(f rules.Finding) *sources.Waiver {
	for _, waiver := range a.gate.waivers {
		if !waiver.Expired(a.options.Now) && covers(waiver, f, a.tree.Prefix) {
			return waiver
		}
	}
	return nil
}

// needs reports whether a waiver covers a finding of a rule, or might if all of the rule had been checked.
func (a *analysis) needs(waiver *sources.Waiver, rule rules.Rule, conclusion rules.Conclusion) bool {
	unchecked := conclusion.Reason != "" && conclusion.Outcome != rules.NotApplicable
	isCovered := func(f rules.Finding) bool { return covers(waiver, f, a.tree.Prefix) }
	return unchecked && rule.SelectedBy(waiver.Rule) || slices.ContainsFunc(conclusion.Findings, isCovered)
}

// fetchDetails reads the text of the cases that are quoted, in one pass over each run.
func fetchDetails(all []rules.DetailRequest) {
	requests := map[*evals.Run]map[int][]rules.DetailRequest{}
	for _, request := range all {
		if requests[request.Run] == nil {
			requests[request.Run] = map[int][]rules.DetailRequest{}
		}
		requests[request.Run][request.Position] = append(requests[request.Run][request.Position], request)
	}
	for run, byPosition := range requests {
		for position, detail := range run.Details(slices.Collect(maps.Keys(byPosition))) {
			for _, request := range byPosition[position] {
				request.Fill(detail)
			}
		}
	}
}

// reword lets findings name the cases whose text has been fetched.
func reword(lists ...[]Finding) {
	for _, findings := range lists {
		for i, f := range findings {
			if f.Reword != nil {
				findings[i].Summary = f.Reword()
			}
		}
	}
}

func byRank(a, b Finding) int {
	idle := func(f Finding) int {
		if f.Standing == Counts {
			return 0
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(b.Severity, a.Severity), cmp.Compare(idle(a), idle(b)),
		cmp.Compare(a.Category, b.Category), cmp.Compare(a.ID, b.ID),
		cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line), cmp.Compare(a.Subject, b.Subject),
	)
}
