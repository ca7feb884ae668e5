package rules

import (
	"slices"

	"github.com/agentops/agentops/sources"
)

// workspaceRules lists the rules about the repository.
func workspaceRules() []Rule {
	return slices.Concat(
		[]Rule{
			unpinnedAgent, noThresholds, resultsNotIgnored, unversionedDataset, unversionedBundle, maxTokensUndefined,
			noPRGate, gateNotEnforced, noDeployWorkflow, workflowConcurrency, actionPinning,
			landingZoneReadiness, landingZoneGaps,
			specMissing, tasksStale, tasksOrphaned, evaluatorDrift, datasetDrift, agentDrift,
			noTraceManifest, noMultiTurn, noTraceSampling, noTraceReplay,
			identityNotRegistered, identityNotRecorded, identityLookupFailed,
		},
		governanceRules(),
	)
}

// fromWorkspace is what a rule about the repository needs.
var fromWorkspace = []sources.ID{sources.WorkspaceID}

// usesAzure reports whether anything shows that the project uses Azure. Without a sign, what Doctor expects of a
// project in Azure is only advice, so that a nightly job can pass.
func usesAzure(p *Pass) bool {
	for _, id := range []sources.ID{sources.MonitorID, sources.FoundryID, sources.ResourcesID} {
		if state := p.Status[id].State; state == sources.OK || state == sources.Failed {
			return true
		}
	}
	runsAzd := func(w sources.Workflow) bool { return w.Runs(sources.AzdProvision, sources.AzdDeploy) }
	return p.Workspace.UsesAzure || slices.ContainsFunc(p.Workspace.CI.Workflows, runsAzd)
}

// filesEvidence names the offending file.
type filesEvidence struct {
	Files []string `json:"files"`
}
