// Package gitfiles reads .gitignore and .gitmodules, from any file tree and without running Git.
package gitfiles

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/agentops/agentops/internal/files"
)

// Ignore is a repository's ignore files, each read when it is first needed. It is not safe for concurrent use.
type Ignore struct {
	repo     fs.FS
	prefix   string
	byFolder map[string][]rule
}

// NewIgnore returns the rules of repo, for paths from its folder prefix.
func NewIgnore(repo fs.FS, prefix string) *Ignore {
	return &Ignore{repo: repo, prefix: prefix, byFolder: map[string][]rule{}}
}

// Ignored reports whether Git ignores a file. The file need not exist.
func (r *Ignore) Ignored(file string) (bool, error) { return r.ignored(file, false) }

// IgnoredFolder reports whether Git ignores a folder as a whole.
func (r *Ignore) IgnoredFolder(folder string) (bool, error) { return r.ignored(folder, true) }

func (r *Ignore) ignored(file string, isFolder bool) (bool, error) {
	names := strings.Split(path.Join(r.prefix, file), "/")
	var levels [][]rule
	// Git never looks inside an ignored folder, so each one on the way is asked about first.
	for depth := range names {
		rules, err := r.of(path.Join(names[:depth]...))
		if err != nil {
			return false, err
		}
		levels = append(levels, rules)
		if ignores(levels, names[:depth+1], isFolder || depth+1 < len(names)) {
			return true, nil
		}
	}
	return false, nil
}

// ignores lets the last matching line of the deepest file decide.
func ignores(levels [][]rule, names []string, isFolder bool) bool {
	for depth, rules := range slices.Backward(levels) {
		for _, rule := range slices.Backward(rules) {
			if (isFolder || !rule.foldersOnly) && matches(rule.segments, names[depth:]) {
				return !rule.negated
			}
		}
	}
	return false
}

func (r *Ignore) of(folder string) ([]rule, error) {
	if rules, known := r.byFolder[folder]; known {
		return rules, nil
	}
	var text []byte
	if folder == "" {
		text, _ = files.Read(r.repo, ".git/info/exclude") // a revision has none, and a worktree's is out of reach
	}
	// Not ReadText: Git does not understand the UTF-16 that PowerShell writes, so such a file ignores nothing.
	own, err := files.Read(r.repo, path.Join(folder, ".gitignore"))
	if err != nil && !files.Absent(err) {
		return nil, err
	}
	r.byFolder[folder] = append(parse(string(text)), parse(string(own))...)
	return r.byFolder[folder], nil
}

type rule struct {
	segments             []segment
	negated, foldersOnly bool
}

// segment matches one name. Nil stands for "**": any number of names.
type segment func(name string) bool

func parse(text string) []rule {
	var rules []rule
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line = strings.TrimSuffix(line, "\r")
		trimmed := strings.TrimRight(line, " ")
		if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
			trimmed += " "
		}
		if trimmed != "" && trimmed[0] != '#' {
			rules = append(rules, parseRule(trimmed))
		}
	}
	return rules
}

func parseRule(line string) (r rule) {
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.foldersOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		r.segments = []segment{nil, glob(line)}
		return r
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(line, "/"), "/") {
		if len(part) < 2 || strings.Trim(part, "*") != "" {
			r.segments = append(r.segments, glob(part))
		} else {
			r.segments = append(r.segments, nil)
		}
	}
	if r.segments[len(r.segments)-1] == nil { // a final "**" is what a folder holds, not the folder
		r.segments = append(r.segments, glob("*"))
	}
	return r
}

func glob(text string) segment {
	if !strings.ContainsAny(text, `*?[\`) {
		return func(name string) bool { return name == text }
	}
	// path.Match is far quicker than a regular expression, but lacks [!a], [[:digit:]] and []a].
	if _, err := path.Match(text, ""); err == nil && !strings.Contains(text, "[!") && !strings.Contains(text, "[:") {
		return func(name string) bool {
			matched, _ := path.Match(text, name)
			return matched
		}
	}
	expression, err := pattern.Regexp(text, pattern.EntireString)
	compiled, compileErr := regexp.Compile(expression)
	if err != nil || compileErr != nil {
		return func(string) bool { return false } // as in Git
	}
	return compiled.MatchString
}

// matches goes back only to the latest "**", so that no pattern can make it slow.
func matches(segments []segment, names []string) bool {
	s, n, star, resume := 0, 0, -1, 0
	for n < len(names) {
		switch {
		case s < len(segments) && segments[s] == nil:
			star, resume = s, n
			s++
		case s < len(segments) && segments[s](names[n]):
			s, n = s+1, n+1
		case star >= 0:
			resume++
			s, n = star+1, resume
		default:
			return false
		}
	}
	return s == len(segments)
}
