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
	Criteria []struct {
		Name string `json:"name"`
	} `json:"testing_criteria"`
}

// criteria is the same for two evals that measure the same things.
func (e eval) criteria() string {
	var names []string
	for _, criterion := range e.Criteria {
		names = append(names, criterion.Name)
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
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
	counts   counts
	criteria string // those of its eval
}

// listRuns returns the finished runs by eval and agent, each group newest first and cut to a limit.
func (p *Project) listRuns(ctx context.Context, target evals.Target, limit int) ([][]listedRun, error) {
	listed, err := azure.All(azure.Cursor[eval](ctx, p.client, "/openai/v1/evals?order=desc"))
	if err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(listed, eval.watchesProduction)
	byEval := make([][][]listedRun, len(listed))
	lists, ctx := errgroup.WithContext(ctx)
	for i, e := range listed {
		lists.Go(func() (err error) {
			byEval[i], err = p.runsByAgent(ctx, e, target, limit)
			return err
		})
	}
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(byEval...), nil
}

// runsByAgent is listRuns for one eval.
func (p *Project) runsByAgent(ctx context.Context, e eval, target evals.Target, limit int) ([][]listedRun, error) {
	var groups [][]listedRun
	named := target.Raw != ""
	hasRoom := func(runs []listedRun) bool { return len(runs) < limit }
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
	return listedRun{run, r.Counts, e.criteria()}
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
