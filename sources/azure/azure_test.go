package azure_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	fake "github.com/agentops/agentops/internal/fakeazure"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
)

type item struct {
	ID string `json:"id"`
}

func project(session *azure.Session) *azure.Client {
	return session.Client(session.Cloud.Foundry.At(fake.Endpoint))
}

func listRules(ctx context.Context, session *azure.Session) ([]item, error) {
	return azure.All(azure.Linked[item](ctx, project(session), "/evaluationrules?api-version=v1"))
}

func TestBothKindsOfPagingReadEverything(t *testing.T) {
	cloud := fake.New(t)
	cloud.Lists["/agents"] = nil
	for i := range 230 {
		cloud.Lists["/agents"] = append(cloud.Lists["/agents"], fake.Object{"id": fmt.Sprint("a&", i)})
	}
	cloud.Lists["/evaluationrules"] = cloud.Lists["/agents"]
	session := cloud.Session()
	byCursor, cursorErr := azure.All(azure.Cursor[item](t.Context(), project(session), "/agents?api-version=v1"))
	byLink, linkErr := listRules(t.Context(), session)
	if len(byCursor) != 230 || len(byLink) != 230 || byCursor[229] != byLink[229] {
		t.Errorf("got %d (%v) by cursor and %d (%v) by link, want 230", len(byCursor), cursorErr, len(byLink), linkErr)
	}
	if pages := len(cloud.Calls("/agents")); pages != 3 {
		t.Errorf("took %d pages, want 3", pages)
	}
}

func TestFaultyListings(t *testing.T) {
	linksTo := func(address string) fake.Handler {
		return fake.Always(fake.OK(fake.Object{"value": []item{{"a"}}, "nextLink": address}))
	}
	var page atomic.Int32
	for _, test := range []struct {
		name   string
		handle fake.Handler
		cause  azure.Cause
		says   string
	}{
		{
			"forbidden", fake.Always(fake.Failure(403, "PermissionDenied")), azure.NotPermitted,
			"403 PermissionDenied: It failed.",
		},
		{"absent", fake.Always(fake.Failure(404, "NotFound")), azure.NotFound, "404"},
		{"down", fake.Always(fake.Failure(503, "Busy")), azure.Other, "503 Busy"},
		{
			"throttled for an hour", fake.Always(fake.Reply{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}),
			azure.Other, "429",
		},
		{"empty", fake.Always(fake.OK("")), azure.Other, "not whole JSON"},
		{"a proxy's page", fake.Always(fake.OK("<html>")), azure.Other, "not whole JSON"},
		{"no list", fake.Always(fake.OK("{}")), azure.Other, "holds no list"},
		{"a null item", fake.Always(fake.OK(`{"value": [null]}`)), azure.Other, "with gaps"},
		{"wrong type", fake.Always(fake.OK(`{"value": [{"id": []}]}`)), azure.Other, "/value/0/id"},
		{"too large", fake.Always(fake.OK(strings.Repeat(" ", 65<<20))), azure.Other, "limit of 64 MiB"},
		{
			"redirect", fake.Always(fake.Reply{Status: 307, Header: http.Header{"Location": {"https://example.com/"}}}),
			azure.Other, "no redirect",
		},
		{"foreign link", linksTo("https://example.com/next"), azure.Other, "sends no token"},
		{"link to another service", linksTo("https://management.azure.com/next"), azure.Other, "sends no token"},
		{
			"link without TLS", linksTo(strings.Replace(fake.Endpoint, "https", "http", 1)), azure.Other,
			"sends no token",
		},
		{"link to itself", linksTo("?api-version=v1"), azure.Other, "pages repeat"},
		{
			"endless", func(r fake.Request) fake.Reply { return linksTo(fmt.Sprint("?n=", page.Add(1)))(r) },
			azure.Other, "limit of 1000 pages",
		},
		{"page two is forbidden", func(r fake.Request) fake.Reply {
			if r.Query.Has("n") {
				return fake.Failure(403, "PermissionDenied")
			}
			return linksTo("?n=2")(r)
		}, azure.Other, "on page 2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			cloud := fake.New(t)
			cloud.Override("/evaluationrules", test.handle)
			items, err := listRules(t.Context(), cloud.Session())
			if err == nil || items != nil || azure.As(err).Cause != test.cause ||
				!strings.Contains(err.Error(), test.says) {
				t.Errorf("got %v and %#v, want cause %d and %q", items, err, test.cause, test.says)
			}
		})
	}
}

func TestOnlyTheFirstPageIsPaced(t *testing.T) {
	cloud := fake.New(t)
	cloud.Lists["/evaluationrules"] = slices.Repeat([]fake.Object{{"id": "a"}}, 120)
	session := cloud.Session()
	service := session.Cloud.Foundry.At(fake.Endpoint)
	service.Burst, service.PerSecond = 1, 1.0/3600
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	rules := azure.Linked[item](ctx, session.Client(service), "/evaluationrules?api-version=v1")
	if _, err := azure.All(rules); err != nil {
		t.Error(err)
	}
	if _, err := azure.All(rules); err == nil {
		t.Error("a second listing did not wait for its turn")
	}
}

func TestRetryWaitsAsLongAsItIsTold(t *testing.T) {
	cloud := fake.New(t)
	var tries []time.Time
	cloud.Override("/evaluationrules", func(fake.Request) fake.Reply {
		tries = append(tries, time.Now())
		if len(tries) > 1 {
			return fake.Reply{}
		}
		return fake.Reply{Status: 429, Header: http.Header{"Retry-After": {"1"}}}
	})
	if _, err := listRules(t.Context(), cloud.Session()); err != nil || tries[1].Sub(tries[0]) < time.Second {
		t.Errorf("tried at %v: %v", tries, err)
	}
}

