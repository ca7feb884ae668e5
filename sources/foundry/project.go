package foundry

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
)

// EndpointVariable is where a project's endpoint is, unless agent.yaml says otherwise.
const EndpointVariable = "AZURE_AI_FOUNDRY_PROJECT_ENDPOINT"

// Grant is what reading a project takes.
const Grant = "the Foundry User role on the project"

const v1 = "?api-version=v1" // for all paths but those under /openai/v1

// Project is a client of one Foundry project.
type Project struct {
	Endpoint azure.Endpoint

	client         *azure.Client
	access         azure.Access
	hasEvaluations bool
}

// Locate finds the project's endpoint: in the config, in its variable, or under the names that azd templates use.
func (c Config) Locate(settings *env.Env, cloud azure.Cloud) env.Setting {
	return cmp.Or(
		env.Key("sources.foundry_control.project_endpoint", c.Endpoint),
		settings.Named(c.EndpointEnv, EndpointVariable),
		onlyProject(settings.Azd("FOUNDRY_PROJECT_ENDPOINT"), cloud),
		onlyProject(settings.Azd("AZURE_AI_PROJECT_ENDPOINT"), cloud))
}

// onlyProject drops a setting that is no project endpoint. It is for variables that other tools use for other things.
func onlyProject(setting env.Setting, cloud azure.Cloud) env.Setting {
	if _, ok := cloud.ParseEndpoint(setting.Value); !ok {
		return env.Setting{}
	}
	return setting
}

// Open returns the project at an endpoint, or nil and the status that says why there is none. It sends nothing.
// Variable is the value of the project_endpoint_env key.
func Open(session *azure.Session, setting env.Setting, variable string) (*Project, sources.Status) {
	if setting.Value == "" {
		return nil, sources.Status{
			State: sources.Skipped, Detail: "no Foundry project is set",
			NextStep: "Set " + cmp.Or(variable, EndpointVariable) +
				", or sources.foundry_control.project_endpoint in .agentops/agent.yaml.",
		}
	}
	endpoint, ok := session.Cloud.ParseEndpoint(setting.Value)
	if !ok {
		return nil, azure.Invalid(setting, session.Cloud.EndpointForm())
	}
	return &Project{
		Endpoint:       endpoint,
		client:         session.Client(session.Cloud.Foundry.At(endpoint.String())),
		access:         azure.Access{Grant: Grant, Target: []env.Setting{setting}},
		hasEvaluations: session.Cloud.HasEvaluations,
	}, sources.Status{}
}

// Read reads the project's evaluation rules and schedules beside its agents, and the classic runs since a time.
func (p *Project) Read(
	ctx context.Context, agents func() AgentList, since time.Time,
) (sources.Foundry, sources.Status) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	project := sources.Foundry{Endpoint: p.Endpoint.String(), HasEvaluations: p.hasEvaluations}
	var side sync.WaitGroup
	if p.hasEvaluations {
		side.Go(func() { project.Rules = p.rules(ctx) })
		side.Go(func() { project.Schedules = p.schedules(ctx) })
	}
	list := agents()
	if list.Err != nil {
		stop()
		side.Wait()
		return sources.Foundry{Endpoint: project.Endpoint}, p.access.Failure(list.Err)
	}
	project.Agents, project.ClassicAgents, project.UnknownIDs = list.Current, list.Classic, list.UnknownIDs
	project.ClassicRuns = p.classicRuns(ctx, list.Classic, since)
	side.Wait()

	detail := fmt.Sprintf("%s in project %s", text.Count(len(project.AllAgents()), "agent"), p.Endpoint.Project)
	if list.UnknownIDs != "" {
		detail += "; " + list.UnknownIDs
	}
	return project, sources.Status{State: sources.OK, Detail: detail}
}
