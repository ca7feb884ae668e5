package rules

import (
	"cmp"
	"fmt"
	"math"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

var (
	productionLatency = telemetryRule("latency.p95_production", Performance, "Production answers are slow",
		checkProductionLatency)
	productionErrors = telemetryRule("errors.production_rate", Reliability, "Too many production requests fail",
		checkProductionErrors)
	rateLimitPressure = telemetryRule("errors.rate_limit_pressure", Reliability, "The agent runs into rate limits",
		checkRateLimits)
	contentFilterHits = telemetryRule("safety.runtime.content_filter", ResponsibleAI,
		"The content filter is triggered in production", checkContentFilter)
	noTokenTelemetry = telemetryRule("opex.no_token_telemetry", OperationalExcellence,
		"Telemetry has no token counts", checkTokenTelemetry)

	failedAgentRuns = Rule{
		ID: "errors.foundry_runs", Title: "Too many agent runs fail",
		Category: Reliability, Severity: Warning, Origin: FromCloud, Source: string(sources.FoundryID),
		Check: checkAgentRuns, // either of two sources will do, so it needs neither
	}
)

func telemetryRule(id string, category Category, title string, check func(*Pass, sources.Telemetry)) Rule {
	return Rule{
		ID: id, Title: title, Category: category, Severity: Warning, Origin: FromCloud,
		Source: string(sources.MonitorID), Needs: []sources.ID{sources.MonitorID},
		Check: func(p *Pass) {
			// Silence is no sign of health. A check may still find something in spans that belong to no request.
			if p.Cloud.Telemetry.Requests == 0 {
				p.NotChecked("telemetry shows no request " + window(p))
			}
			check(p, p.Cloud.Telemetry)
		},
	}
}

func window(p *Pass) string { return "in the last " + text.Count(p.LookbackDays, "day") }

// fewRequests is the count under which one slow or failed request moves a figure too far to block a release on it.
const fewRequests = 20

// gradeProduction is critical from twice the limit, given enough requests, and says so if there were not.
func gradeProduction(value, limit float64, requests int64) (severity Severity, caveat string) {
	const slack = 1 - 1e-9 // for a value that is twice the limit but for floating point
	if requests < fewRequests {
		return Warning, fmt.Sprintf(" Under %d requests are too few to be sure.", fewRequests)
	}
	return criticalIf(value >= 2*limit*slack), ""
}

func checkProductionLatency(p *Pass, t sources.Telemetry) {
	limit := cmp.Or(p.Config.Latency.Seconds, defaultLatencySeconds)
	if t.P95Seconds == nil {
		p.NotChecked("telemetry has no durations")
		return
	}
	if p95 := *t.P95Seconds; p95 > limit {
		severity, caveat := gradeProduction(p95, limit, t.Requests)
		p.Report(Finding{
			Severity: severity,
			Summary: fmt.Sprintf("The 95th percentile of %s %s is %s s, over the limit of %s s.%s",
				text.Count(int(t.Requests), "request"), window(p), text.Number(p95), text.Number(limit), caveat),
			Recommendation: "Open the slowest traces in Application Insights, and see whether model calls, " +
				"tools or retries take the time.",
			Evidence: struct {
				P95      float64 `json:"p95_seconds"`
				Limit    float64 `json:"threshold_seconds"`
				Requests int64   `json:"request_count"`
			}{p95, limit, t.Requests},
		})
	}
}

func checkProductionErrors(p *Pass, t sources.Telemetry) {
	if rate, limit := t.ErrorRate(), p.Config.Errors.RateThreshold; rate != nil && *rate > limit {
		severity, caveat := gradeProduction(*rate, limit, t.Requests)
		p.Report(Finding{
			Severity: severity,
			Summary: fmt.Sprintf("%d of %s failed %s: %s, over the limit of %s.%s",
				t.Errors, text.Count(int(t.Requests), "request"), window(p),
				text.Percent(*rate), text.Percent(limit), caveat),
			Recommendation: "Group the failures by cause in the Failures view of Application Insights, " +
				"and fix the most common one first.",
			Evidence: struct {
				Errors   int64   `json:"error_count"`
				Requests int64   `json:"request_count"`
				Rate     float64 `json:"error_rate"`
				Limit    float64 `json:"threshold"`
			}{t.Errors, t.Requests, *rate, limit},
		})
	}
}

func checkRateLimits(p *Pass, t sources.Telemetry) {
	limit := max(10, int64(math.Floor(float64(t.Requests)*p.Config.Errors.RateThreshold+1e-9)))
	if t.UnexplainedFailures > 0 {
		calls := text.Count(int(t.UnexplainedFailures), "model call")
		p.NotChecked(calls + " failed with no HTTP status in the trace, " +
			"so throttling cannot be told from other errors; trace the model client's HTTP calls " +
			"(in Python, with azure-monitor-opentelemetry 1.8.10 or later)")
	}
	if t.RateLimitHits >= limit {
		p.Report(Finding{
			Severity: criticalIf(t.RateLimitHits >= 2*limit),
			Summary: fmt.Sprintf("%d calls were throttled (429) %s, against %s; the limit is %d.",
				t.RateLimitHits, window(p), text.Count(int(t.Requests), "request"), limit),
			Recommendation: "Raise the deployment's tokens-per-minute quota or spread the load, " +
				"and make callers honour Retry-After.",
			Evidence: struct {
				Hits     int64 `json:"rate_limit_429_count"`
				Requests int64 `json:"request_count"`
				Limit    int64 `json:"threshold_hits"`
			}{t.RateLimitHits, t.Requests, limit},
		})
	}
}

func checkContentFilter(p *Pass, t sources.Telemetry) {
	if config := p.Config.Safety; t.ContentFilterHits >= int64(config.MinRuntimeHits) {
		p.Report(Finding{
			Severity: criticalIf(t.ContentFilterHits >= int64(config.RuntimeCriticalHits)),
			Summary: fmt.Sprintf("The content filter stopped %s %s.",
				text.Count(int(t.ContentFilterHits), "call"), window(p)),
			Recommendation: "Read the filtered traces to tell abuse from harmful answers and false alarms, " +
				"and add such cases to the eval dataset.",
			Evidence: struct {
				Layer  string `json:"layer"`
				Signal string `json:"signal"`
				Hits   int64  `json:"hits"`
			}{"runtime", "content_filter", t.ContentFilterHits},
		})
	}
}

func checkTokenTelemetry(p *Pass, t sources.Telemetry) {
	if t.Requests > 0 && t.InputTokens == 0 && t.OutputTokens == 0 {
		p.Report(Finding{
			Summary: fmt.Sprintf("None of %s %s carries a token count, so cost cannot be traced.",
				text.Count(int(t.Requests), "request"), window(p)),
			Recommendation: "Turn on the OpenTelemetry GenAI instrumentation of your model client, " +
				"which sets gen_ai.usage.input_tokens and output_tokens.",
			Evidence: struct {
				Requests int64 `json:"request_count"`
				Input    int64 `json:"input_token_count"`
				Output   int64 `json:"output_token_count"`
			}{t.Requests, t.InputTokens, t.OutputTokens},
		})
	}
}

func checkAgentRuns(p *Pass) {
	var traced, classic sources.RunCounts
	switch status := p.Status[sources.FoundryID]; status.State {
	case sources.OK:
		classic, _ = known(p, p.Cloud.Foundry.ClassicRuns)
	case sources.Failed:
		p.NotChecked(whyUnavailable(sources.FoundryID, status))
	}
	if status := p.Status[sources.MonitorID]; status.State == sources.OK {
		traced = sources.RunCounts{Total: p.Cloud.Telemetry.AgentRuns, Failed: p.Cloud.Telemetry.AgentRunFailures}
	} else if classic.Total == 0 || len(p.Cloud.Foundry.Agents) > 0 {
		p.NotChecked(whyUnavailable(sources.MonitorID, status))
	}
	if traced.Total+classic.Total == 0 {
		p.NotApplicable("no agent run was recorded " + window(p))
	}
	reportFailedRuns(p, "agent runs in telemetry", traced,
		"Open the failed invoke_agent spans in Application Insights, and fix the most common error.type first.")
	reportFailedRuns(p, "runs of classic agents", classic,
		"Read last_error on the failed and expired runs of the newest threads, and fix the most common one first.")
}

func reportFailedRuns(p *Pass, subject string, runs sources.RunCounts, advice string) {
	rate, limit := float64(runs.Failed)/float64(max(runs.Total, 1)), p.Config.Errors.RateThreshold
	if runs.Total > 0 && rate > limit {
		p.Report(Finding{
			Subject: subject, Recommendation: advice,
			Summary: fmt.Sprintf("%d of %d %s failed %s: %s, over the limit of %s.",
				runs.Failed, runs.Total, subject, window(p), text.Percent(rate), text.Percent(limit)),
			Evidence: struct {
				Failed int64   `json:"failed_runs"`
				Total  int64   `json:"total_runs"`
				Rate   float64 `json:"failure_rate"`
			}{runs.Failed, runs.Total, rate},
		})
	}
}
