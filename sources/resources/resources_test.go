package resources

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	fake "github.com/agentops/agentops/internal/fakeazure"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/env"
)

var named = Config{SubscriptionID: fake.GUID, ResourceGroup: "rg-help", Account: "ai-help"}

func read(t *testing.T, cloud *fake.Azure, config Config, azd, endpoint string) (sources.Account, sources.Status) {
	settings := env.Load(fstest.MapFS{".azure/dev/.env": {Data: []byte(strings.ReplaceAll(azd, " ", "\n"))}},
		os.LookupEnv)
	return Read(t.Context(), Request{
		Config: config, Session: cloud.Session(), Env: settings, Endpoint: env.Setting{Value: endpoint},
	})
}

func TestFindingTheAccount(t *testing.T) {
	const (
		subscription = "AZURE_SUBSCRIPTION_ID=" + fake.GUID
		elsewhere    = "https://other.services.ai.azure.com/api/projects/p"
	)
	for _, test := range []struct {
		name          string
		config        Config
		azd, endpoint string
		state         sources.State
		says          string
	}{
		{"named", named, "AZURE_RESOURCE_GROUP=rg-lab", "", sources.OK, "ai-help"},
		{
			"named with no group", Config{SubscriptionID: fake.GUID, Account: "AI-LAB"}, "", fake.Endpoint, sources.OK,
			"ai-lab",
		},
		{
			"named by azd", Config{}, subscription + " AZURE_RESOURCE_GROUP=rg-lab AZURE_AI_SERVICES_NAME=ai-lab", "",
			sources.OK, "ai-lab",
		},
		{
			"azd names a web app", Config{},
			subscription + " AZURE_RESOURCE_GROUP=rg-help SERVICE_API_RESOURCE_NAME=web", fake.Endpoint, sources.OK,
			"ai-help",
		},
		{
			"azd gives an id for a name", Config{}, subscription + " AZURE_OPENAI_RESOURCE=" + fake.AccountID,
			fake.Endpoint, sources.OK, "ai-help",
		},
		{
			"a named variable beats azd", Config{SubscriptionIDEnv: "OWN"}, subscription + " OWN=x", fake.Endpoint,
			sources.Failed, "OWN in",
		},
		{
			"a named variable that is unset", Config{SubscriptionIDEnv: "OWN"}, "", fake.Endpoint, sources.Skipped,
			"Set OWN",
		},
		{"by endpoint", Config{}, subscription, fake.Endpoint, sources.OK, "ai-help"},
		{
			"by endpoint, in another group", Config{}, subscription + " AZURE_RESOURCE_GROUP=rg-lab", fake.Endpoint,
			sources.OK, "ai-help",
		},
		{
			"the only one of its group", Config{}, subscription + " AZURE_RESOURCE_GROUP=rg-lab", "", sources.OK,
			"ai-lab",
		},
		{
			"the only one, but not the project's", Config{ResourceGroup: "rg-lab"}, subscription, elsewhere,
			sources.Skipped, "serves other.services",
		},
		{"an empty group", Config{}, subscription + " AZURE_RESOURCE_GROUP=rg-none", "", sources.Skipped, "rg-none"},
		{"only a subscription", Config{}, subscription, "", sources.Skipped, "cognitive_services_account"},
		{"no subscription", Config{}, "", fake.Endpoint, sources.Skipped, "AZURE_SUBSCRIPTION_ID"},
		{
			"inferred and gone", Config{}, subscription + " AZURE_RESOURCE_GROUP=rg AZURE_OPENAI_RESOURCE=gone", "",
			sources.Skipped, "Reader",
		},
		{"named and gone", Config{ResourceGroup: "rg", Account: "gone"}, subscription, "", sources.Failed, "404"},
		{
			"a path for a name", Config{ResourceGroup: "rg/../x", Account: "a"}, subscription, "", sources.Failed,
			"resource_group is not",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			cloud := fake.New(t)
			cloud.Accounts = append(cloud.Accounts,
				fake.Account(strings.ReplaceAll(fake.AccountID, "-help", "-lab"), "lab"))
			_, status := read(t, cloud, test.config, test.azd, test.endpoint)
			if status.State != test.state || !strings.Contains(status.Detail+status.NextStep, test.says) {
				t.Errorf("got %+v, want %s and %q", status, test.state, test.says)
			}
		})
	}
}

