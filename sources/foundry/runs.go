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
	Counts    struct {
		Total   int `json:"total"`
		Passed  int `json:"passed"`
		Skipped int `json:"skipped"`
	} `json:"result_counts"`
}

// Runs returns the newest cloud runs of each eval and agent, oldest first. A target, if given, leaves out all others.
func (p *Project) Runs(ctx context.Context, target evals.Target, perSeries int) ([]*evals.Run, error) {
	if !p.hasEvaluations {
		return nil, nil
	}
	listed, err := azure.All(azure.Cursor[eval](ctx, p.client, "/openai/v1/evals?order=desc"))
	if err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(listed, eval.watchesProduction)
	byEval := make([][][]*evals.Run, len(listed))
	lists, listing := errgroup.WithContext(ctx)
	for i, e := range listed {
		lists.Go(func() (err error) {
			byEval[i], err = p.runsByAgent(listing, e, target, perSeries)
			return err
		})
	}
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	groups := slices.Concat(byEval...)
	runs := slices.Concat(groups...)
	slices.Reverse(runs) // runs of the same second then keep the service's order
	slices.SortStableFunc(runs, func(a, b *evals.Run) int { return a.Time.Compare(b.Time) })

	// Rows cost a request for each hundred, and only a series that will be judged needs them.
	rows, reading := errgroup.WithContext(ctx)
	for _, newestFirst := range groups {
		if runs[len(runs)-1].Time.Sub(newestFirst[0].Time) <= evals.RetiredAfter {
			for _, run := range newestFirst {
				rows.Go(func() error { return p.readRows(reading, run) })
			}
		}
	}
	if err := rows.Wait(); err != nil {
		return nil, err
	}
	return runs, nil
}

// runsByAgent returns an eval's finished runs by agent, each agent's newest first.
func (p *Project) runsByAgent(ctx context.Context, e eval, target evals.Target, perSeries int) ([][]*evals.Run, error) {
	var groups [][]*evals.Run
	named := target.Raw != ""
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
		i := slices.IndexFunc(groups, func(runs []*evals.Run) bool { return runs[0].Target.Name == run.Target.Name })
		if i < 0 {
			groups = append(groups, []*evals.Run{run})
		} else if len(groups[i]) < perSeries {
			groups[i] = append(groups[i], run)
		}
		// Past the window, an agent that has not shown up yet would not be judged.
		noneToCome := named || groups[0][0].Time.Sub(run.Time) > evals.RetiredAfter
		if noneToCome && !slices.ContainsFunc(groups, func(runs []*evals.Run) bool { return len(runs) < perSeries }) {
			break
		}
	}
	return groups, nil
}

func runsPath(evalID string) string { return "/openai/v1/evals/" + url.PathEscape(evalID) + "/runs" }

func (r evalRun) signal(e eval) *evals.Run {
	created := time.Unix(int64(r.Created), 0).UTC()
	run := &evals.Run{
		ID: r.ID, Runner: "agentops-cloud", Time: created, StartedAt: created.Format(time.RFC3339),
		Target: r.Source.target(), Metrics: map[string]float64{},
		CloudEvaluation: &evals.Evaluation{
			Mode: "cloud", EvaluationName: cmp.Or(e.Name, e.ID), EvalID: e.ID, RunID: r.ID, Status: r.Status, ReportURL: r.ReportURL,
		},
	}
	if r.Status != "completed" {
		run.Unfinished = cmp.Or(r.Status, "no status")
	}
	setCounts(run, r.Counts.Passed, r.Counts.Total-r.Counts.Skipped)
	return run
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
