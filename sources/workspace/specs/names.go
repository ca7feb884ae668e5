package specs

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
)

// fileName returns a word as a relative path, if it names one file of the repository.
func fileName(typed string) (string, bool) {
	const longest = 300
	if len(typed) > longest || !strings.Contains(typed, ".") || strings.Contains(typed, "://") {
		return "", false
	}
	// What follows a name may be a line, a test or an anchor.
	if end := strings.IndexAny(typed, ":#"); end >= 0 {
		typed = typed[:end]
	}
	name := path.Clean(strings.ReplaceAll(typed, `\`, "/"))
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	// Patterns, placeholders, absolute paths and home folders have other characters.
	if !hasSourceExtension(name) || !fs.ValidPath(name) || strings.Contains(name, "...") ||
		strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("-./", r) }) {
		return "", false
	}
	parts := strings.Split(name, "/")
	folders, file := parts[:len(parts)-1], parts[len(parts)-1]
	switch {
	case file == path.Ext(file):
	case slices.ContainsFunc(folders, hasSourceExtension): // spec.md/plan.md
	case slices.Contains([]string{".com", ".org", ".io", ".net", ".dev", ".ai"}, path.Ext(parts[0])) &&
		parts[0][0] != '.': // a URL with no scheme
	case slices.Contains([]string{
		"Node.js", "Next.js", "Vue.js", "React.js", "Express.js", "Nuxt.js", "Three.js", "Chart.js",
	}, file):
	default:
		return name, true
	}
	return "", false
}

func hasSourceExtension(name string) bool {
	switch path.Ext(name) {
	case ".py", ".md", ".yaml", ".yml", ".jsonl", ".json", ".ts", ".tsx", ".js", ".jsx":
		return true
	}
	return false
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDataset(name string, words []word, i int) bool {
	switch folder, file := path.Split(name); path.Ext(file) {
	case ".jsonl":
		if folder == "" {
			return file != "history.jsonl" && file != "log.jsonl" // which Doctor and its guard write
		}
		return folder == ".agentops/data/" || calls(words, i, "dataset")
	case ".yaml", ".yml":
		return calls(words, i, "dataset")
	}
	return false
}

// isAgent tells an agent's name:version from localhost:8080 and python:3.12.
func isAgent(words []word, i int, configured string) bool {
	name, version, found := strings.Cut(words[i].text, ":")
	if !found || name == "" || name == "localhost" || !unicode.IsLetter(rune(name[0])) ||
		strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) && r != '-' }) {
		return false
	}
	number := strings.TrimPrefix(version, "v")
	if version != "latest" && (number == "" || strings.Trim(number, "0123456789.") != "") {
		return false
	}
	return strings.EqualFold(name, configured) || calls(words, i, "agent")
}

// evaluators returns the class names in a word such as CoherenceEvaluator/FluencyEvaluator.
func evaluators(typed string) []string {
	const suffix = "Evaluator"
	if !strings.Contains(typed, suffix) || strings.Contains(typed, "://") {
		return nil
	}
	names := strings.FieldsFunc(typed, func(r rune) bool { return !isWordRune(r) })
	return slices.DeleteFunc(names, func(name string) bool {
		return name == suffix || !strings.HasSuffix(name, suffix) || name[0] < 'A' || name[0] > 'Z'
	})
}
