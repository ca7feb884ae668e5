package foundry

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/azure"
)

const (
	// mostLookbacks bounds the search for the sound runs behind a stretch of regressions.
	mostLookbacks = 10
	// oldAfter is how long before the newest run a suite has fallen out of use. Only its last run is read then.
	oldAfter = 30 * 24 * time.Hour
)

// RunsRequest says which cloud runs are wanted. The functions may be nil.
type RunsRequest struct {
	Target   evals.Target // if given, it leaves out all other agents
	Lookback int          // the runs of each suite
	// Regressed reports whether Doctor has called a run a critical regression. It then takes no place in the lookback.
	Regressed func(run *evals.Run) bool
	// WasBetter reports whether an earlier run is so much better than the recent ones that they may all be regressions.
	WasBetter func(earlier *evals.Run, recent []*evals.Run) bool
}

// Runs returns the newest cloud runs of each suite, oldest first. Their rows cost a request for each hundred, so it
// first guesses which runs are of one suite. The guess only chooses what is read: evals.Group makes the series.
func (p *Project) Runs(ctx context.Context, request RunsRequest) ([]*evals.Run, error) {
	if !p.hasEvaluations {
		return nil, nil
	}
	limit := mostLookbacks * request.Lookback
	suites, err := p.listRuns(ctx, request.Target, limit)
	if err != nil || len(suites) == 0 {
		return nil, err
	}
	slices.SortStableFunc(suites, func(a, b []listedRun) int { return b[0].Time.Compare(a[0].Time) })
	if len(suites) > request.Lookback {
		suites = p.joinLoneRuns(ctx, suites)
	}
	reader := suiteReader{Project: p, RunsRequest: request, old: suites[0][0].Time.Add(-oldAfter)}
	reads, ctx := errgroup.WithContext(ctx)
	for i, suite := range suites {
		reads.Go(func() (err error) {
			suites[i], err = reader.read(ctx, suite[:min(len(suite), limit)])
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	listed := slices.Concat(suites...)
	slices.SortStableFunc(listed, func(a, b listedRun) int { return b.Time.Compare(a.Time) })
	runs := withoutRetriedCrashes(listed)
	slices.Reverse(runs) // runs of the same second keep the service's order
	return runs, nil
}

// evaluation is an agent and what it is measured by.
type evaluation struct{ agent, criteria string }

func (r listedRun) evaluation() evaluation { return evaluation{r.Target.Name, r.criteria} }

// joinLoneRuns is for Microsoft's runner, which creates an eval for every run. It takes the runs of one evaluation
// that begin with the same input for one suite.
func (p *Project) joinLoneRuns(ctx context.Context, groups [][]listedRun) (suites [][]listedRun) {
	firstInputs := make([]string, len(groups))
	var reads sync.WaitGroup
	for i, runs := range groups {
		if len(runs) == 1 {
			reads.Go(func() { firstInputs[i] = p.firstInput(ctx, runs[0]) })
		}
	}
	reads.Wait()

	type suiteKey struct {
		evaluation
		firstInput string
	}
	places := map[suiteKey]int{}
	for i, runs := range groups {
		key := suiteKey{runs[0].evaluation(), firstInputs[i]}
		if place, seen := places[key]; seen && key.firstInput != "" {
			suites[place] = append(suites[place], runs[0])
			continue
		}
		places[key] = len(suites)
		suites = append(suites, runs)
	}
	return suites
}

// withoutRetriedCrashes takes runs newest first. One that died before its first row has no cases to join a series by,
// and would go on blocking after its rerun.
func withoutRetriedCrashes(listed []listedRun) (runs []*evals.Run) {
	ranAgain := map[evaluation]bool{}
	for _, run := range listed {
		if run.Rows.Len() > 0 || !ranAgain[run.evaluation()] {
			runs = append(runs, run.Run)
		}
		ranAgain[run.evaluation()] = true
	}
	return runs
}

// suiteReader reads the rows of the runs that count.
type suiteReader struct {
	*Project
	RunsRequest
	old time.Time
}

// read takes and returns the runs of a suite, newest first.
func (r suiteReader) read(ctx context.Context, suite []listedRun) ([]listedRun, error) {
	depth := r.depth(suite)
	recent, err := r.readAll(ctx, suite[:depth])
	if err != nil || depth == len(suite) || r.WasBetter == nil || suite[0].Time.Before(r.old) {
		return recent, err
	}
	// A listing has no scores, so two samples have to tell whether all the recent runs are regressions.
	var scored []*evals.Run
	for _, run := range recent {
		if len(run.Metrics) > 0 {
			scored = append(scored, run.Run)
		}
	}
	last := len(suite) - 1
	for _, position := range slices.Compact([]int{min(depth+2*r.Lookback, last), last}) {
		sample, err := r.readAll(ctx, suite[position:position+1])
		if err != nil {
			return nil, err
		}
		if len(sample) > 0 && r.WasBetter(sample[0].Run, scored) {
			return r.readAll(ctx, suite[:min(position+r.Lookback, len(suite))])
		}
	}
	return recent, nil
}

// depth is the lookback, counted from the last run of the pinned version if that is an earlier one.
func (r suiteReader) depth(suite []listedRun) int {
	if suite[0].Time.Before(r.old) {
		return 1
	}
	depth := max(0, slices.IndexFunc(suite, func(run listedRun) bool { return r.Target.Pins(run.Target) }))
	for left := r.Lookback; left > 0 && depth < len(suite); depth++ {
		if r.Regressed == nil || !r.Regressed(suite[depth].Run) {
			left--
		}
	}
	return depth
}

// readAll leaves out an old run whose rows are gone, which must not keep the new ones from being checked.
func (r suiteReader) readAll(ctx context.Context, runs []listedRun) ([]listedRun, error) {
	runs = slices.Clone(runs)
	reads, ctx := errgroup.WithContext(ctx)
	for i, run := range runs {
		if run.Rows.Len() > 0 {
			continue
		}
		reads.Go(func() error {
			err := r.readRows(ctx, run)
			if azure.As(err).Cause == azure.NotFound && run.Time.Before(r.old) {
				runs[i].Run = nil
				return nil
			}
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(runs, func(run listedRun) bool { return run.Run == nil }), nil
}