func TestAnEmptyReplyIsNoAccountWithKeys(t *testing.T) {
	cloud := fake.New(t)
	cloud.Override("ai-help$", fake.Always(fake.OK("{}")))
	if _, status := read(t, cloud, named, "", ""); status.State != sources.Failed {
		t.Errorf("got %+v", status)
	}
}

func TestSideReadsFailAlone(t *testing.T) {
	cloud := fake.New(t)
	cloud.Override("/(models|diagnosticSettings|permissions)$", fake.Always(fake.Failure(403, "AuthorizationFailed")))
	got, status := read(t, cloud, named, "", "")
	if status.State != sources.OK || got.Diagnostics.Unread == "" || got.Deployments.Unread == "" ||
		got.Caller.Unread == "" {
		t.Errorf("got %+v, %+v", got, status)
	}
}

func TestTheDateOfTheSKUBeatsTheModels(t *testing.T) {
	cloud := fake.New(t)
	cloud.Models[0]["lifecycleStatus"] = "Deprecating"
	cloud.Models[0]["skus"] = []fake.Object{
		{"name": "Standard", "deprecationDate": "2026-01-01T00:00:00Z"},
		{"name": "GlobalStandard", "deprecationDate": "2027-02-03T17:00:00Z"},
	}
	got, _ := read(t, cloud, named, "", "")
	want := []sources.Deployment{{
		Name: "big", Model: "gpt-5", Version: "2025-08-07", SKU: "GlobalStandard", UpgradeOption: "NoAutoUpgrade",
		Listed: true, Retires: time.Date(2027, 2, 3, 17, 0, 0, 0, time.UTC),
	}}
	if diff := cmp.Diff(want, got.Deployments.Value); diff != "" {
		t.Error(diff)
	}
}

func TestWhoMayCallModels(t *testing.T) {
	const all = "Microsoft.CognitiveServices/*"
	role := func(allowed, excepted string) fake.Object {
		return fake.Object{
			"actions": []string{"*"}, "dataActions": strings.Fields(allowed),
			"notDataActions": strings.Fields(excepted),
		}
	}
	for _, test := range []struct {
		name  string
		roles []fake.Object
		want  bool
	}{
		{"Owner", []fake.Object{role("", "")}, false},
		{"exact, in another case", []fake.Object{role(strings.ToUpper(callModel), "")}, true},
		{"a star in the middle", []fake.Object{role("Microsoft.CognitiveServices/accounts/OpenAI/*/action", "")}, true},
		{"reads only", []fake.Object{role("Microsoft.CognitiveServices/accounts/OpenAI/*/read", "")}, false},
		{"excepted", []fake.Object{role(all, "*/chat/*")}, false},
		{"excepted in one role of two", []fake.Object{role(all, "*/chat/*"), role(all, "")}, true},
	} {
		cloud := fake.New(t)
		cloud.Permissions = test.roles
		got, _ := read(t, cloud, named, "", "")
		if got.Caller.Value != (sources.Caller{ObjectID: "caller-1", CanCallModels: test.want}) {
			t.Errorf("%s: got %+v", test.name, got.Caller)
		}
	}
}

func TestFindApplication(t *testing.T) {
	cloud := fake.New(t)
	cloud.Applications = []fake.Object{{"displayName": "Q&A 'desk' + co", "appId": "app-1"}}
	for name, want := range map[string]string{"Q&A 'desk' + co": "app-1", "other": ""} {
		if got := FindApplication(t.Context(), cloud.Session(), name); got != (sources.Read[string]{Value: want}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	cloud.Override("graph", fake.Always(fake.Failure(403, "Authorization_RequestDenied")))
	if got := FindApplication(t.Context(), cloud.Session(), "other"); got.Unread == "" {
		t.Error("a refusal looks like no application")
	}
}