func TestOneSignInAndOneLimitServeAllCallers(t *testing.T) {
	cloud := fake.New(t)
	cloud.Delay = 10 * time.Millisecond
	session := cloud.Session()
	service := session.Cloud.Foundry.At(fake.Endpoint)
	service.AtOnce = 3
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			if err := session.Client(service).Get(t.Context(), "/agents?api-version=v1", new(any)); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	signIn, busiest := len(cloud.Calls("^login")), cloud.Busiest("contoso.services.ai.azure.com")
	if signIn != 2 || busiest > 3 {
		t.Errorf("sign-in took %d requests, want 2; %d ran at once, want at most 3", signIn, busiest)
	}
}

func TestFailedSignIn(t *testing.T) {
	refuse := func(status int) func(*testing.T, *fake.Azure) {
		return func(_ *testing.T, cloud *fake.Azure) {
			reply := fake.Failure(status, "")
			reply.Body = fake.Object{"error": "invalid_client", "error_description": "AADSTS7000222: expired"}
			cloud.Override("/token$", fake.Always(reply))
		}
	}
	for _, test := range []struct {
		name     string
		given    func(*testing.T, *fake.Azure)
		inferred sources.State
		says     string
	}{
		{
			"no credential", func(t *testing.T, _ *fake.Azure) { t.Setenv("AZURE_CLIENT_SECRET", "") }, sources.Skipped,
			"not signed in",
		},
		{"refused", refuse(401), sources.Skipped, "AADSTS7000222: expired. Correct AZURE_TENANT_ID"},
		{"Entra ID is down", refuse(503), sources.Failed, "AADSTS7000222"},
		{
			"unknown chain", func(t *testing.T, _ *fake.Azure) { t.Setenv("AZURE_TOKEN_CREDENTIALS", "all") },
			sources.Failed, "Correct AZURE_TOKEN_CREDENTIALS",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			cloud := fake.New(t)
			test.given(t, cloud)
			session := cloud.Session()
			_, err := listRules(t.Context(), session)
			status := (azure.Access{}).Failure(err)
			if status.State != test.inferred || !strings.Contains(status.Detail+". "+status.NextStep, test.says) {
				t.Errorf("inferred: got %+v", status)
			}
			status = (azure.Access{Target: []env.Setting{env.Key("key", "value")}}).Failure(err)
			if status.State != sources.Failed {
				t.Errorf("configured: got %+v", status)
			}
			before := len(cloud.Calls(""))
			if _, err := listRules(t.Context(), session); err == nil || len(cloud.Calls("")) != before {
				t.Errorf("the failure was not remembered: %v", err)
			}
		})
	}
}

func TestTheNextStepFitsTheRefusal(t *testing.T) {
	for _, test := range []struct {
		status     int
		said, step string
	}{
		{403, "The principal lacks the data action.", "Give the signed-in identity a role."},
		{403, "Public access is disabled. Please configure private endpoint.", "a network that the resource admits"},
		{401, "Wrong issuer.", "own tenant"},
		{404, "No such project.", "Check the_key,"},
		{429, "Slow down.", "later"},
	} {
		cloud := fake.New(t)
		reply := fake.Failure(test.status, "")
		reply.Body = fake.Object{"error": fake.Object{"message": test.said}}
		cloud.Override("rules$", fake.Always(reply))
		_, err := listRules(t.Context(), cloud.Session())
		access := azure.Access{Grant: "a role", Target: []env.Setting{env.Key("the_key", "desk"), env.Key("unset", "")}}
		if status := access.Failure(err); !strings.Contains(status.NextStep, test.step) {
			t.Errorf("%s: got %+v", test.said, status)
		}
	}
}

func TestATimeoutIsNotHeldAgainstTheNextCaller(t *testing.T) {
	cloud := fake.New(t)
	cloud.Override("/token$", fake.Hang)
	session := cloud.Session()
	ctx, stop := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer stop()
	if _, err := listRules(ctx, session); azure.As(err).Cause != azure.TimedOut {
		t.Fatalf("got %v, want a timeout", err)
	}
	cloud.Override("/token$", fake.Always(fake.OK(fake.Object{
		"access_token": fake.Token("https://ai.azure.com"), "expires_in": 3600,
	})))
	if _, err := listRules(t.Context(), session); err != nil {
		t.Error(err)
	}
}

// This is how a job is signed in after azure/login, and in an AzureCLI task.
func TestTheAzureCLIComesBeforeTheChain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for az is a shell script")
	}
	cloud := fake.New(t)
	bin := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho '{\"accessToken\": %q, \"expires_on\": 4102444800}'\n",
		fake.Token("https://ai.azure.com"))
	if err := os.WriteFile(filepath.Join(bin, "az"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	onlyClientID := func(name string) (string, bool) {
		return map[string]string{"AZURE_CLIENT_ID": fake.GUID}[name], true
	}
	session := azure.NewSession(onlyClientID, cloud.Transport())
	if _, err := listRules(t.Context(), session); err != nil || len(cloud.Calls("^login")) > 0 {
		t.Errorf("got %v after %d calls to Entra ID", err, len(cloud.Calls("^login")))
	}
	if claims, _ := session.Claims(t.Context(), session.Cloud.Foundry); claims.Tenant != fake.GUID {
		t.Errorf("got %+v", claims)
	}
}
