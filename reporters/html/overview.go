package html

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// expiresSoon is how long before its last day a waiver is pointed out.
const expiresSoon = 14 * 24 * time.Hour

// Overview is the cockpit's first page, and a workspace's part of the html format.
type Overview struct {
	Path, Anchor string // where one file holds several workspaces
	Verdict      Verdict
	Notices      []Item
	Explained    []explanation // the series that the verdict does not tell of
	Unexplained  string        // how many more there are
	Trends       template.HTML

	// The rest needs an analysis.
	Findings *findingsView
	Side     []Panel // beside the findings
	Checks   []Item
	Setup    []Panel
	Gaps     []summary.Gap
}

// Panel is a card with a list. One with nothing to say is left out.
type Panel struct {
	Title, Note string
	Items, More []Item // the latter are folded away
}

// Analysis is a result, with what a page shows beside it.
type Analysis struct {
	*analyzer.Result
	Changes *history.Changes
	Now     time.Time
	RunHref RunHref // nil where runs have no pages

	prefix string // of anchors, where one file holds several workspaces
}

// Overview lays out all but the charts, which DrawTrends draws.
func (a Analysis) Overview() (Overview, error) {
	findings, err := a.findings()
	o := Overview{
		Anchor: a.prefix, Verdict: a.verdict(), Findings: &findings,
		Checks: a.releaseChecks(), Gaps: summary.NotChecked(a.Result),
		Side:  []Panel{a.changes(), a.waivers(), a.notes()},
		Setup: []Panel{a.pipelines(), a.telemetry(), a.links()},
	}
	o.Explained, o.Unexplained = a.otherExplanations()
	if damage := a.Changes.Damage; damage.Corrupt > 0 {
		label := text.Count(damage.Corrupt, "corrupt line") + " in the history"
		o.Notices = []Item{{Tone: Warning, Label: label, Detail: faultList(damage.Faults, damage.Corrupt)}}
	}
	if len(a.Exclusions) > 0 {
		o.Gaps = append(o.Gaps, summary.Gap{Reason: "Excluded by a flag or by the settings", Rules: a.Exclusions})
	}
	return o, err
}

// UnreadableNotices names the files that should hold a run and do not.
func UnreadableNotices(unreadable []evals.UnreadableRun) []Item {
	const most = 50
	if len(unreadable) == 0 {
		return nil
	}
	var named []string
	for _, run := range unreadable[:min(len(unreadable), most)] {
		named = append(named, run.At.String()+": "+run.Reason)
	}
	label := text.Count(len(unreadable), "corrupt or unreadable run")
	return []Item{{Tone: Warning, Label: label, Detail: faultList(named, len(unreadable))}}
}

// faultList joins the faults that are named, out of a total.
func faultList(named []string, total int) string {
	list := strings.Join(named, "; ")
	if total > len(named) {
		list += fmt.Sprintf("; and %d more", total-len(named))
	}
	return text.Sentence(list)
}

func (a Analysis) changes() Panel {
	const most = 6
	changes := a.Changes
	p := Panel{Title: "Since the previous check"}
	if changes.Since.IsZero() {
		p.Note = "The history has no earlier check."
		return p
	}
	var counts []string
	for _, kind := range history.Kinds() {
		findings := changes.Findings[kind]
		if len(findings) == 0 {
			continue
		}
		var list []Item
		for _, group := range alike(findings) {
			list = append(list, a.mentionChange(kind, group))
		}
		counts = append(counts, fmt.Sprintf("%d %s", len(findings), kind))
		p.Items = append(p.Items, AtMost(most, list)...)
	}
	p.Note = cmp.Or(strings.Join(counts, ", "), "No change") + " since " + clock(changes.Since) + "."
	return p
}

func (a Analysis) mentionChange(kind history.Kind, group []analyzer.Finding) Item {
	line, f := a.mention(group), group[0]
	line.Label, line.Detail = Capital(string(kind))+": "+line.Label, f.ID
	if len(group) > 1 {
		line.Detail += ", " + text.Count(len(group), "finding")
	}
	switch kind {
	case history.Worse, history.Milder:
		line.Detail += ", now " + f.Severity.String()
	case history.Returned:
		line.Detail += ", after it was waived or not checked"
	case history.Waived:
		line.Tone = Unknown
	case history.NotChecked:
		line.Tone, line.Href = Unknown, ""
	case history.Fixed:
		line.Tone, line.Href = Good, ""
	}
	return line
}

func (a Analysis) waivers() Panel {
	p := Panel{Title: "Waivers"}
	soonestFirst := func(x, y *sources.Waiver) int { return x.Expires.Compare(y.Expires) }
	for _, w := range slices.SortedStableFunc(slices.Values(a.Signals.Gate.Waivers), soonestFirst) {
		line, day := Item{Tone: Info, Label: w.Scope()}, summary.Day(w.Expires)
		switch {
		case w.Expired(a.Now):
			line.Tone, line.Detail = Warning, "Expired on "+day
		case w.Expired(a.Now.Add(expiresSoon)):
			line.Tone, line.Detail = Warning, "Expires soon, on "+day
		default:
			line.Detail = "Holds until " + day
		}
		line.Detail += ". " + text.Sentence(w.Reason)
		covered := analyzer.Where(a.Waived, func(f analyzer.Finding) bool { return f.Waiver == w })
		if len(covered) > 0 {
			worst := summary.Count(covered).Max()
			line.Detail += fmt.Sprintf(" It covers %s (%s).", text.Count(len(covered), "finding"), worst)
		}
		p.Items = append(p.Items, line)
	}
	return p
}

func (a Analysis) notes() Panel {
	const most = 2
	var list []Item
	for _, note := range a.Notes {
		list = append(list, Item{Tone: Info, Label: note})
	}
	cut := min(len(list), most)
	return Panel{Title: "Notes", Items: list[:cut], More: list[cut:]}
}
