package rules

import (
	"testing"
	"testing/fstest"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/m365"
)

// appPackage has the developer block on line 2, and an agent whose one plugin file is tools.json.
func appPackage(developer, agent, plugin string) given {
	app := `{"manifestVersion": "1.22", "name": {"short": "Desk${{SUFFIX}}"},
		"developer": {"name": "Desk", ` + developer + `},
		"copilotAgents": {"declarativeAgents": [{"id": "a", "file": "agent/desk.json"}]}}`
	return func(_ *testing.T, in *Inputs) {
		in.M365.Repository, _ = m365.ReadPackages(checkout.FromFS(fstest.MapFS{
			"appPackage/manifest.json":           {Data: []byte("\ufeff" + app)},
			"appPackage/build/manifest.dev.json": {Data: []byte(app)},
			"appPackage/agent/desk.json":         {Data: []byte(agent)},
			"appPackage/agent/tools.json":        {Data: []byte(plugin)},
			"web/manifest.json":                  {Data: []byte(`{"name": "a web app", // not ours`)},
		}))
	}
}

const realPrivacy = `"privacyUrl": "https://privacy.microsoft.com/"`

func inTenant(unread string, agents ...sources.M365Agent) given {
	return func(_ *testing.T, in *Inputs) {
		for i := range agents {
			agents[i].InTenant = true
		}
		in.M365.Tenant = &sources.M365Agents{Agents: agents, Unread: unread}
	}
}

func tenantIs(status sources.Status) given {
	return all(inTenant(""), func(_ *testing.T, in *Inputs) { in.Status[sources.M365ID] = status })
}

func (tables) M365NotConnected() (Rule, []example) {
	return m365NotConnected, []example{
		{"switched off", all(), notApplicable},
		{"read", inTenant(""), passes},
		{"no tenant set", tenantIs(sources.Status{State: sources.Skipped, NextStep: "Set it."}), fires(Warning)},
		{"offline", tenantIs(sources.Status{State: sources.Skipped, Offline: true}), notChecked},
	}
}

func (tables) M365NoAgents() (Rule, []example) {
	return m365NoAgents, []example{
		{"switched off", all(), notApplicable},
		{"empty", inTenant(""), fires(Warning)},
		{"one agent", inTenant("403", sources.M365Agent{}), passes},
		{"a refused list is not an empty one", inTenant("403"), notChecked},
		{"nor is a skipped source", tenantIs(sources.Status{State: sources.Skipped}), notChecked},
	}
}

func (tables) M365NoPublisher() (Rule, []example) {
	partner := func(id sources.Read[sources.M365Setting]) given {
		return inTenant("", sources.M365Agent{Publisher: &id})
	}
	return m365NoPublisher, []example{
		{"in-house", appPackage(realPrivacy, "{}", ""), notApplicable},
		{
			"for the store", appPackage(realPrivacy+`}, "subscriptionOffer": {"offerId": "desk"`, "{}", ""),
			fires(Info).at("appPackage/manifest.json", 2),
		},
		{"with a partner id", appPackage(`"mpnId": "4711"`, "{}", ""), passes},
		{
			"unverified vendor", partner(sources.Read[sources.M365Setting]{}),
			fires(Info).with("cloud origin", func(f Finding) bool { return f.Origin == FromCloud }),
		},
		{"lookup refused", partner(sources.Read[sources.M365Setting]{Unread: "403"}), notChecked},
	}
}

func (tables) M365NoPrivacyURL() (Rule, []example) {
	return m365NoPrivacyURL, []example{
		{"no package", all(), notApplicable},
		{"real", appPackage(realPrivacy, "{}", ""), passes},
		{"only like a placeholder", appPackage(`"privacyUrl": "https://notexample.com/"`, "{}", ""), passes},
		{
			"the scaffold's", appPackage("\n"+`"privacyUrl": "https://WWW.example.com/privacy"`, "{}", ""),
			fires(Warning).at("appPackage/manifest.json", 3),
		},
		{"missing", appPackage(`"x": 1`, "{}", ""), fires(Warning).at("appPackage/manifest.json", 2)},
		{"filled in at packaging", appPackage(`"privacyUrl": "${{SITE}}/privacy"`, "{}", ""), notChecked},
		{"broken manifest", appPackage(",", "{}", ""), notChecked},
	}
}

func (tables) M365Unlabeled() (Rule, []example) {
	embeds := func(label string) given {
		return appPackage(realPrivacy, `{"capabilities": [{"name": "EmbeddedKnowledge"}]`+label+`}`, "")
	}
	return m365Unlabeled, []example{
		{"no embedded files", appPackage(realPrivacy, `{"capabilities": [{"name": "WebSearch"}]}`, ""), notApplicable},
		{"unlabeled", embeds(""), fires(Warning).at("appPackage/agent/desk.json", 1)},
		{"labeled", embeds(`, "sensitivity_label": {"id": "general"}`), passes},
		{"filled in at packaging", embeds(`, "sensitivity_label": {"id": "${{LABEL}}"}`), notChecked},
		{"broken agent file", embeds(","), notChecked},
	}
}

func (tables) M365WrongEnvironment() (Rule, []example) {
	published := func(place sources.M365Environment) given {
		return inTenant("", sources.M365Agent{Environment: &place})
	}
	return m365WrongEnvironment, []example{
		{"a draft", inTenant("", sources.M365Agent{}), notApplicable},
		{"production", published(sources.M365Environment{Type: "Production"}), passes},
		{"the default environment", published(sources.M365Environment{Type: "Default"}), fires(Warning)},
		{
			"declared but not managed", published(sources.M365Environment{Type: "Production", Declared: true}),
			fires(Warning),
		},
		{"refused", inTenant("403"), notChecked},
	}
}

func (tables) M365Anonymous() (Rule, []example) {
	plugin := func(runtimes string) given {
		return appPackage(realPrivacy, `{"actions": [{"id": "t", "file": "tools.json"}]}`,
			`{"runtimes": [`+runtimes+`]}`)
	}
	const oauth = `{"type": "OpenApi", "auth": {"type": "OAuthPluginVault"}}`
	return m365Anonymous, []example{
		{"signed in", plugin(oauth), passes},
		{
			"mixed", plugin(oauth + ",\n" + `{"type": "RemoteMCPServer", "auth": {"Type": "None"}}`),
			fires(Warning).at("appPackage/agent/tools.json", 2),
		},
		{"no auth block", plugin(`{"type": "RemoteMCPServer"}`), fires(Warning).at("appPackage/agent/tools.json", 1)},
		{"an Office add-in", plugin(`{"type": "LocalPlugin", "auth": {"type": "None"}}`), notApplicable},
		{
			"inline",
			appPackage(realPrivacy, `{"actions": [{"runtimes": [{"type": "OpenApi", "auth": {"type": "None"}}]}]}`, ""),
			fires(Warning),
		},
		{"filled in at packaging", plugin(`{"type": "OpenApi", "auth": {"type": "${{AUTH}}"}}`), notChecked},
		{"the plugin file is gone", appPackage(realPrivacy, `{"actions": [{"file": "gone.json"}]}`, ""), notChecked},
		{"users are not signed in", inTenant("", sources.M365Agent{UserSignIn: &sources.Read[bool]{}}), fires(Warning)},
	}
}
