package fakeazure

import (
	"net/http"
	"slices"
	"strings"
)

// ARM is what Resource Manager holds. The lists after Accounts belong to each account.
type ARM struct {
	Accounts                                           []Object
	Diagnostics, Permissions, ModelDeployments, Models []Object
}

// Account returns a well-kept account.
func Account(id, subdomain string) Object {
	return Object{
		"id": id, "name": id[strings.LastIndex(id, "/")+1:], "kind": "AIServices",
		"identity": Object{"type": "SystemAssigned"},
		"properties": Object{
			"disableLocalAuth": true, "customSubDomainName": subdomain,
			"endpoint": "https://" + subdomain + ".cognitiveservices.azure.com/",
		},
	}
}

func healthyARM() ARM {
	return ARM{
		Accounts: []Object{Account(AccountID, "contoso")},
		Diagnostics: []Object{{"name": "audit", "properties": Object{
			"workspaceId": workspaceID,
			"logs":        []Object{{"category": nil, "categoryGroup": "audit", "enabled": true}},
		}}},
		Permissions: []Object{
			{"actions": []string{"*/read"}, "dataActions": []string{"Microsoft.CognitiveServices/*"}},
		},
		ModelDeployments: []Object{{"name": "big", "sku": Object{"name": "GlobalStandard"}, "properties": Object{
			"model":                Object{"format": "OpenAI", "name": "gpt-5", "version": "2025-08-07"},
			"versionUpgradeOption": "NoAutoUpgrade",
		}}},
		Models: []Object{{
			"format": "OpenAI", "name": "gpt-5", "version": "2025-08-07", "lifecycleStatus": "GenerallyAvailable",
			"deprecation": Object{"inference": "2099-01-01T00:00:00Z"},
		}},
	}
}

func (a *Azure) serveARM(r Request) Reply {
	const accounts = "/providers/microsoft.cognitiveservices/accounts"
	serve := func(version string, reply Reply) Reply {
		if r.Method != http.MethodGet || r.Query.Get("api-version") != version {
			return a.Refuse(r, "want a GET with api-version "+version)
		}
		return reply
	}
	path := strings.ToLower(r.Path)
	if scope, ok := strings.CutSuffix(path, accounts); ok {
		inScope := slices.DeleteFunc(slices.Clone(a.Accounts), func(account Object) bool {
			return !strings.HasPrefix(strings.ToLower(account["id"].(string)), scope+"/")
		})
		return serve("2025-06-01", Linked(r, "nextLink", inScope))
	}
	for _, account := range a.Accounts {
		switch strings.TrimPrefix(path, strings.ToLower(account["id"].(string))) {
		case "":
			return serve("2025-06-01", OK(account))
		case "/deployments":
			return serve("2025-06-01", Linked(r, "nextLink", a.ModelDeployments))
		case "/models":
			return serve("2025-06-01", Linked(r, "nextLink", a.Models))
		case "/providers/microsoft.insights/diagnosticsettings":
			return serve("2021-05-01-preview", Linked(r, "nextLink", a.Diagnostics))
		case "/providers/microsoft.authorization/permissions":
			return serve("2022-04-01", Linked(r, "nextLink", a.Permissions))
		}
	}
	return Failure(http.StatusNotFound, "ResourceNotFound")
}
