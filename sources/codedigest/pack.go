package codedigest

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
)

// For returns the same reading as another workspace of the repository sees it, so that many need only one.
func (c *Code) For(ctx context.Context, workspace *files.Dir) (*Code, error) {
	own := *c
	own.workspace = workspace
	if c.notesOf[workspace.Path] {
		return &own, nil
	}
	return own.Reread(ctx)
}

// FromRoot turns paths from the workspace, or absolute ones, into paths from the code's root. It drops those that are
// no code anyway, and a folder that holds the whole workspace.
func (c *Code) FromRoot(names ...string) (paths []string) {
	for _, name := range names {
		absolute := c.workspace.Abs(name)
		down, _ := filepath.Rel(absolute, c.workspace.Path)
		rel, _ := filepath.Rel(c.root, absolute)
		if filepath.IsLocal(rel) && !filepath.IsLocal(down) && !isState(filepath.ToSlash(rel)+"/") {
			paths = append(paths, filepath.ToSlash(rel))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// WithoutUntracked returns the code less the files at or under some paths from its root, unless Git tracks them.
func (c *Code) WithoutUntracked(paths []string) *Code {
	set := map[string]bool{}
	for _, name := range paths {
		set[name] = true
	}
	less := *c
	less.files = slices.DeleteFunc(slices.Clone(c.files), func(f file) bool {
		return !c.tracked[f.path] && within(set, f.path) != ""
	})
	return &less
}

// StampWithout is Stamp, less some more files that were written.
func (c *Code) StampWithout(written []evals.WrittenFile) evals.Stamp {
	for _, name := range c.outputs {
		if output := (evals.WrittenFile{Path: name}); !slices.Contains(written, output) {
			written = append(written, output)
		}
	}
	return evals.Stamp{CodeDigest: c.digest(written), Written: written}
}

// Uncommitted returns the code that is not as it was committed, given the tracked files that Git says have been edited.
func (c *Code) Uncommitted(edited []string, written []evals.WrittenFile) []string {
	leftOut := map[string]bool{}
	for _, w := range written {
		leftOut[w.Path] = w.Before == ""
	}
	names := slices.Clone(edited)
	for _, f := range c.files {
		if !c.tracked[f.path] {
			names = append(names, f.path)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return isState(name) || within(leftOut, name) != ""
	})
}
