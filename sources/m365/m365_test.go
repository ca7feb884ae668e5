package m365

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/internal/checkout"
	fake "github.com/agentops/agentops/internal/fakeazure"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/env"
)

const (
	bap      = "api.bap.microsoft.com"
	database = "desk.crm4.dynamics.com"
)

// tenant has 60 packages of its own, some of partners and of Microsoft, each type in both spellings, and two Copilot
// Studio agents.
func tenant(t *testing.T, databaseURL string) *fake.Azure {
	cloud := fake.New(t)
	packages := []fake.Object{
		{"id": "ms", "type": "microsoft"}, {"id": "ms2", "type": "firstParty"},
		{"id": "add-in", "type": "lob", "supportedHosts": []string{"Outlook"}},
		{"id": "partner2", "type": "thirdParty", "appId": fake.GUID, "supportedHosts": []string{"Teams", "Copilot"}},
		{"id": "partner", "type": "external", "appId": fake.GUID, "availableTo": "allowedForSome"},
		{
			"id": "unused", "type": "external", "appId": fake.GUID, "availableTo": "none",
			"deployedTo": "acquiredForNone",
		},
	}
	for i := range 60 {
		packages = append(packages, fake.Object{"id": fmt.Sprint("own", i), "type": []string{"custom", "lob"}[i%2]})
	}
	cloud.Override("/catalog/packages$", func(r fake.Request) fake.Reply {
		if r.Query.Get("$filter") != "supportedHosts/any(h:h eq 'Copilot')" {
			return cloud.Refuse(r, "without the filter, every Office add-in is listed")
		}
		return fake.Linked(r, "@odata.nextLink", packages)
	})
	cloud.Override("/catalog/packages/own",
		fake.Always(fake.OK(fake.Object{"sensitivity": "", "elementDetails": []fake.Object{{
			"elementType": "DeclarativeAgent",
			"elements": []fake.Object{{"definition": `{"capabilities": [{"name": "EmbeddedKnowledge"}],
			"actions": [{"runtimes": [{"type": "OpenApi", "auth": {"type": "None"}}]}]}`}},
		}}})))
	cloud.Override(`/servicePrincipals\(appId='`,
		fake.Always(fake.OK(`{"verifiedPublisher": {"verifiedPublisherId": "42"}}`)))
	cloud.Serve(bap, "https://service.powerapps.com/", func(r fake.Request) fake.Reply {
		if r.Query.Get("api-version") != "2020-10-01" {
			return cloud.Refuse(r, "wrong api-version")
		}
		return fake.Linked(r, "nextLink",
			[]fake.Object{{"name": "no-database"}, {"name": "e1", "properties": fake.Object{
				"displayName": "Desk", "environmentSku": "Default", "environmentType": "Production",
				"linkedEnvironmentMetadata": fake.Object{"instanceUrl": databaseURL},
			}}})
	})
	cloud.Serve(database, "https://"+database, func(r fake.Request) fake.Reply {
		return fake.Linked(r, "@odata.nextLink", []fake.Object{
			{"botid": "live", "authenticationmode": 1, "publishedon": "2026-12-01T00:00:00Z", "statecode": 0},
			{"botid": "draft", "authenticationmode": nil, "publishedon": nil, "statecode": 0},
		})
	})
	return cloud
}

func read(t *testing.T, cloud *fake.Azure, config Config) (map[string]sources.M365Agent, string, sources.Status) {
	session := cloud.Session()
	session.Cloud.Catalog.PerSecond, session.Cloud.Catalog.FirstRetry = 10_000, time.Millisecond
	found, status := ReadTenant(t.Context(), Request{
		Config: config, Session: session, Env: env.Load(fstest.MapFS{}, os.LookupEnv),
	})
	agents := map[string]sources.M365Agent{}
	for _, agent := range found.Agents {
		agents[agent.Key] = agent
	}
	return agents, found.Unread, status
}

