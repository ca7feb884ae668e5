package cockpit

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// expiresSoon is how long before its last day a waiver is pointed out.
const expiresSoon = 14 * 24 * time.Hour

// overview is the first page, and a workspace's part of the html format.
type overview struct {
	Path, Anchor string // where one file holds several workspaces
	Verdict      verdictView
	Notices      []item
	Trends       template.HTML

	// The rest needs a check.
	Findings *findingsView
	Side     []panel // beside the findings
	Checks   []item
	Setup    []panel
	Gaps     []summary.Gap
}

// panel is a card with a list. One with nothing to say is left out.
type panel struct {
	Title, Note string
	Items, More []item // the latter are folded away
}

// addCheck fills in all that comes from the last check.
func (o *overview) addCheck(c check) error {
	findings, err := c.findings()
	o.Verdict, o.Findings, o.Gaps = c.verdict(), &findings, c.last.NotChecked
	o.Side = []panel{c.changes(), c.waivers(), notes(c.last)}
	if len(c.outdated) == 0 {
		o.Checks = c.releaseChecks()
	}
	if len(c.last.Exclusions) > 0 {
		o.Gaps = append(slices.Clone(o.Gaps), summary.Gap{Reason: "Excluded by a flag or by the settings", Rules: c.last.Exclusions})
	}
	if c.last.Verdict != "" {
		o.Setup = []panel{pipelines(c.last), telemetry(c.last), links(c.last)}
	}
	return err
}

func (j *journal) notices() []item {
	if j.corrupt == 0 {
		return nil
	}
	return []item{{Tone: warning, Label: text.Count(j.corrupt, "corrupt line") + " in the history", Detail: faultList(j.faults, j.corrupt)}}
}

// faultList joins the faults that are named, out of a total.
func faultList(named []string, total int) string {
	list := strings.Join(named, "; ")
	if total > len(named) {
		list += fmt.Sprintf("; and %d more", total-len(named))
	}
	return text.Sentence(list)
}

func (c check) changes() panel {
	const most = 6
	p := panel{Title: "Since the previous check"}
	if c.previous == nil {
		p.Note = "This is the first check in the history."
		return p
	}
	added := analyzer.Where(c.last.Findings, func(f analyzer.Finding) bool { _, isNew := c.age(f); return isNew })
	fixed, unseen := c.gone()
	p.Note = fmt.Sprintf("%d new and %d fixed since %s.", len(added), len(fixed), clock(c.previous.Timestamp.Time))
	for _, kind := range []struct {
		word     string
		findings []analyzer.Finding
		tone     tone
	}{{"New", added, ""}, {"Fixed", fixed, good}, {"Waived or not checked", unseen, unknown}} {
		var list []item
		for _, group := range analyzer.ByID(kind.findings) {
			line := c.mention(group)
			line.Label, line.Detail = kind.word+": "+line.Label, group[0].ID
			if len(group) > 1 {
				line.Detail += ", " + text.Count(len(group), "finding")
			}
			if kind.tone != "" {
				line.Tone, line.Href = kind.tone, ""
			}
			list = append(list, line)
		}
		p.Items = append(p.Items, atMost(most, list)...)
	}
	return p
}

func (c check) waivers() panel {
	p := panel{Title: "Waivers"}
	for _, w := range slices.SortedStableFunc(slices.Values(c.last.Waivers), func(a, b *sources.Waiver) int { return a.Expires.Compare(b.Expires) }) {
		line, day := item{Tone: info, Label: w.Scope()}, summary.Day(w.Expires)
		switch {
		case w.Expired(c.now):
			line.Tone, line.Detail = critical, "Expired on "+day
		case w.Expired(c.now.Add(expiresSoon)):
			line.Tone, line.Detail = warning, "Expires soon, on "+day
		default:
			line.Detail = "Holds until " + day
		}
		line.Detail += ". " + text.Sentence(w.Reason)
		covered := analyzer.Where(c.last.Waived, func(f analyzer.Finding) bool { return f.Waiver != nil && f.Waiver.At == w.At })
		if len(covered) > 0 {
			line.Detail += fmt.Sprintf(" It covers %s (%s).", text.Count(len(covered), "finding"), summary.Count(covered).Max())
		}
		p.Items = append(p.Items, line)
	}
	return p
}

func notes(last *history.Record) panel {
	const most = 2
	var list []item
	for _, note := range last.Notes {
		list = append(list, item{Tone: info, Label: note})
	}
	cut := min(len(list), most)
	return panel{Title: "Notes", Items: list[:cut], More: list[cut:]}
}
