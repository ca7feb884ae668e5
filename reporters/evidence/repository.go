package evidence

import (
	"cmp"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/rules"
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

func (b *builder) workflows() Workflows {
	ci := b.workspace.CI
	w := Workflows{
		PullRequestGate: len(ci.Where(sources.Workflow.IsGate)) > 0,
		ScheduledDoctor: len(ci.Where(sources.Workflow.IsScheduledDoctor)) > 0,
		GitHub:          ci.GitHubFolder, AzurePipelines: ci.AzureFolder,
	}
	for _, workflow := range ci.Where(sources.Workflow.IsDeploy) {
		w.Deploy = append(w.Deploy, workflow.File)
	}
	w.DeployCount, w.Watchdog = len(w.Deploy), w.ScheduledDoctor
	return w
}

func (b *builder) traceDataset() map[string]any {
	traces := b.workspace.Traces
	dataset := map[string]any{}
	for key, value := range traces.Keys {
		dataset[key] = value
	}
	dataset["status"] = cmp.Or(traces.Status, sources.FileMissing)
	dataset["manifest"] = b.absolute(sources.TraceManifestFile)
	if traces.Status == sources.FileInvalid {
		dataset["error"] = traces.Error
	}
	return dataset
}

func (b *builder) landingZone() LandingZone {
	if b.workspace.LandingZone.Value == nil {
		return LandingZone{Status: "not_detected"}
	}
	gaps := append([]string{}, b.r.Signals.LandingZoneGaps()...)
	zone := LandingZone{Status: "unknown", Readiness: []string{}, Gaps: gaps}
	for _, f := range b.r.AllFindings() {
		if f.Rule == rules.LandingZoneFoundID {
			zone.Readiness = append(zone.Readiness, f.Summary)
		}
	}
	switch {
	case len(gaps) > 0:
		zone.Status = "gaps"
	case b.r.Readiness.Check(rules.LandingZoneCheck).Status == analyzer.Ready:
		zone.Status = "ready"
	}
	return zone
}

func (b *builder) identity() Identity {
	known := b.workspace.Identity
	if known.AgentID == "" {
		return Identity{Status: "not_registered"}
	}
	identity := Identity{Status: "registered", AgentID: &known.AgentID, Source: "environment"}
	if record := known.Record; record != nil && record.AppID != "" {
		identity.Source = "record"
		identity.Recorded = &Recorded{
			DisplayName: orNull(record.DisplayName), ObjectID: orNull(record.ObjectID),
			RecordedAt: orNull(record.RecordedAt), RecordPath: b.absolute(sources.IdentityRecordFile),
		}
	}
	return identity
}
