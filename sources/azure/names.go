package azure

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Names go into URLs and KQL, so each must have its form before it is used.
const (
	guid  = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	name  = `[\pL\pN_()-](?:[\pL\pN_(). -]*[\pL\pN_()-])?`
	group = `/subscriptions/` + guid + `/resourceGroups/` + name
)

// IsGUID reports whether s is a subscription, workspace or application id.
var IsGUID = form(guid)

// IsName reports whether s can be the name of a resource or a resource group.
var IsName = form(name)

// IsComponentID reports whether s is the resource id of an Application Insights resource.
var IsComponentID = form(group + `/providers/Microsoft\.Insights/components/` + name)

// IsAccountID reports whether s is the resource id of an Azure AI account.
var IsAccountID = form(group + `/providers/Microsoft\.CognitiveServices/accounts/` + name)

var isLabel = form(`[a-z0-9][a-z0-9-]*`)

func form(expr string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^` + expr + `$`) })
	return func(s string) bool { return compiled().MatchString(s) }
}

// Endpoint is the address of a Foundry project, on a host of the selected cloud.
type Endpoint struct{ Host, Project string }

func (e Endpoint) String() string {
	return "https://" + e.Host + "/api/projects/" + url.PathEscape(e.Project)
}

// Subdomain is the first label of the host, which the account chose.
func (e Endpoint) Subdomain() string {
	label, _, _ := strings.Cut(e.Host, ".")
	return label
}

// ParseEndpoint accepts only the address of a project in this cloud.
func (c Cloud) ParseEndpoint(address string) (Endpoint, bool) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User != nil || parsed.RawQuery != "" {
		return Endpoint{}, false
	}
	host, secure := strings.CutPrefix(origin(parsed), "https://")
	label, domain, _ := strings.Cut(host, ".")
	project, found := strings.CutPrefix(strings.TrimRight(parsed.Path, "/"), "/api/projects/")
	if !secure || !isLabel(label) || !slices.Contains(c.ProjectDomains, domain) || !found || !IsName(project) {
		return Endpoint{}, false
	}
	return Endpoint{Host: host, Project: project}, true
}

// EndpointForm describes what ParseEndpoint accepts.
func (c Cloud) EndpointForm() string {
	return fmt.Sprintf("a Foundry project endpoint in %s (https://NAME.%s/api/projects/PROJECT)", c.Name,
		c.ProjectDomains[0])
}
