package analyzer

import (
	"context"
	"sync"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/foundry"
)

func (c *cloudReads) readFoundry(ctx context.Context) (status sources.Status) {
	if c.project == nil {
		return c.noProject
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var runs []*evals.Run
	var err error
	var side sync.WaitGroup
	if c.wantsCloudRuns() {
		side.Go(func() {
			reach := c.reach()
			runs, err = c.project.Runs(ctx, foundry.RunsRequest{
				Target: c.signals.Workspace.Project.Agent, Lookback: c.config.Sources.Results.LookbackRuns,
				Regressed: reach.Regressed, WasBetter: reach.WasBetter,
			})
		})
	}
	c.signals.Cloud.Foundry, status = c.project.Read(ctx, c.agentList,
		c.options.Now.AddDate(0, 0, -c.config.LookbackDays))
	if status.State != sources.OK {
		stop()
	}
	side.Wait()
	switch {
	case status.State == sources.OK:
		c.useRuns(azure.SideRead("the cloud runs", runs, err))
	case status.State == sources.Failed && c.wantsCloudRuns():
		c.useRuns(sources.Read[[]*evals.Run]{Unread: "the cloud runs could not be read: " + status.Detail})
	}
	return status
}

// wantsCloudRuns is true only without any local run: one that is unreadable must not be covered up.
func (c *cloudReads) wantsCloudRuns() bool {
	local := &c.signals.Evals
	for _, unreadable := range local.Unreadable {
		if !unreadable.IsBaseline {
			return false
		}
	}
	demandsLocal := len(c.options.Results) > 0 || c.options.RequireEval
	return c.config.Sources.Results.Enabled && len(local.Runs) == 0 && !demandsLocal
}

// useRuns lets the cloud runs stand in for local ones.
func (c *cloudReads) useRuns(runs sources.Read[[]*evals.Run]) {
	c.statusMutex.Lock()
	defer c.statusMutex.Unlock()
	status := c.signals.Status[sources.ResultsID]
	switch {
	case status.State == sources.Failed:
	case runs.Unread != "":
		c.signals.Cloud.RunsUnread = runs.Unread
		status.State, status.Detail = sources.Skipped, "no local run, and "+runs.Unread
	case len(runs.Value) > 0:
		c.signals.Evals.Runs = runs.Value
		status.State, status.NextStep = sources.OK, ""
		status.Detail = text.Count(len(runs.Value), "run") + " from Foundry"
	}
	c.signals.Status[sources.ResultsID] = status
}
