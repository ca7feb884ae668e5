package specs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// extract fills in a spec's tasks and what it names. Orphans and MissingDatasets get every candidate.
func extract(spec *sources.Spec, source, agentName string) error {
	hasTasks := spec.Format == agentsMD || path.Base(spec.File) == "tasks.md"
	if !mayName(source) && (!hasTasks || !text.ContainsAny(source, "[ ]", "[x]", "[X]")) {
		return nil
	}
	if err := checkNesting(spec.File, source); err != nil {
		return err
	}
	mention := func(name string, line int) sources.Mention {
		// A copy lets its paragraph go.
		return sources.Mention{Text: strings.Clone(name), At: sources.Location{File: spec.File, Line: line}}
	}
	for _, block := range parseBlocks([]byte(source)) {
		isTask, done := block.task()
		if isTask && !done && hasTasks && (spec.Format != agentsMD || !block.chore) {
			spec.OpenTasks++
			spec.FirstOpen = cmp.Or(spec.FirstOpen, sources.Location{File: spec.File, Line: block.line})
		}
		if !done && !mayName(block.text) {
			continue
		}
		words := block.words()
		delivered := len(words)
		if done && hasTasks {
			delivered = startOfDelivered(words)
		}
		for i, w := range words {
			name, isFile := fileName(w.text)
			switch {
			case isFile && i >= delivered && strings.Contains(name, "/") && !needNotExist(words, i):
				spec.Orphans.Value = append(spec.Orphans.Value, mention(name, w.line))
			case isFile && isDataset(name, words, i):
				spec.MissingDatasets.Value = append(spec.MissingDatasets.Value, mention(name, w.line))
			case isAgent(words, i, agentName):
				spec.Agents = append(spec.Agents, mention(w.text, w.line))
			case !isFile:
				for _, evaluator := range evaluators(w.text) {
					spec.Evaluators = append(spec.Evaluators, mention(evaluator, w.line))
				}
			}
		}
	}
	return nil
}

// mayName is a quick test for an evaluator, a dataset or an agent, which spares most text the rest.
func mayName(s string) bool {
	_, afterColons, _ := strings.Cut(s, ":")
	for part := range strings.SplitSeq(afterColons, ":") {
		if part != "" && strings.IndexByte("0123456789vl", part[0]) >= 0 { // :3, :v3, :latest
			return true
		}
	}
	return text.ContainsAny(s, "Evaluator", ".jsonl") ||
		text.ContainsAny(s, ".yaml", ".yml") && strings.Contains(strings.ToLower(s), "dataset")
}

// startOfDelivered returns the word from which a ticked task's paths must exist. A removal leaves none, and a move only
// those that it leads to.
func startOfDelivered(words []word) int {
	// The verb comes after the box and labels such as T012, [P] and [US1].
	verb := slices.IndexFunc(words, func(w word) bool {
		return len(w.text) > 1 && !strings.ContainsAny(w.text, "0123456789")
	})
	switch {
	case verb < 0:
		return 0
	case words[verb].removes(), slices.ContainsFunc(words, func(w word) bool { return w.text == "SKIPPED" }):
		return len(words)
	case !words[verb].moves():
		return 0
	}
	if to := slices.IndexFunc(words, func(w word) bool { return w.is("to", "into") }); to >= 0 {
		return to
	}
	return len(words)
}

func (w word) removes() bool { return w.is("remove", "removed", "delete", "deleted") }
func (w word) moves() bool   { return w.is("rename", "renamed", "move", "moved") }

// needNotExist knows a path that is to go, one of several choices, or an example.
func needNotExist(words []word, i int) bool {
	return i > 0 && (words[i-1].removes() || words[i-1].moves() || words[i-1].is("or", "e.g", "like")) ||
		i+1 < len(words) && words[i+1].is("or")
}
