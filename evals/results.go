package evals

import (
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/text"
)

// Results is the eval runs that Doctor read.
type Results struct {
	Runs       []*Run // a run for each file and series, oldest first: as many as comparing the newest takes
	Baselines  []*Run // committed in .agentops/baseline/
	Unreadable []UnreadableRun
	Folder     string // where local runs are kept; empty if it does not exist
	RunFolders int    // its subfolders, without latest/
	Scope      Scope

	Series []*Series
	Suites []Suite // what was judged and what was not: see Account
}

// Scope is what a check was told to be about.
type Scope struct {
	Suites  []string // from --suite: parts of the names of the only suites that have to run
	Partial bool     // only some cases ran, on purpose
	Named   []string // the files that --results names
	Pinned  Target   // the agent of agentops.yaml
}

// Includes reports whether a suite has to run.
func (s Scope) Includes(suite Suite) bool {
	return len(s.Suites) == 0 || slices.ContainsFunc(s.Suites, suite.Matches)
}

// UnreadableRun is a file that should hold a run and does not.
type UnreadableRun struct {
	At          text.Location
	Reason      string
	MayBeNewest bool // of its series
	IsBaseline  bool
}

// Current returns the series whose newest run counts.
func (r *Results) Current() []*Series {
	return slices.DeleteFunc(slices.Clone(r.Series), func(s *Series) bool { return !s.Current })
}

// FromAnotherRunner reports whether there are runs, and none is of the runner that reads agentops.yaml.
func (r *Results) FromAnotherRunner() bool {
	runs := slices.Concat(r.Runs, r.Baselines)
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(run *Run) bool {
		return run.File == "" || strings.HasPrefix(run.Runner, "agentops") || strings.HasPrefix(run.Runner, "azd")
	})
}
