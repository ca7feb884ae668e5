package analyzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/results"
)

const firstBaseline = results.BaselineFolder + "/results.json"

// Proposal is what accepting a run would do. Nothing is written until Accept.
type Proposal struct {
	Baselines []NewBaseline
	Refused   error           // why other runs of the same file or folder cannot be baselines
	Untouched []*evals.Series // the other judged series
}

// NewBaseline is a run on its way to being its series' committed baseline.
type NewBaseline struct {
	Series string
	File   string
	// Moves goes from the present baseline to the run. Its Before is nil if there is none.
	Moves evals.Comparison
}

// Propose plans to make the runs that name stands for, or else the newest run, the baselines of their series.
func (e *Evals) Propose(ctx context.Context, name string) (Proposal, error) {
	history, _, err := results.Read(ctx, e.newestRuns())
	if err != nil {
		return Proposal{}, err
	}
	chosen, err := e.choose(ctx, name, history)
	if err != nil {
		return Proposal{}, err
	}
	present := e.analysis.gate.baselines()
	history.Runs, history.Baselines = slices.Concat(history.Runs, chosen), present.runs

	var p Proposal
	for _, s := range evals.Group(history) {
		i := slices.IndexFunc(chosen, func(run *evals.Run) bool { return slices.Contains(s.Runs, run) })
		if i < 0 {
			if s.Current {
				p.Untouched = append(p.Untouched, s)
			}
			continue
		}
		run := chosen[i]
		for _, sibling := range s.Runs { // a baseline that names the series' dataset would outrank one that does not
			run.Dataset = cmp.Or(run.Dataset, sibling.Dataset)
		}
		file, err := e.baselineFile(s, run, present, p.Baselines)
		if err = errors.Join(unfit(run), err); err != nil {
			p.Refused = errors.Join(p.Refused, fmt.Errorf("%s cannot be the baseline of %s: %w", run.File, s.Name, err))
			continue
		}
		moves := evals.Comparison{After: run}
		if s.Committed != nil {
			moves = e.compare(s.Committed, run)
		}
		p.Baselines = append(p.Baselines, NewBaseline{Series: s.Name, File: file, Moves: moves})
	}
	return p, nil
}

// Accept writes a proposed baseline.
func (e *Evals) Accept(baseline NewBaseline) error {
	return e.Dir.Stream(baseline.File, func(w io.Writer) error { return results.WriteBaseline(w, baseline.Moves.After) })
}

func (e *Evals) choose(ctx context.Context, name string, history evals.Results) ([]*evals.Run, error) {
	if name == "" {
		return e.newest(history)
	}
	for _, run := range history.Runs { // these only tell the series apart now, and a large one takes megabytes
		run.Rows = evals.Rows{Input: run.Rows.Input}
	}
	return e.runsAt(ctx, name)
}

// newest returns the runs of the newest file.
func (e *Evals) newest(history evals.Results) ([]*evals.Run, error) {
	for _, file := range history.Unreadable {
		if file.MayBeNewest {
			return nil, fmt.Errorf("%s may be the newest run, and cannot be used: %s; run the eval again, or name another run", file.At, file.Reason)
		}
	}
	if len(history.Runs) == 0 {
		return nil, fmt.Errorf("there is no eval run in %s; run the eval first, or name its results file", e.Config.Sources.Results.Path)
	}
	newest := history.Runs[len(history.Runs)-1].File // which may hold several series
	return slices.DeleteFunc(slices.Clone(history.Runs), func(run *evals.Run) bool { return run.File != newest }), nil
}

func unfit(run *evals.Run) error {
	if completeness := run.Completeness(); completeness.Level == evals.Severe {
		return fmt.Errorf("it is incomplete, since it %s; run the eval again", text.List(completeness.Gaps))
	}
	if run.Verdict == evals.VerdictFailed {
		return errors.New("it failed; fix the agent or its thresholds, and run the eval again")
	}
	return nil
}

// baselineFile picks where a run goes. It replaces only a file that is this series' alone: a baseline that a series
// merely inherits, under another agent's or dataset's name, may be all that a suite which has not run here has.
func (e *Evals) baselineFile(s *evals.Series, run *evals.Run, present committed, planned []NewBaseline) (string, error) {
	isPlanned := func(file string) bool {
		return slices.ContainsFunc(planned, func(b NewBaseline) bool { return b.File == file })
	}
	if old := s.Committed; old != nil && evals.Key(old) == evals.Key(run) {
		shared := slices.ContainsFunc(present.runs, func(other *evals.Run) bool { return other != old && other.File == old.File })
		if !shared && path.Ext(old.File) == ".json" && !isPlanned(old.File) {
			return old.File, nil
		}
		if !run.Time.After(old.Time) {
			return "", fmt.Errorf("%s is no older and would stay in force; delete it first", old.File)
		}
	}
	// A broken file that is all there is can only be fixed by replacing it.
	if len(present.runs)+len(planned) == 0 && len(present.unreadable) == 1 && present.unreadable[0].At.File == firstBaseline {
		return firstBaseline, nil
	}
	file, stem := firstBaseline, results.BaselineFolder+"/"+fileStem(s.Name)
	for n := 1; isPlanned(file) || files.Exists(e.Dir.FS(), file); n++ {
		if file = stem + ".json"; n > 1 {
			file = fmt.Sprintf("%s-%d.json", stem, n)
		}
	}
	return file, nil
}

// fileStem makes a file name, valid on every system, of a series' name.
func fileStem(name string) string {
	const longest = 80
	words := strings.FieldsFunc(strings.ToLower(redact.String(name)), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	stem := strings.Join(append([]string{"results"}, words...), "-")
	return stem[:min(len(stem), longest)]
}
