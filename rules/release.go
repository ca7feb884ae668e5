package rules

import (
	"fmt"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// CheckKey names a release check.
type CheckKey string

// The release checks.
const (
	EvalCheck          CheckKey = "eval"
	ThresholdsCheck    CheckKey = "thresholds"
	BaselineCheck      CheckKey = "baseline"
	PullRequestCheck   CheckKey = "pr_gate"
	DeployCheck        CheckKey = "deploy"
	DoctorCheck        CheckKey = "doctor" // a view of every finding, so it lists no rule
	FoundryCheck       CheckKey = "continuous_eval"
	MonitoringCheck    CheckKey = "monitoring"
	ObservabilityCheck CheckKey = "observability"
	TracesCheck        CheckKey = "traces"
	LandingZoneCheck   CheckKey = "landing_zone"
	GovernanceCheck    CheckKey = "governance"
	IdentityCheck      CheckKey = "identity"
)

// ReleaseCheck is one question that a reviewer asks before a release. The findings of its rules answer it.
type ReleaseCheck struct {
	Key   CheckKey
	Name  string
	Rules []Rule

	Source     sources.ID // if it is off, the check is unknown; if it failed, blocked
	UnreadName string     // replaces Name while Source is not ok

	// Unwaivable keeps a blocking finding in force when it is waived or excluded: neither makes evidence of a run
	// that has none to give.
	Unwaivable bool

	// Describe words a check that no finding lowers, and says whether the project uses what it asks about.
	Describe func(*sources.Signals) (summary string, inUse bool)

	gap func(*Pass, ReleaseCheck) // see releaseGap
}

// ReleaseChecks lists them in the order of the evidence pack. A rule that none names counts in DoctorCheck alone.
func ReleaseChecks() []ReleaseCheck {
	return []ReleaseCheck{
		{
			Key: EvalCheck, Name: "Latest eval gate", Source: sources.ResultsID, Unwaivable: true,
			Rules:    []Rule{noEvalEvidence, resultsUnreadable, evalIncomplete, suiteMissing, latestEvalFailed},
			Describe: describeEval, gap: evalGap,
		},
		{
			Key: ThresholdsCheck, Name: "Threshold policy",
			Rules:    []Rule{noThresholds, thresholdMissed},
			Describe: describeThresholds, gap: thresholdsGap,
		},
		{
			Key: BaselineCheck, Name: "Regression baseline", Source: sources.ResultsID,
			Rules:    []Rule{noBaseline},
			Describe: describeBaseline, gap: baselineGap,
		},
		{
			Key: PullRequestCheck, Name: "PR gate",
			Rules:    []Rule{noPRGate, gateNotEnforced},
			Describe: describePullRequests, gap: pullRequestGap,
		},
		{
			Key: DeployCheck, Name: "Deploy workflows",
			Rules:    []Rule{noDeployWorkflow},
			Describe: describeDeploys, gap: deployGap,
		},
		{Key: DoctorCheck, Name: "Doctor readiness"},
		{
			Key: FoundryCheck, Name: "Foundry continuous evaluation",
			Source: sources.FoundryID, UnreadName: "Foundry control plane",
			Rules:    []Rule{noFoundryControl, noContinuousEval},
			Describe: describeFoundry, gap: uncheckedGap,
		},
		{
			Key: MonitoringCheck, Name: "Runtime monitoring", Source: sources.MonitorID,
			Rules:    []Rule{noRuntimeTelemetry},
			Describe: describeMonitoring,
		},
		{
			Key: ObservabilityCheck, Name: "Foundry observability",
			Describe: describeObservability, gap: observabilityGap,
		},
		{
			Key: TracesCheck, Name: "Trace-to-dataset flywheel",
			Rules:    []Rule{noTraceManifest},
			Describe: describeTraces, gap: tracesGap,
		},
		{
			Key: LandingZoneCheck, Name: "AI Landing Zone readiness",
			Rules:    []Rule{landingZoneReadiness, landingZoneGaps},
			Describe: describeLandingZone, gap: uncheckedGap,
		},
		{
			Key: GovernanceCheck, Name: "Governance artifacts",
			Rules:    governanceRules(),
			Describe: describeGovernance, gap: uncheckedGap,
		},
		{
			Key: IdentityCheck, Name: "Agent identity",
			Rules:    []Rule{identityNotRegistered, identityLookupFailed},
			Describe: describeIdentity, gap: identityGap,
		},
	}
}

// Includes reports whether a finding is one of the check's own.
func (c ReleaseCheck) Includes(f Finding) bool {
	isItsRule := func(rule Rule) bool { return rule.ID == f.Rule }
	return f.Rule == releaseGapID && f.ID == releaseGapID+"."+string(c.Key) || slices.ContainsFunc(c.Rules, isItsRule)
}

func describeEval(s *sources.Signals) (string, bool) {
	var names []string
	outcome := "passed"
	for _, series := range s.Evals.Current() {
		names = append(names, series.Label)
		if series.Newest().Verdict != evals.VerdictPassed {
			outcome = "raised no finding of failure"
		}
	}
	if len(names) == 1 {
		return fmt.Sprintf("The newest run of %s %s.", names[0], outcome), true
	}
	return fmt.Sprintf("The newest runs of %d series %s.", len(names), outcome), len(names) > 0
}

func describeThresholds(s *sources.Signals) (string, bool) {
	var metrics []string
	for _, threshold := range s.Gate.Thresholds {
		metrics = append(metrics, threshold.Metric)
	}
	if len(metrics) == 0 {
		return "agentops.yaml sets no thresholds, so the eval runner's own pass marks apply.", false
	}
	slices.Sort(metrics)
	return "agentops.yaml sets a threshold for " + text.List(metrics) + ".", true
}

func describeBaseline(s *sources.Signals) (string, bool) {
	switch {
	case len(s.Evals.Current()) > 0:
		return "Every judged run was compared with a fixed baseline.", true
	case len(s.Evals.Baselines) > 0:
		return "A baseline is committed.", true
	}
	return "There is no run to compare with a baseline.", false
}

func describePullRequests(s *sources.Signals) (string, bool) {
	return describeWorkflows(s, sources.Workflow.IsGate, "Pull requests are checked by %s.", checksPullRequests)
}

func describeDeploys(s *sources.Signals) (string, bool) {
	return describeWorkflows(s, sources.Workflow.IsDeploy, "Releases go through %s.", shipsReleases)
}

// What the two kinds of workflow do, to follow "No workflow".
const (
	checksPullRequests = "checks pull requests"
	shipsReleases      = "checks or ships a release"
)

func describeWorkflows(s *sources.Signals, hasRole func(sources.Workflow) bool, found, job string) (string, bool) {
	var files []string
	for _, workflow := range s.Workspace.CI.Where(hasRole) {
		files = append(files, workflow.File)
	}
	if len(files) == 0 {
		return "No workflow " + job + ".", false
	}
	return fmt.Sprintf(found, text.List(files)), true
}

func describeFoundry(s *sources.Signals) (string, bool) {
	project := s.Cloud.Foundry
	switch enabled := project.EnabledEvaluations(); {
	case !project.HasEvaluations:
		return "Foundry offers no evaluations in this cloud.", false
	case enabled > 0:
		return "Foundry evaluates production, with " + text.Count(enabled, "enabled rule") + ".", true
	}
	return "The Foundry project has no agent to evaluate for this release.", false
}

func describeMonitoring(s *sources.Signals) (string, bool) {
	requests := text.Count(int(s.Cloud.Telemetry.Requests), "request")
	return "Azure Monitor is connected, and has " + requests + " in the lookback window.", true
}

func describeObservability(s *sources.Signals) (string, bool) {
	if s.Workspace.Tracing().Status != sources.FileOK {
		return "The project sets up no observability block or rubric.", false
	}
	return "A multi-turn dataset, a rubric, trace sampling and trace replay are all set up.", true
}

func describeTraces(s *sources.Signals) (string, bool) {
	if s.Workspace.Traces.Status != sources.FileOK {
		return "The project promotes no production traces to a dataset.", false
	}
	return "Production traces are promoted to a dataset, with a manifest.", true
}

func describeLandingZone(s *sources.Signals) (string, bool) {
	if s.Workspace.LandingZone.Value == nil {
		return "The project is not in an AI Landing Zone.", false
	}
	return "The way into the AI Landing Zone has no gaps.", true
}

func describeGovernance(s *sources.Signals) (string, bool) {
	governance := s.Workspace.Governance
	var present []string
	for _, artifact := range []sources.Artifact{governance.Assert, governance.ACS, governance.RedTeam} {
		if artifact.Status == sources.FilePresent {
			present = append(present, artifact.Kind)
		}
	}
	if len(present) == 0 {
		return "The project has no ASSERT, ACS or red-team file.", false
	}
	return "Governance files are in place for " + text.List(present) + ".", true
}

func describeIdentity(s *sources.Signals) (string, bool) {
	if s.Workspace.Identity.AgentID == "" {
		return "agentops.yaml has no identity block.", false
	}
	return "The agent has an Entra identity.", true
}
