// Package reporters turns an analysis into the bytes of every output. They decide nothing and read nothing. All of
// them redact secrets, and keep users' text as text.
package reporters

import (
	"fmt"
	"path"
	"path/filepath"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// Input is what a format describes: one workspace, or all those that --recursive found.
type Input struct {
	Workspaces []analyzer.WorkspaceResult
	Recursive  bool
	Changes    map[*analyzer.Result]*history.Changes // only for a format that ShowsPast
	Display    Display
}

// Display is what the summary needs to know of the terminal, and of the files that it names.
type Display struct {
	Color   bool
	Width   int // 0 to wrap no line
	Verbose bool

	CurrentFolder string
	Report        string   // this and the other paths are from the workspace, or absolute
	Pack          []string // evidence.json, evidence.md and their signatures; empty for no pack
	Saved         []Format
	InHistory     bool // the check has been added to the history
}

// about says which workspace a message is about, where there are several.
func (in Input) about(w analyzer.WorkspaceResult, words string) string {
	if in.Recursive {
		return w.Path + ": " + words
	}
	return words
}

// findingsOf is empty for a workspace that could not be checked.
func findingsOf(w analyzer.WorkspaceResult) []analyzer.Finding {
	if w.Result == nil {
		return nil
	}
	return w.Result.Findings
}

// faults says why a workspace is incomplete.
func faults(w analyzer.WorkspaceResult) []string {
	var list []string
	if w.Err != nil {
		list = append(list, w.Err.Error())
	}
	if w.Result != nil {
		for _, source := range summary.FailedSources(w.Result) {
			list = append(list, fmt.Sprintf("%s (%s): %s", source.Name, source.Status, source.Explanation()))
		}
	}
	return list
}

// inRepository turns a path from the workspace into one from the repository's root, which is how GitHub knows a file.
// It is empty for no file, and for one outside the repository.
func inRepository(w analyzer.WorkspaceResult, file string) string {
	prefix := w.Result.RepoPrefix
	if prefix == "." { // outside Git, the folder that was searched stands in for the root
		prefix = w.Path
	}
	name := path.Join(prefix, file)
	if file != "" && !path.IsAbs(file) && !filepath.IsAbs(file) && filepath.IsLocal(name) {
		return name
	}
	return ""
}

// withStanding adds why a finding cannot block, if it cannot.
func withStanding(s string, f analyzer.Finding) string {
	if standing := summary.Standing(f); standing != "" {
		return s + " (" + standing + ")"
	}
	return s
}

// message is all that a finding says, apart from its advice.
func message(f analyzer.Finding) string {
	return text.Sentence(withStanding(f.Title, f)) + " " + f.Summary
}

// isInherited reports whether a finding is not the doing of the pull request that is being checked.
func isInherited(f analyzer.Finding) bool {
	return f.Standing == analyzer.Existing || f.Standing == analyzer.Outside
}

// isReleaseGap reports whether a finding matters only to a release, so that a pull request need not hear of it.
func isReleaseGap(f analyzer.Finding) bool { return f.Origin == rules.FromRelease }
