package html

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// shownPerRule is how many findings of one id are open to view before the rest are folded away.
const shownPerRule = 3

type findingsView struct {
	Total      int
	Groups     []groupView
	Categories []rules.Category
}

// groupView is the findings that share an id.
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
	Age          string
	EvidenceText string
}

func (a Analysis) findings() (findingsView, error) {
	view := findingsView{Total: len(a.Findings), Categories: rules.Categories()}
	isNew := map[string]bool{}
	for _, f := range a.Changes.New {
		isNew[f.Fingerprint] = true
	}
	for _, group := range analyzer.ByID(a.Findings) {
		first := group[0]
		first.WAF.URL = address(first.WAF.URL)
		var all []findingView
		for _, f := range group {
			shown, err := a.finding(f, isNew[f.Fingerprint])
			if err != nil {
				return view, err
			}
			if f.Severity != first.Severity {
				shown.Badges = append(shown.Badges, severityBadge(f.Severity))
			}
			all = append(all, shown)
		}
		cut := min(len(all), shownPerRule)
		view.Groups = append(view.Groups, groupView{
			ID: first.ID, Title: first.Title, Severity: severityBadge(first.Severity),
			Category: first.Category, WAF: first.WAF, First: all[:cut], Rest: all[cut:],
		})
	}
	return view, nil
}

func (a Analysis) finding(f analyzer.Finding, isNew bool) (findingView, error) {
	view := findingView{Finding: f, Anchor: a.anchor(f)}
	if since, seen := a.Changes.OpenSince[f.Fingerprint]; seen {
		view.Since, view.Age = since, "Open for "+span(a.Now.Sub(since))
	}
	if isNew {
		view.Badges = append(view.Badges, Item{Tone: Info, Label: "New"})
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
