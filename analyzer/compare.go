package analyzer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/results/formats"
)

// Comparison is two runs side by side, and the diagnosis of the later one.
type Comparison struct {
	evals.Comparison
	Diagnosis *diagnosis.Diagnosis
}

// Compare sets the runs that after names beside those that before names. Two single runs are compared whatever they
// are of; several are matched as series are with their baselines, and the series left over are named.
func (e *Evals) Compare(
	ctx context.Context, before, after string,
) (explained []Comparison, unmatched []string, err error) {
	earlier, errBefore := e.runsAt(ctx, before)
	later, errAfter := e.runsAt(ctx, after)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, nil, err
	}
	formats.PairMasked(earlier, later)
	var comparisons []evals.Comparison
	for _, s := range evals.Assemble(evals.Results{Runs: later, Baselines: earlier}) {
		if len(earlier) == 1 && len(later) == 1 {
			s.Committed = earlier[0]
		}
		if s.Committed == nil {
			unmatched = append(unmatched, s.Label)
		} else {
			comparisons = append(comparisons, evals.Comparison{Before: s.Committed, After: s.Newest()})
		}
	}
	if len(comparisons) == 0 {
		return nil, nil, fmt.Errorf(
			"%s and %s have no agent and dataset in common; name two files of one run each", before, after)
	}
	promptFile := ""
	if after == "latest" { // the file on disk says nothing of an older run
		promptFile = e.Project.PromptFile
	}
	for _, c := range evals.CompareEach(comparisons, e.Project.Thresholds, e.Config.Checks.Rules.Policy()) {
		draft := diagnosis.OfComparison(c)
		fetchDetails(draft.Details)
		explained = append(explained, Comparison{c, draft.Finish(e.analysis.prompts(ctx, draft, promptFile))})
	}
	return explained, unmatched, nil
}

// runsAt reads the newest run of each series at a path, at a name in the results folder, or in "baseline" or "latest".
func (e *Evals) runsAt(ctx context.Context, name string) ([]*evals.Run, error) {
	folder := e.Config.Sources.Results.Path
	if name == "latest" && results.HasStoredRuns(e.newestRuns()) { // a runner's latest/ would be only the last attempt
		return e.latest(ctx)
	}
	places := []string{name, filepath.Join(e.Dir.Abs(folder), name), e.Dir.Abs(name)}
	if name == "baseline" {
		places = append(places, e.Dir.Abs(results.BaselineFolder))
	}
	for _, place := range places {
		if _, err := os.Stat(place); name == "" || files.Absent(err) {
			continue
		}
		absolute, err := filepath.Abs(place)
		if err != nil {
			return nil, err
		}
		request := e.newestRuns()
		request.Hash = true // by which a copy is known when runs are pooled
		runs, err := results.ReadPath(ctx, request, absolute)
		var newest []*evals.Run
		for _, s := range evals.Assemble(evals.Results{Runs: runs, Baselines: e.analysis.gate.baselines().runs}) {
			newest = append(newest, s.Newest())
		}
		return newest, err
	}
	if name == "latest" { // only Microsoft's runner writes a folder of that name
		return e.latest(ctx)
	}
	return nil, fmt.Errorf(
		"there is no run %q; give a results file, its folder, or the name of a run in %s", name, folder)
}

func (e *Evals) latest(ctx context.Context) ([]*evals.Run, error) {
	found, _, err := results.Read(ctx, e.newestRuns())
	if err != nil {
		return nil, err
	}
	return e.newest(found)
}

// newestRuns asks for the newest run of each series in the results folder.
func (e *Evals) newestRuns() results.Request {
	config := e.Config.Sources.Results
	config.Enabled, config.LookbackRuns = true, 1
	return results.Request{Config: config, Dir: e.Dir, Tree: e.Tree, Now: e.analysis.options.Now}
}
