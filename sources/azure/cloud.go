// Package azure is what all cloud sources share: the choice of cloud, sign-in, one HTTP pipeline and paging.
package azure

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Cloud is the hosts of one Azure cloud.
type Cloud struct {
	Name string

	ARM, Logs, AppInsights, Foundry, Graph Service
	Catalog                                Service // only the public cloud has one

	ProjectDomains []string // a Foundry project's host is one label below one of these
	HasEvaluations bool
	Portal         string
	FoundryPortal  string
}

// Service is an API, with the limits that all its callers in one process keep to.
type Service struct {
	Name     string // for messages; services of one name share their limits
	URL      string // empty if each resource has its own
	Audience string

	AtOnce     int
	Burst      int // with PerSecond, a token bucket; 0 for none
	PerSecond  float64
	Throttles  int           // a status that the service uses as well as 429; 0 for none
	FirstRetry time.Duration // 0 for the usual wait
}

// At returns the service with another base URL, which the caller has checked.
func (s Service) At(base string) Service {
	s.URL = base
	return s
}

func (s Service) scope() string { return s.Audience + "/.default" }

// cloudOf picks the cloud by its sign-in host, as the SDKs take it from AZURE_AUTHORITY_HOST.
func cloudOf(authority string) Cloud {
	var host string
	if parsed, err := url.Parse(authority); err == nil {
		host = strings.ToLower(parsed.Hostname())
	}
	switch host {
	case "login.microsoftonline.us":
		return Cloud{
			Name: "Azure US Government",
			ARM:  arm("management.usgovcloudapi.net", "management.core.usgovcloudapi.net"),
			Logs: logs("api.loganalytics.us"), AppInsights: logs("api.applicationinsights.us"),
			Foundry: foundry("ai.azure.us"), Graph: graph("graph.microsoft.us"),
			ProjectDomains: projectDomains("azure.us"),
			Portal:         "https://portal.azure.us", FoundryPortal: "https://ai.azure.us",
		}
	case "login.chinacloudapi.cn", "login.partner.microsoftonline.cn":
		return Cloud{
			Name: "Azure China",
			ARM:  arm("management.chinacloudapi.cn", "management.core.chinacloudapi.cn"),
			Logs: logs("api.loganalytics.azure.cn"), AppInsights: logs("api.applicationinsights.azure.cn"),
			Foundry: foundry("ai.azure.cn"), Graph: graph("microsoftgraph.chinacloudapi.cn"),
			ProjectDomains: projectDomains("azure.cn"), HasEvaluations: true,
			Portal: "https://portal.azure.cn", FoundryPortal: "https://ai.azure.cn",
		}
	}
	return Cloud{
		Name: "the public Azure cloud",
		ARM:  arm("management.azure.com", "management.core.windows.net"),
		Logs: logs("api.loganalytics.io"), AppInsights: logs("api.applicationinsights.io"),
		Foundry: foundry("ai.azure.com"), Graph: graph("graph.microsoft.com"), Catalog: catalog("graph.microsoft.com"),
		ProjectDomains: projectDomains("azure.com"), HasEvaluations: true,
		Portal: "https://portal.azure.com", FoundryPortal: "https://ai.azure.com",
	}
}

// Resource Manager gives a caller a bucket of 250 reads, refilled at 25 a second.
func arm(host, audience string) Service {
	return Service{
		Name: "Resource Manager", URL: "https://" + host, Audience: "https://" + audience + "/",
		AtOnce: 32, Burst: 250, PerSecond: 25,
	}
}

// Azure Monitor allows a caller 5 queries at once, and 200 in 30 seconds.
func logs(host string) Service {
	return Service{
		Name: "Azure Monitor", URL: "https://" + host + "/v1", Audience: "https://" + host,
		AtOnce: 5, Burst: 50, PerSecond: 5,
	}
}

func foundry(audience string) Service {
	return Service{Name: "Foundry", Audience: "https://" + audience, AtOnce: 64}
}

func graph(host string) Service {
	return Service{Name: "Microsoft Graph", URL: "https://" + host, Audience: "https://" + host, AtOnce: 16}
}

// catalog is Graph for the details of Copilot packages. Microsoft documents no limit for them: these are the figures
// that tenants' administrators report.
func catalog(host string) Service {
	service := graph(host)
	service.Name, service.Burst, service.PerSecond = "the agent catalog", 40, 2
	service.Throttles = http.StatusFailedDependency
	service.FirstRetry = time.Second // it takes some 10 seconds to recover, which three retries then span
	return service
}

// Only Microsoft answers below these names. That is not so for all of azure.com: anyone's VM can be in cloudapp.
func projectDomains(root string) []string {
	return []string{"services.ai." + root, "cognitiveservices." + root, "openai." + root}
}

// EscapePath escapes each segment of a path.
func EscapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }
