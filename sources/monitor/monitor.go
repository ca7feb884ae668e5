package monitor

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/foundry"
)

// ConnectionVariable holds the connection string of Application Insights.
const ConnectionVariable = "APPLICATIONINSIGHTS_CONNECTION_STRING"

// Request is what Read needs.
type Request struct {
	Config       Config
	Session      *azure.Session
	Env          *env.Env
	Project      *foundry.Project // to ask for its Application Insights; may be nil
	LookbackDays int
}

// The routes to telemetry.
const (
	workspace   = "workspace"
	resource    = "resource"
	application = "application"
)

type target struct {
	kind      string
	id        env.Setting
	component string // narrows a workspace to one Application Insights resource
}

func (t target) path() string {
	return map[string]string{workspace: "/workspaces/", application: "/apps/"}[t.kind] + azure.EscapePath(t.id.Value)
}

// Read finds the telemetry and runs the one health query.
func Read(ctx context.Context, r Request) (sources.Telemetry, sources.Status) {
	t, none := r.locate(ctx)
	if t == nil {
		return sources.Telemetry{}, none
	}
	telemetry, err := t.ask(ctx, r.Session, r.LookbackDays)
	telemetry.Target, telemetry.TargetKind, telemetry.TargetSource = t.id.Value, t.kind, t.id.From
	if err != nil {
		grant := "the Log Analytics Reader role on the workspace behind the Application Insights resource"
		return telemetry, azure.Access{Grant: grant, Target: []env.Setting{t.id}}.Failure(err)
	}
	detail := fmt.Sprintf("%s in %s", text.Count(int(telemetry.Requests), "request"), text.Count(r.LookbackDays, "day"))
	return telemetry, sources.Status{State: sources.OK, Detail: detail}
}

// locate returns the target, or nil and the status that says why there is none.
func (r Request) locate(ctx context.Context) (*target, sources.Status) {
	workspaceID := env.Key("sources.azure_monitor.log_analytics_workspace_id", r.Config.WorkspaceID)
	component := env.Key("sources.azure_monitor.app_insights_resource_id", strings.TrimRight(r.Config.ComponentID, "/"))
	switch {
	case workspaceID.Configured && !azure.IsGUID(workspaceID.Value):
		return nil, azure.Invalid(workspaceID, "a workspace id (a GUID, not a resource id)")
	case component.Configured && !azure.IsComponentID(component.Value):
		return nil, azure.Invalid(component,
			"a resource id (/subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.Insights/components/NAME)")
	case workspaceID.Configured:
		return &target{kind: workspace, id: workspaceID, component: component.Value}, sources.Status{}
	case component.Configured:
		return &target{kind: resource, id: component}, sources.Status{}
	}

	variable := r.Env.Get(ConnectionVariable, "AGENTOPS_APPLICATIONINSIGHTS_CONNECTION_STRING")
	found := applicationIn(variable.Value, variable.From)
	none := sources.Status{
		State: sources.Skipped, Detail: "no Application Insights resource is set",
		NextStep: "Set sources.azure_monitor.app_insights_resource_id in .agentops/agent.yaml, " +
			"or connect Application Insights to the Foundry project.",
	}
	if r.Project != nil {
		none.Detail = "the Foundry project has no Application Insights connection that names its resource"
		var err error
		found, err = r.discover(ctx, found)
		if err != nil {
			access := azure.Access{
				Grant: foundry.Grant, Target: []env.Setting{{From: "the Foundry project's endpoint"}},
			}
			err = fmt.Errorf("the project's Application Insights connection could not be read: %w", err)
			none = access.Failure(err)
		}
	}
	if variable.Value != "" {
		none.Detail += ", and " + variable.From + " has no ApplicationId"
	}
	return found, none
}

// discover prefers the resource that the project is connected to, then the fallback, and only then reads a secret.
func (r Request) discover(ctx context.Context, fallback *target) (*target, error) {
	r.Session.SignIn(ctx, r.Session.Cloud.Logs)
	if fallback != nil {
		r.Session.SignIn(ctx, r.Session.Cloud.AppInsights)
	}
	const from = "the Foundry project's Application Insights connection"
	connection, err := r.Project.AppInsights(ctx)
	switch {
	case connection != nil && azure.IsComponentID(connection.Target):
		return &target{kind: resource, id: env.Setting{Value: connection.Target, From: from}}, nil
	case fallback != nil:
		return fallback, nil
	case connection == nil:
		return nil, err
	}
	r.Session.SignIn(ctx, r.Session.Cloud.AppInsights)
	secret, err := r.Project.ConnectionString(ctx, connection)
	return applicationIn(secret, from), err
}

// applicationIn takes only the id from a connection string. The hosts in it are never used.
func applicationIn(connectionString, from string) *target {
	for segment := range strings.SplitSeq(connectionString, ";") {
		key, id, _ := strings.Cut(segment, "=")
		id = strings.TrimSpace(id)
		if strings.EqualFold(strings.TrimSpace(key), "ApplicationId") && azure.IsGUID(id) {
			return &target{kind: application, id: env.Setting{Value: id, From: from}}
		}
	}
	return nil
}
