package cockpit

import (
	"fmt"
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
	Severity    item
	Category    rules.Category
	WAF         knowledge.Item
	First, Rest []findingView
}

type findingView struct {
	analyzer.Finding
	Anchor       string
	Badges       []item
	Since        time.Time
	Age          string
	EvidenceText string
}

func (c check) findings() (findingsView, error) {
	view := findingsView{Total: len(c.last.Findings), Categories: rules.Categories()}
	for _, group := range analyzer.ByID(c.last.Findings) {
		first := group[0]
		if first.WAF == (knowledge.Item{}) { // the Python tool stores none
			first.WAF = knowledge.Checklist{}.Lookup(first.ID)
		}
		first.WAF.URL = address(first.WAF.URL)
		all := make([]findingView, len(group))
		for i, f := range group {
			var err error
			if all[i], err = c.finding(f); err != nil {
				return view, err
			}
			if f.Severity != first.Severity {
				all[i].Badges = append(all[i].Badges, severityBadge(f.Severity))
			}
		}
		cut := min(len(all), shownPerRule)
		view.Groups = append(view.Groups, groupView{first.ID, first.Title, severityBadge(first.Severity), first.Category, first.WAF, all[:cut], all[cut:]})
	}
	return view, nil
}

func (c check) finding(f analyzer.Finding) (findingView, error) {
	if len(f.Fixes) == 0 {
		f.Recommendation, f.Fixes = pythonFixes(f)
	}
	since, isNew := c.age(f)
	view := findingView{Finding: f, Anchor: c.anchor(f), Since: since, Age: "Open for " + span(c.now.Sub(since))}
	if isNew {
		view.Badges = append(view.Badges, item{Tone: info, Label: "New"})
	}
	if standing := summary.Standing(f); standing != "" {
		view.Badges = append(view.Badges, item{Tone: unknown, Label: capital(standing)})
	}
	evidence, err := redact.JSON(f.Evidence, jsontext.WithIndent("  "))
	if shown := strings.TrimSpace(string(evidence)); shown != "{}" && shown != "null" {
		view.EvidenceText = shown
	}
	return view, err
}

// pythonFixes finds the judge's fixes where the Python tool stores them: in the evidence, and again as a last paragraph
// of the recommendation.
func pythonFixes(f analyzer.Finding) (recommendation string, fixes []string) {
	evidence, _ := f.Evidence.(map[string]any)
	suggestions, _ := evidence["suggestions"].([]any)
	if len(suggestions) == 0 {
		return f.Recommendation, nil
	}
	for _, suggestion := range suggestions {
		fixes = append(fixes, fmt.Sprint(suggestion))
	}
	recommendation, _, _ = strings.Cut(f.Recommendation, "\n\n**")
	return recommendation, fixes
}

func (c check) anchor(f analyzer.Finding) string {
	return fmt.Sprintf("%sfinding-%s", c.prefix, identity(f.ID, f.Fingerprint))
}

func severityBadge(s rules.Severity) item {
	return item{Tone: severityTone(s), Label: capital(s.String())}
}

// capital turns one of our own ASCII words, such as ready_with_warnings, into a label.
func capital(s string) string {
	first := min(len(s), 1)
	return strings.ToUpper(s[:first]) + strings.ReplaceAll(s[first:], "_", " ")
}
