package m365

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
)

const (
	environmentsPath = "/providers/Microsoft.BusinessAppPlatform/scopes/admin/environments?api-version=2020-10-01"
	botsPath         = "/api/data/v9.2/bots?$select=botid,name,authenticationmode,publishedon,statecode"
)

var (
	powerPlatform = azure.Service{
		Name: "Power Platform", URL: "https://api.bap.microsoft.com", Audience: "https://service.powerapps.com/",
		AtOnce: 4,
	}
	dataverse = azure.Service{Name: "Dataverse", AtOnce: 8}

	// A token goes only to Dataverse's own hosts, whatever a reply names.
	dataverseURL = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^https://[a-z0-9-]+(\.api)?\.crm\d*\.dynamics\.com$`)
	})
)

type environment struct {
	ID         string `json:"name"`
	Properties struct {
		Name       string `json:"displayName"`
		SKU        string `json:"environmentSku"` // environmentType says Production for the default environment too
		Governance struct {
			Protection string `json:"protectionLevel"`
		} `json:"governanceConfiguration"`
		Database struct {
			URL string `json:"instanceUrl"`
		} `json:"linkedEnvironmentMetadata"`
	} `json:"properties"`
}

func (e environment) is(idOrName string) bool {
	return strings.EqualFold(e.ID, idOrName) || strings.EqualFold(e.Properties.Name, idOrName)
}

type bot struct {
	ID        string `json:"botid"`
	Name      string `json:"name"`
	SignIn    int    `json:"authenticationmode"` // 0 unspecified, 1 none, more: some way of signing in
	Published string `json:"publishedon"`
	Inactive  int    `json:"statecode"`
}

// readStudio lists the Copilot Studio agents of the declared environments, or of all.
func readStudio(ctx context.Context, session *azure.Session, declared []string) (sources.M365Agents, error) {
	environments, err := azure.All(azure.Linked[environment](ctx, session.Client(powerPlatform), environmentsPath))
	if err != nil {
		return sources.M365Agents{}, err
	}
	var found sources.M365Agents
	for _, name := range declared {
		if !slices.ContainsFunc(environments, func(e environment) bool { return e.is(name) }) {
			found.Unread = fmt.Sprintf("the tenant has no environment %q, which production_environments lists", name)
		}
	}
	environments = slices.DeleteFunc(environments, func(e environment) bool {
		return e.Properties.Database.URL == "" || len(declared) > 0 && !slices.ContainsFunc(declared, e.is)
	})
	each := make([]sources.M365Agents, len(environments))
	var group errgroup.Group
	group.SetLimit(dataverse.AtOnce) // each environment also needs a token of its own
	for i, e := range environments {
		group.Go(func() error {
			each[i] = readBots(ctx, session, e, len(declared) > 0)
			return nil
		})
	}
	err = group.Wait()
	for _, part := range each {
		found.Agents, found.Unread = append(found.Agents, part.Agents...), cmp.Or(found.Unread, part.Unread)
	}
	return found, err
}

func readBots(ctx context.Context, session *azure.Session, e environment, declared bool) sources.M365Agents {
	place := &sources.M365Environment{
		Name: cmp.Or(e.Properties.Name, e.ID), Type: e.Properties.SKU, Declared: declared,
		Managed: strings.EqualFold(e.Properties.Governance.Protection, "Standard"),
	}
	service := dataverse.At(strings.ToLower(strings.TrimRight(e.Properties.Database.URL, "/")))
	service.Audience = service.URL
	if !dataverseURL().MatchString(service.URL) {
		return sources.M365Agents{Unread: fmt.Sprintf("the database of %s is not on a Dataverse host", place.Name)}
	}
	bots, err := azure.All(azure.Linked[bot](ctx, session.Client(service), botsPath))
	found := sources.M365Agents{Unread: azure.Unread("the agents of "+place.Name, err)}
	for _, b := range bots {
		// A solution keeps an agent's id in every environment that it is imported into.
		agent := sources.M365Agent{Name: cmp.Or(b.Name, b.ID), Key: e.ID + "/" + b.ID, InTenant: true}
		if b.Published != "" && b.Inactive == 0 {
			agent.Environment, agent.UserSignIn = place, &sources.Read[bool]{Value: b.SignIn > 1}
			if b.SignIn == 0 {
				agent.UserSignIn.Unread = "an older Copilot Studio agent does not say how its users sign in"
			}
		}
		found.Agents = append(found.Agents, agent)
	}
	return found
}
