package evidence

import (
	"cmp"
	"fmt"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// Workflows is the project's CI.
type Workflows struct {
	PullRequestGate bool     `json:"pr_gate"`
	Deploy          []string `json:"deploy_workflows"`
	DeployCount     int      `json:"deploy_count"`
	ScheduledDoctor bool     `json:"scheduled_doctor"`
	Watchdog        bool     `json:"watchdog"` // the Python tool's other name for it
	GitHub          bool     `json:"github_workflows"`
	AzurePipelines  bool     `json:"azure_devops_pipelines"`
}

// LandingZone is the project's way to production in an AI Landing Zone.
type LandingZone struct {
	Status    string   `json:"status"` // not_detected, ready, gaps or unknown
	Readiness []string `json:"readiness,omitzero"`
	Gaps      []string `json:"gaps,omitzero"`
}

// Identity is the agent's Entra identity.
type Identity struct {
	Status  string  `json:"status"` // registered or not_registered
	AgentID *string `json:"agent_id"`
	Source  string  `json:"source,omitempty"`
	*Recorded
}

// Recorded is what the identity record adds.
type Recorded struct {
	DisplayName *string `json:"display_name"`
	ObjectID    *string `json:"object_id"`
	RecordedAt  *string `json:"recorded_at"`
	RecordPath  string  `json:"record_path"`
}

func (b *builder) workflowFiles(role func(sources.Workflow) bool) []string {
	var names []string
	for _, workflow := range b.workspace.CI.Where(role) {
		names = append(names, workflow.File)
	}
	return names
}

func (b *builder) pullRequestGate() Check {
	ci, gates := b.workspace.CI, b.workflowFiles(sources.Workflow.IsGate)
	deploys, scheduled := b.workflowFiles(sources.Workflow.IsDeploy), len(ci.Where(sources.Workflow.IsScheduledDoctor)) > 0
	b.Workflows = Workflows{len(gates) > 0, deploys, len(deploys), scheduled, scheduled, ci.GitHubFolder, ci.AzureFolder}
	c := check("PR gate", &b.Workflows)
	const swallowed = "opex.pr_gate_not_enforced"
	switch {
	case len(gates) == 0:
		return b.noWorkflow(c, "opex.no_pr_gate", "checks pull requests")
	case len(b.found(swallowed)) > 0:
		return b.warn(c, swallowed, "The pull-request gate cannot fail a pull request.")
	}
	return c.is(Ready, "Pull requests are checked by "+text.List(gates)+".")
}

func (b *builder) deployWorkflows() Check {
	c := check("Deploy workflows", &b.Workflows)
	if b.Workflows.DeployCount == 0 {
		return b.noWorkflow(c, "opex.no_deploy_workflow", "checks or ships a release")
	}
	return c.is(Ready, "Releases go through "+text.List(b.Workflows.Deploy)+".")
}

func (b *builder) noWorkflow(c Check, rule, job string) Check {
	if unread := cmp.Or(b.notChecked(rule), b.workspace.CI.Unread); unread != "" {
		return b.warn(c, rule, fmt.Sprintf("Doctor cannot tell whether a workflow %s: %s", job, summary.Sentence(unread)))
	}
	return b.warn(c, rule, fmt.Sprintf("No workflow %s. 'agentops workflow generate' writes one.", job))
}

func (b *builder) observability() Check {
	b.Observability = b.workspace.Tracing()
	o := &b.Observability
	b.link("Foundry trace replay", o.ReplayURLs...)
	b.link("Foundry evaluation", o.EvaluationURLs...)
	b.link("Foundry datasets", *cmp.Or(o.DatasetsURL, new("")))
	var lacking []string
	lacks := func(isLacking bool, what string) {
		if isLacking {
			lacking = append(lacking, what)
		}
	}
	lacks(!o.MultiTurn, "a multi-turn dataset")
	lacks(o.RubricsCount == 0, "a rubric")
	lacks(!o.Sampling, "trace sampling")
	lacks(len(o.ReplayURLs) == 0, "a trace replay link")
	c := check("Foundry observability", o)
	switch {
	case o.Status != sources.FileOK:
		return c.is(Unknown, "The project sets up no observability block or rubric.")
	case len(lacking) > 0:
		return b.warn(c, "observability", "Foundry observability still lacks "+text.List(lacking)+".")
	}
	return c.is(Ready, "A multi-turn dataset, a rubric, trace sampling and trace replay are all set up.")
}

func (b *builder) traceDataset() Check {
	traces := b.workspace.Traces
	b.TraceDataset = map[string]any{}
	for key, value := range traces.Keys {
		b.TraceDataset[key] = value
	}
	b.TraceDataset["status"], b.TraceDataset["manifest"] = cmp.Or(traces.Status, sources.FileMissing), b.absolute(sources.TraceManifestFile)
	const rule = "opex.release.no_trace_regression_dataset"
	c := check("Trace-to-dataset flywheel", b.TraceDataset)
	switch {
	case traces.Status == sources.FileOK:
		return c.is(Ready, "Production traces are promoted to a dataset, with a manifest.")
	case traces.Status == sources.FileInvalid:
		b.TraceDataset["error"] = traces.Error
		return b.warn(c, rule, "The manifest of promoted traces is not valid: "+summary.Sentence(traces.Error))
	case len(b.found(rule)) > 0:
		return b.warn(c, rule, "Promoted traces have no manifest.")
	}
	return c.is(Unknown, "The project promotes no production traces to a dataset.")
}

func (b *builder) landingZone() Check {
	const rule = "opex.ailz_gaps"
	zone := b.workspace.LandingZone
	b.LandingZone.Status = "not_detected"
	c := check("AI Landing Zone readiness", &b.LandingZone)
	switch {
	case zone.Unread != "":
		return b.warn(c, rule, "Doctor cannot tell whether this is an AI Landing Zone: "+summary.Sentence(zone.Unread))
	case zone.Value == nil:
		return c.is(Unknown, "The project is not in an AI Landing Zone.")
	}
	b.LandingZone = LandingZone{Status: "ready", Readiness: []string{}, Gaps: append([]string{}, b.r.Signals.LandingZoneGaps()...)}
	for _, f := range b.found("opex.ailz_readiness") {
		b.LandingZone.Readiness = append(b.LandingZone.Readiness, f.Summary)
	}
	if gaps := b.LandingZone.Gaps; len(gaps) > 0 {
		b.LandingZone.Status = "gaps"
		return b.warn(c, rule, fmt.Sprintf("The way into the AI Landing Zone has %s, which the report lists.", text.Count(len(gaps), "gap")))
	}
	if unread := b.notChecked(rule); unread != "" {
		b.LandingZone.Status = "unknown"
		return b.warn(c, rule, "Doctor cannot tell whether the way into the AI Landing Zone has gaps: "+summary.Sentence(unread))
	}
	return c.is(Ready, "The way into the AI Landing Zone has no gaps.")
}

func (b *builder) governance() Check {
	b.Governance = b.workspace.Governance
	var present, faulty []string
	for _, artifact := range []sources.Artifact{b.Governance.Assert, b.Governance.ACS, b.Governance.RedTeam} {
		switch artifact.Status {
		case sources.FilePresent:
			present = append(present, artifact.Kind)
		case sources.FileMissing, sources.FileInvalid, sources.FilePartial:
			faulty = append(faulty, fmt.Sprintf("%s is %s", artifact.Kind, artifact.Status))
		}
	}
	c := check("Governance artifacts", &b.Governance)
	switch {
	case len(faulty) > 0:
		return b.warn(c, "governance", "Of the governance files, "+text.List(faulty)+".")
	case len(present) > 0:
		return c.is(Ready, "Governance files are in place for "+text.List(present)+".")
	}
	return c.is(Unknown, "The project has no ASSERT, ACS or red-team file.")
}

func (b *builder) identity() Check {
	identity := b.workspace.Identity
	b.Identity = Identity{Status: "not_registered"}
	c := check("Agent identity", &b.Identity)
	switch {
	case identity.AgentID == "" && identity.Declared:
		return b.warn(c, "agent_identity", "No Entra identity is recorded for the agent.")
	case identity.AgentID == "":
		return c.is(Unknown, "agentops.yaml has no identity block.")
	}
	b.Identity = Identity{Status: "registered", AgentID: &identity.AgentID, Source: "environment"}
	if record := identity.Record; record != nil && record.AppID != "" {
		b.Identity.Source = "record"
		b.Identity.Recorded = &Recorded{
			orNull(record.DisplayName), orNull(record.ObjectID), orNull(record.RecordedAt), b.absolute(sources.IdentityRecordFile),
		}
	}
	return c.is(Ready, "The agent has an Entra identity.")
}
