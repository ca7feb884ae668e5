package rules

import (
	"cmp"

	"github.com/agentops/agentops/sources"
)

// m365Rules lists the rules about Microsoft 365 agents.
func m365Rules() []Rule {
	return []Rule{
		m365NotConnected, m365NoAgents, m365NoPublisher, m365NoPrivacyURL, m365Unlabeled, m365WrongEnvironment,
		m365Anonymous,
	}
}

const tenantIsOff = "the Microsoft 365 tenant is not switched on"

var m365NotConnected = Rule{
	ID: "opex.no_m365_agents_configured", Category: OperationalExcellence, Severity: Warning,
	Source: string(sources.M365ID), Origin: FromCloud,
	Title: "The Microsoft 365 tenant is switched on but was not read",
	Check: func(p *Pass) {
		switch status := p.Status[sources.M365ID]; {
		case p.M365.Tenant == nil:
			p.NotApplicable(tenantIsOff)
		case status.Offline:
			p.NotChecked(whyUnavailable(sources.M365ID, status))
		case status.State != sources.OK:
			p.Report(Finding{
				Subject: string(sources.M365ID), Summary: "No agent in the tenant was checked: " + status.Detail + ".",
				Recommendation: status.NextStep,
			})
		}
	},
}

var m365NoAgents = Rule{
	ID: "opex.no_m365_agents", Category: OperationalExcellence, Severity: Warning, Source: string(sources.M365ID),
	Origin: FromCloud,
	Title:  "The Microsoft 365 tenant has no agents",
	Check: func(p *Pass) {
		switch {
		case p.M365.Tenant == nil:
			p.NotApplicable(tenantIsOff)
		case len(p.M365.Tenant.Agents) > 0:
		case tenantUnread(p) != "":
			p.NotChecked(tenantUnread(p))
		default:
			p.Report(Finding{
				Subject: "tenant",
				Summary: "Neither the agent catalog nor Copilot Studio lists an agent, apart from Microsoft's own.",
				Recommendation: "Check tenant_id and production_environments under sources.microsoft365_agents in " +
					"agent.yaml, or switch the tenant off there.",
			})
		}
	},
}

// tenantUnread says why the tenant may have agents that were not seen.
func tenantUnread(p *Pass) string {
	if status := p.Status[sources.M365ID]; status.State != sources.OK {
		return whyUnavailable(sources.M365ID, status)
	}
	return p.M365.Tenant.Unread
}

// m365Places says where a rule can find an answer.
type m365Places struct{ repository, tenant bool }

var everywhere = m365Places{repository: true, tenant: true}

// eachM365Agent runs a check, which reports whether it applied, on the agents of those places.
func eachM365Agent(p *Pass, in m365Places, otherwise string, check func(*Pass, sources.M365Agent) bool) {
	var agents []sources.M365Agent
	var unread string
	if in.repository {
		agents, unread = append(agents, p.M365.Repository.Agents...), p.M365.Repository.Unread
	}
	if in.tenant && p.M365.Tenant != nil {
		agents, unread = append(agents, p.M365.Tenant.Agents...), cmp.Or(unread, tenantUnread(p))
	}
	p.NotChecked(unread)
	applied := false
	for _, agent := range agents {
		applied = check(p, agent) || applied
	}
	if !applied {
		p.NotApplicable(otherwise)
	}
}

// reportM365 names the agent in a finding, whose subject may add a part of it.
func reportM365(p *Pass, agent sources.M365Agent, f Finding) {
	if f.Subject != "" {
		f.Subject = " " + f.Subject
	}
	f.Subject = agent.Key + f.Subject
	if agent.InTenant {
		f.Origin = FromCloud
	}
	if f.Evidence == nil {
		f.Evidence = struct {
			Agent string `json:"agent"`
		}{agent.Name}
	}
	p.Report(f)
}
