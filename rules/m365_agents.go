package rules

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/agentops/agentops/sources"
)

var m365NoPublisher = Rule{
	ID: "opex.m365_agent_no_publisher_attestation", Category: OperationalExcellence, Severity: Info,
	Source: string(sources.M365ID), Origin: FromRepository,
	Title: "A partner's agent has no attested publisher",
	Check: func(p *Pass) {
		eachM365Agent(p, everywhere, "no Microsoft 365 agent is a partner's", checkM365Publisher)
	},
}

func checkM365Publisher(p *Pass, agent sources.M365Agent) bool {
	if agent.Publisher == nil {
		return false
	}
	if id, ok := known(p, *agent.Publisher); ok && strings.Trim(id.Value, "0") == "" {
		f := Finding{
			At: id.At, Summary: agent.Name + " is offered to other organisations but names no partner id.",
			Recommendation: fmt.Sprintf("Set developer.mpnId in %s to your Microsoft partner id.",
				id.At.File),
		}
		if agent.InTenant {
			f.Summary = agent.Name +
				" comes from outside the organisation, and its application has no verified publisher."
			f.Recommendation = "Ask the vendor to complete publisher verification, " +
				"or block the agent in the Microsoft 365 admin center."
		}
		reportM365(p, agent, f)
	}
	return true
}

var m365NoPrivacyURL = Rule{
	ID: "opex.m365_agent_no_privacy_url", Category: OperationalExcellence, Severity: Warning,
	Source: string(sources.M365ID), Origin: FromRepository,
	Title: "An agent has no real privacy statement",
	Check: func(p *Pass) {
		eachM365Agent(p, m365Places{repository: true}, "the repository has no Microsoft 365 app package",
			checkM365PrivacyURL)
	},
}

func checkM365PrivacyURL(p *Pass, agent sources.M365Agent) bool {
	if address, ok := known(p, *agent.PrivacyURL); ok && !isRealAddress(address.Value) {
		summary := fmt.Sprintf("%s sends users to the placeholder %s for its privacy statement.",
			agent.Name, address.Value)
		if address.Value == "" {
			summary = agent.Name + " has no privacy URL."
		}
		reportM365(p, agent, Finding{
			At: address.At, Summary: summary,
			Recommendation: fmt.Sprintf("Set developer.privacyUrl in %s to your organisation's privacy statement.",
				address.At.File),
		})
	}
	return true
}

// isRealAddress refuses the names that RFC 2606 reserves. The schema demands a URL, so scaffolds fill one of them in.
func isRealAddress(address string) bool {
	parsed, err := url.Parse(strings.ToLower(address))
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Hostname() == "" {
		return false
	}
	reserved := []string{
		"example.com", "example.org", "example.net", "example", "test", "invalid", "localhost", "127.0.0.1",
	}
	return !slices.ContainsFunc(reserved, func(name string) bool {
		return strings.HasSuffix("."+parsed.Hostname(), "."+name)
	})
}

var m365Unlabeled = Rule{
	ID: "opex.m365_agent_unlabeled", Category: OperationalExcellence, Severity: Warning, Source: string(sources.M365ID),
	Origin: FromRepository,
	Title:  "An agent embeds files without a sensitivity label",
	Check: func(p *Pass) {
		eachM365Agent(p, everywhere, "no Microsoft 365 agent embeds files", checkM365Label)
	},
}

func checkM365Label(p *Pass, agent sources.M365Agent) bool {
	if agent.Label == nil {
		return false
	}
	if label, ok := known(p, *agent.Label); ok && label.Value == "" {
		reportM365(p, agent, Finding{
			At:      label.At,
			Summary: agent.Name + " carries its own copy of files, and no label says who may see them.",
			Recommendation: fmt.Sprintf("Set sensitivity_label.id in %s to the label of the most sensitive file.",
				cmp.Or(label.At.File, "the agent's manifest")),
		})
	}
	return true
}

var m365WrongEnvironment = Rule{
	ID: "opex.m365_agent_environment_mismatch", Category: OperationalExcellence, Severity: Warning,
	Source: string(sources.M365ID), Origin: FromCloud,
	Title: "A published agent is not in a production environment",
	Check: func(p *Pass) {
		eachM365Agent(p, m365Places{tenant: true}, "no published Copilot Studio agent was read", checkM365Environment)
	},
}

func checkM365Environment(p *Pass, agent sources.M365Agent) bool {
	switch place := agent.Environment; {
	case place == nil:
		return false
	case place.Type == "":
		p.NotChecked("a Power Platform environment does not state its type")
	case !strings.EqualFold(place.Type, "Production"):
		reportM365(p, agent, Finding{
			Evidence: place,
			Summary: fmt.Sprintf("%s is published from %s, an environment of type %s.", agent.Name,
				place.Name, place.Type),
			Recommendation: "Move it to a Production environment. If it is only a test copy, " +
				"list the environments that serve users under " +
				"sources.microsoft365_agents.production_environments in agent.yaml.",
		})
	case place.Declared && !place.Managed:
		reportM365(p, agent, Finding{
			Evidence: place,
			Summary: fmt.Sprintf("%s serves users from %s, which is not a managed environment.",
				agent.Name, place.Name),
			Recommendation: fmt.Sprintf("Turn on Managed Environments for %s in the Power Platform admin center.",
				place.Name),
		})
	}
	return true
}

var m365Anonymous = Rule{
	ID: "opex.m365_agent_actions_anonymous", Category: OperationalExcellence, Severity: Warning,
	Source: string(sources.M365ID), Origin: FromRepository,
	Title: "An agent calls a service without authentication",
	Check: func(p *Pass) {
		eachM365Agent(p, everywhere, "no Microsoft 365 agent has an action", checkM365Actions)
	},
}

func checkM365Actions(p *Pass, agent sources.M365Agent) bool {
	p.NotChecked(agent.ActionsUnread)
	for _, action := range agent.Actions {
		if action.Anonymous {
			reportM365(p, agent, Finding{
				Subject: action.Name, At: action.At,
				Summary: fmt.Sprintf("%s calls %s with no credentials, "+
					"so anyone who finds that service can call it too.", agent.Name, action.Name),
				Recommendation: fmt.Sprintf("Set auth.type in %s to OAuthPluginVault or ApiKeyPluginVault, "+
					"or waive this if the service is meant to be public.",
					cmp.Or(action.At.File, "the plugin's manifest")),
			})
		}
	}
	if agent.UserSignIn == nil {
		return len(agent.Actions) > 0
	}
	if signedIn, ok := known(p, *agent.UserSignIn); ok && !signedIn {
		reportM365(p, agent, Finding{
			Title: "An agent's users are not signed in",
			Summary: fmt.Sprintf("%s is published, and its users are not signed in. "+
				"How its actions authenticate cannot be read.", agent.Name),
			Recommendation: "Choose a way to sign in under Settings, Security in Copilot Studio, " +
				"or waive this if the agent is meant to be public.",
		})
	}
	return true
}