func TestATenantIsReadWhole(t *testing.T) {
	agents, unread, status := read(t, tenant(t, "https://"+database+"/"), Config{TenantID: fake.GUID})
	if status.State != sources.OK || unread != "" || len(agents) != 65 {
		t.Fatalf("got %d agents, %q, %+v", len(agents), unread, status)
	}
	for key, want := range map[string]sources.M365Agent{
		"partner":  {Publisher: &sources.Read[sources.M365Setting]{Value: sources.M365Setting{Value: "42"}}},
		"partner2": {Publisher: &sources.Read[sources.M365Setting]{Value: sources.M365Setting{Value: "42"}}},
		"unused":   {},
		"own59": {
			Label:   &sources.Read[sources.M365Setting]{},
			Actions: []sources.M365Action{{Name: "the OpenApi service of its definition", Anonymous: true}},
		},
		"e1/live": {
			Environment: &sources.M365Environment{Name: "Desk", Type: "Default"}, UserSignIn: &sources.Read[bool]{},
		},
		"e1/draft": {},
	} {
		want.Key, want.Name, want.InTenant = key, strings.TrimPrefix(key, "e1/"), true
		if diff := cmp.Diff(want, agents[key]); diff != "" {
			t.Errorf("%s: %s", key, diff)
		}
	}
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	const both = "/catalog/packages$|/environments$"
	configured := Config{TenantID: fake.GUID}
	for _, c := range []struct {
		name, forbidden, databaseURL string
		config                       Config
		state                        sources.State
		says                         string
	}{
		{
			name: "no licence for the catalog", forbidden: "/catalog/packages$", config: configured, state: sources.OK,
			says: "catalog could not be read",
		},
		{
			name: "no user in the database", forbidden: "/bots$", config: configured, state: sources.OK,
			says: "agents of Desk could not be read",
		},
		{
			name: "nothing is permitted", forbidden: both, config: configured, state: sources.Failed,
			says: "CopilotPackages.Read.All",
		},
		{name: "a person", forbidden: "/catalog/packages$", state: sources.OK, says: "service principal"},
		{name: "nor in an inferred tenant", forbidden: both, state: sources.Skipped, says: "403"},
		{
			name: "a foreign database", databaseURL: "https://desk.crm.dynamics.com.example.com", state: sources.OK,
			says: "not on a Dataverse host",
		},
		{
			name: "a mistyped environment", config: Config{Environments: []string{"Dsk"}}, state: sources.OK,
			says: `no environment "Dsk"`,
		},
		{
			name: "another tenant", config: Config{TenantID: strings.Replace(fake.GUID, "0", "9", 1)},
			state: sources.Failed, says: "another tenant",
		},
		{name: "no id", config: Config{TenantID: "desk"}, state: sources.Failed, says: "is not a tenant id"},
		{
			name: "no tenant", config: Config{TenantIDEnv: "NOT_SET_ANYWHERE"}, state: sources.Skipped,
			says: "no tenant is set",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.databaseURL == "" {
				c.databaseURL = "https://" + database
			}
			cloud := tenant(t, c.databaseURL)
			if c.forbidden != "" {
				cloud.Override(c.forbidden, fake.Always(fake.Failure(403, "Forbidden")))
			}
			_, unread, status := read(t, cloud, c.config)
			said := status.Detail + status.NextStep
			if status.State != c.state || !strings.Contains(said, c.says) || c.state == sources.OK && unread == "" {
				t.Errorf("got %s: %s", status.State, said)
			}
		})
	}
}

func TestACatalogThatBreaksOffIsAnError(t *testing.T) {
	cloud := tenant(t, "https://"+database)
	cloud.Override("/catalog/packages$", func(r fake.Request) fake.Reply {
		if r.Query.Has("$skiptoken") {
			return fake.Failure(403, "Forbidden")
		}
		return fake.Reply{}
	})
	if agents, _, status := read(t, cloud, Config{}); status.State != sources.Failed || len(agents) != 2 {
		t.Errorf("got %+v, and %d agents where Copilot Studio has 2", status, len(agents))
	}
}

func TestThrottledDetailsAreAskedForAgain(t *testing.T) {
	cloud := tenant(t, "https://"+database)
	var refused atomic.Bool
	cloud.Override("/catalog/packages/own59", func(fake.Request) fake.Reply {
		if refused.CompareAndSwap(false, true) {
			return fake.Failure(424, "UnknownError")
		}
		return fake.Reply{}
	})
	agents, _, _ := read(t, cloud, Config{})
	for key, agent := range agents {
		if agent.ActionsUnread != "" {
			t.Errorf("%s: %s", key, agent.ActionsUnread)
		}
	}
	if reads := len(cloud.Calls("packages/own")); reads != 61 {
		t.Errorf("%d reads of 60 packages", reads)
	}
}

func TestDetailsPastTheBurstWaitTheirTurn(t *testing.T) {
	cloud := tenant(t, "https://"+database)
	session := cloud.Session()
	session.Cloud.Catalog.PerSecond = 1.0 / 3600 // so that no turn comes before the deadline
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	found, err := readCatalog(ctx, session)
	unread := slices.DeleteFunc(found.Agents, func(agent sources.M365Agent) bool { return agent.ActionsUnread == "" })
	if reads := len(cloud.Calls("packages/own")); err != nil || reads != 40 || len(unread) != 20 {
		t.Errorf("%d reads, %d agents not checked, %v", reads, len(unread), err)
	}
}

func TestEachPluginIsAnActionOfItsOwn(t *testing.T) {
	plugin := &fstest.MapFile{Data: []byte(`{"runtimes": [{"type": "OpenApi", "auth": {"type": "None"}}]}`)}
	found, _ := ReadPackages(checkout.FromFS(fstest.MapFS{
		"manifest.json": {
			Data: []byte(`{"manifestVersion": "1.19",
				"copilotAgents": {"declarativeAgents": [{"file": "agent.json"}]}}`),
		},
		"agent.json": {Data: []byte(`{"actions": [{"file": "a.json"}, {"file": "b.json"}, {"file": "a.json"}]}`)},
		"a.json":     plugin, "b.json": plugin,
	}))
	if len(found.Agents) != 1 || len(found.Agents[0].Actions) != 2 {
		t.Errorf("got %+v", found)
	}
}

func FuzzReadPackages(f *testing.F) {
	f.Add(`{"manifestVersion": "1.19", "copilotAgents": {"declarativeAgents": [{"file": "a.json"}]}}`,
		`{"actions": [{"file": "a.json"}], "runtimes": [{}]}`)
	f.Fuzz(func(t *testing.T, app, agent string) {
		found, _ := ReadPackages(checkout.FromFS(fstest.MapFS{
			"manifest.json": {Data: []byte(app)}, "a.json": {Data: []byte(agent)},
		}))
		for _, agent := range found.Agents {
			if agent.PrivacyURL == nil || agent.Name == "" {
				t.Errorf("incomplete: %+v", agent)
			}
		}
	})
}
