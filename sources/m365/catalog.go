package m365

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
)

const packagesPath = "/v1.0/copilot/admin/catalog/packages"

type catalogPackage struct {
	ID          string   `json:"id"`
	Name        string   `json:"displayName"`
	Type        string   `json:"type"`
	AppID       string   `json:"appId"`
	Blocked     bool     `json:"isBlocked"`
	AvailableTo string   `json:"availableTo"`
	DeployedTo  string   `json:"deployedTo"`
	Hosts       []string `json:"supportedHosts"`
}

// isAgent repeats the listing's filter, which some tenants ignore: they list every Teams app and Office add-in.
func (p catalogPackage) isAgent() bool {
	isCopilot := func(host string) bool { return strings.EqualFold(host, "Copilot") }
	return len(p.Hosts) == 0 || slices.ContainsFunc(p.Hosts, isCopilot)
}

// reachesUsers takes both spellings that the service has had: "none" and "allowedForNone".
func (p catalogPackage) reachesUsers() bool {
	nobody := func(audience string) bool { return strings.HasSuffix(strings.ToLower(audience), "none") }
	return !p.Blocked && (!nobody(p.AvailableTo) || !nobody(p.DeployedTo))
}

// isOfType takes a type by its documented name, or by the one that some tenants get.
func (p catalogPackage) isOfType(documented, other string) bool {
	return strings.EqualFold(p.Type, documented) || strings.EqualFold(p.Type, other)
}

// readCatalog lists the tenant's agents, but for Microsoft's own, and looks closer at those that users can reach.
func readCatalog(ctx context.Context, session *azure.Session) (sources.M365Agents, error) {
	graph, details := session.Client(session.Cloud.Graph), session.Client(session.Cloud.Catalog)
	listing := packagesPath + "?$filter=" + url.PathEscape("supportedHosts/any(h:h eq 'Copilot')")
	var packages []catalogPackage
	for p, err := range azure.Linked[catalogPackage](ctx, graph, listing) {
		if err != nil {
			return sources.M365Agents{}, err
		}
		if p.isAgent() && !p.isOfType("microsoft", "firstParty") {
			packages = append(packages, p)
		}
	}
	agents := make([]sources.M365Agent, len(packages))
	var group errgroup.Group
	group.SetLimit(session.Cloud.Graph.AtOnce)
	for i, p := range packages {
		agent := &agents[i]
		*agent = sources.M365Agent{Name: cmp.Or(p.Name, p.ID), Key: p.ID, InTenant: true}
		group.Go(func() error {
			switch {
			case !p.reachesUsers():
			case p.isOfType("external", "thirdParty"):
				agent.Publisher = readPublisher(ctx, graph, p)
			default:
				readDetail(ctx, details, agent)
			}
			return nil
		})
	}
	return sources.M365Agents{Agents: agents}, group.Wait()
}

func readPublisher(ctx context.Context, graph *azure.Client, p catalogPackage) *sources.Read[sources.M365Setting] {
	if !azure.IsGUID(p.AppID) {
		return &sources.Read[sources.M365Setting]{
			Unread: "a partner's agent has no Entra application, so its publisher cannot be looked up",
		}
	}
	var principal struct {
		Publisher struct {
			ID string `json:"verifiedPublisherId"`
		} `json:"verifiedPublisher"`
	}
	err := graph.Get(ctx, "/v1.0/servicePrincipals(appId='"+p.AppID+"')?$select=verifiedPublisher", &principal)
	return new(azure.SideRead("a verified publisher", sources.M365Setting{Value: principal.Publisher.ID}, err))
}

func readDetail(ctx context.Context, graph *azure.Client, agent *sources.M365Agent) {
	var detail struct {
		Sensitivity string `json:"sensitivity"`
		Kinds       []struct {
			Type     string `json:"elementType"`
			Elements []struct {
				Definition string `json:"definition"` // JSON inside a string
			} `json:"elements"`
		} `json:"elementDetails"`
	}
	err := graph.Get(ctx, packagesPath+"/"+url.PathEscape(agent.Key), &detail)
	for _, kind := range detail.Kinds {
		if !strings.HasPrefix(strings.ToLower(kind.Type), "declarative") {
			continue
		}
		for _, element := range kind.Elements {
			err = cmp.Or(err, document{data: []byte(element.Definition)}.addTo(agent, func(string) (document, error) {
				return document{}, errors.New("the catalog does not show plugins that are kept in files of their own")
			}))
		}
	}
	if err != nil {
		reason := azure.Unread("an agent's details", err)
		agent.ActionsUnread, agent.Label = reason, &sources.Read[sources.M365Setting]{Unread: reason}
	} else if agent.Label != nil {
		agent.Label.Value.Value = cmp.Or(agent.Label.Value.Value, detail.Sensitivity)
	}
}
