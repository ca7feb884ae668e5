package fakeazure

import (
	"maps"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
)

func healthyRow() Object {
	return Object{
		"request_count": 400, "error_count": 2, "p95_duration_ms": 1800.0,
		"content_filter_hits": 0, "input_tokens": 52000, "output_tokens": 9000, "rate_limit_hits": 1,
		"agent_run_count": 400, "agent_run_failures": 2, "unexplained_model_failures": 0,
	}
}

// Table is the reply to a query that gives one row.
func Table(row Object) Object {
	var columns []Object
	var cells []any
	for name, cell := range row {
		columns, cells = append(columns, Object{"name": name, "type": "real"}), append(cells, cell)
	}
	return Object{"tables": []Object{{"name": "PrimaryResult", "columns": columns, "rows": [][]any{cells}}}}
}

// serveLogs runs no query. It checks that the tables are those of the route.
func (a *Azure) serveLogs(r Request) Reply {
	var body struct {
		Query string `json:"query"`
	}
	if r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" ||
		json.Unmarshal([]byte(r.Body), &body) != nil {
		return a.Refuse(r, "a query is a POST of JSON")
	}
	tables := "requests dependencies"
	switch target, byAppID := strings.TrimSuffix(r.Path, "/query"), strings.Contains(r.Host, "applicationinsights"); {
	case target == "/v1/workspaces/"+GUID && !byAppID:
		tables = "AppRequests AppDependencies"
	case target == "/v1"+ComponentID && !byAppID, target == "/v1/apps/"+GUID && byAppID:
	default:
		return Failure(http.StatusNotFound, "PathNotFoundError")
	}
	var read []string
	for _, match := range regexp.MustCompile(`(?m)^ +\((\w+)$`).FindAllStringSubmatch(body.Query, -1) {
		read = append(read, match[1])
	}
	if strings.Join(read, " ") != tables {
		return a.Refuse(r, "this route has the tables "+tables)
	}
	for column := range a.Health {
		if !strings.Contains(body.Query, "\n    "+column+" = ") {
			return a.Refuse(r, "the query has no column "+column)
		}
	}
	if r.Path == "/v1"+ComponentID+"/query" {
		return a.serveResourceLogs(r)
	}
	return OK(Table(a.Health))
}

// serveResourceLogs leaves out a workspace that the caller may not read, and says so only if it is asked.
func (a *Azure) serveResourceLogs(r Request) Reply {
	row := maps.Clone(a.Health)
	readable := []Object{{"resourceId": strings.ToLower(workspaceID)}}
	if a.WorkspaceHidden {
		readable = nil
		for column := range row {
			row[column] = 0
		}
	}
	reply := Table(row)
	if strings.Contains(r.Header.Get("Prefer"), "include-permissions=true") {
		reply["permissions"] = Object{
			"resources":   []Object{{"resourceId": ComponentID, "dataSources": []string{workspaceID}}},
			"dataSources": readable,
		}
	}
	return OK(reply)
}
