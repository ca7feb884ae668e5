// Package workspace reads what the repository says about the agent, keeping line numbers.
package workspace

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace/detect"
	"github.com/agentops/agentops/sources/workspace/gitfiles"
	"github.com/agentops/agentops/sources/workspace/specs"
	"github.com/agentops/agentops/sources/workspace/workflows"
)

// Request says what to read.
type Request struct {
	Tree          *checkout.Tree
	Dir           *files.Dir               // only to place absolute paths: files are read from Tree
	Getenv        func(name string) string // gives nothing for a variable that a pipeline left unexpanded
	ResultsFolder string                   // a slash path from the workspace; empty if runs are kept elsewhere
	ReadSpecs     bool
	SpecDetectors []string // empty means all
}

// Read fails only on a broken agentops.yaml. Any other part that cannot be read says so itself.
func Read(ctx context.Context, request Request) (sources.Workspace, error) {
	tree := request.Tree
	config, err := readConfig(tree.FS)
	if err != nil {
		return sources.Workspace{}, err
	}
	w := sources.Workspace{Path: request.Dir.Path, Project: config.project(), ResultsFolder: request.ResultsFolder}
	ignore := gitfiles.NewIgnore(tree.Repo, tree.Prefix)

	var ci sync.WaitGroup
	ci.Go(func() {
		w.CI = workflows.Read(tree)
		w.LandingZone = readLandingZone(request, w.CI, w.Project.Present)
	})
	if request.ResultsFolder != "" {
		w.ResultsIgnored = resultsIgnored(tree.FS, ignore, request.ResultsFolder)
	}
	w.UsesAzure = detect.UsesAzure(tree.FS, w.Project.Agent, request.Getenv)
	w.DataFiles = list(tree.FS, ".agentops/data", ".jsonl")
	w.Datasets = readDefinitions(tree.FS, ".agentops/datasets")
	w.Bundles = readDefinitions(tree.FS, ".agentops/bundles")
	w.Traces = readTraces(tree.FS)
	w.OfficialEval = readOfficialEval(tree.FS)
	w.Governance = readGovernance(request, config)
	w.Identity = readIdentity(request, config)
	if request.ReadSpecs {
		w.Specs = specs.Read(ctx, specs.Request{
			Tree: tree, Ignore: ignore, Detectors: request.SpecDetectors,
			Agent:      evaluatedAgent(tree.FS, w.Project),
			Datasets:   datasetNames(w.Project, w.DataFiles, w.Datasets),
			Evaluators: func() sources.Read[[]string] { return declaredEvaluators(tree.FS, w.Project, w.Bundles) },
		})
	}
	ci.Wait()
	return w, nil
}

// resultsIgnored asks about the last run in the folder and about latest/. Where there is none, as in a Git revision,
// it asks about a run that might come.
func resultsIgnored(fsys fs.FS, ignore *gitfiles.Ignore, folder string) sources.Read[bool] {
	entries, _ := fs.ReadDir(fsys, folder) // the results source reports on the folder itself
	var runs []string
	for _, entry := range entries {
		if entry.IsDir() {
			runs = append(runs, path.Join(folder, entry.Name(), "results.json"))
		} else if hasExtension(entry.Name(), ".json", ".eval") {
			runs = append(runs, path.Join(folder, entry.Name()))
		}
	}
	if len(runs) == 0 {
		runs = []string{path.Join(folder, "latest/results.json")}
	}
	for _, run := range runs[max(0, len(runs)-2):] {
		if ignored, err := ignore.Ignored(run); err != nil || !ignored {
			return sources.Read[bool]{Unread: reason(err)}
		}
	}
	return sources.Read[bool]{Value: true}
}

// list returns the paths of the files of a folder, in name order.
func list(fsys fs.FS, folder string, extensions ...string) sources.Read[[]string] {
	entries, err := fs.ReadDir(fsys, folder)
	read := sources.Read[[]string]{Unread: reason(err)}
	for _, entry := range entries {
		if !entry.IsDir() && hasExtension(entry.Name(), extensions...) {
			read.Value = append(read.Value, path.Join(folder, entry.Name()))
		}
	}
	return read
}

// hasExtension reports whether a name has one of the extensions, if any are given.
func hasExtension(name string, extensions ...string) bool {
	return len(extensions) == 0 || slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// reason is why something could not be read. Its absence is an answer, and so no reason.
func reason(err error) string {
	if err == nil || files.Absent(err) {
		return ""
	}
	return err.Error()
}

// slashPath cleans a path that may have been typed on Windows.
func slashPath(typed string) string {
	typed = strings.TrimSpace(typed)
	if typed == "" || strings.Contains(typed, "://") {
		return typed
	}
	return path.Clean(strings.ReplaceAll(typed, `\`, "/"))
}
