package analyzer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/sources/workspace"
)

// WorkspaceResult is one workspace of a recursive run. It has a Result, an error, or both if its reports could not be
// written.
type WorkspaceResult struct {
	Path   string // a slash path from the folder that was searched
	Result *Result
	Err    error
}

// Verdict is Incomplete for a workspace that could not be checked or reported.
func (v WorkspaceResult) Verdict() Verdict {
	if v.Err != nil {
		return Incomplete
	}
	return v.Result.Verdict()
}

// Worst is the verdict of several workspaces together.
func Worst(workspaces []WorkspaceResult) Verdict {
	for _, verdict := range []Verdict{Incomplete, Fail} {
		if slices.ContainsFunc(workspaces, func(v WorkspaceResult) bool { return v.Verdict() == verdict }) {
			return verdict
		}
	}
	return Pass
}

// AnalyzeAll checks every workspace under Options.Workspace, side by side. It first calls before with every folder, and
// then after with each result. One that fails does not stop the others.
func AnalyzeAll(
	ctx context.Context, options Options, before func(folder string) error, after func(*Result) error,
) ([]WorkspaceResult, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	var s shared
	defer s.close()
	workspaces, err := findWorkspaces(os.DirFS(options.Workspace))
	if err != nil {
		return nil, fmt.Errorf("cannot search %s: %w; pass an existing folder to --workspace",
			options.Workspace, errors.Unwrap(err))
	}
	for i := range workspaces {
		if w := &workspaces[i]; w.Err == nil {
			w.Err = before(filepath.Join(options.Workspace, w.Path))
		}
	}
	gone, err := s.goneWorkspaces(ctx, options, workspaces)
	if err != nil {
		return nil, err
	}
	if len(workspaces)+len(gone) == 0 {
		return nil, fmt.Errorf("no workspace under %s: no folder has %s or %s; 'agentops init' makes one",
			options.Workspace, workspace.ProjectFile, ConfigFile)
	}
	var group errgroup.Group
	group.SetLimit(4 * runtime.GOMAXPROCS(0)) // more than the cores, since most of the time is spent waiting
	for i := range workspaces {
		w, options := &workspaces[i], options
		options.Workspace = filepath.Join(options.Workspace, w.Path)
		group.Go(func() error {
			if w.Err == nil {
				w.Result, w.Err = s.analyze(ctx, options)
			}
			if w.Err == nil {
				w.Err = after(w.Result)
			}
			return nil
		})
	}
	err = group.Wait()
	return append(workspaces, gone...), err
}
