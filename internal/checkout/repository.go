package checkout

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/agentops/agentops/internal/files"
)

// Repository is a Git checkout. It remembers Git's answers, so the workspaces inside it should share one.
type Repository struct {
	dir     *files.Dir
	head    func() (string, error)
	shallow func() bool
	edited  func() []string

	mutex     sync.Mutex
	revisions map[string]*revision
	objects   *objects // nil until a revision is opened
}

// Root returns the root of the repository that holds an absolute path, or "".
func Root(path string) string {
	for {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		}
		parent := filepath.Dir(path)
		if parent == path {
			return ""
		}
		path = parent
	}
}

// OpenRepository opens the repository at root. It does not run Git until it has to.
func OpenRepository(ctx context.Context, root string) (*Repository, error) {
	dir, err := files.OpenDir(root)
	if err != nil {
		return nil, err
	}
	r := &Repository{dir: dir, revisions: map[string]*revision{}}
	r.head = sync.OnceValues(func() (string, error) {
		// This is empty before the first commit.
		return r.git(ctx, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--")
	})
	r.shallow = sync.OnceValue(func() bool {
		answer, _ := r.git(ctx, "rev-parse", "--is-shallow-repository")
		return answer == "true"
	})
	r.edited = sync.OnceValue(func() []string { return r.listEdited(ctx) })
	return r, nil
}

// Close ends the Git process that serves revisions.
func (r *Repository) Close() error {
	if r.objects != nil {
		r.objects.close()
	}
	return r.dir.Close()
}

func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	// The settings keep a repository's own config from starting a program or changing the output.
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"--literal-pathspecs", "--no-optional-locks",
		"-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "log.follow=false",
	}, args...)...)
	cmd.Dir = r.dir.Path
	return cmd
}

func (r *Repository) git(ctx context.Context, args ...string) (string, error) {
	out, err := r.command(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.Join(strings.Fields(string(exit.Stderr)), " "))
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

func (r *Repository) at(ctx context.Context, ref string) (*revision, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if known := r.revisions[ref]; known != nil {
		return known, nil
	}
	var err error
	if r.objects == nil {
		r.objects, err = startObjects(r.command(ctx, "cat-file", "--batch"))
		if err != nil {
			return nil, err
		}
	}
	commit, err := r.resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	found := r.revision(commit)
	found.forkPoint = sync.OnceValue(func() *revision {
		if shared, err := r.git(ctx, "merge-base", "HEAD", commit); err == nil && shared != commit {
			return r.revision(shared)
		}
		return nil
	})
	r.revisions[ref] = found
	return found, nil
}

func (r *Repository) revision(commit string) *revision {
	id, _ := hex.DecodeString(commit) // Git wrote it
	return &revision{commit: commit, root: entry{name: ".", id: string(id), mode: fs.ModeDir}, objects: r.objects}
}

// resolve returns the commit that a name stands for. Git lets a tag named origin/main win over that branch, and anyone
// who can push can make one, so a name with two meanings is refused.
func (r *Repository) resolve(ctx context.Context, ref string) (string, error) {
	var said strings.Builder
	cmd := r.command(ctx, "-c", "core.warnAmbiguousRefs=true",
		"rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	cmd.Stderr, cmd.Env = &said, append(cmd.Environ(), "LC_ALL=C")
	commit, err := cmd.Output()
	switch {
	case strings.Contains(said.String(), "' is ambiguous"):
		return "", errors.New("two branches or tags have this name; delete the stray one, " +
			"or write it in full, as in refs/remotes/origin/main")
	case strings.Contains(said.String(), "Needed a single revision"):
		return "", fmt.Errorf("this clone has no such revision; check the name, or run %s", r.howToFetch(ref))
	case err != nil:
		return "", fmt.Errorf("git rev-parse: %s", cmp.Or(strings.TrimSpace(said.String()), err.Error()))
	}
	return strings.TrimSpace(string(commit)), nil
}

func (r *Repository) howToFetch(ref string) string {
	const shortestID = 7
	branch := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/"), "origin/")
	advice := fmt.Sprintf("'git fetch origin %s:refs/remotes/origin/%[1]s' and pass origin/%[1]s", branch)
	isID := len(ref) >= shortestID && strings.Trim(ref, "0123456789abcdef") == ""
	if isID || strings.ContainsAny(ref, "~^@:") {
		advice = "'git fetch origin'"
	}
	if r.shallow() {
		advice += "; this is a shallow clone, so add --unshallow, or in CI check out with fetch-depth: 0"
	}
	return advice
}
