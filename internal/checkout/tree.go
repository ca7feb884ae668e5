// Package checkout gives sources a workspace's file tree, from the disk or from a Git revision.
package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/internal/files"
)

// Tree is a workspace and the repository around it.
type Tree struct {
	FS     fs.FS  // the workspace
	Repo   fs.FS  // the repository's root, for workflows and ignore files; FS itself outside a repository
	Prefix string // the workspace's slash path inside Repo; "." at its root
	Name   string // of the workspace's folder

	// Walk visits the workspace's files, without dependencies, caches and eval results. It goes on past a folder that
	// cannot be read, and returns why.
	Walk func(visit func(name string)) error

	repository *Repository // nil outside Git
	revision   *revision   // nil for the disk
}

// FromFS is a tree with no repository around it.
func FromFS(fsys fs.FS) *Tree {
	return &Tree{FS: fsys, Repo: fsys, Prefix: ".", Name: "workspace", Walk: walker(fsys)}
}

// Open returns the tree of a folder on disk. The repository may be nil.
func Open(dir *files.Dir, repository *Repository) *Tree {
	tree := FromFS(dir.FS())
	// A walk follows no link, so it needs no confinement, which would cost a system call for each entry.
	tree.Name, tree.Walk = filepath.Base(dir.Path), walker(os.DirFS(dir.Path))
	if repository != nil {
		tree.repository, tree.Repo = repository, repository.dir.FS()
		tree.Prefix, _ = repository.dir.Rel(dir.Path)
	}
	return tree
}

// Place returns where a path from the current folder is in the repository, and false if it is outside. Links are
// followed as far as the repository and no further: those inside it are a change's own, and must not choose what it is
// held to.
func (t *Tree) Place(typed string) (string, bool) {
	if current, err := os.Getwd(); err == nil && !filepath.IsAbs(typed) {
		typed = current + "/" + typed // not cleaned, since ".." may come after a link
	}
	parts := strings.Split(filepath.ToSlash(typed), "/")
	for i := 0; i < len(parts) && t.repository != nil; i++ {
		resolved, err := filepath.EvalSymlinks(strings.Join(parts[:i+1], "/") + "/")
		entrance, inside := t.repository.dir.Rel(resolved)
		if name := path.Join(entrance, path.Join(parts[i+1:]...)); err == nil && inside && fs.ValidPath(name) {
			return name, true
		}
	}
	return "", false
}

// At returns the workspace at a revision. Nothing on disk changes. The folder is the workspace as the user named it,
// which counts if links have since led that name elsewhere.
func (t *Tree) At(ctx context.Context, ref, folder string) (*Tree, error) {
	if t.repository == nil {
		return nil, errors.New("the workspace is not in a Git repository; check it out with Git, history included")
	}
	revision, err := t.repository.at(ctx, ref)
	if err != nil {
		return nil, err
	}
	folder, err = filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	then := *t
	if named, inside := t.Place(folder); inside {
		if _, prefix, err := revision.find(named); err == nil {
			then.Prefix = prefix
		}
	}
	return then.in(revision), nil
}

// ForkPoint returns a tree from At as it was when the checked-out branch left it. It is nil if the branch has all of
// that revision, or the clone lacks the commits to tell.
func (t *Tree) ForkPoint() *Tree {
	if earlier := t.revision.forkPoint(); earlier != nil {
		return t.in(earlier)
	}
	return nil
}

func (t *Tree) in(revision *revision) *Tree {
	then := *t
	then.FS, _ = fs.Sub(revision, t.Prefix) // a prefix is a valid path
	then.Repo, then.Walk, then.revision = revision, walker(then.FS), revision
	return &then
}

// Commit is the tree's revision, or the commit that is checked out. It is empty outside Git.
func (t *Tree) Commit() string {
	switch {
	case t.revision != nil:
		return t.revision.commit
	case t.repository != nil:
		commit, _ := t.repository.head() // CommitError has the reason
		return commit
	}
	return ""
}

// CommitError says why a repository's commit is unknown, as when Git refuses a checkout that another user owns.
func (t *Tree) CommitError() error {
	if t.repository == nil {
		return nil
	}
	_, err := t.repository.head()
	return err
}

// FromRepo turns a path from the repository's root into one from the workspace.
func (t *Tree) FromRepo(name string) string {
	rel, err := filepath.Rel(t.Prefix, name)
	if err != nil {
		return name
	}
	return filepath.ToSlash(rel)
}

// LastChange is when a file last changed.
type LastChange struct {
	Time      time.Time
	Committed bool // false if Time is the file's modification time
}

// errShallow means that commit times say nothing, because the clone lacks older commits.
var errShallow = errors.New("this is a shallow clone, which has no commit times; " +
	"fetch the full history (fetch-depth: 0)")

// LastChanged dates files of the workspace by their last commit, or by modification time if they are untracked or
// edited. With an error, as in a shallow clone, the modification times are still returned.
func (t *Tree) LastChanged(ctx context.Context, names []string) (map[string]LastChange, error) {
	var committed map[string]time.Time
	var err error
	if t.repository != nil {
		inRepo := make([]string, len(names))
		for i, name := range names {
			inRepo[i] = path.Join(t.Prefix, name)
		}
		committed, err = t.repository.commitTimes(ctx, t.revision, inRepo)
	}
	changes := make(map[string]LastChange, len(names))
	for _, name := range names {
		if when, ok := committed[path.Join(t.Prefix, name)]; ok {
			changes[name] = LastChange{Time: when, Committed: true}
		} else if info, err := fs.Stat(t.FS, name); err == nil {
			changes[name] = LastChange{Time: info.ModTime()}
		}
	}
	return changes, err
}

// IsBulk reports whether a folder holds dependencies, caches or eval results, and so none of the project's own files.
func IsBulk(folder string) bool {
	bulk := []string{".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".tox", ".terraform"}
	parent, name := path.Split(folder)
	isState := strings.HasSuffix(parent, ".agentops/") && (name == "results" || name == "cache")
	return isState || slices.Contains(bulk, name)
}

func walker(fsys fs.FS) func(visit func(string)) error {
	return func(visit func(string)) error {
		var unread error
		err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case files.Absent(err):
			case err != nil:
				unread = err
			case !entry.IsDir():
				visit(name)
			case IsBulk(name):
				return fs.SkipDir
			}
			return nil
		})
		return errors.Join(err, unread)
	}
}
