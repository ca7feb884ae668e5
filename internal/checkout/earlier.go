package checkout

import (
	"context"
	"path"
	"time"
)

// WhenCommitted returns the workspace as it was in the last commit of one of its files, or nil if Git cannot tell.
func (t *Tree) WhenCommitted(ctx context.Context, name string) *Tree {
	if t.repository == nil || t.repository.shallow() { // there, every file seems to date from the oldest commit
		return nil
	}
	return t.lastCommit(ctx, t.Commit(), "--", path.Join(t.Prefix, name))
}

// AsOf returns the workspace as it was in the last commit before a time, or nil if Git cannot tell.
func (t *Tree) AsOf(ctx context.Context, when time.Time) *Tree {
	if t.repository == nil {
		return nil
	}
	return t.lastCommit(ctx, "--first-parent", "--before="+when.Format(time.RFC3339), t.Commit(), "--")
}

func (t *Tree) lastCommit(ctx context.Context, selection ...string) *Tree {
	commit, err := t.repository.git(ctx, append([]string{"rev-list", "--max-count=1"}, selection...)...)
	if err != nil || commit == "" {
		return nil
	}
	revision, err := t.repository.at(ctx, commit)
	if err != nil {
		return nil
	}
	return t.in(revision)
}
