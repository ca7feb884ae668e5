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
)

// unreadableRuns reports the broken files that are in the window, or may be. The runs are oldest first.
func unreadableRuns(newestFirst, inWindow []*file, runs []*evals.Run, lookback int) (problems []evals.UnreadableRun) {
	broken := only(newestFirst, func(f *file) bool { return f.err != nil })
	if len(broken) == 0 {
		return nil
	}
	all := evals.Group(evals.Results{Runs: runs})
	for _, f := range slices.Backward(broken) {
		problem := f.unreadable()
		problem.MayBeNewest = len(runs) == 0 || f.mayBeNewest(all, runs[len(runs)-1].Time)
		if problem.MayBeNewest || f.isNamed || slices.Contains(inWindow, f) || !f.placed && f.mayBeInWindow(all, lookback) {
			problems = append(problems, problem)
		}
	}
	return problems
}

// mayBeNewest reports whether a broken file might hold a run that should have been judged.
func (f *file) mayBeNewest(all []*evals.Series, newest time.Time) bool {
	switch {
	case f.placed:
		return newest.Sub(f.time) <= evals.RetiredAfter && !slices.ContainsFunc(all, func(s *evals.Series) bool {
			return evals.Key(s.Newest()) == evals.Key(f.runs[0]) && s.Newest().Time.After(f.time)
		})
	case f.isLatest && f.timeFrom != "", f.isNamed && f.timeFrom == fromModified: // nothing shows that it is stale
		return true
	case errors.Is(f.err, errNotRun) && !f.mustBeRun() && f.timeFrom != fromName: // sound JSON that was put there by mistake
		return false
	}
	return slices.ContainsFunc(all, func(s *evals.Series) bool { return s.Current && !f.latestPossible().Before(s.Newest().Time) })
}

// mayBeInWindow is for a file that could belong to any series that is still being run.
func (f *file) mayBeInWindow(all []*evals.Series, lookback int) bool {
	return slices.ContainsFunc(all, func(s *evals.Series) bool {
		return s.Current && (len(s.Runs) < lookback || !f.time.Before(s.Runs[len(s.Runs)-lookback].Time))
	})
}

// latestPossible allows for a name that gives only the day.
func (f *file) latestPossible() time.Time {
	if f.timeFrom == fromName && f.time.Equal(f.time.Truncate(day)) {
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
		reason += "; expected " + knownFormats
	}
	return evals.UnreadableRun{At: sources.Location{File: f.shown, Line: f.line}, Reason: reason}
}
