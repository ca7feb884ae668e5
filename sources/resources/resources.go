package resources

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
)

const accountVersion = "?api-version=2025-06-01"

// Request is what Read needs.
type Request struct {
	Config   Config
	Session  *azure.Session
	Env      *env.Env
	Endpoint env.Setting // of the Foundry project, to find its account by
}

type account struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Identity struct {
		Type         string              `json:"type"`
		UserAssigned map[string]struct{} `json:"userAssignedIdentities"`
	} `json:"identity"`
	Properties struct {
		DisableLocalAuth *bool             `json:"disableLocalAuth"`
		Subdomain        string            `json:"customSubDomainName"`
		Endpoint         string            `json:"endpoint"`
		Endpoints        map[string]string `json:"endpoints"`
	} `json:"properties"`
}

// Read finds the account, and reads its settings side by side.
func Read(ctx context.Context, r Request) (sources.Account, sources.Status) {
	where := r.place()
	if status, ok := where.check(r.Config); !ok {
		return sources.Account{}, status
	}
	client := r.Session.Client(r.Session.Cloud.ARM)
	var signal sources.Account
	var err error
	search := where.group.Value == "" || where.account.Value == ""
	if !search {
		id := where.groupID() + accountsPath + "/" + where.account.Value
		signal, err = r.readAccount(ctx, client, id, where.project, nil)
		// Some of the azd names can also be those of a web app.
		search = azure.As(err).Cause == azure.NotFound && !where.account.Configured && where.project.Host != ""
	}
	if search {
		var found *account
		found, err = where.search(ctx, client)
		if err == nil {
			signal, err = r.readAccount(ctx, client, found.ID, where.project, found)
		}
	}
	if _, ok := errors.AsType[noMatch](err); ok {
		next := nameAccount + " The signed-in identity needs " + grant + "."
		return sources.Account{}, sources.Status{State: sources.Skipped, Detail: err.Error(), NextStep: next}
	} else if err != nil {
		access := azure.Access{Grant: grant, Target: []env.Setting{where.subscription, where.group, where.account}}
		return sources.Account{}, access.Failure(err)
	}
	return signal, sources.Status{State: sources.OK, Detail: "account " + signal.Name}
}

// readAccount also fetches the account itself, unless a listing has already shown it.
func (r Request) readAccount(
	ctx context.Context, client *azure.Client, id string, project azure.Endpoint, a *account,
) (sources.Account, error) {
	ctx, stop := context.WithCancel(ctx)
	var side sync.WaitGroup
	defer side.Wait()
	defer stop()

	path, parts := azure.EscapePath(id), strings.Split(id, "/")
	signal := sources.Account{ID: id, SubscriptionID: parts[2], ResourceGroup: parts[4], Name: parts[8]}
	side.Go(func() { signal.Diagnostics = diagnostics(ctx, client, path) })
	side.Go(func() { signal.Deployments = deployments(ctx, client, path) })
	side.Go(func() { signal.Caller = caller(ctx, r.Session, client, path) })
	if a == nil {
		a = &account{}
		if err := client.Get(ctx, path+accountVersion, a); err != nil {
			return sources.Account{}, err
		}
		if a.ID == "" && a.Name == "" {
			return sources.Account{}, client.Malformed("it is no account")
		}
	}
	side.Wait()
	signal.DisableLocalAuth, signal.IdentityType = a.Properties.DisableLocalAuth, a.Identity.Type
	signal.UserAssignedIdentities = slices.Sorted(maps.Keys(a.Identity.UserAssigned))
	if project.Host != "" && a.serves(project) {
		signal.Project = project.Project
	}
	return signal, nil
}

func diagnostics(ctx context.Context, client *azure.Client, account string) sources.Read[[]sources.DiagnosticSetting] {
	type setting struct {
		Name       string `json:"name"`
		Properties struct {
			Workspace string `json:"workspaceId"`
			Storage   string `json:"storageAccountId"`
			EventHub  string `json:"eventHubAuthorizationRuleId"`
			Partner   string `json:"marketplacePartnerId"`
			Logs      []struct {
				Enabled  bool   `json:"enabled"`
				Category string `json:"category"`
				Group    string `json:"categoryGroup"`
			} `json:"logs"`
		} `json:"properties"`
	}
	listed, err := azure.All(azure.Linked[setting](ctx, client,
		account+"/providers/Microsoft.Insights/diagnosticSettings?api-version=2021-05-01-preview"))
	var settings []sources.DiagnosticSetting
	for _, s := range listed {
		p := s.Properties
		signal := sources.DiagnosticSetting{
			Name: s.Name, WorkspaceID: p.Workspace, StorageID: p.Storage, EventHubID: p.EventHub, PartnerID: p.Partner,
		}
		for _, log := range p.Logs {
			if name := log.Category + log.Group; log.Enabled && name != "" {
				signal.LogCategories = append(signal.LogCategories, name)
			}
		}
		settings = append(settings, signal)
	}
	return azure.SideRead("the diagnostic settings", settings, err)
}
