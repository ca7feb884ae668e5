package foundry

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
)

// AgentList is a project's agents. Listing the current ones is the source's main read.
type AgentList struct {
	Current    []sources.Agent
	Err        error
	Classic    sources.Read[[]sources.Agent]
	UnknownIDs string // as in sources.Foundry
}

// All returns the agents that could be read, and why others could not.
func (r AgentList) All() sources.Read[[]sources.Agent] {
	return sources.Read[[]sources.Agent]{
		Value:  slices.Concat(r.Current, r.Classic.Value),
		Unread: cmp.Or(azure.Unread("the agents", r.Err), r.Classic.Unread, r.UnknownIDs),
	}
}

type agent struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Versions struct {
		Latest agentVersion `json:"latest"`
	} `json:"versions"`
	Endpoint struct {
		Selector struct {
			Routes []route `json:"version_selection_rules"`
		} `json:"version_selector"`
	} `json:"agent_endpoint"`
}

type route struct {
	Version string  `json:"agent_version"`
	Traffic float64 `json:"traffic_percentage"`
}

// A definition's environment variables and tools can hold secrets, so they are never decoded.
type agentVersion struct {
	Version    string `json:"version"`
	Definition *struct {
		Model        string `json:"model"`
		Instructions string `json:"instructions"`
	} `json:"definition"`
}

// Agents lists the agents with the given ids, or all. The latest version may not be the one that serves, so
// withInstructions may cost a further read for each agent.
func (p *Project) Agents(ctx context.Context, ids []string, withInstructions bool) AgentList {
	ctx, stop := context.WithCancel(ctx)
	var reads sync.WaitGroup
	defer reads.Wait()
	defer stop()

	var list AgentList
	reads.Go(func() { list.Classic = p.classicAgents(ctx, ids) })
	listed, err := azure.All(azure.Cursor[agent](ctx, p.client, "/agents"+v1))
	if slices.ContainsFunc(listed, func(a agent) bool { return a.ID == "" && a.Name == "" }) {
		err = p.client.Malformed("an agent has neither id nor name")
	}
	if err != nil {
		return AgentList{Err: err}
	}
	listed = slices.DeleteFunc(listed, func(a agent) bool { return !wanted(ids, a.ID, a.Name) })
	list.Current = make([]sources.Agent, len(listed))
	for i, a := range listed {
		list.Current[i] = a.signal(a.Versions.Latest, nil)
		if version := a.servingVersion(); withInstructions && version != a.Versions.Latest.Version {
			reads.Go(func() {
				var serving agentVersion
				err := p.client.Get(ctx, "/agents/"+url.PathEscape(a.Name)+"/versions/"+url.PathEscape(version)+v1,
					&serving)
				list.Current[i] = a.signal(serving, err)
			})
		}
	}
	reads.Wait()

	found := list.All()
	unknown := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return slices.ContainsFunc(found.Value, func(a sources.Agent) bool { return a.ID == id || a.Name == id })
	})
	if found.Unread == "" && len(unknown) > 0 {
		list.UnknownIDs = "agent_ids names " + text.List(unknown) + ", which the project does not have"
	}
	return list
}

func wanted(ids []string, id, name string) bool {
	return len(ids) == 0 || slices.Contains(ids, id) || slices.Contains(ids, name)
}

func (a agent) servingVersion() string {
	if routes := a.Endpoint.Selector.Routes; len(routes) > 0 {
		busiest := slices.MaxFunc(routes, func(a, b route) int { return cmp.Compare(a.Traffic, b.Traffic) })
		if !slices.Contains([]string{"", "@latest", "latest"}, busiest.Version) {
			return busiest.Version
		}
	}
	return a.Versions.Latest.Version
}

func (a agent) signal(version agentVersion, err error) sources.Agent {
	signal := sources.Agent{ID: cmp.Or(a.ID, a.Name), Name: cmp.Or(a.Name, a.ID)}
	var instructions string
	if version.Definition != nil {
		signal.Model, instructions = version.Definition.Model, version.Definition.Instructions
	} else if err == nil {
		err = azure.Errorf(azure.Other, "its version has no definition")
	}
	signal.Instructions = azure.SideRead("the instructions of "+signal.Name, instructions, err)
	return signal
}

func (p *Project) classicAgents(ctx context.Context, ids []string) sources.Read[[]sources.Agent] {
	type assistant struct {
		ID           string `json:"id"`
		Name         string `json:"name"`
		Model        string `json:"model"`
		Instructions string `json:"instructions"`
	}
	listed, err := azure.All(azure.Cursor[assistant](ctx, p.client, "/assistants"+v1))
	if status := azure.As(err).Status; status == http.StatusNotFound || status == http.StatusGone {
		err = nil // the classic service is being retired
	} else if slices.ContainsFunc(listed, func(a assistant) bool { return a.ID == "" }) {
		err = p.client.Malformed("an agent has no id")
	}
	var agents []sources.Agent
	for _, a := range listed {
		if wanted(ids, a.ID, a.Name) {
			agents = append(agents, sources.Agent{
				ID: a.ID, Name: cmp.Or(a.Name, a.ID), Model: a.Model, Classic: true,
				Instructions: sources.Read[string]{Value: a.Instructions},
			})
		}
	}
	return azure.SideRead("the classic agents", agents, err)
}
