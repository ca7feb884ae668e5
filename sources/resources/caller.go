package resources

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
)

const callModel = "Microsoft.CognitiveServices/accounts/OpenAI/deployments/chat/completions/action"

// caller asks for the caller's own permissions, which, unlike role assignments, also cover custom roles.
func caller(
	ctx context.Context, session *azure.Session, client *azure.Client, account string,
) sources.Read[sources.Caller] {
	type role struct {
		Allowed  []string `json:"dataActions"`
		Excepted []string `json:"notDataActions"`
	}
	roles, err := azure.All(azure.Linked[role](ctx, client,
		account+"/providers/Microsoft.Authorization/permissions?api-version=2022-04-01"))
	claims, tokenErr := session.Claims(ctx, session.Cloud.ARM)
	// An exception only narrows its own role: another role may still grant the action.
	granted := slices.ContainsFunc(roles, func(r role) bool {
		return slices.ContainsFunc(r.Allowed, coversModelCalls) && !slices.ContainsFunc(r.Excepted, coversModelCalls)
	})
	return azure.SideRead("the caller's permissions",
		sources.Caller{ObjectID: claims.ObjectID, CanCallModels: granted}, cmp.Or(err, tokenErr))
}

func coversModelCalls(pattern string) bool {
	// In an action, a star also matches slashes.
	flat := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "/", " ")) }
	matches, _ := path.Match(flat(pattern), flat(callModel))
	return matches
}

// FindApplication asks Microsoft Graph for the id of the application with a display name. It is empty if there is none.
func FindApplication(ctx context.Context, session *azure.Session, displayName string) sources.Read[string] {
	type application struct {
		AppID string `json:"appId"`
	}
	filter := url.QueryEscape("displayName eq '" + strings.ReplaceAll(displayName, "'", "''") + "'")
	query := "/v1.0/applications?$select=appId&$filter=" + strings.ReplaceAll(filter, "+", "%20")
	for found, err := range azure.Linked[application](ctx, session.Client(session.Cloud.Graph), query) {
		if err != nil || found.AppID != "" {
			return azure.SideRead("Entra ID's applications", found.AppID, err)
		}
	}
	return sources.Read[string]{}
}
