package evidence

import (
	"cmp"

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

func (b *builder) foundry() Foundry {
	project := b.r.Signals.Cloud.Foundry
	var f Foundry
	d := &f.Diagnostics
	d.diagnostics, d.Endpoint = b.diagnose(sources.FoundryID), project.Endpoint
	f.Status = d.Status
	if f.Status != sources.OK {
		return f
	}
	f.Agents, f.Rules = len(project.AllAgents()), len(project.Evaluations())
	f.EnabledRules = project.EnabledEvaluations()
	d.Agents, d.AgentsError = new(f.Agents), project.ClassicAgents.Unread
	d.Rules, d.RulesStatus = new(f.Rules), "ok"
	d.RulesWarning = cmp.Or(project.Rules.Unread, project.Schedules.Unread)
	if d.RulesWarning != "" {
		d.RulesStatus = "unavailable"
	}
	return f
}

func (b *builder) monitoring() Monitoring {
	t := b.r.Signals.Cloud.Telemetry
	var m Monitoring
	d := &m.Diagnostics
	d.diagnostics = b.diagnose(sources.MonitorID)
	d.Target, d.TargetKind, d.TargetSource = t.Target, t.TargetKind, t.TargetSource
	m.Status = d.Status
	if m.Status != sources.OK {
		return m
	}
	m.Requests, m.RateLimitHits, m.ErrorRate, m.P95Seconds = t.Requests, t.RateLimitHits, t.ErrorRate(), t.P95Seconds
	m.InputTokens, m.OutputTokens = &t.InputTokens, &t.OutputTokens
	d.SafetyStatus, d.TokenStatus, d.RateLimitStatus = sources.OK, sources.OK, sources.OK // one query answers all three
	d.SafetyHits, d.RateLimitHits = &t.ContentFilterHits, &t.RateLimitHits
	return m
}
