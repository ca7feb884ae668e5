// Package manual formats the rule reference, which `doctor explain` prints and docs/rules.md holds.
package manual

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/rules"
)

// Formats lists the names that Render takes.
func Formats() []string { return []string{"text", "markdown", "html"} }

// Render explains the rules that an id or dotted prefix selects, or all of them for "".
func Render(selector, format string) ([]byte, error) {
	selected := rules.All()
	if selector != "" {
		var err error
		selected, err = rules.Select(selector)
		if err != nil {
			return nil, err
		}
	}
	m := manual{rules: selected, whole: selector == ""}
	switch strings.ToLower(strings.TrimSpace(format)) {
	case "text":
		return m.text(), nil
	case "markdown":
		return m.markdown(), nil
	case "html":
		return m.html()
	}
	return nil, fmt.Errorf("--format: %q is not one of %s", format, strings.Join(Formats(), ", "))
}

type manual struct {
	rules []rules.Rule
	whole bool
}

const introduction = "Doctor applies all of these rules. Each is shown with its usual severity, and with thresholds " +
	"at their defaults. The keys under Tune are those of `.agentops/agent.yaml`, unless another file is named. " +
	"Any rule can be left out with `--exclude-rules ID`, or waived for a time in `.agentops/waivers.yaml`. " +
	"`agentops doctor explain ID` shows one rule."

// eachCategory yields the categories that have rules, in the order of the report.
func (m manual) eachCategory(yield func(rules.Category, []rules.Rule) bool) {
	for _, category := range rules.Categories() {
		members := slices.DeleteFunc(slices.Clone(m.rules), func(r rules.Rule) bool { return r.Category != category })
		if len(members) > 0 && !yield(category, members) {
			return
		}
	}
}

type paragraph struct{ label, words string }

func paragraphs(rule rules.Rule) []paragraph {
	e := knowledge.Explain(rule.ID)
	return []paragraph{{"Checks", e.Checks}, {"Why", e.Why}, {"Fix", e.Fix}, {"Tune", e.Tune}}
}

// citation returns the rule's place in the WAF, and the page that describes it.
func citation(rule rules.Rule) (place, url string) {
	item := knowledge.Checklist{}.Lookup(rule.ID)
	place = fmt.Sprintf("%s / %s, %s", item.Pillar, item.Area, item.ItemID)
	if item.LandingZone != "" {
		place += "; AI Landing Zone " + item.LandingZone
	}
	return place, item.URL
}

func (m manual) text() []byte {
	const width = 80
	var out bytes.Buffer
	if m.whole {
		fmt.Fprintf(&out, "AgentOps Doctor rules\n\n%s\n\n", text.Wrap(introduction, "", width))
	}
	for category, members := range m.eachCategory {
		if m.whole {
			fmt.Fprintf(&out, "%s\n\n", strings.ToUpper(category.Label()))
		}
		for _, rule := range members {
			fmt.Fprintf(&out, "%s  (%s, %s)\n  %s\n\n", rule.Name(), rule.Severity, rule.Category, rule.Title)
			place, url := citation(rule)
			for _, p := range append(paragraphs(rule), paragraph{"WAF", place + " " + url}) {
				fmt.Fprintf(&out, "  %-8s%s\n", p.label, text.Wrap(p.words, "          ", width))
			}
			out.WriteByte('\n')
		}
	}
	return append(bytes.TrimSpace(out.Bytes()), '\n')
}

func (m manual) markdown() []byte {
	var out bytes.Buffer
	out.WriteString("# Rules\n")
	if m.whole {
		fmt.Fprintf(&out, "\n%s\n\nThis page is the output of `agentops doctor explain --format markdown`.\n",
			introduction)
	}
	for category, members := range m.eachCategory {
		fmt.Fprintf(&out, "\n## %s\n", category.Label())
		for _, rule := range members {
			fmt.Fprintf(&out, "\n### `%s`\n\n%s (%s).\n\n", rule.Name(), rule.Title, rule.Severity)
			for _, p := range paragraphs(rule) {
				fmt.Fprintf(&out, "- **%s:** %s\n", p.label, p.words)
			}
			place, url := citation(rule)
			fmt.Fprintf(&out, "- **WAF:** [%s](%s)\n", place, url)
		}
	}
	return out.Bytes()
}

const pageStart = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>AgentOps Doctor rules</title>
<style>
:root { color-scheme: light dark }
body { font: 1rem/1.55 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 3rem; border-bottom: 1px solid #8886 }
h3 { margin: 2rem 0 0 }
code { font-size: .92em; overflow-wrap: anywhere }
</style>
`

func (m manual) html() ([]byte, error) {
	out := bytes.NewBufferString(pageStart)
	err := goldmark.New().Convert(m.markdown(), out)
	return out.Bytes(), err
}
