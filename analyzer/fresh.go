package analyzer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/codedigest"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/sources/results/formats"
)

// earlierRuns narrows a request to what is there before this check has made its own run.
func (a *analysis) earlierRuns(request results.Request) results.Request {
	switch {
	case a.options.Pool:
		request.Paths = nil
	case a.options.Eval != nil && len(request.Paths) > 0:
		request.Paths = results.Existing(request.Paths)
	default:
		return request
	}
	request.Config.Enabled = false // --results stands in for the results folder, even if none of it is left
	return request
}

const repeatedAnswers = "that one only repeated cached or earlier answers, which confirm nothing. " +
	"Switch off the eval's cache or, if it has none, have it record each case's latency"

// makeRun runs the eval or pools the attempts, if either was asked for. What comes of it is all that is judged.
func (a *analysis) makeRun(ctx context.Context) (err error) {
	var fresh []*evals.Run
	earlier := a.signals.Evals
	switch {
	case a.options.Pool:
		fresh, err = a.poolGiven(ctx)
	case a.options.Eval != nil:
		fresh, err = a.runAttempts(ctx, a.options.Eval, true, func(sofar []*evals.Run, isRepeat bool) (string, bool) {
			if isRepeat {
				return repeatedAnswers, false
			}
			a.signals.Evals = a.withFresh(earlier, sofar)
			return a.doubt(ctx)
		})
	default:
		return nil
	}
	if err != nil {
		return err
	}
	if err := a.rereadRepository(ctx); err != nil {
		return err
	}
	a.signals.Evals = a.withFresh(earlier, fresh)
	attempts := 1
	for _, run := range fresh {
		attempts = max(attempts, run.Attempts)
	}
	detail := fmt.Sprintf("%s, kept as %s", text.Count(attempts, "attempt"), fresh[0].File)
	a.signals.Status[sources.ResultsID] = sources.Status{State: sources.OK, Detail: detail}
	return nil
}

// rereadRepository sees what else the eval wrote, such as a red-team report.
func (a *analysis) rereadRepository(ctx context.Context) error {
	now := &sources.Signals{Status: map[sources.ID]sources.Status{}}
	var group errgroup.Group
	a.startRepository(ctx, &group, a.tree, now)
	err := group.Wait()
	a.signals.Workspace, a.signals.Guard = now.Workspace, now.Guard
	a.signals.Status[sources.GuardID] = now.Status[sources.GuardID]
	return err
}

// withFresh puts copies of new runs after the earlier ones of their series, which make the rolling baseline.
func (a *analysis) withFresh(earlier evals.Results, fresh []*evals.Run) evals.Results {
	overwritten := map[string]bool{}
	for _, run := range fresh {
		overwritten[run.File] = true
		for _, mark := range run.Replaces {
			overwritten[mark.Name] = true
		}
	}
	baselines := a.gate.baselines()
	now := earlier
	now.Baselines, now.Unreadable = baselines.runs, baselines.unreadable
	now.Runs = slices.DeleteFunc(slices.Clone(earlier.Runs), func(run *evals.Run) bool { return overwritten[run.File] })
	for _, run := range fresh {
		own := *run
		own.Fresh, own.LowerIsBetter = true, maps.Clone(run.LowerIsBetter)
		now.Runs = append(now.Runs, &own)
	}
	return now
}

// doubt checks the runs as they stand, and says whether another attempt could change the verdict.
func (a *analysis) doubt(ctx context.Context) (why string, again bool) {
	a.signals.Status[sources.ResultsID] = sources.Status{State: sources.OK}
	a.compareRuns()
	var sofar Result
	list := slices.DeleteFunc(rules.All(), func(rule rules.Rule) bool { return rule.Origin != rules.FromRuns })
	a.runRules(ctx, list, knowledge.Checklist{}, &sofar)
	findings := make([]rules.Finding, len(sofar.Findings))
	for i, f := range sofar.Findings {
		if rules.CrossesHardLine(f.Finding) {
			return fmt.Sprintf("a hard line has failed (%s)", f.ID), false
		}
		findings[i] = f.Finding
	}
	if why := rules.Doubt(a.signals.Evals, findings); why != "" {
		return why, true
	}
	return "another would not change the verdict", false
}

// store writes runs to the results folder as one file, and returns them as any later command will read them.
func (a *analysis) store(ctx context.Context, runs []*evals.Run, madeOf []evals.FileMark) ([]*evals.Run, error) {
	dir, name, staging := a.dir, storedName(runs, madeOf), stagingFolder
	folder, inside := dir.Rel(filepath.FromSlash(a.config.Sources.Results.Path))
	if given := a.config.Sources.Results.Path; !inside && filepath.IsAbs(given) {
		_ = dir.MakeFolder(given) // opening it says what is wrong
		outside, err := files.OpenDir(given)
		if err != nil {
			return nil, fmt.Errorf("cannot store the run in %w", err)
		}
		defer outside.Close()
		dir, folder, staging = outside, ".", "."
	}
	name = filepath.Join(folder, name)
	codedigest.NoteReports(a.dir, []string{dir.Abs(name)})
	err := writeWhole(ctx, dir, name, staging, func(w io.Writer) error {
		return formats.WriteStoredRuns(w, runs, madeOf)
	})
	if err != nil {
		return nil, err
	}
	request := results.Request{Config: a.config.Sources.Results, Dir: a.dir, Now: a.options.Now}
	stored, err := results.ReadBatch(ctx, request, dir.Abs(name))
	return stored.Runs, err
}

// storedName gives the runs one time, and is the same whenever the same attempts are pooled.
func storedName(runs []*evals.Run, madeOf []evals.FileMark) string {
	newest := slices.MaxFunc(runs, func(a, b *evals.Run) int { return a.Time.Compare(b.Time) }).Time
	for _, run := range runs {
		run.Time = newest
	}
	hashes := []string{newest.String()}
	for _, mark := range madeOf {
		hashes = append(hashes, mark.SHA256)
	}
	slices.Sort(hashes)
	sum := sha256.Sum256(fmt.Append(nil, hashes))
	return fmt.Sprintf("%s-%x.json", newest.UTC().Format("2006-01-02T15-04-05Z"), sum[:3])
}
