package analyzer

import (
	"context"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/m365"
	"github.com/agentops/agentops/sources/receipts"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/results/formats"
	"github.com/agentops/agentops/sources/workspace"
)

// collect reads the local sources side by side, then the cloud, which needs their answers, and last groups the runs.
func (a *analysis) collect(ctx context.Context) error {
	signals := a.signals
	a.env = env.Load(a.tree.FS, a.options.LookupEnv)
	var local errgroup.Group
	a.start(&local, sources.ResultsID, func() (sources.Status, error) { return a.readResults(ctx) })
	a.startRepository(ctx, &local, a.tree, signals)
	if err := local.Wait(); err != nil {
		return err
	}
	if err := a.readCloud(ctx); err != nil { // before any eval: a CI job's sign-in lasts only minutes
		return err
	}
	a.recallCloud()
	signals.Gate.Thresholds = signals.Workspace.Project.Thresholds
	if a.base != nil {
		signals.Gate.Thresholds = a.gate.thresholds
	}
	if err := a.makeRun(ctx); err != nil {
		return err
	}
	a.compareRuns()
	a.findHeldBaselines()
	a.readCode(ctx)
	return nil
}

// compareRuns groups the runs into series, and compares each with its baselines.
func (a *analysis) compareRuns() {
	found := a.comparable(a.signals.Evals)
	policy, lookback := a.config.Checks.Rules.Policy(), a.config.Sources.Results.LookbackRuns
	found.Scope.Suites, found.Scope.Partial = a.options.Suites, a.options.Partial
	found.Scope.Pinned = a.signals.Workspace.Project.Agent
	found.Series = evals.Build(found, a.signals.Gate.Thresholds, policy, lookback)
	a.signals.Evals = found
	a.accountForSuites()
}

// comparable prepares runs that were just read to be compared with their baselines.
func (a *analysis) comparable(found evals.Results) evals.Results {
	formats.PairMasked(found.Baselines, found.Runs)
	found.Runs = withDirections(found.Runs, a.heldDirections(found.Baselines))
	return found
}

// startRepository starts the sources that read only a tree, and so can read the base revision's as well.
func (a *analysis) startRepository(
	ctx context.Context, group *errgroup.Group, tree *checkout.Tree, into *sources.Signals,
) {
	a.startInto(group, into, sources.WorkspaceID, func() (status sources.Status, err error) {
		specs := a.config.Checks.Rules.OperationalExcellence.Specs
		request := workspace.Request{
			Tree: tree, Dir: a.dir, Getenv: a.getenv, ReadSpecs: specs.Enabled, SpecDetectors: specs.Detectors,
		}
		if folder, inside := a.dir.Rel(a.config.Sources.Results.Path); inside {
			request.ResultsFolder = folder
		}
		into.Workspace, err = workspace.Read(ctx, request)
		status = sources.Status{State: sources.OK, Detail: "repository files"}
		return status, err
	})
	a.startInto(group, into, sources.M365ID, func() (status sources.Status, _ error) {
		into.M365.Repository, status = m365.ReadPackages(tree)
		return status, nil
	})
	a.startInto(group, into, sources.GuardID, func() (status sources.Status, _ error) {
		request := receipts.Request{Workspace: tree.FS, Committed: tree != a.tree, Dir: a.dir, Now: a.options.Now}
		if a.base != nil {
			request.Base = a.base.FS
		}
		into.Guard, status = receipts.Read(request)
		return status, nil
	})
}

func (a *analysis) resultsRequest() (results.Request, error) {
	request := results.Request{
		Config: a.config.Sources.Results, Dir: a.dir, Tree: a.tree, Now: a.options.Now, Hash: a.options.Provenance,
	}
	for _, path := range a.options.Results {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return request, err
		}
		request.Paths = append(request.Paths, absolute)
	}
	return request, nil
}

func (a *analysis) readResults(ctx context.Context) (sources.Status, error) {
	request, err := a.resultsRequest()
	if err != nil {
		return sources.Status{}, err
	}
	request = a.earlierRuns(request)
	request.Reach = a.reach()
	if a.options.Trends == LongTrends {
		request.Cache = &results.Cache{}
		a.firstRead = request
	}
	baselines := make(chan committed, 1)
	go func() { baselines <- a.gate.baselines() }()
	found, status, err := results.Read(ctx, request)
	committed := <-baselines
	if status.State != sources.Disabled {
		found.Baselines, found.Unreadable = committed.runs, append(found.Unreadable, committed.unreadable...)
	}
	a.signals.Evals = found
	return status, err
}

func (a *analysis) getenv(name string) string { return a.env.Get(name).Value }

func (a *analysis) start(group *errgroup.Group, id sources.ID, read func() (sources.Status, error)) {
	a.startInto(group, a.signals, id, read)
}

// startInto reads a source in the background, and records its status with the time that it took.
func (a *analysis) startInto(
	group *errgroup.Group, into *sources.Signals, id sources.ID, read func() (sources.Status, error),
) {
	group.Go(func() error {
		started := time.Now()
		status, err := read()
		status.Elapsed = time.Since(started)
		a.statusMutex.Lock()
		defer a.statusMutex.Unlock()
		into.Status[id] = status
		return err
	})
}
