package evals

import (
	"slices"
	"strings"
)

// rolling follows a series from its oldest run on, and keeps the newest sound runs as a baseline.
//
// A critical regression neither joins them nor pushes one out, or running a bad agent again would turn it green.
type rolling struct {
	*comparer
	committed *Run
	seen      int
	sound     []*view
	previous  *trial
}

// scheduledFrom is how many sound runs make a series count as that of a scheduled job.
const scheduledFrom = 6

// trial sets the series' next run beside its baselines. A run from before the committed baseline is held to it only
// if it is still the newest.
func (r *rolling) trial(run *Run, isNewest bool) *trial {
	var baselines []baseline
	heldToCommitted := r.committed != nil && (isNewest || !predates(run, r.committed))
	if heldToCommitted {
		r.dropWhile(func(earlier *view) bool { return predates(earlier.Run, r.committed) })
	}
	if heldToCommitted && r.committed.Unfinished == "" {
		baselines = append(baselines, baseline{CommittedBaseline, []*view{r.view(r.committed)}})
	}
	r.seen++
	if r.seen >= r.policy.MinRuns {
		baselines = append(baselines, baseline{RollingBaseline, r.sound})
	}
	if !heldToCommitted && r.hasOwnComparison(run) {
		baselines = append(baselines, baseline{InRunBaseline, []*view{r.newView(&Run{Metrics: run.Comparison})}})
	}
	t := r.newTrial(r.view(run), baselines)
	t.mustPass = CheckMustPass(run, r.mustPassBaseline(), r.thresholds, r.policy.Config)
	if len(r.sound) >= scheduledFrom {
		t.follow(r.previous)
	}
	return t
}

func (r *rolling) mustPassBaseline() (runs []*Run) {
	if r.committed != nil {
		return []*Run{r.committed}
	}
	if r.seen >= r.policy.MinRuns {
		for _, earlier := range r.sound {
			runs = append(runs, earlier.Run)
		}
	}
	return runs
}

// pass moves on from a run, which joins the baseline if it is sound and no critical regression.
func (r *rolling) pass(t *trial) {
	run := t.run
	t.follow(nil) // so that it does not keep every earlier run alive
	r.previous = t
	clear(run.matches) // which would keep every earlier run's index alive
	// As part of the only baseline, such a run would free the very cases that it lost.
	freesCases := r.committed == nil && len(t.mustPass.Failed)+len(t.mustPass.Missing) > 0
	if !r.isSound(run.Run) || freesCases || t.reaches(Severe) {
		delete(r.views, run.Run)
		return
	}
	r.sound = append(r.sound, run)
	r.dropWhile(func(*view) bool { return len(r.sound) >= r.lookback })
}

// dropWhile forgets the oldest runs, so that memory follows the window and not the number of runs.
func (r *rolling) dropWhile(isStale func(oldest *view) bool) {
	for len(r.sound) > 0 && isStale(r.sound[0]) {
		delete(r.views, r.sound[0].Run)
		r.sound = r.sound[1:]
	}
}

// isSound lets most rows fail only where a committed baseline vouches for the run, as on a hard benchmark.
func (r *rolling) isSound(run *Run) bool {
	failed := run.Verdict == VerdictFailed && (!run.VerdictFromRows || r.committed == nil)
	return !failed && run.Completeness().Level != Severe
}

// newestTrial walks a whole series.
func (cr *comparer) newestTrial(s *Series) *trial {
	r := rolling{comparer: cr, committed: s.Committed}
	for _, run := range s.Runs[:len(s.Runs)-1] {
		if predates(run, s.Committed) {
			r.seen++
		} else {
			r.pass(r.trial(run, false))
		}
	}
	return r.trial(s.Newest(), true)
}

func predates(run, committed *Run) bool {
	return committed != nil && run.Time.Before(committed.Time)
}

// hasOwnComparison is for a series with no committed baseline. A pipeline may hand one series' file to every eval.
func (cr *comparer) hasOwnComparison(run *Run) bool {
	return len(run.Comparison) > 0 && !slices.ContainsFunc(cr.committed, func(other *Run) bool {
		return strings.HasSuffix(run.ComparedWith, other.File)
	})
}
