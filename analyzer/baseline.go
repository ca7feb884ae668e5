package analyzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/results/formats"
)

// Acceptance says which runs are to be baselines. With neither names nor a command, they are those of the newest file.
type Acceptance struct {
	Names   []string     // attempts of the same series
	Eval    *EvalCommand // makes the attempts
	Answers *bool        // nil to do as each series' present baseline does
}

// Accepted is what Accept wrote.
type Accepted struct {
	Baselines []NewBaseline
	Untouched []*evals.Series // the other current series
	Covered   []CoveredBaseline
}

// CoveredBaseline is an earlier baseline whose cases a new one has, as after a swap of model.
type CoveredBaseline struct {
	Series string
	Path   string // from the current folder
}

// NewBaseline is a run that has become its series' committed baseline.
type NewBaseline struct {
	Series string
	File   string
	// Moves goes from the earlier baseline to the run. Its Before is nil if there was none.
	Moves   evals.Comparison
	Metrics []BaselineMetric
	Notes   []string
}

// BaselineMetric is a metric of a new baseline, and the direction that Doctor takes for it.
type BaselineMetric struct {
	Name          string
	Value         float64
	LowerIsBetter bool
	By            evals.DirectionSource
}

// Accept makes runs the baselines of their series. With an error, it may still have written those of other series.
func (e *Evals) Accept(ctx context.Context, acceptance Acceptance) (Accepted, error) {
	chosen, others, err := e.choose(ctx, acceptance)
	if err != nil {
		return Accepted{}, err
	}
	// Which file is whose must not change from here to the last write.
	unlock, err := e.Dir.Lock(ctx)
	if err != nil {
		return Accepted{}, err
	}
	defer unlock()
	present := e.analysis.readBaselines(ctx, e.Tree)
	formats.PairMasked(present.runs, chosen)
	places := newBaselineFiles(e.Dir, present)
	isChosen := map[*evals.Run]bool{}
	for _, run := range chosen {
		isChosen[run] = true
	}

	var accepted Accepted
	var refusals []error
	for _, s := range evals.Group(evals.Results{Runs: slices.Concat(others, chosen), Baselines: present.runs}) {
		i := slices.IndexFunc(s.Runs, func(run *evals.Run) bool { return isChosen[run] })
		if i < 0 {
			if s.Current {
				accepted.Untouched = append(accepted.Untouched, s)
			}
			continue
		}
		run := s.Runs[i]
		run.KeepsAnswers = s.Committed != nil && s.Committed.KeepsAnswers
		if acceptance.Answers != nil {
			run.KeepsAnswers = *acceptance.Answers
		}
		baseline, err := e.acceptRun(ctx, s, run, places)
		if err != nil {
			refusals = append(refusals, fmt.Errorf("%s cannot be the baseline of %s: %w", run.File, s.Label, err))
			continue
		}
		accepted.Baselines = append(accepted.Baselines, baseline)
	}
	accepted.Covered = e.covered(accepted, places)
	return accepted, errors.Join(refusals...)
}

// covered leaves out the baseline of an agent that has run since, as the other models of a matrix have.
func (e *Evals) covered(accepted Accepted, places *baselineFiles) (covered []CoveredBaseline) {
	var now evals.Results
	var acceptedAt time.Time
	for _, baseline := range accepted.Baselines {
		run := baseline.Moves.After
		now.Series = append(now.Series, &evals.Series{Label: baseline.Series, Runs: []*evals.Run{run}, Current: true})
		acceptedAt = run.Time
	}
	inUse := map[*evals.Run]bool{}
	for _, s := range accepted.Untouched {
		inUse[s.Committed] = inUse[s.Committed] || !s.Borrowed && !s.Newest().Time.Before(acceptedAt)
	}
	now.Baselines = slices.DeleteFunc(slices.Clone(places.present.runs), func(old *evals.Run) bool {
		return inUse[old] || places.picked[old.File] || places.series[old.File] > 1
	})
	for _, suite := range evals.Account(now) {
		if suite.Status == evals.SuiteCovered {
			path := filepath.Join(e.analysis.options.Workspace, suite.Baseline)
			covered = append(covered, CoveredBaseline{suite.Name, filepath.ToSlash(path)})
		}
	}
	return covered
}

func (e *Evals) acceptRun(
	ctx context.Context, s *evals.Series, run *evals.Run, places *baselineFiles,
) (NewBaseline, error) {
	if err := unfit(run); err != nil {
		return NewBaseline{}, err
	}
	for _, sibling := range s.Runs { // a baseline that names the series' dataset would outrank one that does not
		run.Dataset = cmp.Or(run.Dataset, sibling.Dataset)
	}
	if run.Dataset == "" { // nothing else would tell people which suite is missing
		run.AcceptedFrom = path.Base(run.Files()[0])
	}
	if prompt := e.Project.PromptFile; prompt != "" && takesPromptFile(run) {
		run.Setup.Prompt = e.analysis.presentPrompt(prompt)
	}
	file, err := places.pick(s, run)
	if err != nil {
		return NewBaseline{}, err
	}
	baseline := NewBaseline{Series: s.Label, File: file, Moves: evals.Comparison{After: run}}
	baseline.Notes = baselineNotes(run, s.Committed)
	if s.Committed != nil { // while its file is still there to read
		baseline.Moves = evals.Compare(s.Committed, run, e.Project.Thresholds, e.Config.Checks.Rules.Policy())
	}
	for _, metric := range run.MetricNames() {
		value, _ := run.Value(metric)
		lower, by := e.Config.Checks.Rules.Regression.Direction(run, e.Project.Thresholds, metric)
		baseline.Metrics = append(baseline.Metrics, BaselineMetric{metric, value, lower, by})
	}
	return baseline, writeWhole(ctx, e.Dir, file, stagingFolder, func(w io.Writer) error {
		return formats.WriteBaseline(w, run)
	})
}

