// Package approval makes and checks the SSH signatures with which people answer guard.
package approval

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/sshsign"
)

// The namespaces keep a signature for one purpose from serving another.
const (
	Namespace        = "agentops-guard-approval"
	ReceiptNamespace = "agentops-guard-receipt"
)

// Action is what a person signs for.
type Action string

// An Approve or Reject with no candidate is about the standing approval.
const (
	Approve  Action = "approve"
	Reject   Action = "reject"
	Rollback Action = "rollback"
	Resume   Action = "resume"
)

// Mode is how far an approval reaches.
type Mode string

// Apply includes Plan.
const (
	Apply Mode = "apply"
	Plan  Mode = "plan"
)

// Statement is what is signed, as canonical JSON.
type Statement struct {
	Action        Action    `json:"action"`
	Mode          Mode      `json:"mode"`
	Approver      string    `json:"approver"`
	CandidateHash string    `json:"candidate_hash"`
	Target        string    `json:"target_resource"`
	PolicyID      string    `json:"policy_id"`
	PolicyVersion int       `json:"policy_version"`
	PolicyHash    string    `json:"policy_hash"`
	IntentHash    string    `json:"intent_hash"`
	LogHead       string    `json:"log_head"`
	ExpiresAt     time.Time `json:"expires_at"`
}

// Signed is the very bytes of a statement, and the signature over them.
type Signed struct {
	Text      string `json:"statement"`
	Signature string `json:"signature"`
}

// Statement reads what was signed, without checking the signature.
func (s Signed) Statement() (Statement, error) {
	var statement Statement
	if err := json.Unmarshal([]byte(s.Text), &statement, json.RejectUnknownMembers(true)); err != nil {
		return Statement{}, fmt.Errorf("the statement cannot be read: %w", err)
	}
	return statement, nil
}

// Verify returns the statement if its approver is one of those named, and signed it with a key listed as theirs.
func (s Signers) Verify(signed Signed, approvers []string) (Statement, error) {
	statement, err := signed.Statement()
	if err != nil {
		return statement, err
	}
	key, err := sshsign.Signatory([]byte(signed.Text), signed.Signature, Namespace)
	switch {
	case err != nil:
		return statement, err
	case !slices.Contains(approvers, statement.Approver):
		return statement, fmt.Errorf("%s is not in approval.by", statement.Approver)
	case !s.Owns(statement.Approver, key):
		return statement, fmt.Errorf("the signing key is not listed for %s in %s", statement.Approver, SignersFile)
	}
	return statement, nil
}
