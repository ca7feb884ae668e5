package cockpit

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/guard/inspect"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/workspace"
)

// project is the workspace being served. Every request looks whether its files have changed, and only then are they
// read again.
type project struct {
	dir *files.Dir
	now func() time.Time

	journal memo[*journal]
	runs    memo[*runSet]
	listing memo[*listing]
	guard   memo[*guardFolder]
}

// memo keeps the newest value of something that is slow to make.
type memo[T any] struct {
	mutex sync.Mutex
	stamp string
	value func() T
}

// at returns the value for a stamp. It is made on first use, and once, however many wait for it.
func (m *memo[T]) at(stamp string, load func() T) func() T {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.stamp != stamp {
		m.stamp, m.value = stamp, sync.OnceValue(load)
	}
	return m.value
}

// snapshot is the project as one request sees it.
type snapshot struct {
	stamp     string
	now       time.Time
	workspace fs.FS
	journal   func() *journal
	runs      func() *runSet
	listing   func() *listing
	guard     func() *guardFolder
}

func (p *project) snapshot(ctx context.Context) snapshot {
	ctx = context.WithoutCancel(ctx) // what is read serves later requests too
	s := snapshot{now: p.now(), workspace: p.dir.FS()}
	checks := stampOf(s.workspace, history.File)
	s.journal = p.journal.at(checks, func() *journal { return readJournal(s.workspace, nil) })
	go s.journal() // beside the runs

	runs := stampOf(s.workspace, analyzer.ConfigFile, analyzer.WaiversFile, workspace.ProjectFile, results.BaselineFolder)
	in := p.settings(ctx, s.now)
	defer in.close()
	runs += strconv.FormatUint(results.Stamp(in.request), 36)
	s.runs = p.runs.at(runs, func() *runSet { return readRuns(ctx, p.settings(ctx, s.now)) })
	s.listing = p.listing.at(runs, func() *listing { return listRuns(ctx, p.settings(ctx, s.now)) })

	receipts := stampOf(s.workspace, inspect.Dir)
	s.guard = p.guard.at(receipts, func() *guardFolder { return readGuard(s.workspace) })
	s.stamp = checks + runs + receipts
	return s
}

// warmUp reads and draws the slow parts of the first two pages while the browser opens. Requests report its errors.
func (p *project) warmUp(ctx context.Context) {
	s := p.snapshot(ctx)
	go templates()
	_, _ = s.runs().charts()
	s.journal()
	_, _ = s.listing().options()
}

// settings say how to read and weigh the runs. If a file is broken they are the defaults, so that the runs still show.
type settings struct {
	config  analyzer.Config
	project sources.Project
	request results.Request
	err     error
	close   func()
}

func (p *project) settings(ctx context.Context, now time.Time) settings {
	in := settings{config: analyzer.DefaultConfig(), close: func() {}}
	tree := checkout.Open(p.dir, nil)
	evals, err := analyzer.OpenEvals(ctx, analyzer.Options{Workspace: p.dir.Path, Now: now})
	if in.err = err; err == nil {
		in.config, in.project, in.close, tree = evals.Config, evals.Project, evals.Close, evals.Tree
	}
	// Rows are read long after close, so they go through the folder that stays open.
	in.request = results.Request{Config: in.config.Sources.Results, Dir: p.dir, Tree: tree, Now: now}
	return in
}

// stampOf changes when a file, or any in a folder, is added, removed or written.
func stampOf(fsys fs.FS, names ...string) string {
	hash := xxhash.New()
	for _, root := range names {
		_ = fs.WalkDir(fsys, root, func(name string, _ fs.DirEntry, _ error) error { // what cannot be read has no stamp
			if info, err := fs.Stat(fsys, name); err == nil {
				fmt.Fprintln(hash, name, info.Size(), info.Mode(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}

func (p *project) name() string { return filepath.Base(p.dir.Path) }
