// Package receipt is guard's only database: a hash-chained log of JSON lines, and what can be known from it.
package receipt

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/verdict"
)

// Event is what a row records.
type Event string

// The events, with the type of their detail.
const (
	OutputGenerated     Event = "output_generated"      // Proposal
	OutputValidated     Event = "output_validated"      // Validation
	OutputApproved      Event = "output_approved"       // approval.Signed
	WriteStarted        Event = "write_started"         // Start
	WriteExecuted       Event = "write_executed"        // Reply
	PostChangeValidated Event = "post_change_validated" // Reading
	RollbackReady       Event = "rollback_ready"        // Note
	CompensationStarted Event = "compensation_started"  // Compensation
	Closed              Event = "closed"                // Closing
	Rejected            Event = "rejected"              // approval.Signed
	Stopped             Event = "stopped"               // Note
	Resumed             Event = "resumed"               // approval.Signed
	Notified            Event = "notified"              // Note
	LogRepaired         Event = "log_repaired"          // Note
)

// Row is one receipt.
type Row struct {
	Seq    int       `json:"seq"`
	Prev   string    `json:"prev"`
	Event  Event     `json:"event"`
	Time   time.Time `json:"time_generated"`
	Target string    `json:"target_resource"` // empty for a row about every target
	policy.Stamp
	*Trace                    // nil unless the row is about a candidate
	Supersedes string         `json:"supersedes,omitempty"`
	IntentHash string         `json:"intent_hash,omitempty"`
	Paged      bool           `json:"owner_paged,omitzero"` // about a missing postcondition
	Recovered  bool           `json:"recovered,omitzero"`
	Detail     jsontext.Value `json:"detail"`
	Signature  string         `json:"sig,omitempty"`
}

// Trace is what every row of a candidate repeats, so that each can be queried alone.
type Trace struct {
	CandidateID       string         `json:"candidate_id"`
	CandidateHash     string         `json:"candidate_hash"`
	Agent             string         `json:"agent_name"`
	ConversationID    string         `json:"conversation_id"`
	Tool              string         `json:"tool_name"`
	SchemaVersion     string         `json:"output_schema_version"`
	Operation         string         `json:"proposed_operation"`
	EvidenceCount     int            `json:"evidence_count"`
	UnsupportedClaims int            `json:"unsupported_claim_count"`
	DiffHash          string         `json:"diff_hash"`
	ConfigHash        string         `json:"current_config_hash"`
	IdempotencyKey    string         `json:"idempotency_key"`
	Decision          verdict.Result `json:"policy_decision"`
	ApprovalState     string         `json:"approval_state"`
	RollbackHash      string         `json:"rollback_hash"`
}

// With returns a new row about the same subject under the same policy.
func (r Row) With(event Event, detail any) Row {
	r.Event, r.Detail, r.Signature = event, document.Canonical(detail), ""
	return r
}

// Detail decodes a row's detail.
func Detail[T any](row *Row) (detail T, err error) {
	if err := json.Unmarshal(row.Detail, &detail); err != nil {
		return detail, &Damage{Line: row.Seq, Problem: fmt.Sprintf("the detail of %s cannot be read", row.Event)}
	}
	return detail, nil
}

// Proposal has the frozen candidate, unless that could not be parsed or held a secret.
type Proposal struct {
	Hash      string         `json:"hash"`
	Candidate document.Value `json:"candidate,omitzero"`
}

// Validation is one pass through steps 1 to 4.
type Validation struct {
	Command string                `json:"command"`
	Checks  []verdict.Check       `json:"checks"`
	Changes []document.Difference `json:"changes,omitempty"`
}

// Start has all that is needed to finish a run after a crash.
type Start struct {
	Before   document.Value `json:"before"`
	Want     document.Value `json:"want"`
	WantHash string         `json:"want_hash"`
	Deadline time.Time      `json:"deadline"`
}

// Reply is what a write said, which is recorded and not trusted.
type Reply struct {
	Status  string `json:"status"`
	Excerpt string `json:"excerpt"`
	Unclear bool   `json:"unclear,omitzero"`
	Refused bool   `json:"refused,omitzero"`
	Lost    bool   `json:"lost_race,omitzero"`
}

func (r Reply) String() string { return join(r.Status, r.Excerpt) }

// The statuses of a Reading.
const (
	Pass    = "PASS"
	Fail    = "FAIL"
	Unknown = "UNKNOWN"
)

// Reading is what step 6 found. Expected and Observed are by the name of the postcondition.
type Reading struct {
	Status   string                    `json:"status"`
	Reason   string                    `json:"reason,omitempty"` // of Unknown
	Checks   []verdict.Check           `json:"checks"`
	Expected map[string]document.Value `json:"expected"`
	Observed map[string]document.Value `json:"observed"`
	Drift    []document.Pointer        `json:"drift"`

	Unreadable bool `json:"-"` // it is Unknown only because the target does not answer
}

func (r Reading) String() string {
	var parts []string
	for _, failure := range verdict.Failures(r.Checks) {
		parts = append(parts, failure.ID+": "+failure.Detail)
	}
	if r.Status == Pass {
		parts = append(parts, "every postcondition holds")
	}
	if r.Status == Pass && len(r.Drift) > 0 { // as the first version recorded it
		parts = append(parts, "drift at "+document.List(r.Drift))
	}
	return r.Status + " " + cmp.Or(r.Reason, strings.Join(parts, "; "))
}

// Compensation has the state that is being undone.
type Compensation struct {
	Failed   document.Value `json:"failed"`
	Goal     document.Value `json:"goal,omitzero"`   // what the undo should leave; if missing, the state before
	Doubt    string         `json:"doubt,omitempty"` // why the run escalates even if the undo works
	Deadline time.Time      `json:"deadline"`
}

// Closing ends a run.
type Closing struct {
	Result   verdict.Result `json:"result"`
	ExitCode int            `json:"exit_code"`
	Reason   string         `json:"reason,omitempty"`
	Undo     *Reply         `json:"undo,omitempty"`
}

// Note is the detail of an event that needs only words.
type Note struct {
	Text string `json:"note"`
}
