package specs

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentops/agentops/sources"
)

func FuzzExtract(f *testing.F) {
	f.Add("# Checklist\r\n\n- [ ] a\n> 1. [x] Add [it](src/a.py:1)\n>    <!-- b\n> --> `c.jsonl`\n\n" +
		"The agent is `a:1`\n---\n| AEvaluator |\n\n[x]: d/e.md")
	f.Fuzz(func(t *testing.T, text string) {
		spec := sources.Spec{Format: agentsMD, File: "AGENTS.md"}
		if extract(&spec, text, "support") != nil {
			return
		}
		lines := strings.Split(text, "\n")
		if (spec.OpenTasks > 0) != (spec.FirstOpen.Line > 0) || spec.FirstOpen.Line > len(lines) {
			t.Errorf("%d open tasks, the first at %v", spec.OpenTasks, spec.FirstOpen)
		}
		for _, mention := range slices.Concat(spec.Orphans.Value, spec.MissingDatasets.Value) {
			if mention.At.Line < 1 || mention.At.Line > len(lines) {
				t.Errorf("%+v is outside the file", mention)
			}
		}
		for _, mention := range slices.Concat(spec.Evaluators, spec.Agents) {
			if !strings.Contains(lines[mention.At.Line-1], mention.Text) {
				t.Errorf("%+v is not on its line", mention)
			}
		}
	})
}
