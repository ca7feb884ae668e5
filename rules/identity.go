package rules

import (
	"fmt"

	"github.com/agentops/agentops/sources"
)

var identityNotRegistered = Rule{
	ID: "agent_identity.not_registered", Title: "The agent has no Entra identity",
	Category: Security, Severity: Warning, Origin: FromRepository, Source: "agent_identity", Needs: fromWorkspace,
	Check: checkIdentityIsRegistered,
}

type identityEvidence struct {
	DisplayName string `json:"display_name"`
	AppID       string `json:"app_id,omitempty"`
	Registered  *bool  `json:"registered,omitempty"`
	Reason      string `json:"reason,omitempty"`
}

func checkIdentityIsRegistered(p *Pass) {
	identity := p.Workspace.Identity
	if !lacksLocalID(p) {
		return
	}
	f := Finding{
		Subject: identity.DisplayName, At: identity.At,
		Summary: fmt.Sprintf("No Entra agent id is known for %s, so what it does cannot be told from what others do.",
			identity.DisplayName),
		Recommendation: "Register the agent in Entra, then commit its app_id in " + sources.IdentityRecordFile +
			" or set AGENTOPS_ENTRA_AGENT_ID.",
		Evidence: identityEvidence{DisplayName: identity.DisplayName, Registered: new(false)},
	}
	if identity.Verify {
		if lookup := entraLookup(p); lookup == nil {
			return
		} else if appID, ok := known(p, *lookup); !ok || appID != "" {
			return
		}
	}
	p.Report(f)
}

// lacksLocalID reports whether the project wants an identity, and neither the environment nor the record has one.
func lacksLocalID(p *Pass) bool {
	switch identity := p.Workspace.Identity; {
	case !identity.Declared:
		p.NotApplicable("agentops.yaml has no identity block")
	case identity.AgentID != "":
	case identity.Unread != "":
		p.NotChecked(identity.Unread)
	default:
		return true
	}
	return false
}

// entraLookup returns what Microsoft Graph said, or nil if it was not asked.
func entraLookup(p *Pass) *sources.Read[string] {
	switch {
	case !lacksLocalID(p):
	case !p.Workspace.Identity.Verify:
		p.NotApplicable("identity.verify is off in agentops.yaml")
	case p.Cloud.EntraAppID == nil:
		p.NotChecked("identity.verify needs Microsoft Graph, which is not asked with --offline")
	default:
		return p.Cloud.EntraAppID
	}
	return nil
}

var identityNotRecorded = Rule{
	ID: "agent_identity.not_recorded", Title: "The agent's Entra identity is not recorded",
	Category: Security, Severity: Info, Origin: FromRepository, Source: "agent_identity", Needs: fromWorkspace,
	Check: checkIdentityIsRecorded,
}

func checkIdentityIsRecorded(p *Pass) {
	lookup, identity := entraLookup(p), p.Workspace.Identity
	if lookup == nil {
		return
	}
	if appID, _ := known(p, *lookup); appID != "" {
		p.Report(Finding{
			Subject: identity.DisplayName, At: identity.At,
			Summary: fmt.Sprintf("Entra has an application called %s, but the repository does not say that it "+
				"is this agent's.", identity.DisplayName),
			Recommendation: fmt.Sprintf(`If it is, commit {"app_id": "%s"} as %s.`, appID, sources.IdentityRecordFile),
			Evidence:       identityEvidence{DisplayName: identity.DisplayName, AppID: appID, Registered: new(true)},
		})
	}
}

var identityLookupFailed = Rule{
	ID: "agent_identity.lookup_failed", Title: "The agent's identity could not be looked up",
	Category: Security, Severity: Warning, Origin: FromCloud, Source: "agent_identity", Needs: fromWorkspace,
	Check: checkIdentityLookup,
}

func checkIdentityLookup(p *Pass) {
	if lookup, identity := entraLookup(p), p.Workspace.Identity; lookup != nil && lookup.Unread != "" {
		p.Report(Finding{
			Subject: identity.DisplayName, At: identity.At,
			Summary: fmt.Sprintf("Microsoft Graph could not be asked about %s: %s", identity.DisplayName,
				lookup.Unread),
			Recommendation: "Sign in with an identity that has Application.Read.All, or record the id in " +
				sources.IdentityRecordFile + ".",
			Evidence: identityEvidence{DisplayName: identity.DisplayName, Reason: lookup.Unread},
		})
	}
}
