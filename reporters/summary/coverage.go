package summary

import (
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// Source is how reading one source went.
type Source struct {
	Name     sources.ID    `json:"name"`
	Status   sources.State `json:"status"`
	Detail   string        `json:"detail,omitempty"`
	NextStep string        `json:"next_step,omitempty"`
	Seconds  float64       `json:"duration_seconds"`
}

// Sources lists every source.
func Sources(r *analyzer.Result) []Source { return describe(r, sources.IDs()) }

// FailedSources lists the sources that make the analysis incomplete.
func FailedSources(r *analyzer.Result) []Source { return describe(r, r.FailedSources()) }

func describe(r *analyzer.Result, ids []sources.ID) []Source {
	var list []Source
	for _, id := range ids {
		if status, read := r.Signals.Status[id]; read {
			list = append(list, Source{id, status.State, status.Detail, status.NextStep, Seconds(status.Elapsed)})
		}
	}
	return list
}

// Explanation is the detail, followed by the next step if there is one.
func (s Source) Explanation() string {
	if s.NextStep == "" {
		return s.Detail
	}
	return text.Sentence(s.Detail) + " Next: " + text.Sentence(s.NextStep)
}

// Gap is the rules that ended in the same way for the same reason.
type Gap struct {
	Reason string   `json:"reason"`
	Rules  []string `json:"rules"`
}

// NotChecked groups the rules that were not checked, in whole or in part. Excluded rules are not among them.
func NotChecked(r *analyzer.Result) []Gap {
	return gaps(r, func(o analyzer.RuleOutcome) bool {
		return o.Outcome == rules.NotChecked || o.Outcome == rules.Fired && o.Reason != ""
	})
}

// NotApplicable groups the rules that had nothing to look at.
func NotApplicable(r *analyzer.Result) []Gap {
	return gaps(r, func(o analyzer.RuleOutcome) bool { return o.Outcome == rules.NotApplicable })
}

func gaps(r *analyzer.Result, test func(analyzer.RuleOutcome) bool) []Gap {
	var list []Gap
	for _, o := range r.Rules {
		if o.Excluded || !test(o) {
			continue
		}
		if i := slices.IndexFunc(list, func(gap Gap) bool { return gap.Reason == o.Reason }); i >= 0 {
			list[i].Rules = append(list[i].Rules, o.Rule.ID)
		} else {
			list = append(list, Gap{o.Reason, []string{o.Rule.ID}})
		}
	}
	return list
}

// RuleCount is the number of rules in gaps.
func RuleCount(gaps []Gap) int {
	n := 0
	for _, gap := range gaps {
		n += len(gap.Rules)
	}
	return n
}
