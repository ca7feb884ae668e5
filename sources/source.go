// Package sources holds the plain signals that rules see. The packages below it read them.
package sources

import (
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// ID names a source, as agent.yaml and the reports do.
type ID string

// The sources, in the order in which reports list them.
const (
	ResultsID   ID = "results_history"
	WorkspaceID ID = "workspace"
	MonitorID   ID = "azure_monitor"
	FoundryID   ID = "foundry_control"
	ResourcesID ID = "azure_resources"
	JudgeID     ID = "llm_judge"
	M365ID      ID = "microsoft365_agents"
	GuardID     ID = "guard"
)

// IDs lists every source.
func IDs() []ID {
	return []ID{ResultsID, WorkspaceID, MonitorID, FoundryID, ResourcesID, JudgeID, M365ID, GuardID}
}

// State is how a source's main read went.
type State string

// The states of a source.
const (
	OK       State = "ok"
	Disabled State = "disabled" // opted out
	Skipped  State = "skipped"  // no target, or an inferred one that could not be reached
	Failed   State = "error"    // it should have been readable, and was not read in full
)

// Status says whether a source was read, and if not, why and what to do.
type Status struct {
	State    State
	Detail   string // what was read, or the reason
	NextStep string
	Offline  bool // skipped only because of --offline
	Unused   bool // the project does not use what this source reads, so its rules do not apply
	Elapsed  time.Duration
}

// Signals is all that the sources read.
type Signals struct {
	Status    map[ID]Status
	Evals     evals.Results
	Workspace Workspace
	Cloud     Cloud
	Judge     Judge
	M365      M365
	Guard     Guard
	Gate      Gate
	Code      Code
}

// Location is a place in a file.
type Location = text.Location

// Read is the answer to a side read. When Unread gives a reason, the value is unknown, never "missing".
type Read[T any] struct {
	Value  T
	Unread string
}
