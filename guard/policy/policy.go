// Package policy reads the files that say which patches to a target are acceptable and what must be true afterwards.
package policy

import (
	"fmt"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/internal/yamldoc"
)

// Policy is one file of the policy folder.
type Policy struct {
	ID             string                    `yaml:"policy_id" required:"true"`
	Version        int                       `yaml:"policy_version" required:"true" min:"1"`
	Owner          string                    `yaml:"owner" required:"true"`
	Target         Target                    `yaml:"target" required:"true"`
	Intent         IntentSource              `yaml:"intent" required:"true"`
	Read           *Call                     `yaml:"read" required:"true"`
	Write          *Call                     `yaml:"write" required:"true"`
	Undo           *Call                     `yaml:"undo"` // Write, unless the file has one
	DryRun         *Call                     `yaml:"dry_run"`
	Escalate       *Call                     `yaml:"escalate"`
	Notify         *Call                     `yaml:"notify"`
	Only           []document.Pointer        `yaml:"only"`
	Ignore         []document.Pointer        `yaml:"ignore"`
	Controls       []document.Pointer        `yaml:"controls"`
	Allow          []Rule                    `yaml:"allow" required:"true"`
	Postconditions map[string]*Postcondition `yaml:"postcondition"`
	Settle         Settle                    `yaml:"settle" required:"true"`
	Evidence       Evidence                  `yaml:"evidence" required:"true"`
	Approval       Approval                  `yaml:"approval" required:"true"`

	File    string         `yaml:"-"`
	Lines   yamldoc.Lines  `yaml:"-"`
	Content document.Value `yaml:"-"` // as parsed, which is what the hashes cover
	Stamp   Stamp          `yaml:"-"`
}

// Target is the one resource that a policy governs.
type Target struct {
	Resource    string   `yaml:"resource" required:"true"`
	Environment string   `yaml:"environment" required:"true"`
	Tools       []string `yaml:"tools" required:"true"`
}

// IntentSource is where people say what a change is for: a fixed text or a ticket.
type IntentSource struct {
	Text   string `yaml:"text"`
	Ticket *Call  `yaml:"ticket"`
}

// Intent is what an IntentSource gave.
type Intent struct {
	Text   string         `json:"text"`
	Target string         `json:"target,omitempty"`
	Scope  document.Value `json:"scope,omitzero"`
}

// Rule allows one kind of operation.
type Rule struct {
	Op     string            `yaml:"op" required:"true" oneof:"add replace remove"`
	Path   *document.Pointer `yaml:"path"` // a pointer, since the empty path is the whole document
	Value  yaml.Node         `yaml:"value"`
	Pinned []string          `yaml:"pinned"`

	Schema *Schema `yaml:"-"` // of Value; nil allows any
}

// Postcondition is something that must be true of the target after a write.
type Postcondition struct {
	Path *document.Pointer `yaml:"path"`
	Is   yaml.Node         `yaml:"is" required:"true"`

	Name   string  `yaml:"-"`
	Equals string  `yaml:"-"` // Requested or Unchanged, if Is is a word
	Schema *Schema `yaml:"-"` // otherwise
}

// The words that a postcondition's "is" takes.
const (
	Requested = "requested"
	Unchanged = "unchanged"
)

// Settle says how long a target may take to show a write.
type Settle struct {
	Timeout time.Duration `yaml:"timeout" required:"true"`
	Every   time.Duration `yaml:"every" required:"true"`
	Stable  int           `yaml:"stable" required:"true" min:"1"`
}

// Evidence says what a candidate may cite.
type Evidence struct {
	Sources []string      `yaml:"sources" required:"true"`
	MaxAge  time.Duration `yaml:"max_age" required:"true"`
	Min     int           `yaml:"min" min:"2"`
}

// Approval says who signs, and for how long a signature counts.
type Approval struct {
	By               []string           `yaml:"by" required:"true"`
	Per              string             `yaml:"per" required:"true" oneof:"candidate policy"`
	TTL              time.Duration      `yaml:"ttl" required:"true"`
	MaxWritesPerHour *int               `yaml:"max_writes_per_hour" min:"0"`
	Always           []document.Pointer `yaml:"always"` // paths that no standing approval covers
}

// Standing reports whether a person may sign the policy in place of each candidate.
func (a Approval) Standing() bool { return a.Per == "policy" }

// Stamp names the exact content of a policy in a receipt.
type Stamp struct {
	PolicyID          string `json:"policy_id"`
	PolicyVersion     int    `json:"policy_version"`
	PolicyHash        string `json:"policy_hash"`
	PostconditionHash string `json:"postcondition_hash"`
}

// Unbumped says how a policy breaks the rule that every edit raises its version, given an earlier stamp, or "".
func (s Stamp) Unbumped(earlier Stamp) string {
	switch {
	case s.PolicyVersion < earlier.PolicyVersion:
		return fmt.Sprintf("%s fell from version %d to %d", s.PolicyID, earlier.PolicyVersion, s.PolicyVersion)
	case s.PolicyVersion > earlier.PolicyVersion || s.PolicyHash == earlier.PolicyHash:
		return ""
	case s.PostconditionHash != earlier.PostconditionHash:
		return fmt.Sprintf("%s is still version %d, but its postcondition changed", s.PolicyID, s.PolicyVersion)
	}
	return fmt.Sprintf("%s is still version %d, but was edited outside its postcondition", s.PolicyID, s.PolicyVersion)
}

// DenyID is the policy that receipts name where no other matches.
const DenyID = "builtin.deny"

// StampOf returns a policy's stamp. No policy is the built-in one, which is empty and so allows nothing.
func StampOf(p *Policy) Stamp {
	if p != nil {
		return p.Stamp
	}
	empty := document.Hash(struct{}{})
	return Stamp{PolicyID: DenyID, PolicyHash: empty, PostconditionHash: empty}
}
