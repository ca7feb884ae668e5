package evidence

import (
	"cmp"
	"fmt"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// diagnostics is how reading a cloud source went.
type diagnostics struct {
	Enabled bool          `json:"enabled"`
	Status  sources.State `json:"status"`
	Reason  string        `json:"reason,omitempty"`
}

// Foundry is the Foundry project.
type Foundry struct {
	Status       sources.State `json:"status"`
	Agents       int           `json:"agents_count"`
	Rules        int           `json:"evaluation_rules_count"` // schedules count too
	EnabledRules int           `json:"enabled_evaluation_rules"`
	Diagnostics  struct {
		diagnostics
		Endpoint     string `json:"endpoint,omitempty"`
		Agents       *int   `json:"agents_count,omitempty"`
		AgentsError  string `json:"agents_error,omitempty"`
		Rules        *int   `json:"evaluation_rules_count,omitempty"`
		RulesStatus  string `json:"evaluation_rules_status,omitempty"`
		RulesWarning string `json:"evaluation_rules_warning,omitempty"`
	} `json:"diagnostics"`
}

// Monitoring is production over the lookback window.
type Monitoring struct {
	Status        sources.State `json:"status"`
	Requests      int64         `json:"request_count"`
	RateLimitHits int64         `json:"rate_limit_429_count"`
	ErrorRate     *float64      `json:"error_rate"`
	P95Seconds    *float64      `json:"p95_duration_seconds"`
	InputTokens   *int64        `json:"input_token_count"`
	OutputTokens  *int64        `json:"output_token_count"`
	Diagnostics   struct {
		diagnostics
		Target          string        `json:"target,omitempty"`
		TargetKind      string        `json:"target_kind,omitempty"`
		TargetSource    string        `json:"target_source,omitempty"`
		SafetyStatus    sources.State `json:"safety_status,omitempty"`
		TokenStatus     sources.State `json:"token_status,omitempty"`
		RateLimitStatus sources.State `json:"rate_limit_status,omitempty"`
		SafetyHits      *int64        `json:"safety_hits,omitempty"`
		RateLimitHits   *int64        `json:"rate_limit_hits,omitempty"`
	} `json:"diagnostics"`
}

func (b *builder) diagnose(id sources.ID) diagnostics {
	status := b.r.Signals.Status[id]
	d := diagnostics{Enabled: status.State != sources.Disabled, Status: status.State}
	if status.State != sources.OK {
		d.Reason = status.Detail
	}
	return d
}

// unread is the check of a cloud source that is not ok. The rule is the one that asks for the source to be wired up.
func (b *builder) unread(c Check, id sources.ID, wiringRule string) Check {
	switch status := b.r.Signals.Status[id]; status.State {
	case sources.Disabled:
		return c.is(Unknown, fmt.Sprintf("The project has switched off %s.", id))
	case sources.Failed:
		return c.is(Blocked, fmt.Sprintf("Reading %s failed: %s", id, summary.Sentence(status.Detail)))
	default:
		return b.warn(c, wiringRule, fmt.Sprintf("Doctor skipped %s: %s", id, summary.Sentence(status.Detail)))
	}
}

func (b *builder) foundry() Check {
	project, f := b.r.Signals.Cloud.Foundry, &b.Foundry
	d := &f.Diagnostics
	d.diagnostics, d.Endpoint = b.diagnose(sources.FoundryID), project.Endpoint
	if f.Status = d.Status; f.Status != sources.OK {
		return b.unread(check("Foundry control plane", f), sources.FoundryID, "opex.no_foundry_control_configured")
	}
	f.Agents, f.Rules = len(project.AllAgents()), len(project.Evaluations())
	for _, rule := range project.Evaluations() {
		if rule.Enabled {
			f.EnabledRules++
		}
	}
	d.Agents, d.AgentsError, d.Rules, d.RulesStatus = &f.Agents, project.ClassicAgents.Unread, &f.Rules, "ok"
	if d.RulesWarning = cmp.Or(project.Rules.Unread, project.Schedules.Unread); d.RulesWarning != "" {
		d.RulesStatus = "unavailable"
	}

	const rule = "opex.release.no_continuous_eval"
	c := check("Foundry continuous evaluation", f)
	switch uncovered, unread := b.found(rule), b.notChecked(rule); {
	case len(uncovered) > 0:
		return b.warn(c, rule, uncovered[0].Summary)
	case !project.HasEvaluations:
		return c.is(Unknown, "Foundry offers no evaluations in this cloud.")
	case unread != "":
		return b.warn(c, rule, "Doctor cannot tell whether Foundry evaluates every agent: "+summary.Sentence(unread))
	case f.EnabledRules > 0:
		return c.is(Ready, fmt.Sprintf("Foundry evaluates production, with %s.", text.Count(f.EnabledRules, "enabled rule")))
	case f.Agents == 0:
		return c.is(Unknown, "The Foundry project has no agent to evaluate.")
	}
	return b.warn(c, rule, "No enabled rule or schedule evaluates production.")
}

func (b *builder) monitoring() Check {
	t, m := b.r.Signals.Cloud.Telemetry, &b.Monitoring
	d := &m.Diagnostics
	d.diagnostics, d.Target, d.TargetKind, d.TargetSource = b.diagnose(sources.MonitorID), t.Target, t.TargetKind, t.TargetSource
	c := check("Runtime monitoring", m)
	if m.Status = d.Status; m.Status != sources.OK {
		return b.unread(c, sources.MonitorID, "errors.no_runtime_telemetry")
	}
	m.Requests, m.RateLimitHits, m.ErrorRate, m.P95Seconds = t.Requests, t.RateLimitHits, t.ErrorRate(), t.P95Seconds
	m.InputTokens, m.OutputTokens = &t.InputTokens, &t.OutputTokens
	d.SafetyStatus, d.TokenStatus, d.RateLimitStatus = sources.OK, sources.OK, sources.OK // one query answers all three
	d.SafetyHits, d.RateLimitHits = &t.ContentFilterHits, &t.RateLimitHits
	return c.is(Ready, fmt.Sprintf("Azure Monitor is connected, and has %s in the last %s.",
		text.Count(int(t.Requests), "request"), text.Count(b.r.Config.LookbackDays, "day")))
}
