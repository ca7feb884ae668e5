package rules

import (
	"strings"
	"testing"

	"github.com/agentops/agentops/sources"
)

func sourceIs(id sources.ID, status sources.Status) given {
	return func(_ *testing.T, in *Inputs) { in.Status[id] = status }
}

func production(t sources.Telemetry) given {
	return func(_ *testing.T, in *Inputs) { in.Cloud.Telemetry = t }
}

var (
	sourceSkipped  = sources.Status{State: sources.Skipped, Detail: "not signed in", NextStep: "Run az login."}
	sourceOffline  = sources.Status{State: sources.Skipped, Offline: true}
	sourceFailed   = sources.Status{State: sources.Failed}
	sourceDisabled = sources.Status{State: sources.Disabled, Detail: "switched off"}
)

func (tables) NoRuntimeTelemetry() (Rule, []example) {
	namesTheStep := func(f Finding) bool { return strings.HasPrefix(f.Recommendation, "Run az login.") }
	return noRuntimeTelemetry, []example{
		{"requests", production(sources.Telemetry{Requests: 1}), passes},
		{"silent", all(), fires(Warning)},
		{"skipped", sourceIs(sources.MonitorID, sourceSkipped), fires(Warning).with("the next step", namesTheStep)},
		{"failed", sourceIs(sources.MonitorID, sourceFailed), notChecked},
		{"offline", sourceIs(sources.MonitorID, sourceOffline), notChecked},
		{"disabled", sourceIs(sources.MonitorID, sourceDisabled), notApplicable},
	}
}

func (tables) NoFoundryControl() (Rule, []example) {
	return noFoundryControl, []example{
		{"ok", all(), passes},
		{"skipped", sourceIs(sources.FoundryID, sourceSkipped), fires(Warning)},
		{"failed", sourceIs(sources.FoundryID, sourceFailed), fires(Warning)},
		{"offline", sourceIs(sources.FoundryID, sourceOffline), notChecked},
		{"disabled", sourceIs(sources.FoundryID, sourceDisabled), notApplicable},
	}
}

func (tables) ProductionLatency() (Rule, []example) {
	p95 := func(seconds float64, requests int64) given {
		return production(sources.Telemetry{Requests: requests, P95Seconds: &seconds})
	}
	return productionLatency, []example{
		{"on the limit", p95(5, 100), passes},
		{"over it", p95(5.1, 100), fires(Warning)},
		{"twice", p95(10, 20), fires(Critical)},
		{"few requests", p95(60, 19), fires(Warning)},
		{"own limit", all(p95(10, 100), func(_ *testing.T, in *Inputs) { in.Config.Latency.Seconds = 12 }), passes},
		{"no durations", production(sources.Telemetry{Requests: 100}), notChecked},
		{"failed source", all(p95(1, 100), sourceIs(sources.MonitorID, sourceFailed)), notChecked},
	}
}

func (tables) ProductionErrors() (Rule, []example) {
	failing := func(errors, requests int64) given {
		return production(sources.Telemetry{Requests: requests, Errors: errors})
	}
	return productionErrors, []example{
		{"on the limit", failing(5, 100), passes},
		{"over it", failing(6, 100), fires(Warning)},
		{"twice", failing(10, 100), fires(Critical)},
		{"few requests", failing(3, 3), fires(Warning)},
		{"silent", failing(0, 0), notChecked},
	}
}

func (tables) RateLimitPressure() (Rule, []example) {
	throttled := func(hits, requests int64) given {
		return production(sources.Telemetry{Requests: requests, RateLimitHits: hits})
	}
	return rateLimitPressure, []example{
		{"under ten", throttled(9, 20), passes},
		{"ten", throttled(10, 20), fires(Warning)},
		{"under the share", throttled(49, 1000), passes},
		{"twice the share", throttled(100, 1019), fires(Critical)},
		{"failures with no status", production(sources.Telemetry{Requests: 99, UnexplainedFailures: 30}), notChecked},
	}
}

func (tables) ContentFilterHits() (Rule, []example) {
	hits := func(n int64) given { return production(sources.Telemetry{Requests: 5, ContentFilterHits: n}) }
	return contentFilterHits, []example{
		{"none", hits(0), passes}, {"one", hits(1), fires(Warning)}, {"ten", hits(10), fires(Critical)},
	}
}

func (tables) NoTokenTelemetry() (Rule, []example) {
	return noTokenTelemetry, []example{
		{"input only", production(sources.Telemetry{Requests: 5, InputTokens: 1}), passes},
		{"none", production(sources.Telemetry{Requests: 5}), fires(Warning)},
		{"silent", all(), notChecked},
	}
}

