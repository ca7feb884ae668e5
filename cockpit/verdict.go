package cockpit

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// mostReasons keeps the charts on the first screen.
const mostReasons = 6

// check is the last Doctor check, seen from now.
type check struct {
	*journal
	now      time.Time
	prefix   string // of anchors, where one file holds several workspaces
	outdated []item // why it no longer describes the project
}

// verdictView is the first thing on the first page.
type verdictView struct {
	item
	Reasons  []item
	Commands []item // what to run next
	Tally    []figure
	Checked  time.Time
	When     string // Checked, in words
}

func (c check) verdict() verdictView {
	last := c.last
	v := verdictView{item: c.headline(), Reasons: c.reasons(), Checked: last.Timestamp.Time, When: span(c.now.Sub(last.Timestamp.Time)) + " ago"}
	counts := summary.Count(last.Findings)
	v.Tally = []figure{{"Critical", counts.Critical}, {"Warning", counts.Warning}, {"Info", counts.Info}}
	if last.Verdict != "" {
		v.Tally = append(v.Tally, figure{"Not checked", summary.RuleCount(last.NotChecked)})
	}
	if len(c.outdated) > 0 && v.Tone != critical {
		// An old all-clear is not shown at all, since it would be read as the current one.
		v.item = item{Tone: warning, Label: "Out of date", Detail: "The last check no longer describes this project."}
		v.Reasons, v.Tally = nil, nil
	}
	v.Reasons = slices.Concat(atMost(mostReasons, c.outdated), v.Reasons)
	if len(c.outdated) > 0 || last.Readiness == nil {
		v.Commands = []item{{Label: "agentops doctor", Detail: "Check the project again, then reload this page."}}
	}
	return v
}

// headline is the release decision. It is never kinder than the gate.
func (c check) headline() item {
	last := c.last
	gate := "Gate: " + last.Headline + ". " + last.Reason
	if last.Base != nil {
		gate += " Judged as a change to " + last.Base.Ref + "."
	}
	switch {
	case last.Verdict == "" && summary.Count(last.Findings).Critical > 0:
		return item{Tone: critical, Label: "Blocked", Detail: "The last check, by the Python tool, has critical findings."}
	case last.Verdict == "":
		return item{Tone: unknown, Label: "No verdict", Detail: "The last check was by the Python tool, which records only findings."}
	case last.Verdict == analyzer.Incomplete:
		return item{Tone: critical, Label: last.Headline, Detail: last.Reason}
	case last.Readiness != nil && last.Readiness.Status == analyzer.Blocked:
		return item{Tone: critical, Label: "Blocked", Detail: gate}
	case last.Verdict == analyzer.Fail:
		return item{Tone: critical, Label: "Gate failed", Detail: last.Reason}
	case last.Readiness == nil:
		return item{Tone: unknown, Label: "Checked in part", Detail: "The last check looked at only some categories, so it decides no release."}
	}
	return item{Tone: statusTone(last.Readiness.Status), Label: capital(string(last.Readiness.Status)), Detail: gate}
}

// reasons lists what blocks the release or, if nothing does, what warns.
func (c check) reasons() []item {
	var list []item
	for _, source := range c.last.Sources {
		if c.last.Verdict == analyzer.Incomplete && source.Status == sources.Failed {
			list = append(list, item{Tone: critical, Label: string(source.Name) + " could not be read", Detail: source.Explanation()})
		}
	}
	floor := min(cmp.Or(c.last.Floor, rules.Critical), rules.Critical)
	blocking := analyzer.ByID(analyzer.Where(c.last.Findings, func(f analyzer.Finding) bool {
		return f.Severity == rules.Critical || f.Severity >= floor && summary.Standing(f) == ""
	}))
	for _, group := range blocking {
		list = append(list, c.mention(group))
	}
	// The release checks would repeat the findings, so they speak only when those have nothing to say.
	for _, status := range []analyzer.ReleaseStatus{analyzer.Blocked, analyzer.Warning} {
		if len(list) == 0 {
			list = slices.DeleteFunc(c.releaseChecks(), func(i item) bool { return i.Tone != statusTone(status) })
		}
	}
	return atMost(mostReasons, list)
}

// mention points to the findings of one id.
func (c check) mention(group []analyzer.Finding) item {
	f := group[0]
	mention := item{Tone: severityTone(f.Severity), Label: f.Title, Detail: f.Summary, Href: "#" + c.anchor(f)}
	if len(group) > 1 {
		mention.Detail += fmt.Sprintf(" And %d more.", len(group)-1)
	}
	return mention
}

func (c check) releaseChecks() []item {
	if c.last.Readiness == nil {
		return nil
	}
	var list []item
	for _, answer := range c.last.Readiness.Checks {
		list = append(list, item{Tone: statusTone(answer.Status), Label: answer.Name, Detail: answer.Summary})
	}
	slices.SortStableFunc(list, func(a, b item) int { return b.Tone.weight() - a.Tone.weight() })
	return list
}

func statusTone(s analyzer.ReleaseStatus) tone {
	return cmp.Or(map[analyzer.ReleaseStatus]tone{
		analyzer.Ready: good, analyzer.ReadyWithWarnings: warning, analyzer.Warning: warning, analyzer.Blocked: critical,
	}[s], unknown)
}

// atMost cuts a list, and says by how much.
func atMost(most int, list []item) []item {
	if len(list) <= most {
		return list
	}
	return append(list[:most-1:most-1], item{Tone: unknown, Label: "And " + text.Count(len(list)-most+1, "other")})
}
