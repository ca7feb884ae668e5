package sources

import (
	"slices"
	"time"
)

// Cloud is what Azure says about the agent. A part's figures count only if its source is ok.
type Cloud struct {
	Telemetry Telemetry
	Foundry   Foundry
	Account   Account

	// RunsUnread says why the cloud runs, which would have stood in for local ones, could not be read.
	RunsUnread string

	// EntraAppID is the application that Microsoft Graph has under the agent's display name, or empty if it has none.
	// It is nil unless it was looked up: under identity.verify, for an agent with no local id, and not offline.
	EntraAppID *Read[string]

	Links []Link // into Foundry and the Azure portal, for what was found
}

// Link is a page that shows more.
type Link struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

// Telemetry is production over the lookback window. Counts are weighted for sampling.
type Telemetry struct {
	Target       string // the id that was queried
	TargetKind   string // workspace, resource or application
	TargetSource string // the setting or connection that named it

	Requests, Errors            int64
	P95Seconds                  *float64 // nil without requests
	InputTokens, OutputTokens   int64
	ContentFilterHits           int64
	RateLimitHits               int64
	AgentRuns, AgentRunFailures int64
	// UnexplainedFailures counts failed model calls whose trace gives no status, so that they may have been throttled.
	UnexplainedFailures int64
}

// ErrorRate is the share of requests that failed, or nil without requests.
func (t Telemetry) ErrorRate() *float64 {
	if t.Requests == 0 {
		return nil
	}
	return new(float64(t.Errors) / float64(t.Requests))
}

// Foundry is a Foundry project.
type Foundry struct {
	Endpoint       string
	HasEvaluations bool // false in a cloud where Foundry offers none

	Agents        []Agent
	ClassicAgents Read[[]Agent]
	ClassicRuns   Read[RunCounts] // of the classic agents, over the lookback window
	// UnknownIDs says which of agent_ids match no agent, so that a typo does not pass for a clean project
	UnknownIDs string

	Rules     Read[[]EvaluationRule] // only those that score automatically
	Schedules Read[[]EvaluationRule] // only those that run an evaluation
}

// AllAgents returns the current agents, and the classic ones that could be read.
func (f Foundry) AllAgents() []Agent { return slices.Concat(f.Agents, f.ClassicAgents.Value) }

// Evaluations returns the rules and schedules that could be read.
func (f Foundry) Evaluations() []EvaluationRule {
	return slices.Concat(f.Rules.Value, f.Schedules.Value)
}

// EnabledEvaluations counts the rules and schedules that are switched on.
func (f Foundry) EnabledEvaluations() int {
	return len(slices.DeleteFunc(f.Evaluations(), func(rule EvaluationRule) bool { return !rule.Enabled }))
}

// Agent is an agent of a Foundry project.
type Agent struct {
	ID, Name string
	Model    string // a deployment name; empty for hosted and workflow agents
	Classic  bool
	// Instructions are those of the version that serves most traffic. They are not redacted.
	Instructions Read[string]
}

// Label tells an agent from all others. The names of classic agents need not be unique.
func (a Agent) Label() string {
	if a.Classic && a.Name != a.ID {
		return a.Name + " (" + a.ID + ")"
	}
	return a.Name
}

// RunCounts counts finished agent runs.
type RunCounts struct{ Total, Failed int64 }

// EvaluationRule is a rule or schedule that evaluates an agent in production.
type EvaluationRule struct {
	ID      string
	Agent   string // empty if it covers all
	Enabled bool
}

// Covers reports whether the rule is meant for the agent, enabled or not.
func (r EvaluationRule) Covers(agent Agent) bool {
	return r.Agent == "" || r.Agent == agent.Name || r.Agent == agent.ID
}

// Account is the Azure AI account that hosts the project and its models.
type Account struct {
	ID, Name, ResourceGroup, SubscriptionID string
	Project                                 string // the Foundry project's name, if this account serves it

	DisableLocalAuth       *bool // nil if Azure does not say
	IdentityType           string
	UserAssignedIdentities []string

	Diagnostics Read[[]DiagnosticSetting]
	Deployments Read[[]Deployment]
	Caller      Read[Caller]
}

// DiagnosticSetting sends an account's logs somewhere.
type DiagnosticSetting struct {
	Name          string   `json:"name"`
	WorkspaceID   string   `json:"workspace_id"`
	StorageID     string   `json:"storage_account_id"`
	EventHubID    string   `json:"event_hub_authorization_rule_id"`
	PartnerID     string   `json:"marketplace_partner_id"`
	LogCategories []string `json:"enabled_log_categories"`
}

// Deployment is a deployed model version and its place in the model's life cycle.
type Deployment struct {
	Name, Model, Version, SKU string
	UpgradeOption             string    // empty if Azure does not say
	Listed                    bool      // the account's model list has this version; if not, the rest is unknown
	Retired                   bool      // Azure says so
	Retires                   time.Time // zero if no date is set
}

// Caller is the identity that Doctor signed in with.
type Caller struct {
	ObjectID      string // empty if its token does not say
	CanCallModels bool
}
