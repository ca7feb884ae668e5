package manual

import (
	"strings"
	"testing"

	"github.com/agentops/agentops/rules"
)

func TestEveryRuleIsExplainedAndCited(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range rules.All() {
		if seen[rule.ID] {
			t.Errorf("%s is listed twice", rule.ID)
		}
		seen[rule.ID] = true
		for _, p := range paragraphs(rule) {
			if p.words == "" {
				t.Errorf("%s has no %s paragraph in knowledge/explanations", rule.ID, p.label)
			}
		}
		if _, url := citation(rule); !strings.HasPrefix(url, "https://learn.microsoft.com/") {
			t.Errorf("%s has no row in knowledge/waf.csv", rule.ID)
		}
	}
}

func TestHTMLLosesNoWords(t *testing.T) {
	page, err := Render("", "html")
	if err != nil || strings.Contains(string(page), "raw HTML omitted") {
		t.Errorf("an explanation has angle brackets outside backticks, or: %v", err)
	}
}