// choose returns a run for each series that is to have a new baseline, and the newest runs of the results folder.
func (e *Evals) choose(ctx context.Context, acceptance Acceptance) (chosen, others []*evals.Run, err error) {
	if acceptance.Eval != nil {
		chosen, err = e.record(ctx, acceptance.Eval)
		return chosen, nil, err
	}
	stored, _, err := results.Read(ctx, e.newestRuns())
	if err != nil {
		return nil, nil, err
	}
	if len(acceptance.Names) == 0 {
		chosen, err = e.newest(stored)
		return chosen, slices.DeleteFunc(stored.Runs, func(run *evals.Run) bool {
			return len(chosen) > 0 && run.File == chosen[0].File
		}), err
	}
	for _, run := range stored.Runs { // these only tell the series apart now, and a large one takes megabytes
		run.Rows = evals.Rows{Input: run.Rows.Input, ID: run.Rows.ID}
	}
	chosen, err = e.named(ctx, acceptance.Names)
	return chosen, stored.Runs, err
}

// record runs the eval as often as it was asked to, unless no baseline can come of that.
func (e *Evals) record(ctx context.Context, eval *EvalCommand) ([]*evals.Run, error) {
	return e.analysis.runAttempts(ctx, eval, false, func(sofar []*evals.Run, _ bool) (string, bool) {
		if slices.ContainsFunc(sofar, func(run *evals.Run) bool { return spoiled(run) == nil }) {
			return "to see which cases are steady", true
		}
		return "this run cannot be a baseline", false
	})
}

// named pools the runs that the names stand for.
func (e *Evals) named(ctx context.Context, names []string) ([]*evals.Run, error) {
	attempts := make([][]*evals.Run, len(names))
	for i, name := range names {
		runs, err := e.runsAt(ctx, name)
		if err != nil {
			return nil, err
		}
		attempts[i] = runs
	}
	series, err := matchAttempts(names, attempts)
	if err != nil || len(names) == 1 {
		return attempts[0], err
	}
	for _, run := range slices.Concat(series...) { // pooled with others, its fault would not show
		if err := spoiled(run); err != nil {
			return nil, fmt.Errorf("%s cannot be part of a baseline: %w", run.File, err)
		}
	}
	for _, runs := range series {
		slices.SortStableFunc(runs, func(a, b *evals.Run) int { return a.Time.Compare(b.Time) })
	}
	return poolEach(series), nil
}

// newest returns the runs of the newest file, which may hold several series, each with its other shards.
func (e *Evals) newest(stored evals.Results) ([]*evals.Run, error) {
	for _, file := range stored.Unreadable {
		if file.MayBeNewest {
			return nil, fmt.Errorf("%s may be the newest run, and cannot be used: %s; "+
				"run the eval again, or name another run", file.At, file.Reason)
		}
	}
	if len(stored.Runs) == 0 {
		return nil, fmt.Errorf("there is no eval run in %s; run the eval first, or name its results file",
			e.Config.Sources.Results.Path)
	}
	var runs []*evals.Run
	newest := stored.Runs[len(stored.Runs)-1].File
	stored.Baselines = e.analysis.gate.baselines().runs // which tell the shards of a suite that has no name
	for _, s := range evals.Assemble(stored) {
		if s.Newest().File == newest {
			runs = append(runs, s.Newest())
		}
	}
	return runs, nil
}

// spoiled says why a run cannot even be one of a baseline's.
func spoiled(run *evals.Run) error {
	if completeness := run.Completeness(); completeness.Level == evals.Severe {
		return fmt.Errorf("it is incomplete, since it %s; run the eval again", text.List(completeness.Gaps))
	}
	if run.Verdict == evals.VerdictFailed && !run.VerdictFromRows {
		return errors.New("it failed; fix the agent or its thresholds, and run the eval again")
	}
	return nil
}

// unfit lets a hard benchmark through, on which most cases fail.
func unfit(run *evals.Run) error {
	err := spoiled(run)
	if err == nil && run.Verdict == evals.VerdictFailed && run.ItemsPassed == 0 {
		return errors.New("no case passes, so nothing could get worse; check the eval's set-up, and run it again")
	}
	return err
}

func baselineNotes(run, old *evals.Run) (notes []string) {
	if dropped := droppedCases(run, old); dropped > 0 {
		notes = append(notes, "It lacks "+text.Count(dropped, "case")+" of the old baseline.")
	}
	switch {
	case run.Attempts > 1:
	case len(run.Rows.Cached) > 0 && !run.Rows.AllCached():
		notes = append(notes, "Cached answers and copies of a file count once, so this cannot show which cases are "+
			"flaky. Switch off the eval's cache or, if it has none, have it record each case's latency.")
	default:
		notes = append(notes, "This is one run, which cannot show which cases are flaky. "+
			"For a sharper gate: agentops baseline record --eval COMMAND")
	}
	if difference := differenceAmong(run.Parts); difference != "" {
		notes = append(notes, "Mind that "+difference+": what that changed will count as noise.")
	}
	return notes
}

func droppedCases(run, old *evals.Run) (dropped int) {
	if old == nil {
		return 0
	}
	for now, before := range evals.Pairs(run, old) {
		if len(now) == 0 && (old.Rows.Input[before[0]] != 0 || old.Rows.ID.At(int(before[0])) != 0) {
			dropped++
		}
	}
	return dropped
}
