package foundry

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
)

type typed struct {
	Type string `json:"type"`
}

func (t typed) is(kind string) bool { return strings.EqualFold(t.Type, kind) }

type rule struct {
	ID      string `json:"id"`
	Enabled *bool  `json:"enabled"`
	Event   string `json:"eventType"`
	Action  typed  `json:"action"`
	Filter  struct {
		Agent string `json:"agentName"`
	} `json:"filter"`
}

func (p *Project) rules(ctx context.Context) sources.Read[[]sources.EvaluationRule] {
	listed, err := azure.All(azure.Linked[rule](ctx, p.client, "/evaluationrules"+v1))
	if slices.ContainsFunc(listed, func(r rule) bool { return r.Action.Type == "" }) {
		err = p.client.Malformed("a rule has no action")
	}
	var rules []sources.EvaluationRule
	for _, r := range listed {
		if r.Action.is("continuousEvaluation") && !strings.EqualFold(r.Event, "manual") {
			enabled := r.Enabled == nil || *r.Enabled
			rules = append(rules, sources.EvaluationRule{ID: r.ID, Agent: r.Filter.Agent, Enabled: enabled})
		}
	}
	return azure.SideRead("the evaluation rules", rules, err)
}

type schedule struct {
	ID           string `json:"id"`
	Enabled      *bool  `json:"enabled"`
	Provisioning string `json:"provisioningStatus"`
	Trigger      typed  `json:"trigger"`
	Task         struct {
		typed
		Run struct {
			Source dataSource `json:"data_source"`
		} `json:"evalRun"`
	} `json:"task"`
}

func (p *Project) schedules(ctx context.Context) sources.Read[[]sources.EvaluationRule] {
	ctx = azure.WithHeader(ctx, "Foundry-Features", "Schedules=V1Preview")
	listed, err := azure.All(azure.Linked[schedule](ctx, p.client, "/schedules"+v1))
	var schedules []sources.EvaluationRule
	for _, s := range listed {
		source := s.Task.Run.Source
		if s.Task.is("Evaluation") && !s.Trigger.is("OneTime") && (source.agent() != "" || source.isLiveTraffic()) {
			enabled := (s.Enabled == nil || *s.Enabled) && s.Provisioning != "Failed"
			schedules = append(schedules, sources.EvaluationRule{ID: s.ID, Agent: source.agent(), Enabled: enabled})
		}
	}
	return azure.SideRead("the evaluation schedules", schedules, err)
}

// dataSource says what an eval run scores: a dataset, the answers of a target to one, or traces and responses.
type dataSource struct {
	typed
	Rows typed `json:"source"`
	traceFilter
	Target struct {
		Name    string `json:"name"`
		Version string `json:"version"`
		Model   string `json:"model"`
	} `json:"target"`
	Traces traceFilter `json:"trace_source"`
}

type traceFilter struct {
	Name string `json:"agent_name"`
	ID   string `json:"agent_id"` // name:version
}

// isLiveTraffic is false of a dataset, which holds the same answers each time that it is scored.
func (d dataSource) isLiveTraffic() bool {
	kind := strings.ToLower(d.Type)
	fromFile := d.Rows.is("file_id") || d.Rows.is("file_content")
	return !fromFile && (strings.Contains(kind, "trace") || strings.Contains(kind, "responses"))
}

func (d dataSource) agent() string {
	name, _, _ := strings.Cut(cmp.Or(d.Target.Name, d.Name, d.Traces.Name, d.ID, d.Traces.ID), ":")
	return name
}
