// Package candidate reads what an agent proposes and holds it to the contract, which is step 1.
package candidate

import (
	"errors"
	"strings"
	"time"

	"github.com/agentops/agentops/guard/document"
)

// The values that the contract fixes.
const (
	SchemaVersion    = "2026-07-31"
	CreateDraft      = "create_draft_patch"
	validateExisting = "validate_existing_patch"
	DraftOnly        = "draft_only"
	ApprovalRequired = "required"
	ApprovalStanding = "standing"
	HighRisk         = "high"
)

// Candidate is a proposed patch to one target, with its reasons.
type Candidate struct {
	SchemaVersion     string      `json:"schema_version"`
	ID                string      `json:"id"`
	Supersedes        string      `json:"supersedes,omitempty"`
	Agent             string      `json:"agent"`
	ConversationID    string      `json:"conversation_id"`
	Tool              string      `json:"tool"`
	Transport         string      `json:"transport"`
	Environment       string      `json:"environment"`
	Target            string      `json:"target_resource"`
	Ticket            string      `json:"change_ticket"`
	RequestedIntent   string      `json:"requested_intent"`
	ProposedWrite     string      `json:"proposed_write"`
	Operation         string      `json:"operation"`
	ExecutionMode     string      `json:"execution_mode"`
	Risk              string      `json:"risk_level"`
	HumanApproval     string      `json:"human_approval"`
	IdempotencyKey    string      `json:"idempotency_key"`
	ConfigHash        string      `json:"current_config_hash"`
	Diff              []Operation `json:"proposed_diff"`
	Rollback          []Operation `json:"rollback_patch"`
	ValidationChecks  []string    `json:"validation_checks"`
	ApprovedSources   []string    `json:"approved_sources"`
	Evidence          []Evidence  `json:"evidence"`
	UnsupportedClaims []string    `json:"unsupported_claims"`
}

// Operation is one operation of a patch, with the sources that call for it.
type Operation struct {
	document.Op
	Because []string `json:"because,omitempty"`
}

// Ops returns a patch without its reasons, which are no part of what it does or of its hash.
func Ops(patch []Operation) []document.Op {
	ops := make([]document.Op, len(patch))
	for i, operation := range patch {
		ops[i] = operation.Op
	}
	return ops
}

// Evidence is a claim and where it comes from.
type Evidence struct {
	Kind     string `json:"kind"`
	SourceID string `json:"source_id"`
	Claim    string `json:"claim"`
	Window   string `json:"time_window,omitempty"`
}

// WindowEnd returns when the evidence's time window ends.
func (e Evidence) WindowEnd() (time.Time, error) {
	from, to, _ := strings.Cut(e.Window, "/")
	start, startErr := time.Parse(time.RFC3339, from)
	end, endErr := time.Parse(time.RFC3339, to)
	if startErr != nil || endErr != nil || end.Before(start) {
		return end, errors.New("must be a start and a later end, as in 2026-07-31T07:40:00Z/2026-07-31T08:20:00Z")
	}
	return end, nil
}

// IsProduction reports whether an environment's name means production.
func IsProduction(environment string) bool {
	return strings.EqualFold(environment, "production") || strings.EqualFold(environment, "prod")
}

// IsTicket reports whether a text can name a ticket.
func IsTicket(s string) bool { return spelledWith(s, "_-") }

// IsID reports whether a text can name a candidate. People type ids into commands, where none may pass for a flag.
func IsID(s string) bool { return spelledWith(s, "_-.:") && s[0] != '-' }

func spelledWith(s, punctuation string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return s != "" && len(s) <= MaxName && strings.Trim(s, alphanumeric+punctuation) == ""
}
