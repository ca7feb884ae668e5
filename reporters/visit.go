package reporters

import (
	"fmt"
	"path"
	"path/filepath"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// subject is what a format describes: one workspace, or all those that --recursive found.
type subject struct {
	visits    []analyzer.WorkspaceResult
	recursive bool
	outputs   Outputs

	appendHistory func() error // does its work once; nil unless the workspace's files are being written
}

func alone(r *analyzer.Result, o Outputs) subject {
	return subject{visits: []analyzer.WorkspaceResult{{Path: ".", Result: r}}, outputs: o}
}

// about says which workspace a message is about, where there are several.
func (s subject) about(visit analyzer.WorkspaceResult, words string) string {
	if s.recursive {
		return visit.Path + ": " + words
	}
	return words
}

// findingsOf is empty for a workspace that could not be judged.
func findingsOf(visit analyzer.WorkspaceResult) []analyzer.Finding {
	if visit.Result == nil {
		return nil
	}
	return visit.Result.Findings
}

// faults says why a visit is incomplete.
func faults(visit analyzer.WorkspaceResult) []string {
	var list []string
	if visit.Err != nil {
		list = append(list, visit.Err.Error())
	}
	if visit.Result != nil {
		for _, source := range summary.FailedSources(visit.Result) {
			list = append(list, fmt.Sprintf("%s (%s): %s", source.Name, source.Status, source.Explanation()))
		}
	}
	return list
}

// inRepository turns a path from the workspace into one from the repository's root, which is how GitHub knows a file.
// It is empty for no file, and for one outside the repository.
func inRepository(visit analyzer.WorkspaceResult, file string) string {
	prefix := visit.Result.RepoPrefix
	if prefix == "." { // outside Git, the folder that was searched stands in for the root
		prefix = visit.Path
	}
	if name := path.Join(prefix, file); file != "" && !path.IsAbs(file) && !filepath.IsAbs(file) && filepath.IsLocal(name) {
		return name
	}
	return ""
}

// withStanding adds why a finding does not gate, if it does not.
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

// isInherited reports whether a finding is not the doing of the pull request that is being judged.
func isInherited(f analyzer.Finding) bool {
	return f.Standing == analyzer.Existing || f.Standing == analyzer.Outside
}

// isReleaseGap reports whether a finding matters only to a release, so that a pull request need not hear of it.
func isReleaseGap(f analyzer.Finding) bool { return f.Origin == rules.FromRelease }
