package monitor

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/monitor/azquery"
	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
)

// A query is its parameters, the spans in the dialect of its route, and the sums.
var (
	//go:embed kql/classic.part
	classicSpans string
	//go:embed kql/workspace.part
	workspaceSpans string
	//go:embed kql/health.part
	health string
)

func (t target) query(days int) string {
	parameters := fmt.Sprintf("let lookback = %dd;\n", days)
	if t.kind == workspace {
		return parameters + `let component = "` + t.component + "\";\n" + workspaceSpans + health
	}
	return parameters + classicSpans + health
}

// ask runs the query, and accepts only a whole answer.
func (t target) ask(ctx context.Context, session *azure.Session, days int) (sources.Telemetry, error) {
	service := session.Cloud.Logs
	if t.kind == application {
		service = session.Cloud.AppInsights
	}
	options := session.ClientOptions(service)
	options.Cloud.Services = map[cloud.ServiceName]cloud.ServiceConfiguration{
		azquery.ServiceNameLogs: {Audience: service.Audience, Endpoint: service.URL},
	}
	client, err := azquery.NewLogsClient(session, &azquery.LogsClientOptions{ClientOptions: options})
	if err != nil {
		return sources.Telemetry{}, err
	}
	var raw *http.Response
	ctx = policy.WithCaptureResponse(azure.WithHeader(ctx, "Prefer", "include-permissions=true"), &raw)
	body := azquery.Body{Query: new(t.query(days)), Timespan: new(azquery.TimeInterval(fmt.Sprintf("P%dD", days)))}
	// The three routes differ only in their path, which this call takes as it is.
	reply, err := client.QueryResource(ctx, t.path(), body, nil)
	switch {
	case raw != nil && raw.StatusCode == http.StatusNoContent:
		return sources.Telemetry{}, nil // a workspace that has never held data
	case err != nil && raw != nil && raw.StatusCode == http.StatusOK:
		return sources.Telemetry{}, azure.Malformed(service, "it is not a set of tables")
	case err != nil:
		return sources.Telemetry{}, azure.Explain(service, err)
	}
	if err := incomplete(service, raw); err != nil {
		return sources.Telemetry{}, err
	}
	telemetry, problem := decode(reply.Tables)
	if problem != "" {
		return sources.Telemetry{}, azure.Malformed(service, problem)
	}
	return telemetry, nil
}

// permissions is what the caller may read. Azure leaves the rest out of a query without a word.
type permissions struct {
	Resources []struct {
		DeniedTables []string `json:"denyTables"`
		Workspaces   []string `json:"dataSources"` // all that hold the resource's logs
	} `json:"resources"`
	Readable []readableWorkspace `json:"dataSources"`
}

type readableWorkspace struct {
	ID           string   `json:"resourceId"`
	DeniedTables []string `json:"denyTables"`
}

// hidden names a workspace or a table that the query needed and did not get, or is empty.
func (p permissions) hidden() string {
	var deniedTables []string
	readable := map[string]bool{}
	for _, workspace := range p.Readable {
		readable[strings.ToLower(workspace.ID)] = true
		deniedTables = append(deniedTables, workspace.DeniedTables...)
	}
	for _, resource := range p.Resources {
		for _, id := range resource.Workspaces {
			if !readable[strings.ToLower(id)] {
				return "the workspace " + path.Base(id)
			}
		}
		deniedTables = append(deniedTables, resource.DeniedTables...)
	}
	for _, table := range []string{"AppRequests", "AppDependencies", "requests", "dependencies"} {
		if slices.Contains(deniedTables, table) {
			return "the table " + table
		}
	}
	return ""
}

// incomplete looks for the two ways in which a 200 leaves data out: a query that ran in part, and missing rights.
func incomplete(service azure.Service, response *http.Response) error {
	var reply struct {
		Error       *azure.Fault `json:"error"`
		Permissions permissions  `json:"permissions"`
	}
	payload, err := runtime.Payload(response)
	if err != nil || json.Unmarshal(payload, &reply) != nil {
		return azure.Malformed(service, "it is not whole JSON")
	}
	if reply.Error != nil {
		return azure.Errorf(azure.Other, "%s answered only in part: %s", service.Name,
			text.Excerpt(reply.Error.String(), 300))
	}
	if hidden := reply.Permissions.hidden(); hidden != "" {
		return azure.Errorf(azure.NotPermitted, "%s hides %s from this identity", service.Name, hidden)
	}
	return nil
}

func decode(tables []*azquery.Table) (t sources.Telemetry, problem string) {
	hasOneRow := len(tables) > 0 && tables[0] != nil && len(tables[0].Rows) == 1
	if !hasOneRow || len(tables[0].Rows[0]) != len(tables[0].Columns) {
		return t, "it is not the one row that the query returns"
	}
	cells := map[string]any{}
	for i, column := range tables[0].Columns {
		if column != nil && column.Name != nil {
			cells[*column.Name] = tables[0].Rows[0][i]
		}
	}
	for _, count := range []struct {
		column string
		into   *int64
		isSum  bool // which is null when there was nothing to add up
	}{
		{"request_count", &t.Requests, false}, {"error_count", &t.Errors, false},
		{"input_tokens", &t.InputTokens, true}, {"output_tokens", &t.OutputTokens, true},
		{"content_filter_hits", &t.ContentFilterHits, false}, {"rate_limit_hits", &t.RateLimitHits, false},
		{"agent_run_count", &t.AgentRuns, false}, {"agent_run_failures", &t.AgentRunFailures, false},
	} {
		cell, present := cells[count.column]
		if value, ok := number(cell); ok {
			*count.into = int64(value)
		} else if !present || cell != nil || !count.isSum {
			return t, "it has no number for " + count.column
		}
	}
	if failures, ok := number(cells["unexplained_model_failures"]); ok {
		t.UnexplainedFailures = int64(failures)
	}
	if milliseconds, ok := number(cells["p95_duration_ms"]); ok && t.Requests > 0 {
		t.P95Seconds = new(milliseconds / 1000)
	}
	return t, ""
}

// number also reads the strings in which the service sends some numbers. NaN is no number.
func number(cell any) (float64, bool) {
	value, ok := cell.(float64)
	if s, isString := cell.(string); isString {
		parsed, err := strconv.ParseFloat(s, 64)
		value, ok = parsed, err == nil
	}
	return value, ok && value >= 0 && value < math.MaxInt64
}