func (tables) FailedAgentRuns() (Rule, []example) {
	traced := func(failed int64) given {
		return production(sources.Telemetry{AgentRuns: 100, AgentRunFailures: failed})
	}
	classic := func(failed int64, unread string) given {
		return func(_ *testing.T, in *Inputs) {
			in.Cloud.Foundry.ClassicRuns = sources.Read[sources.RunCounts]{
				Value: sources.RunCounts{Total: 10, Failed: failed}, Unread: unread,
			}
		}
	}
	noTelemetry := sourceIs(sources.MonitorID, sourceSkipped)
	return failedAgentRuns, []example{
		{"on the limit", traced(5), passes},
		{"spans, with no Foundry", all(traced(90), sourceIs(sources.FoundryID, sourceDisabled)), fires(Warning)},
		{"classic, with no telemetry", all(classic(1, ""), noTelemetry), fires(Warning)},
		{"both", all(traced(6), classic(1, "")), fires(Warning, Warning)},
		{"unread threads", all(traced(0), classic(0, "403")), notChecked},
		{"a project that failed", all(traced(0), sourceIs(sources.FoundryID, sourceFailed)), notChecked},
		{"nothing to read them from", noTelemetry, notChecked},
		{"no runs", all(), notApplicable},
	}
}

// evaluatedBy gives a project of the agents a and b.
func evaluatedBy(rules ...sources.EvaluationRule) given {
	return func(_ *testing.T, in *Inputs) {
		in.Cloud.Foundry = sources.Foundry{
			HasEvaluations: true, Agents: []sources.Agent{{ID: "1", Name: "a"}, {ID: "2", Name: "b"}},
		}
		in.Cloud.Foundry.Rules.Value, in.Workspace.Project.Present = rules, true
	}
}

func inFoundry(change func(*sources.Foundry)) given {
	return func(_ *testing.T, in *Inputs) { change(&in.Cloud.Foundry) }
}

var (
	watchesAll    = sources.EvaluationRule{ID: "all", Enabled: true}
	watchesA      = sources.EvaluationRule{ID: "a", Agent: "a", Enabled: true}
	pausedForB    = sources.EvaluationRule{ID: "b", Agent: "b"}
	unreadPlanned = inFoundry(func(f *sources.Foundry) { f.Schedules.Unread = "403" })
)

func (tables) ContinuousEvalMissing() (Rule, []example) {
	scheduled := inFoundry(func(f *sources.Foundry) { f.Schedules.Value = []sources.EvaluationRule{watchesAll} })
	twins := inFoundry(func(f *sources.Foundry) {
		f.ClassicAgents.Value = []sources.Agent{
			{ID: "x", Name: "b", Classic: true}, {ID: "y", Name: "b", Classic: true},
		}
	})
	return continuousEvalMissing, []example{
		{"no rule", evaluatedBy(), fires(Warning, Warning)},
		{
			"a rule for one", evaluatedBy(watchesA),
			fires(Warning).with("agent b", func(f Finding) bool { return f.Subject == "b" }),
		},
		{"agents of one name", all(evaluatedBy(watchesA), twins), fires(Warning, Warning, Warning)},
		{"a schedule for all", all(evaluatedBy(), scheduled), passes},
		{"disabled is not missing", evaluatedBy(watchesA, pausedForB), passes},
		{"unread schedules", all(evaluatedBy(watchesA), unreadPlanned), notChecked},
		{"unread, but covered anyway", all(evaluatedBy(watchesAll), unreadPlanned), passes},
		{
			"unread classic agents",
			all(evaluatedBy(watchesAll), inFoundry(func(f *sources.Foundry) { f.ClassicAgents.Unread = "500" })),
			notChecked,
		},
		{
			"a mistyped agent id",
			all(evaluatedBy(), inFoundry(func(f *sources.Foundry) { f.Agents, f.UnknownIDs = nil, "no such agent" })),
			notChecked,
		},
		{
			"a cloud without evaluations",
			all(evaluatedBy(), inFoundry(func(f *sources.Foundry) { f.HasEvaluations = false })), notApplicable,
		},
	}
}

func (tables) ContinuousEvalDisabled() (Rule, []example) {
	return continuousEvalDisabled, []example{
		{"paused", evaluatedBy(watchesA, pausedForB), fires(Warning)},
		{"replaced", evaluatedBy(watchesAll, pausedForB), passes},
		{"missing is not disabled", evaluatedBy(), passes},
	}
}

func (tables) NoContinuousEval() (Rule, []example) {
	return noContinuousEval, []example{
		{"one missing and one paused", evaluatedBy(pausedForB), fires(Warning, Warning)},
		{
			"nothing to release",
			all(evaluatedBy(), func(_ *testing.T, in *Inputs) { in.Workspace.Project.Present = false }), notApplicable,
		},
		{"covered", evaluatedBy(watchesAll), passes},
		{"no agents", all(evaluatedBy(), inFoundry(func(f *sources.Foundry) { f.Agents = nil })), notApplicable},
	}
}
