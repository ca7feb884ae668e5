// Package results reads eval runs and committed baselines, from whichever runner wrote them.
package results

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results/columns"
	"github.com/agentops/agentops/sources/results/formats"
)

// BaselineFolder holds the committed baselines.
const BaselineFolder = ".agentops/baseline"

// Config is sources.results_history in agent.yaml.
type Config struct {
	Enabled      bool   `yaml:"enabled"`
	Path         string `yaml:"path"`
	LookbackRuns int    `yaml:"lookback_runs" min:"2"`

	Columns columns.Config `yaml:"columns"`
}

// DefaultConfig is what an empty agent.yaml means.
func DefaultConfig() Config {
	return Config{Enabled: true, Path: ".agentops/results", LookbackRuns: 10}
}

// Request says which runs to read.
type Request struct {
	Config Config
	Dir    *files.Dir
	Tree   *checkout.Tree
	Paths  []string // from --results: absolute files or folders, read in place of Config.Path
	Now    time.Time
	Hash   bool // fill in Run.SHA256
	Reach  Reach
	Cache  *Cache
}

// Read returns the local runs, with no baselines or series yet. An error is bad usage; a bad file is in the results.
func Read(ctx context.Context, request Request) (evals.Results, sources.Status, error) {
	if !request.Config.Enabled && len(request.Paths) == 0 {
		return evals.Results{}, sources.Status{State: sources.Disabled, Detail: "switched off in agent.yaml"}, nil
	}
	found, all, err := request.find()
	if err != nil && len(request.Paths) > 0 {
		return all, sources.Status{}, fmt.Errorf("--results: %w", err)
	}
	if err != nil {
		return all, unusableFolder(err), nil
	}
	found = request.withStoredRuns(found)
	for _, f := range only(found, func(f *file) bool { return f.isNamed }) {
		all.Scope.Named = append(all.Scope.Named, f.shown)
	}
	all.Runs, all.Unreadable = request.read(ctx, found)
	return all, sources.Status{State: sources.OK, Detail: describe(all.Runs)}, ctx.Err()
}

func describe(runs []*evals.Run) string {
	detail := text.Count(len(runs), "run")
	if len(runs) > 0 && runs[len(runs)-1].TimeFrom != "" {
		detail += "; the newest is dated by its " + runs[len(runs)-1].TimeFrom
	}
	return detail
}

func unusableFolder(err error) sources.Status {
	return sources.Status{
		State: sources.Failed, Detail: err.Error(),
		NextStep: "Make sources.results_history.path a readable folder inside the workspace, or an absolute path.",
	}
}

func (r Request) read(ctx context.Context, found []*file) (runs []*evals.Run, unreadable []evals.UnreadableRun) {
	var sums hashes
	if r.Hash {
		sums = newHashes(found)
	}
	if len(found) == 1 { // a lone file may have to be parsed in full to be placed
		sums.start(found[0])
	}
	all := r.Cache.heads(func() []*file { return readHeads(ctx, r.Tree, found, r.Now) })
	if i := slices.IndexFunc(all, func(f *file) bool { return f.err == nil && f.likelyOriginal(all) == nil }); i >= 0 {
		sums.start(all[i])
	}
	inWindow := r.readWindow(ctx, all)
	readable := only(inWindow, func(f *file) bool { return f.whole })
	for _, f := range slices.Backward(readable) {
		f.markDoubtfulDate(r.Now)
		runs = append(runs, f.labelled()...)
	}
	if r.Dir != nil {
		formats.LabelFromDatasets(r.Dir.FS(), r.Cache.news(runs))
	}
	sums.fill(readable, runs)
	return runs, unreadableRuns(all, inWindow, runs, r.Config.LookbackRuns)
}

// find returns the files that may be runs, and what the results say of the results folder.
func (r Request) find() ([]*file, evals.Results, error) {
	found, all, err := r.findFiles()
	for _, f := range found {
		f.columns = &r.Config.Columns
	}
	return found, all, err
}

func (r Request) findFiles() (found []*file, all evals.Results, err error) {
	folder, err := r.configuredFolder()
	if len(r.Paths) == 0 {
		if err == nil {
			found, all.RunFolders, err = folder.find()
		}
		if err == nil {
			all.Folder = folder.shown
		} else if files.Absent(err) { // no eval has been run yet
			err = nil
		}
		return found, all, err
	}
	for _, given := range r.Paths {
		start, err := anywhere(r.Dir, given)
		if err != nil {
			return nil, all, err
		}
		more, runFolders, err := start.find()
		if err != nil {
			return nil, all, err
		}
		found = append(found, more...)
		if start.shown == folder.shown {
			all.Folder, all.RunFolders = folder.shown, runFolders
		}
	}
	return found, all, nil
}

func (r Request) configuredFolder() (place, error) {
	switch {
	case r.Dir == nil:
		return place{}, fs.ErrNotExist
	case filepath.IsAbs(r.Config.Path):
		return anywhere(r.Dir, r.Config.Path)
	}
	return inWorkspace(r.Dir, r.Config.Path)
}

// ReadBaselines returns the runs committed in BaselineFolder of a workspace, on disk or at a revision.
func ReadBaselines(ctx context.Context, tree *checkout.Tree, now time.Time) ([]*evals.Run, []evals.UnreadableRun) {
	own, folders, err := place{fsys: tree.FS, name: BaselineFolder, shown: BaselineFolder, confined: tree.FS}.list()
	if err != nil && !files.Absent(err) {
		folder := file{place: place{name: BaselineFolder, shown: BaselineFolder}, err: err}
		problem := folder.unreadable()
		problem.IsBaseline = true
		return nil, []evals.UnreadableRun{problem}
	}
	misplaced := slices.DeleteFunc(folders, func(p place) bool { return p.base() != formats.RunFile })
	found := candidates(append(own, misplaced...), "")
	for _, f := range found {
		if f.id == formats.RunFile {
			f.id = path.Base(BaselineFolder)
		}
	}
	all := readHeads(ctx, tree, found, now)
	readFully(all, nil)
	var runs []*evals.Run
	var unreadable []evals.UnreadableRun
	for _, f := range slices.Backward(all) {
		if f.err == nil {
			runs = append(runs, f.labelled()...)
			continue
		}
		problem := f.unreadable()
		problem.IsBaseline = true
		unreadable = append(unreadable, problem)
	}
	return runs, unreadable
}
