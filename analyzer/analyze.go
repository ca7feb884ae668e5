// Package analyzer runs one analysis: it loads the settings, reads the sources, runs the rules, applies exclusions
// and waivers, weighs the findings, and returns one Result.
package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/codedigest"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/results"
)

// Analyze checks one workspace. An error means bad usage or a broken settings file; a source that fails is part of
// the result.
func Analyze(ctx context.Context, options Options) (*Result, error) {
	var s shared
	defer s.close()
	return s.analyze(ctx, options)
}

// shared is what the workspaces of one process have in common.
type shared struct {
	mutex        sync.Mutex
	repositories map[string]*checkout.Repository
	codes        map[string]func() (*codedigest.Code, error) // by root
	azure        *azure.Session
	oneEval      sync.Mutex // evals would share ports, rate limits and the terminal
}

// analysis is one workspace on its way to a Result.
type analysis struct {
	*shared
	options Options
	dir     *files.Dir
	tree    *checkout.Tree
	base    *checkout.Tree // nil without --base-ref
	gate    *gate          // the one in force
	ownGate *gate          // the change's, if that is not in force
	config  Config         // the gate's
	env     *env.Env
	signals *sources.Signals
	code    func() (*codedigest.Code, error) // read once, and not before an eval has ended

	firstRead   results.Request // of the runs; kept for LongTrends
	recalled    []sources.ID    // see Result
	statusMutex sync.Mutex
}

func (s *shared) analyze(ctx context.Context, options Options) (*Result, error) {
	started := time.Now()
	if err := options.validate(); err != nil {
		return nil, err
	}
	options.Offline = options.Offline || options.Recall != nil
	dir := options.Dir
	if dir == nil {
		opened, err := files.OpenWorkspace(options.Workspace)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		dir = opened
	}
	signals := &sources.Signals{Status: map[sources.ID]sources.Status{}}
	a := &analysis{shared: s, options: options, dir: dir, signals: signals}
	if err := a.openTrees(ctx); err != nil {
		return nil, err
	}
	codedigest.NoteReports(a.dir, a.options.Reports)
	a.code = sync.OnceValues(func() (*codedigest.Code, error) { return a.digestCode(ctx) })
	a.startProvenance()
	if err := a.loadGate(ctx); err != nil {
		return nil, err
	}
	a.config = a.gate.config
	a.config.LookbackDays = cmp.Or(options.LookbackDays, a.config.LookbackDays)
	checklist, err := knowledge.LoadChecklist(a.tree.FS)
	if err != nil {
		return nil, err
	}
	if err := a.collect(ctx); err != nil {
		return nil, err
	}
	result := &Result{
		GeneratedAt: a.options.Now, Workspace: dir.Path, RepoPrefix: a.tree.Prefix,
		Options: options, Config: a.config, Signals: a.signals, Recalled: a.recalled,
	}
	a.runRules(ctx, rules.All(), checklist, result)
	current, failingCases := a.describeRuns()
	a.diagnose(ctx, result, failingCases)
	result.Runs = current
	reword(result.Findings, result.Waived, result.Excluded)
	result.Readiness = DecideReadiness(result)
	result.ResultsPaths, result.ConfigFile = a.givenPaths()
	if options.Trends != NoTrends {
		result.Trends, err = a.trends(ctx, result)
		if err != nil {
			return nil, err
		}
	}
	if options.Provenance {
		if err := a.recordProvenance(result); err != nil {
			return nil, err
		}
	}
	result.Duration = time.Since(started)
	return result, nil
}

// givenPaths says where flags had the runs and the settings read from. A run that Doctor made or pooled is in the
// results folder, wherever its attempts were.
func (a *analysis) givenPaths() (results []string, config string) {
	if a.options.ConfigFile != "" {
		config = a.gate.configFile
	}
	if a.options.Eval != nil || a.options.Pool {
		return nil, config
	}
	request, _ := a.resultsRequest() // the runs were read with it
	for _, name := range request.Paths {
		if relative, inside := a.dir.Rel(name); inside {
			name = relative
		}
		results = append(results, name)
	}
	return results, config
}

func (a *analysis) openTrees(ctx context.Context) error {
	repository, err := a.repository(ctx, checkout.Root(a.dir.Path))
	if err != nil {
		return err
	}
	a.tree = checkout.Open(a.dir, repository)
	if ref := a.options.BaseRef; ref != "" {
		a.base, err = a.tree.At(ctx, ref, a.options.Workspace)
		if err != nil {
			return fmt.Errorf("--base-ref %s: %w", ref, err)
		}
	}
	return nil
}

// repository returns the repository at root, or nil for none.
func (s *shared) repository(ctx context.Context, root string) (*checkout.Repository, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if root == "" || s.repositories[root] != nil {
		return s.repositories[root], nil
	}
	repository, err := checkout.OpenRepository(ctx, root)
	if err != nil {
		return nil, err
	}
	if s.repositories == nil {
		s.repositories = map[string]*checkout.Repository{}
	}
	s.repositories[root] = repository
	return repository, nil
}

func (s *shared) close() {
	for _, repository := range s.repositories {
		repository.Close()
	}
}
