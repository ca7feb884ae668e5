package evals

import (
	"slices"
)

// Build returns the series of a history's runs, each cut to its newest lookbackRuns, with the judged ones assessed.
func Build(results Results, thresholds []Threshold, config Config, lookbackRuns int) []*Series {
	j := newComparer(results, thresholds, config, lookbackRuns)
	all := j.group(results)
	for _, s := range all {
		s.Runs = window(s.Runs, lookbackRuns)
		if s.Current {
			s.Assessment = j.assessNewest(s.Runs, s.Committed)
			ShowInputs(s.Newest(), s.Changes)
		}
	}
	return all
}

// Group returns the series of a history's runs, with their committed baselines, uncut and not assessed.
func Group(results Results) []*Series {
	return newComparer(results, nil, Config{}, 0).group(results)
}

// Trend is a whole series, with each run assessed as it would be if it were the newest.
type Trend struct {
	*Series
	Points []Assessment // one for each of Runs
}

// Trends is Build for charts: it cuts no series and assesses every run. A run from before the committed baseline is
// not held to it, unless it is still the newest.
func Trends(results Results, thresholds []Threshold, config Config, lookbackRuns int) []Trend {
	j := newComparer(results, thresholds, config, lookbackRuns)
	var trends []Trend
	for _, s := range j.group(results) {
		points := make([]Assessment, len(s.Runs))
		for i, run := range s.Runs {
			committed := s.Committed
			if run != s.Newest() && predates(run, committed) {
				committed = nil
			}
			points[i] = j.assessNewest(window(s.Runs[:i+1], lookbackRuns), committed)
			if i >= lookbackRuns {
				delete(j.views, s.Runs[i-lookbackRuns]) // so that memory follows the window, not the history
			}
		}
		if s.Current {
			s.Assessment = points[len(points)-1]
		}
		trends = append(trends, Trend{s, points})
	}
	return trends
}

func window(runs []*Run, size int) []*Run {
	return slices.Clip(runs[max(0, len(runs)-size):])
}

func predates(run, committed *Run) bool {
	return committed != nil && run.Time.Before(committed.Time)
}
