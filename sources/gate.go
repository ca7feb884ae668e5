package sources

import (
	"strings"
	"time"

	"github.com/agentops/agentops/evals"
)

// Gate is what loosens or changes the gate itself.
type Gate struct {
	Thresholds []evals.Threshold // those that runs are held to: under --base-ref, the base's
	Waivers    []*Waiver
	Base       *Base // nil without --base-ref
}

// Waiver is an entry of .agentops/waivers.yaml.
type Waiver struct {
	Rule    string    `json:"rule"`
	Path    string    `json:"path,omitempty"`
	Subject string    `json:"subject,omitempty"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires"` // the start of its last day, in UTC
	At      Location  `json:"location"`
}

// Scope names what the waiver covers.
func (w *Waiver) Scope() string {
	return strings.Join(strings.Fields(w.Rule+" "+w.Subject+" "+w.Path), " ")
}

// Expired reports whether the waiver's last day is over.
func (w *Waiver) Expired(now time.Time) bool { return !now.Before(w.Expires.AddDate(0, 0, 1)) }

// Base is the revision that a pull request is compared with.
type Base struct {
	Ref      string       `json:"ref"`
	Commit   string       `json:"commit"`
	Accepted bool         `json:"gate_changes_accepted"`
	Changes  []GateChange `json:"gate_changes"`

	MovedOn       bool `json:"-"` // its gate has changed since the branch left it
	WorkspaceGone bool `json:"-"` // it has a workspace here, and the change has none

	// HeldBaselines are the series, by evals.Key, whose newest run passes by a new baseline that the change holds.
	HeldBaselines map[string]bool `json:"-"`

	// The eval ran with the pull request's thresholds. Until its changes are accepted, these say where that matters.
	Overridden []evals.Threshold `json:"-"` // the base's, which it changed or removed
	Added      []string          `json:"-"` // the metrics for which only it has one
}

// GateChange is one difference between the base's gate and the pull request's.
type GateChange struct {
	At   Location `json:"location"`
	What string   `json:"change"`
}
