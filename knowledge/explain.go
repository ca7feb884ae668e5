package knowledge

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
)

// Explanation is a rule in words. Its text is plain, apart from `code` in backticks.
type Explanation struct{ Checks, Why, Fix, Tune string }

//go:embed explanations/*.md
var explanationFiles embed.FS

// Explain returns the explanation of the rule with this id.
func Explain(ruleID string) Explanation { return explanations()[ruleID] }

// Each file has a "## id" section for each rule, with one labelled paragraph for each field.
var explanations = sync.OnceValue(func() map[string]Explanation {
	all := map[string]Explanation{}
	names, _ := fs.Glob(explanationFiles, "explanations/*.md")
	for _, name := range names {
		data, _ := explanationFiles.ReadFile(name) // embedded, so it cannot fail
		for _, section := range strings.Split("\n"+strings.ReplaceAll(string(data), "\r", ""), "\n## ")[1:] {
			id, body, _ := strings.Cut(section, "\n")
			paragraphs := map[string]string{}
			for paragraph := range strings.SplitSeq(body, "\n\n") {
				label, words, _ := strings.Cut(strings.Join(strings.Fields(paragraph), " "), ": ")
				paragraphs[label] = words
			}
			all[strings.TrimSpace(id)] = Explanation{
				paragraphs["Checks"], paragraphs["Why"], paragraphs["Fix"], paragraphs["Tune"],
			}
		}
	}
	return all
})
