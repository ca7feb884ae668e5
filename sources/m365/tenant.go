package m365

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
)

const (
	tenantKey      = "sources.microsoft365_agents.tenant_id"
	tenantVariable = "AZURE_TENANT_ID"
)

// Request is what ReadTenant needs.
type Request struct {
	Config  Config
	Session *azure.Session
	Env     *env.Env
}

// ReadTenant lists the agents of the Microsoft 365 catalog and of Copilot Studio. The catalog is the main read, but
// many tenants have no licence for it, so when it is refused, Copilot Studio alone will do.
func ReadTenant(ctx context.Context, r Request) (sources.M365Agents, sources.Status) {
	tenant := cmp.Or(env.Key(tenantKey, r.Config.TenantID), r.Env.Named(r.Config.TenantIDEnv, tenantVariable))
	access := azure.Access{
		Grant: "CopilotPackages.Read.All in Microsoft Graph (as a service principal), " +
			"or admin access to Power Platform",
		Target: []env.Setting{tenant},
	}
	switch {
	case tenant.Value == "":
		return sources.M365Agents{}, sources.Status{
			State: sources.Skipped, Detail: "no tenant is set",
			NextStep: "Set " + cmp.Or(r.Config.TenantIDEnv, tenantVariable) + ", or " + tenantKey +
				" in .agentops/agent.yaml.",
		}
	case !azure.IsGUID(tenant.Value):
		return sources.M365Agents{}, azure.Invalid(tenant, "a tenant id (a GUID)")
	case r.Session.Cloud.Catalog.URL == "":
		return sources.M365Agents{}, sources.Status{
			State: sources.Skipped, Detail: "the agent catalog is not offered in " + r.Session.Cloud.Name,
			NextStep: "Set sources.microsoft365_agents.enabled to false in agent.yaml.",
		}
	}
	r.Session.SignIn(ctx, powerPlatform)
	if err := r.checkTenant(ctx, tenant.Value); err != nil {
		return sources.M365Agents{}, access.Failure(err)
	}

	var catalog, studio sources.M365Agents
	var catalogErr, studioErr error
	var group sync.WaitGroup
	group.Go(func() { catalog, catalogErr = readCatalog(ctx, r.Session) })
	group.Go(func() { studio, studioErr = readStudio(ctx, r.Session, r.Config.Environments) })
	group.Wait()
	if azure.As(catalogErr).Cause == azure.NotPermitted {
		catalogErr = fmt.Errorf("%w (a person's 'az login' lacks the scope: sign in as a service principal)",
			catalogErr)
	}
	all := sources.M365Agents{
		Agents: slices.Concat(catalog.Agents, studio.Agents),
		Unread: cmp.Or(azure.Unread("the agent catalog", catalogErr),
			azure.Unread("the Power Platform environments", studioErr), studio.Unread),
	}
	if catalogErr != nil && (studioErr != nil || !azure.As(catalogErr).Cause.IsRefusal()) {
		return all, access.Failure(catalogErr)
	}
	return all, readStatus(all, "tenant agent")
}

// checkTenant keeps a sign-in to another tenant from being reported as this one's.
func (r Request) checkTenant(ctx context.Context, tenant string) error {
	claims, err := r.Session.Claims(ctx, r.Session.Cloud.Graph)
	if err == nil && claims.Tenant != "" && !strings.EqualFold(claims.Tenant, tenant) {
		return azure.Errorf(azure.NotSignedIn, "signed in to another tenant than %s", tenant)
	}
	return err
}
