package foundry

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/azure"
)

type eval struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Config struct {
		Scenario string `json:"scenario"`
	} `json:"data_source_config"`
}

// watchesProduction is true of continuous evaluation, which makes a run of each sampled response and tests no release.
func (e eval) watchesProduction() bool {
	return e.Config.Scenario == "responses" || strings.HasPrefix(e.Config.Scenario, "traces")
}

type evalRun struct {
	ID        string     `json:"id"`
	Status    string     `json:"status"`
	Created   float64    `json:"created_at"`
	ReportURL string     `json:"report_url"`
	Source    dataSource `json:"data_source"`
	Counts    counts     `json:"result_counts"`
}

type counts struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Skipped int `json:"skipped"`
}

// listedRun is a run whose rows may not have been read yet.
type listedRun struct {
	*evals.Run
	counts counts
}

// Runs returns the newest cloud runs, oldest first. A target, if given, leaves out all others.
//
// An eval is no series: Microsoft's runner creates one for every run. Only a run's rows tell which series it is of,
// and they cost a request for each hundred. So the recent runs are read first, and then as many earlier ones as their
// series have room for.
func (p *Project) Runs(ctx context.Context, target evals.Target, perSeries int) ([]*evals.Run, error) {
	if !p.hasEvaluations {
		return nil, nil
	}
	groups, err := p.listRuns(ctx, target, perSeries)
	if err != nil || len(groups) == 0 {
		return nil, err
	}
	recent, earlier := splitByAge(groups)
	runs, err := p.readRuns(ctx, recent)
	if err != nil {
		return nil, err
	}
	room := map[string]int{} // by agent
	for _, series := range evals.Group(evals.Results{Runs: runs}) {
		room[series.Newest().Target.Name] += max(perSeries-len(series.Runs), 0)
	}
	earlier = slices.DeleteFunc(earlier, func(run listedRun) bool {
		room[run.Target.Name]--
		return room[run.Target.Name] < 0
	})
	more, err := p.readRuns(ctx, earlier)
	if err != nil {
		return nil, err
	}
	runs = append(runs, more...)
	slices.Reverse(runs) // runs of the same second then keep the service's order
	slices.SortStableFunc(runs, func(a, b *evals.Run) int { return a.Time.Compare(b.Time) })
	return runs, nil
}

// splitByAge takes groups of runs, each newest first. Recent are those of the groups that are still in use, and the
// last of a group that has fallen silent. Earlier are the old runs that have an eval to themselves, newest first.
func splitByAge(groups [][]listedRun) (recent, earlier []listedRun) {
	slices.SortStableFunc(groups, func(a, b []listedRun) int { return b[0].Time.Compare(a[0].Time) })
	newest := groups[0][0].Time
	for _, runs := range groups {
		switch {
		case newest.Sub(runs[0].Time) <= evals.RetiredAfter:
			recent = append(recent, runs...)
		case len(runs) > 1:
			recent = append(recent, runs[0])
		default:
			earlier = append(earlier, runs[0])
		}
	}
	return recent, earlier
}

func (p *Project) readRuns(ctx context.Context, listed []listedRun) ([]*evals.Run, error) {
	runs := make([]*evals.Run, len(listed))
	reads, ctx := errgroup.WithContext(ctx)
	for i, run := range listed {
		runs[i] = run.Run
		reads.Go(func() error { return p.readRows(ctx, run) })
	}
	return runs, reads.Wait()
}

// listRuns returns the finished runs by eval and agent, each group newest first.
func (p *Project) listRuns(ctx context.Context, target evals.Target, perSeries int) ([][]listedRun, error) {
	listed, err := azure.All(azure.Cursor[eval](ctx, p.client, "/openai/v1/evals?order=desc"))
	if err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(listed, eval.watchesProduction)
	byEval := make([][][]listedRun, len(listed))
	lists, ctx := errgroup.WithContext(ctx)
	for i, e := range listed {
		lists.Go(func() (err error) {
			byEval[i], err = p.runsByAgent(ctx, e, target, perSeries)
			return err
		})
	}
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(byEval...), nil
}

// runsByAgent is listRuns for one eval.
func (p *Project) runsByAgent(ctx context.Context, e eval, target evals.Target, perSeries int) ([][]listedRun, error) {
	var groups [][]listedRun
	named := target.Raw != ""
	hasRoom := func(runs []listedRun) bool { return len(runs) < perSeries }
	for listed, err := range azure.Cursor[evalRun](ctx, p.client, runsPath(e.ID)+"?order=desc") {
		switch {
		case err != nil:
			return nil, err
		case listed.ID == "" || listed.Created <= 0:
			return nil, p.client.Malformed("an eval run has no id or no time")
		case listed.Status == "queued", listed.Status == "in_progress", named && !listed.Source.isOf(target):
			continue
		}
		run := listed.signal(e)
		i := slices.IndexFunc(groups, func(runs []listedRun) bool { return runs[0].Target.Name == run.Target.Name })
		if i < 0 {
			groups = append(groups, []listedRun{run})
		} else if hasRoom(groups[i]) {
			groups[i] = append(groups[i], run)
		}
		// Past the window, an agent that has not shown up yet is no longer current.
		noneToCome := named || groups[0][0].Time.Sub(run.Time) > evals.RetiredAfter
		if noneToCome && !slices.ContainsFunc(groups, hasRoom) {
			break
		}
	}
	return groups, nil
}

func runsPath(evalID string) string { return "/openai/v1/evals/" + url.PathEscape(evalID) + "/runs" }

func (r evalRun) signal(e eval) listedRun {
	created := time.Unix(int64(r.Created), 0).UTC()
	run := &evals.Run{
		ID: r.ID, Runner: "agentops-cloud", Time: created, StartedAt: created.Format(time.RFC3339),
		Target: r.Source.target(), Metrics: map[string]float64{},
		CloudEvaluation: &evals.Evaluation{
			Mode: "cloud", EvaluationName: cmp.Or(e.Name, e.ID), EvalID: e.ID, RunID: r.ID, Status: r.Status,
			ReportURL: r.ReportURL,
		},
	}
	if r.Status != "completed" {
		run.Unfinished = cmp.Or(r.Status, "no status")
	}
	return listedRun{run, r.Counts}
}

// isOf is never true for an agent that lives outside Foundry.
func (d dataSource) isOf(target evals.Target) bool {
	own := d.target()
	return own.Raw == target.Raw || own.Name != "" && own.Name == target.Name
}

func (d dataSource) target() evals.Target {
	if name := d.agent(); name != "" {
		raw := strings.TrimSuffix(name+":"+d.Target.Version, ":")
		return evals.Target{Kind: "foundry_prompt", Raw: raw, Name: name, Version: d.Target.Version}
	}
	if model := d.Target.Model; model != "" {
		return evals.Target{Kind: "model_direct", Raw: "model:" + model, Name: model}
	}
	return evals.Target{}
}
