package html

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// shownPerRule is how many findings of one id are open to view before the rest are folded away.
const shownPerRule = 3

type findingsView struct {
	Total, Waived int
	Groups        []groupView
	Categories    []rules.Category
}

// groupView is the findings that share an id and a title.
type groupView struct {
	ID, Title   string
	Severity    Item
	Category    rules.Category
	WAF         knowledge.Item
	First, Rest []findingView
}

type findingView struct {
	analyzer.Finding
	Anchor       string
	Badges       []Item
	Since        time.Time
	Age, Waived  string
	EvidenceText string
}

func (a Analysis) findings() (findingsView, error) {
	view := findingsView{Total: len(a.Findings), Waived: len(a.Waived), Categories: rules.Categories()}
	news := map[string]history.Kind{}
	for _, kind := range []history.Kind{history.NewFinding, history.Worse, history.Returned} {
		for _, f := range a.Changes.Findings[kind] {
			news[f.Fingerprint] = kind
		}
	}
	for _, group := range slices.Concat(alike(a.Findings), alike(a.Waived)) {
		first := group[0]
		first.WAF.URL = address(first.WAF.URL)
		var all []findingView
		for _, f := range group {
			shown, err := a.finding(f, news[f.Fingerprint])
			if err != nil {
				return view, err
			}
			if f.Severity != first.Severity {
				shown.Badges = append(shown.Badges, severityBadge(f.Severity))
			}
			all = append(all, shown)
		}
		badge := severityBadge(first.Severity)
		if first.Waiver != nil {
			badge = Item{Tone: Unknown, Label: "Waived " + first.Severity.String()}
		}
		cut := min(len(all), shownPerRule)
		view.Groups = append(view.Groups, groupView{
			ID: first.ID, Title: first.Title, Severity: badge,
			Category: first.Category, WAF: first.WAF, First: all[:cut], Rest: all[cut:],
		})
	}
	return view, nil
}

// alike groups findings that can stand under one heading. A title may hold the numbers of one agent.
func alike(findings []analyzer.Finding) (groups [][]analyzer.Finding) {
	places := map[[2]string]int{}
	for _, f := range findings {
		heading := [2]string{f.ID, f.Title}
		if _, seen := places[heading]; !seen {
			places[heading], groups = len(groups), append(groups, nil)
		}
		groups[places[heading]] = append(groups[places[heading]], f)
	}
	return groups
}

func (a Analysis) finding(f analyzer.Finding, news history.Kind) (findingView, error) {
	view := findingView{Finding: f, Anchor: a.anchor(f)}
	if age, seen := a.Changes.Ages[f.Fingerprint]; seen {
		view.Since, view.Age = age.Since, "Open for "+span(a.Now.Sub(age.Since))
		if age.AtLeast {
			view.Age += " or more"
		}
	}
	if news != "" {
		view.Badges = append(view.Badges, Item{Tone: Info, Label: Capital(string(news))})
	}
	if w := f.Waiver; w != nil {
		view.Waived = "Waived until " + summary.Day(w.Expires) + ": " + text.Sentence(w.Reason)
	}
	if f.Recalled {
		age := span(a.Now.Sub(a.Options.Recall.Time))
		view.Badges = append(view.Badges, Item{Tone: Unknown, Label: "From the check of " + age + " ago"})
	}
	if standing := summary.Standing(f); standing != "" {
		view.Badges = append(view.Badges, Item{Tone: Unknown, Label: Capital(standing)})
	}
	evidence, err := redact.JSON(f.Evidence, jsontext.WithIndent("  "))
	if shown := strings.TrimSpace(string(evidence)); shown != "{}" && shown != "null" {
		view.EvidenceText = shown
	}
	return view, err
}

func (a Analysis) anchor(f analyzer.Finding) string { return a.prefix + "finding-" + f.Fingerprint }

func severityBadge(s rules.Severity) Item {
	return Item{Tone: severityTone(s), Label: Capital(s.String())}
}
