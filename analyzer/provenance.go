package analyzer

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/provenance"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/workspace"
)

// startProvenance begins the slow parts of an evidence pack beside the analysis. Their answers are remembered.
func (a *analysis) startProvenance() {
	if !a.options.Provenance {
		return
	}
	go a.tree.Commit()
	if a.options.Eval != nil { // the digest takes a file that the eval rewrites as it was before
		a.tree.Edited()
		return
	}
	go a.tree.Edited()
	go a.code() //nolint:errcheck // recordProvenance gets the error
}

func (a *analysis) recordProvenance(result *Result) error {
	code, err := a.code()
	if err != nil {
		return err
	}
	configs := []string{workspace.ProjectFile, a.gate.configFile, WaiversFile, knowledge.ChecklistFile}
	record := provenance.Record(a.tree, configs, a.signals, a.options.Now)
	record.ConfigFile, record.CI = result.ConfigFile, provenance.CIRun(a.options.LookupEnv)
	for _, given := range a.options.Results {
		record.Results = append(record.Results, a.portable(given))
	}
	resultPaths := append([]string{a.config.Sources.Results.Path}, record.Results...)
	record.Code = provenance.RecordCode(a.tree, code, a.signals, a.options.Reports, resultPaths)
	result.Provenance = record
	return nil
}

// portable turns a path from the current folder into one that another checkout has too, if there is one.
func (a *analysis) portable(typed string) string {
	if inRepo, inside := a.tree.Place(typed); inside {
		return a.tree.FromRepo(inRepo)
	}
	absolute, _ := filepath.Abs(typed) // the runs were read from it
	if relative, inside := a.dir.Rel(absolute); inside {
		return relative
	}
	return filepath.ToSlash(absolute)
}

// describeRuns says what each current run is about, and asks for the text of the cases that fail.
func (a *analysis) describeRuns() (described []sources.CurrentRun, requests []rules.DetailRequest) {
	if !a.options.Provenance {
		return nil, nil
	}
	const mostCases, longestText = 50, 200
	for _, s := range a.signals.Evals.Current() {
		run, about := s.Newest(), a.describeRun(s)
		marks := evals.NewPassMarks(run, s.Committed, a.signals.Gate.Thresholds, a.config.Checks.Rules.Regression)
		failing := marks.FailingCases(run, s.Committed)
		about.FailingTotal, about.Failing = len(failing), make([]sources.FailingCase, min(len(failing), mostCases))
		for i := range about.Failing {
			shown := &about.Failing[i]
			shown.Row, shown.Errored = int(run.Rows.Index[failing[i]]), run.Rows.Errored[failing[i]]
			requests = append(requests, rules.DetailRequest{Run: run, Position: failing[i], Fill: func(d evals.Detail) {
				shown.ID, shown.Input = text.Excerpt(d.ID, longestText), text.Excerpt(d.Input, longestText)
			}})
		}
		described = append(described, about)
	}
	return described, requests
}

func (a *analysis) describeRun(s *evals.Series) sources.CurrentRun {
	run := s.Newest()
	about := sources.CurrentRun{
		Suite: s.Name, Label: s.Label, Runner: run.Runner, RanAt: run.Time.UTC(), Attempts: max(run.Attempts, 1),
		Target: run.Target.Raw, Model: run.Setup.Model, EvaluatorModel: run.Setup.EvaluatorModel, Dataset: run.Dataset,
		Commit: run.Stamp.Commit, CodeDigest: run.Stamp.CodeDigest, Code: sources.UnknownCode,
		InCloud: run.File == "", Rows: run.Rows.Len(),
	}
	if run.Target.Kind == "model_direct" {
		about.Model = cmp.Or(about.Model, run.Target.Name)
	}
	if same, known := a.signals.Code.Matches.Value[run.Stamp.CodeDigest]; same {
		about.Code = sources.ThisCode
	} else if known {
		about.Code = sources.OtherCode
	}
	for _, mark := range run.Replaces {
		about.MadeOf = append(about.MadeOf, mark.SHA256)
	}
	return about
}

// Series reads the runs in the results folder and at more paths from the workspace, as far as they exist, and groups
// them with no shards pooled.
func (e *Evals) Series(ctx context.Context, paths []string) (evals.Results, error) {
	config := e.Config.Sources.Results
	request := results.Request{Config: config, Dir: e.Dir, Tree: e.Tree, Now: e.analysis.options.Now, Hash: true}
	if len(paths) > 0 && config.Enabled {
		paths = append([]string{config.Path}, paths...)
	}
	for _, name := range paths {
		if absolute := e.Dir.Abs(name); !slices.Contains(request.Paths, absolute) {
			request.Paths = append(request.Paths, absolute)
		}
	}
	request.Paths = results.Existing(request.Paths)
	found, status, err := results.Read(ctx, request)
	if status.State == sources.Failed {
		err = cmp.Or(err, errors.New(status.Detail))
	}
	found.Baselines = e.analysis.gate.baselines().runs
	found = e.analysis.comparable(found)
	found.Series = evals.Group(found)
	return found, err
}
