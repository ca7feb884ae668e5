package rules

import "github.com/agentops/agentops/sources"

// cloudRules lists the rules about Azure.
func cloudRules() []Rule {
	return []Rule{
		noRuntimeTelemetry, productionLatency, productionErrors, rateLimitPressure, failedAgentRuns, contentFilterHits,
		noTokenTelemetry,
		noFoundryControl, continuousEvalMissing, continuousEvalDisabled, noContinuousEval,
		localAuth, managedIdentity, diagnosticSettings, modelRetirement, dataPlaneRole,
	}
}

// The wiring rules are about their sources, so they run whatever state those are in.
var (
	noRuntimeTelemetry = Rule{
		ID: "errors.no_runtime_telemetry", Title: "Production telemetry is not reaching Doctor",
		Category: Reliability, Severity: Warning, Origin: FromCloud, Source: string(sources.MonitorID),
		Check: checkRuntimeTelemetry,
	}
	noFoundryControl = Rule{
		ID: "opex.no_foundry_control_configured", Title: "Doctor cannot read the Foundry project",
		Category: OperationalExcellence, Severity: Warning, Origin: FromCloud, Source: string(sources.FoundryID),
		Check: checkFoundryControl,
	}
)

type wiringEvidence struct {
	Status   sources.State `json:"monitor_status"`
	Mode     string        `json:"mode"`
	Reason   string        `json:"reason,omitempty"`
	Requests *int64        `json:"request_count,omitempty"`
}

func checkRuntimeTelemetry(p *Pass) {
	switch status := p.Status[sources.MonitorID]; {
	case status.State == sources.Disabled:
		p.NotApplicable(status.Detail)
	case status.Offline, status.State == sources.Failed:
		p.NotChecked(whyUnavailable(sources.MonitorID, status))
	case status.State == sources.Skipped && !usesAzure(p):
		p.Report(Finding{
			Severity: Info,
			Title:    "Production is not checked",
			Summary: "The project shows no sign of Azure, which is where Doctor can read production's latency " +
				"and errors.",
			Recommendation: "Nothing, unless the agent runs there. To hide this, set " +
				"sources.azure_monitor.enabled to false in .agentops/agent.yaml.",
			Evidence: wiringEvidence{Status: status.State, Mode: "not_configured", Reason: status.Detail},
		})
	case status.State == sources.Skipped:
		p.Report(unwired(status, "Latency, errors and content-filter hits in production were not checked"))
	case p.Cloud.Telemetry.Requests == 0:
		p.Report(Finding{
			Title:   "Telemetry is connected but silent",
			Summary: "Azure Monitor shows no request " + window(p) + ", so nothing is known about production.",
			Recommendation: "Turn on tracing for the agent, and check that it exports to " + p.Cloud.Telemetry.Target +
				". An identity that lacks Log Analytics Reader on the workspace behind it may also see nothing.",
			Evidence: wiringEvidence{Status: status.State, Mode: "configured_but_empty", Requests: new(int64(0))},
		})
	}
}

func checkFoundryControl(p *Pass) {
	switch status := p.Status[sources.FoundryID]; {
	case status.State == sources.Disabled:
		p.NotApplicable(status.Detail)
	case status.Offline:
		p.NotChecked(whyUnavailable(sources.FoundryID, status))
	case !usesAzure(p):
		p.NotApplicable("the project shows no sign of Azure")
	case status.State != sources.OK:
		p.Report(unwired(status, "The project's agents and their continuous evaluation were not checked"))
	}
}

func unwired(status sources.Status, consequence string) Finding {
	return Finding{
		Summary:        consequence + ": " + status.Detail + ".",
		Recommendation: status.NextStep + " If the project does not use this source, set its enabled to false.",
		Evidence:       wiringEvidence{Status: status.State, Mode: "not_configured", Reason: status.Detail},
	}
}
