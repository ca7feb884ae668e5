package analyzer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/workspace"
)

// gate is the files that decide how strict Doctor is. A pull request is judged by its base's.
type gate struct {
	configFile string
	config     Config
	lines      yamldoc.Lines
	waivers    []*sources.Waiver
	thresholds []evals.Threshold // read only with --base-ref
	baselines  func() committed
}

type committed struct {
	runs       []*evals.Run
	unreadable []evals.UnreadableRun
}

// loadGate reads the workspace's gate and, with --base-ref, the base's, and picks the one in force.
func (a *analysis) loadGate(ctx context.Context) (err error) {
	a.gate, err = a.readGate(ctx, a.tree)
	if err == nil && a.base != nil {
		err = a.loadBaseGate(ctx)
	}
	a.signals.Gate.Waivers = a.gate.waivers
	return err
}

func (a *analysis) readGate(ctx context.Context, tree *checkout.Tree) (*gate, error) {
	g := &gate{baselines: sync.OnceValue(func() committed { return a.readBaselines(ctx, tree) })}
	var data []byte
	var configErr, waiversErr, projectErr error
	g.configFile, data, configErr = a.readConfigFile(tree)
	if configErr == nil {
		g.config, g.lines, configErr = parseConfig(g.configFile, data)
	}
	g.waivers, waiversErr = readWaivers(tree.FS)
	if a.base != nil {
		var project sources.Project
		project, projectErr = workspace.ReadProject(tree.FS)
		g.thresholds = project.Thresholds
	}
	return g, errors.Join(configErr, waiversErr, projectErr)
}

func (a *analysis) readBaselines(ctx context.Context, tree *checkout.Tree) committed {
	runs, unreadable := results.ReadBaselines(ctx, tree, a.options.Now)
	return committed{runs, unreadable}
}

// readConfigFile returns agent.yaml, or the file that --config names, with its path from the workspace.
func (a *analysis) readConfigFile(tree *checkout.Tree) (name string, data []byte, err error) {
	if a.options.ConfigFile == "" {
		data, err = readOptional(tree.FS, ConfigFile)
		return ConfigFile, data, err
	}
	absolute, err := filepath.Abs(a.options.ConfigFile)
	if err != nil {
		return "", nil, err
	}
	switch inRepo, inside := a.tree.Place(a.options.ConfigFile); {
	case inside && tree != a.tree:
		name = a.tree.FromRepo(inRepo)
		data, err = readOptional(tree.Repo, inRepo)
	case inside:
		name = a.tree.FromRepo(inRepo)
		data, err = files.ReadText(tree.Repo, inRepo)
	default:
		name, inside = a.dir.Rel(absolute)
		if !inside {
			name = filepath.ToSlash(absolute)
		}
		data, err = files.ReadText(os.DirFS(filepath.Dir(absolute)), filepath.Base(absolute))
	}
	if err != nil {
		err = fmt.Errorf("--config %w; the path starts at the current folder", err)
	}
	return name, data, err
}

// readOptional reads a settings file that may be absent, unless it is there under the other YAML extension.
func readOptional(fsys fs.FS, name string) ([]byte, error) {
	data, err := files.ReadText(fsys, name)
	if !files.Absent(err) {
		return data, err
	}
	if stem, ok := strings.CutSuffix(name, ".yaml"); ok && files.Exists(fsys, stem+".yml") {
		return nil, fmt.Errorf("%s.yml: Doctor reads only %s; rename the file", stem, name)
	}
	return nil, nil
}
