package analyzer

import (
	"context"
	"sync"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/foundry"
	"github.com/agentops/agentops/sources/m365"
	"github.com/agentops/agentops/sources/monitor"
	"github.com/agentops/agentops/sources/resources"
)

// cloudReads is the cloud sources of one analysis. All start at once. Monitor may ask the Foundry project for its
// telemetry, the account is found by that project's endpoint, and the judge waits for its agents.
type cloudReads struct {
	*analysis
	session *azure.Session
	waits   waits

	endpoint  env.Setting
	project   *foundry.Project // nil if the source is disabled or has no usable endpoint
	noProject sources.Status
	agentList func() foundry.AgentList
}

// cloudSource is one of the reads, with the words that reports and the progress line use for it.
type cloudSource struct {
	id        sources.ID
	name, key string
	enabled   bool
	read      func(context.Context) sources.Status
}

// readCloud runs after the local sources. Its only error is that the whole analysis was cancelled.
func (a *analysis) readCloud(parent context.Context) error {
	ctx, stop := context.WithTimeout(parent, a.options.Timeout)
	defer stop()
	config, asksJudge := a.config.Sources, a.config.Checks.Judge.Enabled
	c := &cloudReads{
		analysis: a, session: a.azureSession(a.options.LookupEnv), waits: waits{progress: a.options.Progress},
	}
	if config.Foundry.Enabled && !a.options.Offline {
		c.endpoint = config.Foundry.Locate(a.env, c.session.Cloud)
		c.project, c.noProject = foundry.Open(c.session, c.endpoint, config.Foundry.EndpointEnv)
		c.agentList = sync.OnceValue(func() foundry.AgentList {
			return c.project.Agents(ctx, config.Foundry.AgentIDs, asksJudge)
		})
	}

	for _, source := range []cloudSource{
		{sources.MonitorID, "Azure Monitor", "sources.azure_monitor", config.Monitor.Enabled, c.readMonitor},
		{sources.FoundryID, "Foundry", "sources.foundry_control", config.Foundry.Enabled, c.readFoundry},
		{sources.ResourcesID, "Azure resources", "sources.azure_resources", config.Resources.Enabled, c.readResources},
		{sources.JudgeID, "the judge", "checks.llm_assist", asksJudge, c.readJudge},
	} {
		c.begin(ctx, source)
	}
	if config.M365.Enabled { // otherwise the source keeps the status of the repository's app packages
		a.signals.M365.Tenant = &sources.M365Agents{}
		c.begin(ctx, cloudSource{id: sources.M365ID, name: "Microsoft 365", enabled: true, read: c.readTenant})
	}
	identity := a.signals.Workspace.Identity
	if identity.Declared && identity.Verify && identity.AgentID == "" && !a.options.Offline {
		c.waits.group.Go(func() error {
			defer c.waits.on("Microsoft Graph")()
			a.signals.Cloud.EntraAppID = new(resources.FindApplication(ctx, c.session, identity.DisplayName))
			return nil
		})
	}
	c.waits.wait()
	a.signals.Cloud.Links = c.session.Cloud.Links(a.signals.Cloud)
	return parent.Err()
}

func (c *cloudReads) begin(ctx context.Context, source cloudSource) {
	c.start(&c.waits.group, source.id, func() (sources.Status, error) {
		switch {
		case !source.enabled:
			return sources.Status{State: sources.Disabled, Detail: source.key + ".enabled is false"}, nil
		case c.options.Offline:
			return sources.Status{
				State: sources.Skipped, Offline: true, Detail: "not read under --offline",
				NextStep: "Run without --offline.",
			}, nil
		}
		defer c.waits.on(source.name)()
		status := source.read(ctx)
		if status.State == sources.Skipped && c.env.Unread != "" {
			status.Detail += " (an env file could not be read: " + c.env.Unread + ")"
		}
		return status, nil
	})
}

// azureSession is shared, so that the workspaces of one process sign in once and keep to one rate limit.
func (s *shared) azureSession(process func(string) (string, bool)) *azure.Session {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.azure == nil {
		s.azure = azure.NewSession(process, nil)
	}
	return s.azure
}

func (c *cloudReads) readMonitor(ctx context.Context) (status sources.Status) {
	c.signals.Cloud.Telemetry, status = monitor.Read(ctx, monitor.Request{
		Config: c.config.Sources.Monitor, Session: c.session, Env: c.env, Project: c.project,
		LookbackDays: c.config.LookbackDays,
	})
	return status
}

func (c *cloudReads) readResources(ctx context.Context) (status sources.Status) {
	config := c.config.Sources
	c.signals.Cloud.Account, status = resources.Read(ctx, resources.Request{
		Config: config.Resources, Session: c.session, Env: c.env,
		Endpoint: config.Foundry.Locate(c.env, c.session.Cloud),
	})
	return status
}

func (c *cloudReads) readTenant(ctx context.Context) (status sources.Status) {
	*c.signals.M365.Tenant, status = m365.ReadTenant(ctx, m365.Request{
		Config: c.config.Sources.M365, Session: c.session, Env: c.env,
	})
	return status
}
