package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/text"
)

// All is the one list of rules. Those about gaps and waivers come last, since they look at what the others found.
func All() []Rule {
	return slices.Concat(
		runRules(), workspaceRules(), cloudRules(), judgedRules(), m365Rules(), guardRules(),
		[]Rule{releaseGap()}, gateRules(),
	)
}

// OfOneRun lists the rules that need only a run and its assessment, so that any run on a chart can be held to them.
func OfOneRun() []Rule {
	return []Rule{
		regression, costRule, evalSafety(), evalLatency, evalTailLatency,
		evalIncomplete, thresholdMissed, latestEvalFailed,
	}
}

// Name is the id as the manual shows it, such as "regression.<metric>".
func (r Rule) Name() string { return strings.TrimSuffix(r.ID+"."+r.Family, ".") }

// Selects reports whether a selector, which is an id or a dotted prefix of one, covers id.
func Selects(selector, id string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(id), strings.ToLower(strings.TrimSuffix(selector, ".")))
	return ok && (rest == "" || rest[0] == '.')
}

// SelectedBy reports whether the selector covers some or all of the findings that the rule can give.
func (r Rule) SelectedBy(selector string) bool {
	if len(r.Members) > 0 {
		return slices.ContainsFunc(r.Members, func(member string) bool { return Selects(selector, r.ID+"."+member) })
	}
	return Selects(selector, r.ID) || r.Family != "" && Selects(r.ID, selector)
}

// Select returns the rules that a selector covers, or an error that names the nearest id.
func Select(selector string) ([]Rule, error) {
	var selected []Rule
	var ids []string
	for _, rule := range All() {
		if rule.SelectedBy(selector) {
			selected = append(selected, rule)
		}
		ids = append(ids, rule.ID)
		for _, member := range rule.Members {
			ids = append(ids, rule.ID+"."+member)
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("no rule has the id %q; the nearest is %q, and 'agentops doctor explain' lists them all",
			selector, text.Nearest(selector, ids))
	}
	return selected, nil
}
