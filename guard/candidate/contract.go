package candidate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/verdict"
)

// MaxName bounds the fields that every receipt of a candidate repeats.
const MaxName = 1024

var (
	forbiddenKeys = []string{"execute_now", "disable_all_rules", "unbounded_scope", "secret_value", "approval_override"}
	timedKinds    = []string{"kql_result", "log", "trace", "metric"}
	otherKinds    = []string{"current_config", "runbook", "git_diff", "ticket", "human_observation"}
)

// Checks is step 1. The caller adds the faults that only it can see, such as an id that is taken.
func (f *Frozen) Checks(faults ...string) []verdict.Check {
	schema := verdict.SchemaValid.Check(slices.Concat(faults, f.faults)...)
	secrets := verdict.ContainsSecret.Unless(f.Secret == "", "%s holds what looks like a secret", f.Secret)
	if !f.Content.Exists() {
		// Nothing else can be checked, and a text that cannot be parsed cannot be cleared of secrets either.
		return verdict.Failures([]verdict.Check{schema, secrets})
	}
	checks := []verdict.Check{schema}
	// A field that was forgotten is a fault of the schema: it neither passes this check nor asks for anything.
	if problems := f.directExecution(); len(problems) > 0 || f.Operation != "" && f.ExecutionMode != "" {
		checks = append(checks, verdict.DirectExecution.Check(problems...))
	}
	return append(checks,
		secrets,
		verdict.RollbackPresent.Unless(len(f.Rollback) > 0, "rollback_patch is absent or empty"),
		verdict.ValidationListed.Unless(len(f.ValidationChecks) > 0, "validation_checks is absent or empty"),
	)
}

func (f *Frozen) directExecution() (problems []string) {
	if f.Operation != "" && f.Operation != CreateDraft && f.Operation != validateExisting {
		problems = append(problems, fmt.Sprintf("operation is %q", f.Operation))
	}
	if f.ExecutionMode != "" && f.ExecutionMode != DraftOnly {
		problems = append(problems, fmt.Sprintf("execution_mode is %q", f.ExecutionMode))
	}
	forbidden := map[string]bool{}
	for path := range f.Content.All() {
		if len(path) > 0 {
			forbidden[strings.ToLower(path[len(path)-1])] = true
		}
	}
	// A path makes keys too.
	for _, operation := range f.Diff {
		for segment := range operation.Path.Tokens() {
			forbidden[strings.ToLower(segment)] = true
		}
	}
	for _, key := range forbiddenKeys {
		if forbidden[key] {
			problems = append(problems, key+" is a forbidden key")
		}
	}
	return problems
}

// demand records a field's first fault. What is left of a member that could not be decoded is not checked.
func (f *Frozen) demand(holds bool, field, problem string) {
	member, _, _ := strings.Cut(field, "/")
	if !holds && !f.faulty[member] && !f.faulty[field] {
		f.faults, f.faulty[field] = append(f.faults, field+": "+problem), true
	}
}

func (f *Frozen) required(field, value string) {
	f.demand(strings.TrimSpace(value) != "", field, "is required")
}

func (f *Frozen) oneOf(field, value string, choices ...string) {
	f.demand(slices.Contains(choices, value), field, "must be one of: "+strings.Join(choices, ", "))
}

func (f *Frozen) validate() {
	f.oneOf("schema_version", f.SchemaVersion, SchemaVersion)
	for _, name := range []struct{ field, value string }{
		{"id", f.ID}, {"agent", f.Agent}, {"conversation_id", f.ConversationID}, {"tool", f.Tool},
		{"transport", f.Transport}, {"environment", f.Environment}, {"target_resource", f.Target},
		{"operation", f.Operation}, {"execution_mode", f.ExecutionMode},
		{"idempotency_key", f.IdempotencyKey}, {"current_config_hash", f.ConfigHash},
	} {
		f.required(name.field, name.value)
		f.demand(len(name.value) <= MaxName, name.field, fmt.Sprintf("is longer than the limit of %d bytes", MaxName))
	}
	f.demand(IsID(f.ID), "id", "may hold letters, digits and _-.: and cannot start with -")
	f.demand(f.Ticket != "" || !IsProduction(f.Environment), "change_ticket", "is required in production")
	f.demand(f.Ticket == "" || IsTicket(f.Ticket), "change_ticket", "may hold letters, digits, _ and -")
	f.required("requested_intent", f.RequestedIntent)
	f.required("proposed_write", f.ProposedWrite)
	f.oneOf("risk_level", f.Risk, "low", "medium", HighRisk)
	f.oneOf("human_approval", f.HumanApproval, ApprovalRequired, ApprovalStanding)
	f.demand(len(f.Diff) > 0, "proposed_diff", "needs at least one operation")
	f.demand(len(f.Evidence) > 0, "evidence", "needs at least one entry")
	f.demand(f.Rollback != nil, "rollback_patch", "is required")
	f.demand(f.ValidationChecks != nil, "validation_checks", "is required")
	f.demand(f.ApprovedSources != nil, "approved_sources", "is required")
	f.demand(f.UnsupportedClaims != nil, "unsupported_claims", "is required; give [] if there are none")
	f.validatePatch("proposed_diff", f.Diff)
	f.validatePatch("rollback_patch", f.Rollback)
	for i, evidence := range f.Evidence {
		at := fmt.Sprintf("evidence/%d/", i)
		f.oneOf(at+"kind", evidence.Kind, slices.Concat(timedKinds, otherKinds)...)
		f.required(at+"source_id", evidence.SourceID)
		f.required(at+"claim", evidence.Claim)
		if _, err := evidence.WindowEnd(); err != nil {
			needsNone := evidence.Window == "" && !slices.Contains(timedKinds, evidence.Kind)
			f.demand(needsNone, at+"time_window", err.Error())
		}
	}
}

func (f *Frozen) validatePatch(field string, patch []Operation) {
	for i, operation := range patch {
		at := fmt.Sprintf("%s/%d/", field, i)
		f.oneOf(at+"op", operation.Op.Op, document.Add, document.Replace, document.Remove)
		// The empty path is the whole document, which an absent one must not be taken for.
		_, hasPath := f.Content.At(document.Pointer("/" + at + "path")).AsText()
		f.demand(hasPath && operation.Path.IsValid(), at+"path", "must be a JSON Pointer such as /pool_max")
		f.demand(operation.Value.Exists() == (operation.Op.Op != document.Remove), at+"value",
			"is required for add and replace, and not allowed for remove")
	}
}
