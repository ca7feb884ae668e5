package cockpit

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/guard/inspect"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/reporters/html"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources/results"
)

// project is the workspace being served. Every request looks whether its files have changed, and only then are they
// read and analysed again.
type project struct {
	dir     *files.Dir
	options Options

	log      memo[*history.Log]
	analysis memo[*analysis]
	guard    memo[*guardFolder]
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
	now       time.Time
	workspace fs.FS
	log       *history.Log
	analysis  func() *analysis
	guard     func() *guardFolder

	shownFiles string // the stamp of the files that pages show as they are
}

func (p *project) snapshot(ctx context.Context) snapshot {
	ctx = context.WithoutCancel(ctx) // what is read serves later requests too
	s := snapshot{now: p.options.Now(), workspace: p.dir.FS()}
	checks := stampOf(s.workspace, history.File)
	s.log = p.log.at(checks, func() *history.Log { return history.Read(s.workspace) })()
	receipts := stampOf(s.workspace, inspect.Dir)
	s.guard = p.guard.at(receipts, func() *guardFolder { return readGuard(s.workspace) })

	options := p.analysisOptions(s.log, s.now)
	request, release := p.resultsRequest(ctx, options)
	defer release()
	s.shownFiles = fmt.Sprint(checks, receipts, results.Stamp(request))
	all := s.shownFiles + projectStamp(p.dir.Path, s.now)
	s.analysis = p.analysis.at(all, func() *analysis { return p.analyze(ctx, options, s.log) })
	return s
}

// analysisOptions are those of a plain check that opens no connection, with the floor and the paths of the last one.
func (p *project) analysisOptions(log *history.Log, now time.Time) analyzer.Options {
	last := cmp.Or(log.Last, &history.Record{})
	options := analyzer.Options{
		Workspace: p.dir.Path, Dir: p.dir, Results: p.options.Results, Floor: cmp.Or(last.Floor, rules.Critical),
		Recall: log.CloudCheck(), RegressedRuns: history.RegressedRuns, Trends: analyzer.LongTrends,
		Now: now, LookupEnv: p.options.LookupEnv,
	}
	if len(options.Results) == 0 {
		for _, name := range last.ResultsPaths {
			options.Results = append(options.Results, p.dir.Abs(name))
		}
	}
	// The history is a file of the repository, which must not have just any file read and quoted as settings.
	if filepath.IsLocal(last.ConfigFile) {
		options.ConfigFile = p.dir.Abs(last.ConfigFile)
	}
	return options
}

// resultsRequest says where the runs are. If the settings are broken, it goes by the defaults.
func (p *project) resultsRequest(ctx context.Context, options analyzer.Options) (_ results.Request, release func()) {
	request := results.Request{Config: results.DefaultConfig(), Dir: p.dir, Paths: options.Results, Now: options.Now}
	opened, err := analyzer.OpenEvals(ctx, options)
	if err != nil {
		request.Tree = checkout.Open(p.dir, nil)
		return request, func() {}
	}
	request.Config, request.Tree = opened.Config.Sources.Results, opened.Tree
	return request, opened.Close
}

// analysis is the files as they were at one stamp. It has a result, or else an error.
type analysis struct {
	*analyzer.Result
	err     error
	changes *history.Changes
	charts  func() (template.HTML, error)

	runs           *archive
	investigations investigations
}

func (p *project) analyze(ctx context.Context, options analyzer.Options, log *history.Log) *analysis {
	result, err := analyzer.Analyze(ctx, options)
	if err != nil {
		if options.ConfigFile != "" || len(options.Results) > len(p.options.Results) {
			err = fmt.Errorf("%w. The cockpit uses the paths of the last check; 'agentops doctor' replaces them", err)
		}
		return &analysis{err: err}
	}
	runs := newArchive(result.Trends)
	charts := func() (template.HTML, error) { return html.DrawTrends(result.Trends, runs.charted.hrefOf) }
	return &analysis{Result: result, changes: log.LatestChanges(result), charts: sync.OnceValues(charts), runs: runs}
}

// warmUp reads and draws the slow parts of the first page while the browser opens. Requests report its errors.
func (p *project) warmUp(ctx context.Context) { _, _ = p.home(p.snapshot(ctx)) }

func (p *project) name() string { return filepath.Base(p.dir.Path) }
