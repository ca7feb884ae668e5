package evals

import (
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/text"
)

// Results is the eval runs that Doctor read.
type Results struct {
	Runs       []*Run // the newest lookback_runs of each series, oldest first
	Baselines  []*Run // committed in .agentops/baseline/
	Unreadable []UnreadableRun
	Folder     string // where local runs are kept; empty if it does not exist
	RunFolders int    // its subfolders, without latest/
	Series     []*Series
	Scope      Scope
}

// Scope is what a check was asked to cover.
type Scope struct {
	Suites  []string
	Partial bool
}

// UnreadableRun is a file that should hold a run and does not.
type UnreadableRun struct {
	At          text.Location
	Reason      string
	MayBeNewest bool
	IsBaseline  bool
}

// Current returns the series whose newest run is judged.
func (r *Results) Current() []*Series {
	var judged []*Series
	for _, series := range r.Series {
		if series.Current {
			judged = append(judged, series)
		}
	}
	return judged
}

// FromAnotherRunner reports whether there are runs, and none is of the runner that reads agentops.yaml.
func (r *Results) FromAnotherRunner() bool {
	runs := slices.Concat(r.Runs, r.Baselines)
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(run *Run) bool {
		return run.File == "" || strings.HasPrefix(run.Runner, "agentops") || strings.HasPrefix(run.Runner, "azd")
	})
}
