// Package codedigest tells whether the code is still what an eval ran on. The code is the files that Git tracks or
// would add, whatever their line endings, less what Doctor or the eval wrote, and of .agentops/ only the datasets.
package codedigest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
)

// Code is the code around a workspace at one moment: its whole repository or, outside Git, the workspace.
type Code struct {
	workspace *files.Dir
	root      string
	files     []file   // in order
	outputs   []string // the notes of outputs that kept files out
	tracked   map[string]bool
	notesOf   map[string]bool // the workspaces whose notes were read
}

type file struct {
	path    string // from the root
	hash    string
	version files.Version
}

// Read hashes the code. It writes nothing.
func Read(ctx context.Context, workspace *files.Dir) (*Code, error) {
	return (&Code{workspace: workspace, root: rootOf(workspace)}).Reread(ctx)
}

func rootOf(workspace *files.Dir) string {
	return cmp.Or(checkout.Root(workspace.Path), workspace.Path)
}

// Reread returns the code as it is now. It opens only the files that have been written since.
func (c *Code) Reread(ctx context.Context) (*Code, error) {
	listed, err := list(ctx, c.root)
	if err != nil {
		return nil, fmt.Errorf("cannot list the code: %w", err)
	}
	now := &Code{workspace: c.workspace, root: c.root, tracked: listed}
	now.notesOf = workspacesAmong(c.workspace, c.root, listed)
	names, outputs := withoutOutputs(listed, now.readNotes())
	now.outputs = outputs
	now.files, err = c.hashAll(ctx, names)
	if err != nil {
		return nil, fmt.Errorf("cannot read the code: %w", err)
	}
	return now, nil
}

// Stamp describes the code, but for its commit.
func (c *Code) Stamp() evals.Stamp { return c.StampUntil(c) }

// StampUntil describes the code that an eval started on, given the code as it left it.
func (c *Code) StampUntil(after *Code) evals.Stamp {
	written := writtenBetween(c, after)
	for _, name := range after.outputs {
		written = append(written, evals.WrittenFile{Path: name})
	}
	return evals.Stamp{CodeDigest: after.digest(written), Written: written}
}

// Matches reports whether this is the code that a stamp describes.
func (c *Code) Matches(stamp evals.Stamp) bool { return c.digest(stamp.Written) == stamp.CodeDigest }

// digest takes the files as they were before the eval wrote to them. Stored runs hold it, so it must never change.
func (c *Code) digest(written []evals.WrittenFile) string {
	leftOut, restored := map[string]bool{}, map[string]string{}
	for _, w := range written {
		if w.Before == "" {
			leftOut[w.Path] = true
		} else if c.find(w.Path).hash == w.After {
			restored[w.Path] = w.Before
		}
	}
	all := slices.Clone(c.files)
	for name := range restored {
		if c.find(name).hash == "" {
			all = append(all, file{path: name})
		}
	}
	slices.SortFunc(all, func(a, b file) int { return cmp.Compare(a.path, b.path) })
	sum := sha256.New()
	for _, f := range all {
		if within(leftOut, f.path) == "" {
			_, _ = io.WriteString(sum, f.path+"\x00"+cmp.Or(restored[f.path], f.hash)+"\n")
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// find returns the zero value for a file that is not there.
func (c *Code) find(name string) file {
	i, found := slices.BinarySearchFunc(c.files, name, func(f file, name string) int {
		return cmp.Compare(f.path, name)
	})
	if !found {
		return file{}
	}
	return c.files[i]
}

// writtenBetween keeps watch on a file that was there before: the eval cannot be told from a person who edits the agent
// while it runs. An empty file is as good as new, since a shell makes one for a log before the command starts.
func writtenBetween(before, after *Code) (written []evals.WrittenFile) {
	oldFolders := map[string]bool{".": true}
	for _, old := range before.files {
		for folder := path.Dir(old.path); !oldFolders[folder]; folder = path.Dir(folder) {
			oldFolders[folder] = true
		}
		now := after.find(old.path)
		switch {
		case now.hash == old.hash:
		case old.version.Size == 0:
			written = append(written, evals.WrittenFile{Path: old.path})
		default:
			written = append(written, evals.WrittenFile{Path: old.path, Before: old.hash, After: now.hash})
		}
	}
	created := map[string]bool{} // a new folder stands for all that is in it, which may be an install's many files
	for _, now := range after.files {
		if before.find(now.path).hash != "" {
			continue
		}
		name := now.path
		for !oldFolders[path.Dir(name)] {
			name = path.Dir(name)
		}
		created[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(created)) {
		written = append(written, evals.WrittenFile{Path: name})
	}
	return written
}

// within returns the path in a set that is the name or a folder above it, or "".
func within(set map[string]bool, name string) string {
	for ; len(set) > 0 && name != "."; name = path.Dir(name) {
		if set[name] {
			return name
		}
	}
	return ""
}
