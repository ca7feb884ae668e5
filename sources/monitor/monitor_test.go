package monitor

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	fake "github.com/agentops/agentops/internal/fakeazure"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/foundry"
)

const connectionString = "InstrumentationKey=x;IngestionEndpoint=https://example.com/;ApplicationId=" + fake.GUID

func read(t *testing.T, cloud *fake.Azure, config Config, dotenv string) (sources.Telemetry, sources.Status) {
	session := cloud.Session()
	project, _ := foundry.Open(session, env.Setting{Value: fake.Endpoint}, "")
	settings := env.Load(fstest.MapFS{".env": {Data: []byte(dotenv)}}, os.LookupEnv)
	return Read(t.Context(), Request{
		Config: config, Session: session, Env: settings, Project: project, LookbackDays: 30,
	})
}

func TestRoutes(t *testing.T) {
	const variable = "APPLICATIONINSIGHTS_CONNECTION_STRING=" + connectionString
	byKey := []fake.Object{
		{"name": "appi", "type": "AppInsights", "target": "appi", "credentials": fake.Object{"type": "ApiKey"}},
	}
	for _, test := range []struct {
		name        string
		config      Config
		dotenv      string
		connections []fake.Object
		kind, asks  string
		secrets     int
	}{
		{name: "resource", config: Config{ComponentID: fake.ComponentID}, kind: resource, asks: "let lookback = 30d;"},
		{name: "workspace", config: Config{WorkspaceID: fake.GUID}, kind: workspace, asks: `let component = \"\";`},
		{
			name: "one resource of a workspace", config: Config{WorkspaceID: fake.GUID, ComponentID: fake.ComponentID},
			kind: workspace, asks: fake.ComponentID,
		},
		{name: "the connection beats the variable", dotenv: variable, kind: resource},
		{name: "the variable spares the secret", dotenv: variable, connections: byKey, kind: application},
		{name: "the connection's secret", connections: byKey, kind: application, secrets: 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			cloud := fake.New(t)
			if test.connections != nil {
				cloud.Lists["/connections"] = test.connections
			}
			cloud.Override("WithCredentials", fake.Always(fake.OK(fake.Object{
				"credentials": fake.Object{"key": connectionString},
			})))
			got, status := read(t, cloud, test.config, test.dotenv)
			if status.State != sources.OK || got.TargetKind != test.kind || got.Requests != 400 ||
				*got.P95Seconds != 1.8 {
				t.Fatalf("got %+v, %+v", got, status)
			}
			if queries := cloud.Calls("/query$"); len(queries) != 1 || !strings.Contains(queries[0].Body, test.asks) {
				t.Errorf("want one query with %q, got %v", test.asks, queries)
			}
			if secrets := len(cloud.Calls("WithCredentials")); secrets != test.secrets {
				t.Errorf("read %d secrets", secrets)
			}
		})
	}
}

func TestReplies(t *testing.T) {
	cell := func(column string, value any) func(fake.Object) fake.Reply {
		return func(row fake.Object) fake.Reply {
			row[column] = value
			return fake.OK(fake.Table(row))
		}
	}
	beside := func(key string, value any) func(fake.Object) fake.Reply {
		return func(row fake.Object) fake.Reply {
			return fake.OK(fake.Object{"tables": fake.Table(row)["tables"], key: value})
		}
	}
	just := func(reply fake.Reply) func(fake.Object) fake.Reply {
		return func(fake.Object) fake.Reply { return reply }
	}
	for _, test := range []struct {
		name  string
		reply func(row fake.Object) fake.Reply
		state sources.State // of a discovered target
		says  string
	}{
		{"a number as a string", cell("request_count", "12"), sources.OK, "12 requests"},
		{"no percentile", cell("p95_duration_ms", "NaN"), sources.OK, "400 requests"},
		{"a workspace with no data", just(fake.Reply{Status: 204}), sources.OK, "0 requests"},
		{"no count", cell("error_count", nil), sources.Failed, "error_count"},
		{"NaN for a count", cell("request_count", "NaN"), sources.Failed, "request_count"},
		{"other columns", just(fake.OK(fake.Table(fake.Object{"request_count": 1}))), sources.Failed, "error_count"},
		{"empty", just(fake.OK("")), sources.Failed, "cannot be used"},
		{"no table", just(fake.OK(`{"tables": [null]}`)), sources.Failed, "one row"},
		{"not tables", just(fake.OK(`{"tables": 3}`)), sources.Failed, "not a set of tables"},
		{
			"partial",
			beside("error", fake.Object{"code": "PartialError", "details": []fake.Object{{"message": "low memory"}}}),
			sources.Failed, "in part: PartialError: low memory",
		},
		{
			"a hidden table",
			beside("permissions", fake.Object{"dataSources": []fake.Object{{"denyTables": []string{"AppRequests"}}}}),
			sources.Skipped, "AppRequests",
		},
		{"forbidden", just(fake.Failure(403, "InsufficientAccessError")), sources.Skipped, "Log Analytics Reader"},
		{"down", just(fake.Failure(500, "InternalServerError")), sources.Failed, "500"},
	} {
		t.Run(test.name, func(t *testing.T) {
			cloud := fake.New(t)
			cloud.Override("/query$", fake.Always(test.reply(cloud.Health)))
			_, status := read(t, cloud, Config{}, "")
			if status.State != test.state || !strings.Contains(status.Detail+status.NextStep, test.says) {
				t.Errorf("got %+v, want %s and %q", status, test.state, test.says)
			}
		})
	}
}

func TestIdsStayOutOfPathsAndQueries(t *testing.T) {
	cloud := fake.New(t)
	for _, config := range []Config{
		{WorkspaceID: fake.ComponentID},
		{ComponentID: fake.ComponentID + "/../../x"},
		{ComponentID: fake.ComponentID + "?a=b"},
		{WorkspaceID: fake.GUID, ComponentID: fake.ComponentID + `"; Usage //`},
	} {
		if _, status := read(t, cloud, config, ""); status.State != sources.Failed || len(cloud.Calls("")) > 0 {
			t.Errorf("%+v: got %+v", config, status)
		}
	}
}

func TestAWorkspaceThatMayNotBeReadIsNotSilence(t *testing.T) {
	cloud := fake.New(t)
	cloud.WorkspaceHidden = true
	_, status := read(t, cloud, Config{ComponentID: fake.ComponentID}, "")
	if status.State != sources.Failed || !strings.Contains(status.Detail, "hides the workspace logs") {
		t.Errorf("got %+v", status)
	}
}

func TestFailuresWithNoStatusAreRead(t *testing.T) {
	cloud := fake.New(t)
	cloud.Health["unexplained_model_failures"] = 30
	if got, status := read(t, cloud, Config{}, ""); got.UnexplainedFailures != 30 {
		t.Errorf("got %+v, %+v", got, status)
	}
}
