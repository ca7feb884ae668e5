package azure

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"

	"github.com/agentops/agentops/sources"
)

// Links returns the portals' pages for what the sources found.
func (c Cloud) Links(found sources.Cloud) []sources.Link {
	var links []sources.Link
	add := func(label, address string) { links = append(links, sources.Link{Label: label, URL: address}) }
	account := found.Account
	if account.Project != "" {
		// Foundry's portal spells a subscription as its 16 bytes.
		subscription, _ := hex.DecodeString(strings.ReplaceAll(account.SubscriptionID, "-", ""))
		parts := []string{
			base64.RawURLEncoding.EncodeToString(subscription), account.ResourceGroup, "", account.Name,
			account.Project,
		}
		for i, part := range parts {
			parts[i] = url.PathEscape(part)
		}
		project := c.FoundryPortal + "/nextgen/r/" + strings.Join(parts, ",")
		add("Foundry agents", project+"/build/agents")
		if c.HasEvaluations {
			add("Foundry evaluations", project+"/build/evaluations")
		}
	} else if found.Foundry.Endpoint != "" {
		add("Foundry", c.FoundryPortal)
	}
	if id := found.Telemetry.Target; id != "" && IsComponentID(id) {
		add("Application Insights", c.Portal+"/#resource"+EscapePath(id))
	}
	if account.ID != "" {
		add("Azure AI account", c.Portal+"/#resource"+EscapePath(account.ID))
	}
	return links
}
