package analyzer

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/workspace"
)

// markers are a project's own files. Doctor's reports alone do not make a workspace.
func markers() []string {
	return []string{workspace.ProjectFile, ConfigFile, results.DefaultConfig().Path, results.BaselineFolder}
}

// WorkspaceFolders returns the folders that a recursive run would check, as far as they can be listed.
func WorkspaceFolders(root string) []string {
	workspaces, _ := findWorkspaces(os.DirFS(root))
	var folders []string
	for _, w := range workspaces {
		folders = append(folders, filepath.Join(root, w.Path))
	}
	return folders
}

// findWorkspaces returns the folders that hold a marker. One that cannot be listed may hide a workspace, so it is
// returned with its error.
func findWorkspaces(root fs.FS) ([]WorkspaceResult, error) {
	var workspaces []WorkspaceResult
	markers, seen := markers(), map[string]bool{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil && name != "." {
			workspaces = append(workspaces, WorkspaceResult{Path: name, Err: err})
			return fs.SkipDir
		} else if err != nil {
			return err
		}
		folder, marker := path.Split(name)
		if path.Base(folder) == ".agentops" {
			folder, marker = path.Dir(path.Clean(folder)), ".agentops/"+marker
		}
		folder = path.Clean(folder)
		if slices.Contains(markers, marker) && !seen[folder] {
			seen[folder] = true
			workspaces = append(workspaces, WorkspaceResult{Path: folder})
		}
		if entry.IsDir() && checkout.IsBulk(name) {
			return fs.SkipDir
		}
		return nil
	})
	return workspaces, err
}

// goneWorkspaces returns the workspaces of the base that the change removes or moves, and so takes out of
// the gate. They have no folder to hold reports.
func (s *shared) goneWorkspaces(
	ctx context.Context, options Options, present []WorkspaceResult,
) ([]WorkspaceResult, error) {
	if options.BaseRef == "" {
		return nil, nil
	}
	dir, err := files.OpenDir(options.Workspace)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if checkout.Root(dir.Path) == "" { // a folder of repositories
		return nil, nil
	}
	a := &analysis{shared: s, options: options, dir: dir, gate: &gate{}}
	if err := a.openTrees(ctx); err != nil {
		return nil, err
	}
	gone, err := findWorkspaces(a.base.FS)
	if err != nil && !files.Absent(err) {
		return nil, fmt.Errorf("cannot search %s at %s: %w", options.Workspace, options.BaseRef, err)
	}
	gone = slices.DeleteFunc(gone, func(old WorkspaceResult) bool {
		if slices.ContainsFunc(present, func(v WorkspaceResult) bool { return v.Path == old.Path }) {
			return true
		}
		fork := a.base.ForkPoint() // the branch may just be older than the workspace
		existed := func(marker string) bool { return files.Exists(fork.FS, path.Join(old.Path, marker)) }
		return fork != nil && !slices.ContainsFunc(markers(), existed)
	})
	for i := range gone {
		gone[i].Result = a.checkGone(ctx, gone[i].Path)
	}
	return gone, nil
}

func (a *analysis) checkGone(ctx context.Context, folder string) *Result {
	a.signals = &sources.Signals{Gate: sources.Gate{Base: a.describeBase()}}
	a.signals.Gate.Base.WorkspaceGone = true
	result := &Result{
		GeneratedAt: a.options.Now, Workspace: a.dir.Abs(folder), RepoPrefix: path.Join(a.tree.Prefix, folder),
		Options: a.options, Signals: a.signals,
	}
	gateChanged, _ := rules.Select("opex.gate_changed")
	a.runRules(ctx, gateChanged, knowledge.Checklist{}, result)
	return result
}
