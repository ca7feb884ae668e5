package analyzer

import (
	"context"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace"
)

// Evals is a workspace opened for its eval runs alone, by a command that runs no rule.
type Evals struct {
	Dir     *files.Dir
	Tree    *checkout.Tree
	Config  Config
	Project sources.Project

	analysis *analysis
}

// OpenEvals reads a workspace's settings. Of the options it heeds Workspace, ConfigFile, Results and Now.
func OpenEvals(ctx context.Context, options Options) (*Evals, error) {
	dir, err := files.OpenWorkspace(options.Workspace)
	if err != nil {
		return nil, err
	}
	a := &analysis{shared: &shared{}, options: options, dir: dir, signals: &sources.Signals{}}
	e := &Evals{Dir: dir, analysis: a}
	err = a.openTrees(ctx)
	if err == nil {
		err = a.loadGate(ctx)
	}
	if err == nil {
		a.config = a.gate.config
		e.Tree, e.Config = a.tree, a.config
		e.Project, err = workspace.ReadProject(a.tree.FS)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close releases the workspace. The text of its runs' inputs cannot be read after that.
func (e *Evals) Close() {
	e.analysis.close()
	e.Dir.Close()
}
