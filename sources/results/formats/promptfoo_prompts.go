package formats

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// promptfooPrompt is one prompt on one provider. Its metrics are sums.
type promptfooPrompt struct {
	Raw      string `json:"raw"`
	Label    string `json:"label"`
	Display  string `json:"display"` // the label's former name
	Provider string `json:"provider"`
	Rendered string `json:"-"` // for the first row, in a file that lists no prompts
	Metrics  struct {
		Sums    map[string]float64 `json:"namedScores"`
		Counts  map[string]float64 `json:"namedScoresCount"`
		Weights map[string]float64 `json:"namedScoreWeights"`
	} `json:"metrics"`
}

// template is the prompt before its variables are filled in. Rows have it only as a label that promptfoo made up.
func (p promptfooPrompt) template() string {
	if p.Raw == "" && strings.Contains(p.Label, "{{") {
		return p.Label
	}
	return p.Raw
}

// promptfooNames knows a prompt by the user's label, else by its position, since its text is what is under test.
func promptfooNames(prompts []promptfooPrompt) []string {
	names, positions, taken := make([]string, len(prompts)), map[string]int{}, map[string]bool{}
	for i, p := range prompts {
		label, provider := publicName(p.userLabel()), publicName(p.Provider)
		positions[provider]++
		names[i] = fmt.Sprintf("prompt %q on %s", label, provider)
		if label == "" || taken[names[i]] {
			names[i] = fmt.Sprintf("prompt %d on %s", positions[provider], provider)
		}
		taken[names[i]] = true
	}
	return names
}

// userLabel is empty for a label that promptfoo made up: the prompt's text, or "<file>: <text>".
// For a file of several prompts it puts the user's label before those.
func (p promptfooPrompt) userLabel() string {
	label := strings.TrimSpace(cmp.Or(p.Label, p.Display))
	text := strings.TrimSpace(cmp.Or(p.Raw, p.Rendered))
	if label == text {
		return ""
	}
	parts := strings.SplitN(label, ": ", 3)
	extensions := strings.Fields(".txt .md .j2 .json .jsonl .yaml .yml .csv .js .cjs .mjs .ts .py .sh")
	fileAt := slices.IndexFunc(parts[:min(len(parts), 2)], func(part string) bool {
		extension, _, _ := strings.Cut(path.Ext(part), ":") // a function's name may follow
		return slices.Contains(extensions, extension)
	})
	if fileAt >= 0 {
		return strings.Join(parts[:fileAt], "")
	}
	for _, separator := range []string{": ", " - "} {
		label = strings.TrimSuffix(label, separator+text)
	}
	if strings.Contains(label, "{{") { // the text itself, in a file that was told to leave prompts out
		return ""
	}
	return label
}
