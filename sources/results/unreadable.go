package results

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results/formats"
)

// readableRuns is what the readable runs say of whether a broken file still matters.
type readableRuns struct {
	newest      time.Time
	newestByKey map[string]time.Time
	// sinceWindow is when the lookback of the series that reaches furthest back begins; zero while one has room left.
	sinceWindow time.Time
}

// unreadableRuns reports the broken files that are in the window, or may be. The runs are oldest first.
func unreadableRuns(newestFirst, inWindow []*file, runs []*evals.Run, lookback int) (problems []evals.UnreadableRun) {
	broken := only(newestFirst, func(f *file) bool { return f.err != nil })
	if len(broken) == 0 {
		return nil
	}
	readable := newReadableRuns(runs, lookback)
	for _, f := range slices.Backward(broken) {
		problem := f.unreadable()
		problem.MayBeNewest = f.mayBeNewest(readable)
		mayBeInWindow := !f.placed && !f.time.Before(readable.sinceWindow)
		if problem.MayBeNewest || mayBeInWindow || slices.Contains(inWindow, f) {
			problems = append(problems, problem)
		}
	}
	return problems
}

func newReadableRuns(runs []*evals.Run, lookback int) readableRuns {
	r := readableRuns{newestByKey: map[string]time.Time{}}
	for _, run := range runs {
		if !run.IsAhead { // a clock that is ahead clears nothing
			r.newest, r.newestByKey[evals.Key(run)] = run.Time, run.Time
		}
	}
	r.sinceWindow = r.newest
	for _, s := range evals.Group(evals.Results{Runs: runs}) {
		switch {
		case !s.Current:
		case len(s.Runs) < lookback:
			r.sinceWindow = time.Time{}
		case s.Runs[len(s.Runs)-lookback].Time.Before(r.sinceWindow):
			r.sinceWindow = s.Runs[len(s.Runs)-lookback].Time
		}
	}
	return r
}

// mayBeNewest reports whether a broken file might hold a run that should have been judged.
func (f *file) mayBeNewest(readable readableRuns) bool {
	namesNoDataset := func(run *evals.Run) bool { return run.Dataset == "" }
	switch {
	case f.isNamed:
		return true
	case f.placed && !slices.ContainsFunc(f.runs, namesNoDataset):
		return slices.ContainsFunc(f.runs, func(run *evals.Run) bool {
			return !readable.newestByKey[evals.Key(run)].After(f.time)
		})
	case f.isLatest && f.timeFrom != "": // nothing shows that it is stale
		return true
	case errors.Is(f.err, formats.ErrNotRun) && !f.mustBeRun():
		// Plainly no run. That matters only where its name says that it should be the newest.
		return f.timeFrom == fromName && !f.latestPossible().Before(readable.newest)
	}
	return readable.newest.Sub(f.latestPossible()) <= evals.RetiredAfter
}

// latestPossible allows for a name that gives only the day.
func (f *file) latestPossible() time.Time {
	if f.timeFrom == fromName && isMidnight(f.time) {
		return f.time.Add(day - time.Nanosecond)
	}
	return f.time
}

func (f *file) unreadable() evals.UnreadableRun {
	reason := strings.TrimPrefix(f.err.Error(), f.name+": ")
	switch {
	case files.Absent(f.err):
		reason = "the file is missing"
	case f.format == nil && errors.Is(f.err, jsonscan.ErrInvalid):
		reason += "; expected " + formats.Known
	}
	return evals.UnreadableRun{At: sources.Location{File: f.shown, Line: f.line}, Reason: reason}
}
