package diagnosis

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
)

const (
	mostDiffLines   = 100
	longestDiffLine = 400
)

// Prompts is the prompt on either side, not redacted. One that is unknown is empty.
type Prompts struct {
	Before, After string
	File          string // prompt_file, if they come from there and not from the runs
}

func (d *Draft) differences(prompts Prompts) []Difference {
	var found []Difference
	if prompt, differs := promptDifference(prompts); differs {
		found = append(found, prompt)
	}
	add := func(kind DifferenceKind, what, before, after string) {
		if before != "" && after != "" && before != after {
			before, after = bounded(before, longestName), bounded(after, longestName)
			summary := fmt.Sprintf("%s, from %s to %s", what, before, after)
			found = append(found, Difference{Kind: kind, Summary: summary, Before: before, After: after})
		}
	}
	before, after := d.earlier, d.run
	add(Model, "the model", before.Setup.Model, after.Setup.Model)
	add(EvaluatorModel, "the evaluator's model", before.Setup.EvaluatorModel, after.Setup.EvaluatorModel)
	add(AgentVersion, "the agent's version", before.Target.Version, after.Target.Version)

	good, bad := before.Stamp.Commit, after.Stamp.Commit
	// The runs on either side of a drop's start leave fewer commits to search.
	if onset := d.diagnosis.Onset; onset != nil && onset.LastGood != nil {
		good, bad = cmp.Or(onset.LastGood.Commit, good), cmp.Or(onset.FirstBad.Commit, bad)
	}
	if good != "" && bad != "" && good != bad {
		const shortID = 10
		summary := fmt.Sprintf("the code, in commits %.*s..%.*s", shortID, good, shortID, bad)
		found = append(found, Difference{Kind: Commits, Summary: summary, Before: good, After: bad})
	}
	return found
}

func promptDifference(prompts Prompts) (difference Difference, differs bool) {
	if prompts.Before == "" || prompts.After == "" || prompts.Before == prompts.After ||
		redact.IsEnvText(prompts.Before) || redact.IsEnvText(prompts.After) {
		return difference, false
	}
	// Each is redacted whole, since a secret may span lines, and a baseline keeps its prompt so.
	public := func(prompt string) string {
		return strings.TrimSpace(redact.String(strings.ReplaceAll(prompt, "\r\n", "\n"))) + "\n"
	}
	before, after := public(prompts.Before), public(prompts.After)
	difference = Difference{Kind: Prompt, Summary: "the prompt"}
	if prompts.File != "" {
		difference.Summary += " in " + prompts.File
	}
	lines := changedLines(before, after)
	shown := min(len(lines), mostDiffLines)
	difference.Diff, difference.MoreLines = lines[:shown:shown], len(lines)-shown
	return difference, len(lines) > 0
}

// changedLines is the diff of two texts, with no context and no empty lines.
func changedLines(before, after string) (lines []DiffLine) {
	split := func(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == '\n' }) }
	diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 0) // its own edits fit
	for _, hunk := range diff.Hunks {
		var gone, come []string
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Delete:
				gone = append(gone, split(line.Content)...)
			case udiff.Insert:
				come = append(come, split(line.Content)...)
			}
		}
		for i := range min(len(gone), len(come)) {
			gone[i], come[i] = text.ExcerptPair(gone[i], come[i], longestDiffLine)
		}
		for _, line := range gone {
			lines = append(lines, DiffLine{"-", text.Cut(line, longestDiffLine)})
		}
		for _, line := range come {
			lines = append(lines, DiffLine{"+", text.Cut(line, longestDiffLine)})
		}
	}
	return lines
}
