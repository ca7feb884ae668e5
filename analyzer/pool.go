package analyzer

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/results"
)

// poolGiven stores the attempts that --results names as one run for each series, and returns those.
func (a *analysis) poolGiven(ctx context.Context) ([]*evals.Run, error) {
	request, err := a.resultsRequest()
	if err != nil {
		return nil, err
	}
	var attempts [][]*evals.Run
	var madeOf []evals.FileMark
	for _, path := range request.Paths {
		batch, err := results.ReadBatch(ctx, request, path)
		if err != nil {
			return nil, fmt.Errorf("--results: %w", err)
		}
		attempts = append(attempts, a.bySeries(batch.Runs))
		madeOf = append(madeOf, batch.Files...)
	}
	series, err := matchAttempts(a.options.Results, attempts)
	if err != nil {
		return nil, err
	}
	for _, runs := range series {
		slices.SortStableFunc(runs, func(a, b *evals.Run) int { return a.Time.Compare(b.Time) })
	}
	pooled := poolEach(series)
	for _, run := range pooled {
		// Good attempts of another agent would water down the bad ones of this.
		if difference := differenceAmong(run.Parts); difference != "" {
			return nil, fmt.Errorf("cannot pool: %s; give --pool only attempts of the same agent", difference)
		}
		// Nothing shows which code an unstamped attempt ran on.
		if slices.ContainsFunc(run.Parts, func(part *evals.Run) bool { return part.Stamp.CodeDigest == "" }) {
			run.Stamp = evals.Stamp{}
		}
	}
	return a.store(ctx, pooled, madeOf)
}

// bySeries makes one run of each series' files, such as its shards.
func (a *analysis) bySeries(runs []*evals.Run) (pooled []*evals.Run) {
	for _, s := range evals.Group(evals.Results{Runs: runs, Baselines: a.gate.baselines().runs}) {
		for rest := s.Runs; len(rest) > 0; {
			model := sweptModel(rest[0])
			isSame := func(run *evals.Run) bool { return sweptModel(run) == model }
			same := slices.DeleteFunc(slices.Clone(rest), func(run *evals.Run) bool { return !isSame(run) })
			pooled, rest = append(pooled, evals.Pool(same)), slices.DeleteFunc(rest, isSame)
		}
	}
	return pooled
}

// sweptModel is the model of a run that names no agent. One eval may try several, which are then of one series, and
// must not water each other down.
func sweptModel(run *evals.Run) string {
	if run.Target.Raw != "" {
		return ""
	}
	return run.Setup.Model
}

func poolEach(series [][]*evals.Run) []*evals.Run {
	pooled := make([]*evals.Run, len(series))
	for i, runs := range series {
		pooled[i] = evals.Pool(runs)
	}
	return pooled
}

// matchAttempts returns the runs of each series. Every attempt must have every series, and a case of the first's.
func matchAttempts(names []string, attempts [][]*evals.Run) (series [][]*evals.Run, err error) {
	for i, attempt := range attempts {
		series = addAttempt(series, attempt)
		for _, runs := range series {
			has, lacks, run := names[0], names[i], runs[0]
			if slices.Contains(attempt, run) {
				has, lacks = lacks, has
			}
			if len(runs) == i+1 && sharesCase(run, runs[i]) {
				continue
			}
			why := fmt.Sprintf("%s has no run of the series %s, as %s has", lacks, seriesName(run), has)
			if len(runs) == i+1 || slices.ContainsFunc(series, func(other []*evals.Run) bool {
				return other[0] != run && evals.Key(other[0]) == evals.Key(run)
			}) {
				why = "they have no case in common; if they are shards of one suite, name a folder that holds both"
			}
			return nil, fmt.Errorf("cannot pool %s with %s: %s", names[i], names[0], why)
		}
	}
	return series, nil
}

// addAttempt puts each run of an attempt with the earlier ones of its series, or else starts a series.
func addAttempt(series [][]*evals.Run, attempt []*evals.Run) [][]*evals.Run {
	unmatched := map[string][]int{}
	for i, runs := range series {
		key := evals.Key(runs[0])
		unmatched[key] = append(unmatched[key], i)
	}
	for _, run := range attempt {
		key := evals.Key(run)
		candidates := unmatched[key]
		fits := func(i int) bool { return run.Dataset != "" || sharesCase(series[i][0], run) }
		match := slices.IndexFunc(candidates, func(i int) bool {
			return sweptModel(series[i][0]) == sweptModel(run) && fits(i)
		})
		if match < 0 {
			match = slices.IndexFunc(candidates, fits)
		}
		if match < 0 {
			series = append(series, []*evals.Run{run})
			continue
		}
		series[candidates[match]] = append(series[candidates[match]], run)
		unmatched[key] = slices.Delete(candidates, match, match+1)
	}
	return series
}

// sharesCase also holds for two runs that name no case at all.
func sharesCase(a, b *evals.Run) bool {
	if a == b {
		return true
	}
	known := map[uint64]bool{}
	for _, hash := range slices.Concat(a.Rows.Input, a.Rows.ID) {
		known[hash] = true
	}
	delete(known, 0)
	theirs := slices.DeleteFunc(slices.Concat(b.Rows.Input, b.Rows.ID), func(hash uint64) bool { return hash == 0 })
	return len(known)+len(theirs) == 0 || slices.ContainsFunc(theirs, func(hash uint64) bool { return known[hash] })
}

func seriesName(run *evals.Run) string {
	return evals.Group(evals.Results{Runs: []*evals.Run{run}})[0].Name
}

// differenceAmong names two runs that are known to be of different set-ups, or is empty.
func differenceAmong(runs []*evals.Run) string {
	for i, first := range runs {
		for _, second := range runs[i+1:] {
			if what := evals.SetupDifference(first, second); what != "" {
				return fmt.Sprintf("%s and %s are of different %s", first.File, second.File, what)
			}
		}
	}
	return ""
}
