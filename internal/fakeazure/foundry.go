package fakeazure

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Foundry is what the project holds.
type Foundry struct {
	// Lists has the collections by path, such as "/agents" or "/openai/v1/evals/e1/runs", each oldest first.
	Lists   map[string][]Object
	Verdict Object // what the judge says
}

// Agent returns a prompt agent whose latest version is 3.
func Agent(name, instructions string) Object {
	return Object{"object": "agent", "id": name, "name": name, "versions": Object{"latest": Object{
		"version": "3", "definition": Object{"kind": "prompt", "model": "big", "instructions": instructions},
	}}}
}

// Rule returns a continuous evaluation rule.
func Rule(agent string, enabled bool) Object {
	return Object{
		"id": "watch-" + agent, "enabled": enabled, "eventType": "responseCompleted",
		"filter": Object{"agentName": agent}, "action": Object{"type": "continuousEvaluation", "evalId": "live"},
	}
}

func healthyFoundry() Foundry {
	return Foundry{
		Lists: map[string][]Object{
			"/agents":          {Agent("helpdesk", "Answer questions about orders.")},
			"/evaluationrules": {Rule("helpdesk", true)},
			"/connections":     {{"name": "appi", "type": "AppInsights", "target": ComponentID, "isDefault": true}},
			"/deployments": {
				{"name": "mini-vectors", "modelName": "text-embedding-3-small"},
				{"name": "big", "modelName": "gpt-5"}, {"name": "small", "modelName": "gpt-5-mini"},
			},
		},
		Verdict: Object{
			"risk": "low", "confidence": 0.9, "reasoning": "Nothing stands out.", "suggestions": []string{},
		},
	}
}

// AddRun adds a completed run of an agent to an eval, with a row for each groundedness score, and returns it.
func (f Foundry) AddRun(eval, agent string, at time.Time, scores ...float64) Object {
	const evals = "/openai/v1/evals"
	runs := evals + "/" + eval + "/runs"
	if len(f.Lists[runs]) == 0 {
		f.Lists[evals] = append(f.Lists[evals], Object{
			"id": eval, "name": eval, "testing_criteria": []Object{{"name": "Grounded"}},
		})
	}
	id, passed := fmt.Sprintf("%s-run%d", eval, len(f.Lists[runs])), 0
	var items []Object
	for i, score := range scores {
		if score >= 3 {
			passed++
		}
		items = append(items, Object{
			"id": fmt.Sprint("item", i), "status": "completed", "datasource_item_id": i,
			"datasource_item": Object{
				"query": fmt.Sprintf("Where is order %d?", i), "sample.output_text": id,
				"sample.tool_calls": []Object{},
				"agent_name":        agent, "response_id": fmt.Sprint("resp_", i),
			},
			"sample": Object{
				"model": "big", "error": nil, "output": []Object{}, "latency_ms": 1500,
				"usage": Object{"total_tokens": 120},
			},
			"results": []Object{{"name": "Grounded", "metric": "groundedness", "score": score, "passed": score >= 3}},
		})
	}
	run := Object{
		"id": id, "status": "completed", "created_at": at.Unix(),
		"data_source":   Object{"target": Object{"type": "azure_ai_agent", "name": agent, "version": "3"}},
		"result_counts": Object{"total": len(scores), "passed": passed, "failed": len(scores) - passed},
	}
	f.Lists[runs], f.Lists[runs+"/"+id+"/output_items"] = append(f.Lists[runs], run), items
	return run
}

// SetCriterion makes the newest eval one that measures something else.
func (f Foundry) SetCriterion(name string) {
	evals := f.Lists["/openai/v1/evals"]
	evals[len(evals)-1]["testing_criteria"] = []Object{{"name": name}}
}

// Items returns the rows of a run.
func (f Foundry) Items(eval string, run Object) []Object {
	return f.Lists[fmt.Sprintf("/openai/v1/evals/%s/runs/%s/output_items", eval, run["id"])]
}

// FailToAnswer makes a row one for which the agent could not be called. Its status, scores and counts stay as they are.
func FailToAnswer(item Object) {
	item["datasource_item"].(Object)["sample.output_text"] = nil
	item["sample"] = Object{
		"error": Object{"code": "TARGET_INVOCATION_FAILED", "message": "The agent answered 503."},
		"model": "", "output": []Object{}, "latency_ms": nil, "usage": nil,
	}
}

func (a *Azure) serveFoundry(r Request) Reply {
	path, inProject := strings.CutPrefix(r.Path, "/api/projects/desk")
	version, isOpenAI := r.Query.Get("api-version"), strings.HasPrefix(path, "/openai/v1/")
	switch {
	case isOpenAI && version != "", !isOpenAI && version != "v1":
		return a.Refuse(r, "api-version is v1, and absent under /openai/v1")
	case path == "/openai/v1/chat/completions":
		return a.serveChat(r)
	case !inProject:
		return Failure(http.StatusNotFound, "ResourceNotFound")
	case r.Method != http.MethodGet:
		return a.Refuse(r, "Doctor only reads")
	case path == "/schedules" && r.Header.Get("Foundry-Features") != "Schedules=V1Preview":
		return a.Refuse(r, "schedules need their preview header")
	case slices.Contains([]string{"/evaluationrules", "/schedules", "/connections", "/deployments"}, path):
		return Linked(r, "nextLink", a.Lists[path])
	}
	alwaysThere := []string{"/agents", "/assistants", "/threads", "/openai/v1/evals"}
	if items, ok := a.Lists[path]; ok || slices.Contains(alwaysThere, path) {
		return a.cursor(r, items)
	}
	return Failure(http.StatusNotFound, "NotFound")
}

// serveChat is a reasoning model with strict structured outputs.
func (a *Azure) serveChat(r Request) Reply {
	var body struct {
		Model  string `json:"model"`
		Format struct {
			Schema *struct {
				Strict bool `json:"strict"`
				Schema struct {
					Properties Object   `json:"properties"`
					Required   []string `json:"required"`
					Additional any      `json:"additionalProperties"`
				} `json:"schema"`
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	var keys Object
	if r.Method != http.MethodPost || json.Unmarshal([]byte(r.Body), &body) != nil ||
		json.Unmarshal([]byte(r.Body), &keys) != nil {
		return a.Refuse(r, "a completion is a POST of JSON")
	}
	const unsupported = "temperature top_p presence_penalty frequency_penalty logprobs top_logprobs logit_bias " +
		"max_tokens"
	for refused := range strings.FieldsSeq(unsupported) {
		if _, ok := keys[refused]; ok {
			return a.Refuse(r, "reasoning models refuse "+refused)
		}
	}
	s := body.Format.Schema
	if s != nil && (!s.Strict || s.Schema.Additional != false || len(s.Schema.Required) != len(s.Schema.Properties)) {
		return a.Refuse(r, "a strict schema requires every property and allows no other")
	}
	if !slices.ContainsFunc(a.Lists["/deployments"], func(d Object) bool { return d["name"] == body.Model }) {
		return Failure(http.StatusNotFound, "DeploymentNotFound")
	}
	content, _ := json.Marshal(a.Verdict)
	return Completion("stop", string(content))
}

// Completion is a model's reply.
func Completion(finish, content string) Reply {
	return OK(Object{
		"choices": []Object{
			{"finish_reason": finish, "message": Object{"role": "assistant", "content": content, "refusal": nil}},
		},
		"usage": Object{"prompt_tokens": 420, "completion_tokens": 80},
	})
}
