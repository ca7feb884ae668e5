package analyzer

import (
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// CloudCheck is what an earlier check learned from the cloud. An analysis that is given one opens no connection, and
// takes that check's word for the rules about the cloud. Waivers and exclusions apply as they are now.
type CloudCheck struct {
	Time         time.Time // zero if no check has read the cloud
	Status       map[sources.ID]sources.Status
	Findings     []Finding         // the waived ones too
	NotChecked   map[string]string // the reason, by rule id
	Exclusions   []string          // it kept no findings of these
	Checks       []ReleaseCheck
	CloudRuns    bool // its eval runs were Foundry's
	Telemetry    sources.Telemetry
	LookbackDays int // of the telemetry
	Links        []sources.Link
}

// recallCloud gives the sources that were just skipped the status that they had in the earlier check.
func (a *analysis) recallCloud() {
	earlier, signals := a.options.Recall, a.signals
	if earlier == nil {
		return
	}
	for _, id := range sources.IDs() {
		now := signals.Status[id]
		if !now.Offline {
			continue
		}
		then, known := earlier.Status[id]
		if known && then.State != sources.Disabled {
			signals.Status[id], a.recalled = then, append(a.recalled, id)
		} else {
			now.Detail, now.NextStep = "no check has read it yet", "Run 'agentops doctor'."
			signals.Status[id] = now
		}
	}
	hasLocalRuns := len(signals.Evals.Runs)+len(signals.Evals.Unreadable) > 0
	if earlier.CloudRuns && !hasLocalRuns && slices.Contains(a.recalled, sources.FoundryID) {
		signals.Status[sources.ResultsID] = earlier.Status[sources.ResultsID]
		a.recalled = append(a.recalled, sources.ResultsID)
	}
	signals.Cloud.Telemetry, signals.Cloud.Links = earlier.Telemetry, earlier.Links
}

// isRecalled reports whether a rule is about a source that the earlier check stands in for.
func (a *analysis) isRecalled(rule rules.Rule) bool {
	return slices.ContainsFunc(a.recalled, func(id sources.ID) bool {
		isAboutRuns := id == sources.ResultsID && rule.Origin == rules.FromRuns
		return isAboutRuns || rule.Source == string(id) || slices.Contains(rule.Needs, id)
	})
}

// conclusion is how a rule ended in the earlier check. The history does not tell a pass from "not applicable".
func (c *CloudCheck) conclusion(rule rules.Rule) rules.Conclusion {
	conclusion := rules.Conclusion{Outcome: rules.Passed, Reason: c.NotChecked[rule.ID]}
	if slices.ContainsFunc(c.Exclusions, rule.SelectedBy) {
		conclusion.Reason = "the last check that read the cloud excluded it"
	}
	for _, f := range c.Findings {
		if f.Rule == rule.ID {
			if member, inFamily := strings.CutPrefix(f.ID, rule.ID+"."); inFamily {
				f.Member = member // a waiver may name it
			}
			conclusion.Findings = append(conclusion.Findings, f.Finding)
		}
	}
	switch {
	case len(conclusion.Findings) > 0:
		conclusion.Outcome = rules.Fired
	case conclusion.Reason != "":
		conclusion.Outcome = rules.NotChecked
	}
	return conclusion
}

// describe words a release check that no finding lowers, as the earlier check did.
func (c *CloudCheck) describe(question rules.ReleaseCheck) (summary string, inUse bool) {
	for _, check := range c.Checks {
		if check.Name == question.Name {
			return check.Summary, check.Status == Ready
		}
	}
	return "The last check that read the cloud does not say.", false
}

// SkippedCloud reports whether a cloud source is switched on, and was neither asked nor recalled.
func (r *Result) SkippedCloud() bool {
	return slices.ContainsFunc(sources.IDs(), func(id sources.ID) bool { return r.Signals.Status[id].Offline })
}
