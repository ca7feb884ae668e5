package analyzer

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/rules"
)

// Options are the choices of one Doctor run, with the clock and the environment.
type Options struct {
	Workspace    string   // a folder, from the current one
	ConfigFile   string   // from the current folder; empty for the workspace's own
	Results      []string // files or folders, from the current one
	LookbackDays int      // 0 for the config's
	Floor        rules.Severity
	Categories   []rules.Category // empty for all
	ExcludeRules []string

	Eval *EvalCommand // nil to judge the runs that are there
	Pool bool         // the Results are attempts of one run
	// Reports are the files that the caller will write, from the workspace or absolute. They are not the agent's code.
	Reports []string

	// RegressedRuns tells the runs that earlier checks of a workspace called critical. It may be nil.
	RegressedRuns func(workspace fs.FS) func(*evals.Run) bool

	Suites  []string // parts of the names of the only suites that have to run
	Partial bool     // only some cases ran, on purpose

	RequireEval     bool
	Offline         bool
	StrictPreflight bool
	Timeout         time.Duration // for all cloud reads together

	BaseRef           string
	AcceptGateChanges bool

	Provenance bool // hash the files that an evidence pack vouches for
	AllBroken  bool // name every case that broke, and not only the first hundreds
	Trends     TrendScope
	// Dir is the Workspace, held open by the caller so that its runs can be read after the analysis. It may be nil.
	Dir    *files.Dir
	Recall *CloudCheck // stands in for the cloud, which is then not read

	Now       time.Time
	LookupEnv func(name string) (string, bool)
	Progress  func(waitingFor string) // may be nil; told what slow cloud reads wait for, then "" when they are done
}

func (o Options) validate() error {
	for _, selector := range o.ExcludeRules {
		if err := checkSelector(selector); err != nil {
			return fmt.Errorf("--exclude-rules: %w", err)
		}
	}
	if o.AcceptGateChanges && o.BaseRef == "" {
		return errors.New("--accept-gate-changes needs --base-ref, the revision whose gate is being changed")
	}
	return nil
}
