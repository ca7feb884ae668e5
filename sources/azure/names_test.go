package azure

import (
	"net/url"
	"strings"
	"testing"

	"github.com/agentops/agentops/sources"
)

var endpoints = map[string]bool{
	"https://a-1.services.ai.azure.com/api/projects/p":              true,
	"HTTPS://A.Services.AI.azure.com:443/api/projects/My_p.2/":      true,
	"https://a.cognitiveservices.azure.com/api/projects/p":          true,
	"http://a.services.ai.azure.com/api/projects/p":                 false,
	"https://a.services.ai.azure.com:8443/api/projects/p":           false,
	"https://a.services.ai.azure.us/api/projects/p":                 false,
	"https://a.eastus.cloudapp.azure.com/api/projects/p":            false,
	"https://a.services.ai.azure.com.example.com/api/projects/p":    false,
	"https://a.services.ai.azure.com@example.com/api/projects/p":    false,
	"https://example.com/a.services.ai.azure.com/api/projects/p":    false,
	"https://user:pw@a.services.ai.azure.com/api/projects/p":        false,
	"https://a.services.ai.azure.com/api/projects/p?key=1":          false,
	"https://a.services.ai.azure.com/api/projects/..":               false,
	"https://a.services.ai.azure.com/api/projects/p/agents/support": false,
	"https://a.services.ai.azure.com":                               false,
}

func TestParseEndpoint(t *testing.T) {
	for address, want := range endpoints {
		if _, got := cloudOf("").ParseEndpoint(address); got != want {
			t.Errorf("%s: accepted is %t", address, got)
		}
	}
	government := cloudOf("https://login.microsoftonline.us/")
	if _, ok := government.ParseEndpoint("https://a.services.ai.azure.us/api/projects/p"); !ok {
		t.Error("US Government refuses its own host")
	}
}

func FuzzParseEndpoint(f *testing.F) {
	for address := range endpoints {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		endpoint, ok := cloudOf("").ParseEndpoint(address)
		if !ok {
			return
		}
		parsed, err := url.Parse(endpoint.String())
		if err != nil || !strings.HasSuffix(parsed.Host, ".azure.com") || strings.Count(parsed.Path, "/") != 3 {
			t.Errorf("%q became %q", address, endpoint)
		}
	})
}

func TestLinks(t *testing.T) {
	links := cloudOf("").Links(sources.Cloud{Account: sources.Account{
		SubscriptionID: "00000000-0000-0000-0000-0000000000ff", ResourceGroup: "rg(1)", Name: "ai", Project: "desk",
		ID: "/subscriptions/x y",
	}})
	first, last := links[0].URL, links[len(links)-1].URL
	if first != "https://ai.azure.com/nextgen/r/AAAAAAAAAAAAAAAAAAAA_w,rg%281%29,,ai,desk/build/agents" ||
		last != "https://portal.azure.com/#resource/subscriptions/x%20y" {
		t.Errorf("got %v", links)
	}
}
