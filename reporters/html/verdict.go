package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// mostReasons keeps the verdict to one screen. The rest are among the findings.
const mostReasons = 4

// Verdict is the first thing on the first page.
type Verdict struct {
	Item
	Explained *explanation // nil unless an eval decides, or nothing does
	Reasons   []Item
	NextStep  string
	Commands  []Item // what to run next
	Tally     []Figure

	Dated string // what Time is the time of; empty for none
	Time  time.Time
	When  string // Time, in words
}

// Unchecked stands in for the verdict of a workspace that could not be analysed.
func Unchecked(err error) Verdict {
	return Verdict{Item: Item{Tone: Critical, Label: summary.Word(analyzer.Incomplete), Detail: err.Error()}}
}

func (a Analysis) verdict() Verdict {
	counts := summary.Count(a.Findings)
	v := Verdict{Item: a.headline(), Reasons: a.reasons(), Tally: []Figure{
		{"Critical", counts.Critical}, {"Warning", counts.Warning}, {"Info", counts.Info},
		{"Not checked", summary.RuleCount(summary.NotChecked(a.Result))},
	}}
	if len(a.Waived) > 0 {
		v.Tally = append(v.Tally, Figure{"Waived", len(a.Waived)})
	}
	v.NextStep = a.nextStep()
	if d := a.leadingDiagnosis(); d != nil {
		v.Explained = new(a.explain(d))
		v.NextStep = cmp.Or(d.NextStep, v.NextStep)
	}
	recall := a.Options.Recall
	if recall == nil {
		v.Dated, v.Time, v.When = "checked", a.GeneratedAt, clock(a.GeneratedAt) // "a minute ago" would not stay true
		return v
	}
	wasAsked := func(id sources.ID) bool { return a.Signals.Status[id].State != sources.Skipped }
	if slices.ContainsFunc(a.Recalled, wasAsked) {
		v.Dated, v.Time, v.When = "cloud checked", recall.Time, span(a.Now.Sub(recall.Time))+" ago"
	}
	if a.SkippedCloud() && !slices.ContainsFunc(a.Findings, a.Blocks) { // the cloud would not clear a block
		v.Commands = []Item{{Label: "agentops doctor", Detail: "Make a full check, cloud included, then reload."}}
	}
	return v
}

// headline is the release decision. It is never kinder than the exit code.
func (a Analysis) headline() Item {
	word, reason := summary.Verdict(a.Result), summary.Reason(a.Result)
	gate := "Gate: " + word + ". " + reason
	if base := a.Signals.Gate.Base; base != nil {
		gate += " Judged as a change to " + base.Ref + "."
	}
	if waived := summary.Count(a.Waived); len(a.Waived) > 0 && !strings.Contains(gate, "waived") {
		gate += fmt.Sprintf(" Waived: %s (%s at worst).", text.Count(len(a.Waived), "finding"), waived.Max())
	}
	switch {
	case a.Verdict() == analyzer.Incomplete:
		return Item{Tone: Critical, Label: word, Detail: reason}
	case a.Readiness != nil && a.Readiness.Status == analyzer.Blocked:
		return Item{Tone: Critical, Label: "Blocked", Detail: gate}
	case a.Verdict() == analyzer.Fail:
		return Item{Tone: Critical, Label: "Gate failed", Detail: reason}
	case a.Readiness == nil:
		return Item{Tone: Unknown, Label: "Checked in part", Detail: gate}
	}
	return Item{Tone: statusTone(a.Readiness.Status), Label: Capital(string(a.Readiness.Status)), Detail: gate}
}

// reasons lists what blocks the release or, if nothing does, what warns.
func (a Analysis) reasons() []Item {
	var list []Item
	for _, source := range summary.FailedSources(a.Result) {
		label := string(source.Name) + " could not be read"
		list = append(list, Item{Tone: Critical, Label: label, Detail: source.Explanation()})
	}
	leading, weighing := a.leadingDiagnosis(), a.weighing()
	isUntold := func(f analyzer.Finding) bool { return !explains(leading, f) }
	for _, group := range alike(analyzer.Where(weighing, isUntold)) {
		list = append(list, a.mention(group))
	}
	// The release checks would repeat the findings, so they speak only when those have nothing to say.
	for _, tone := range []Tone{Critical, Warning} {
		if len(list)+len(weighing) == 0 {
			list = slices.DeleteFunc(a.releaseChecks(), func(i Item) bool { return i.Tone != tone })
		}
	}
	return AtMost(mostReasons, list)
}

func (a Analysis) blocks(f analyzer.Finding) bool {
	return f.Effect() == rules.BlocksRelease || a.Blocks(f)
}

// weighing returns the findings that block the release or, if none does, those that hold it back.
func (a Analysis) weighing() []analyzer.Finding {
	if blocking := analyzer.Where(a.Findings, a.blocks); len(blocking) > 0 {
		return blocking
	}
	return analyzer.Where(a.Findings, func(f analyzer.Finding) bool { return f.Effect() == rules.HoldsRelease })
}

// nextStep is the advice of what weighs most on the release.
func (a Analysis) nextStep() string {
	if failed := summary.FailedSources(a.Result); len(failed) > 0 {
		return failed[0].NextStep
	}
	for _, f := range a.weighing() {
		if f.Recommendation != "" {
			return f.Recommendation
		}
	}
	return ""
}

// mention points to the findings of one id.
func (a Analysis) mention(group []analyzer.Finding) Item {
	f := group[0]
	mention := Item{Tone: severityTone(f.Severity), Label: f.Title, Detail: f.Summary, Href: "#" + a.anchor(f)}
	if len(group) > 1 {
		mention.Detail += fmt.Sprintf(" And %d more.", len(group)-1)
	}
	return mention
}

func (a Analysis) releaseChecks() []Item {
	if a.Readiness == nil {
		return nil
	}
	var list []Item
	for _, check := range a.Readiness.Checks {
		list = append(list, Item{Tone: statusTone(check.Status), Label: check.Name, Detail: check.Summary})
	}
	slices.SortStableFunc(list, func(x, y Item) int { return y.Tone.weight() - x.Tone.weight() })
	return list
}

func statusTone(status analyzer.ReleaseStatus) Tone {
	switch status {
	case analyzer.Ready:
		return Good
	case analyzer.ReadyWithWarnings, analyzer.Warning:
		return Warning
	case analyzer.Blocked:
		return Critical
	}
	return Unknown
}
