package sources

// LandingZone is what an AI Landing Zone project shows of its way to production.
type LandingZone struct {
	Signals             []string `json:"canonical_signals"`
	DeploymentMode      string   `json:"deployment_mode"`
	PreflightScript     bool     `json:"ailz_preflight_script"`
	EvalConfig          bool     `json:"agentops_eval_config"`
	AzdWorkflow         bool     `json:"azd_deploy_workflow"`
	PreflightInWorkflow bool     `json:"ailz_preflight_in_workflow"`
	Isolated            bool     `json:"network_isolation_detected"`
	PrivateRunner       bool     `json:"private_runner_path_declared"`

	At               Location `json:"-"` // of the first signal
	IsolationUnknown string   `json:"-"` // why it cannot be told whether the network is isolated
	WorkflowsUnknown string   `json:"-"` // why a deploy workflow may have been missed
}

// PreflightScript is the AI Landing Zone's own check of a deployment's settings.
const PreflightScript = "Invoke-PreflightChecks.ps1"

// LandingZoneGaps lists what is known to be missing on the way to production.
func (s *Signals) LandingZoneGaps() []string {
	zone := s.Workspace.LandingZone.Value
	if zone == nil {
		return nil
	}
	var gaps []string
	note := func(missing bool, gap string) {
		if missing {
			gaps = append(gaps, gap)
		}
	}
	note(!zone.PreflightScript, "scripts/"+PreflightScript+" is missing")
	note(!zone.EvalConfig && !s.Evals.FromAnotherRunner(), "there is no agentops.yaml, so nothing evaluates the agent")
	if zone.WorkflowsUnknown == "" {
		note(!zone.AzdWorkflow, "no deploy workflow runs azd provision")
		note(zone.AzdWorkflow && zone.PreflightScript && !zone.PreflightInWorkflow,
			"neither a deploy workflow nor an azd hook runs "+PreflightScript)
		note(!zone.PrivateRunner, "the network is isolated, and no deploy workflow uses a runner inside it")
	}
	return gaps
}
