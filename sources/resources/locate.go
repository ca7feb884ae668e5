package resources

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
)

const (
	keys         = "sources.azure_resources."
	accountsPath = "/providers/Microsoft.CognitiveServices/accounts"
	nameAccount  = "Set " + keys + "resource_group and cognitive_services_account in .agentops/agent.yaml."
	grant        = "the Reader role on the Azure AI account"

	subscriptionVariable = "AZURE_SUBSCRIPTION_ID"
)

// place is what the settings say about where the account is.
type place struct {
	subscription, group, account env.Setting
	project                      azure.Endpoint
}

func (r Request) place() place {
	// The last is the usual output of the azd templates for agents.
	azdAccount := r.Env.Azd(
		"AZURE_OPENAI_RESOURCE", "AZURE_OPENAI_RESOURCE_NAME", "AZURE_AI_SERVICES_RESOURCE",
		"AZURE_AI_SERVICES_RESOURCE_NAME",
		"AZURE_AI_SERVICES_NAME", "AZURE_AI_FOUNDRY_RESOURCE_NAME", "AZURE_COGNITIVE_SERVICES_ACCOUNT",
		"AZURE_COGNITIVE_SERVICES_ACCOUNT_NAME", "SERVICE_API_RESOURCE_NAME", "AZURE_AI_ACCOUNT_NAME")
	if azdAccount.Value != "" && !azure.IsName(azdAccount.Value) {
		azdAccount = env.Setting{} // some templates put a resource id under these names
	}
	variable := r.Env.Named(r.Config.SubscriptionIDEnv, subscriptionVariable)
	if !variable.Configured {
		variable = cmp.Or(r.Env.Azd(subscriptionVariable), variable)
	}
	p := place{
		subscription: cmp.Or(env.Key(keys+"subscription_id", r.Config.SubscriptionID), variable),
		group:        cmp.Or(env.Key(keys+"resource_group", r.Config.ResourceGroup), r.Env.Azd("AZURE_RESOURCE_GROUP")),
		account:      cmp.Or(env.Key(keys+"cognitive_services_account", r.Config.Account), azdAccount),
	}
	for _, setting := range []env.Setting{r.Endpoint, r.Env.Get("AZURE_AI_PROJECT_ENDPOINT")} {
		if endpoint, ok := r.Session.Cloud.ParseEndpoint(setting.Value); ok {
			p.project = cmp.Or(p.project, endpoint)
		}
	}
	return p
}

// check returns the status of a place that cannot be looked up, and false.
func (p place) check(config Config) (sources.Status, bool) {
	switch {
	case p.subscription.Value == "":
		return sources.Status{
			State: sources.Skipped, Detail: "no Azure subscription is set",
			NextStep: "Set " + cmp.Or(config.SubscriptionIDEnv, subscriptionVariable) + ", or " + keys +
				"subscription_id in .agentops/agent.yaml.",
		}, false
	case !azure.IsGUID(p.subscription.Value):
		return azure.Invalid(p.subscription, "a subscription id (a GUID)"), false
	case p.group.Value != "" && !azure.IsName(p.group.Value):
		return azure.Invalid(p.group, "the name of a resource group"), false
	case p.account.Value != "" && !azure.IsName(p.account.Value):
		return azure.Invalid(p.account, "the name of an account"), false
	case p.group.Value == "" && p.account.Value == "" && p.project.Host == "":
		return sources.Status{
			State: sources.Skipped, Detail: "no resource group, account or Foundry project is set",
			NextStep: nameAccount,
		}, false
	}
	return sources.Status{}, true
}

func (p place) subscriptionID() string { return "/subscriptions/" + p.subscription.Value }
func (p place) groupID() string        { return p.subscriptionID() + "/resourceGroups/" + p.group.Value }

// noMatch says that the settings pick out no account, which is no failure of Azure's.
type noMatch struct{ error }

// search lists the group, and then the subscription, since azd may keep an existing project's account elsewhere.
func (p place) search(ctx context.Context, client *azure.Client) (*account, error) {
	var scopes []string
	if p.group.Value != "" {
		scopes = append(scopes, p.groupID())
	}
	if p.group.Value == "" || !p.group.Configured && p.project.Host != "" {
		scopes = append(scopes, p.subscriptionID())
	}
	var matches []account
	var err error
	for _, scope := range scopes {
		matches, err = azure.All(azure.Linked[account](ctx, client,
			azure.EscapePath(scope)+accountsPath+accountVersion))
		matches = p.matching(matches)
		if len(matches) > 0 {
			break
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(matches) == 1 && !azure.IsAccountID(matches[0].ID):
		return nil, client.Malformed("an account has no resource id")
	case len(matches) == 1:
		return &matches[0], nil
	case len(matches) > 1:
		return nil, noMatch{fmt.Errorf("%d accounts could be meant", len(matches))}
	case p.account.Configured:
		return nil, azure.Errorf(azure.NotFound, "the subscription shows no account named %s", p.account.Value)
	case p.project.Host != "":
		return nil, noMatch{fmt.Errorf("no account that this identity can read serves %s", p.project.Host)}
	}
	return nil, noMatch{fmt.Errorf("this identity can read no such Azure AI account in %s", scopes[0])}
}

// matching never falls back on an account that the project's endpoint does not name.
func (p place) matching(accounts []account) []account {
	where := func(holds func(account) bool) []account {
		return slices.DeleteFunc(slices.Clone(accounts), func(a account) bool { return !holds(a) })
	}
	if p.account.Value != "" {
		named := where(func(a account) bool { return strings.EqualFold(a.Name, p.account.Value) })
		if len(named) == 1 || p.project.Host == "" || len(named) == 0 && p.account.Configured {
			return named
		}
	}
	if p.project.Host != "" {
		return where(func(a account) bool { return a.serves(p.project) })
	}
	return where(func(a account) bool {
		return slices.Contains([]string{"OpenAI", "AIServices", "CognitiveServices", ""}, a.Kind)
	})
}

func (a account) serves(project azure.Endpoint) bool {
	isHost := func(address string) bool {
		parsed, err := url.Parse(address)
		return err == nil && strings.EqualFold(parsed.Hostname(), project.Host)
	}
	for _, address := range a.Properties.Endpoints {
		if isHost(address) {
			return true
		}
	}
	return isHost(a.Properties.Endpoint) || strings.EqualFold(a.Properties.Subdomain, project.Subdomain())
}
