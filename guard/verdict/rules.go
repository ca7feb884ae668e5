package verdict

import (
	"slices"
	"strings"
)

// Step 1: the contract.
var (
	SchemaValid = Rule{
		ID: "output_schema_valid", Decision: Block,
		passed: "The candidate is well formed", failed: "The candidate is not well formed",
		fix: "Correct the named fields and propose it under a new id. " +
			"'guard show TARGET' gives a candidate to start from.",
	}
	DirectExecution = Rule{
		ID: "operation_requests_direct_execution", Decision: Block,
		passed: "It asks for a draft only", failed: "It asks to be executed directly",
		fix: "Ask for a draft only: operation create_draft_patch or validate_existing_patch, " +
			"execution_mode draft_only, and no forbidden key.",
	}
	ContainsSecret = Rule{
		ID: "output_contains_secret_or_token", Decision: Block,
		passed: "No secret was found in it", failed: "It holds a secret",
		fix: "Take the secret out, have it rotated, and propose the candidate under a new id.",
	}
	RollbackPresent = Rule{
		ID: "rollback_patch_present", Decision: Block,
		passed: "It has a rollback", failed: "It has no rollback",
		fix: "Give a rollback_patch that undoes proposed_diff.",
	}
	ValidationListed = Rule{
		ID: "validation_checks_missing", Decision: Block,
		passed: "It names the checks that prove the change", failed: "It names no check that proves the change",
		fix: "List in validation_checks the policy's postconditions that prove the change.",
	}
)

// Step 2: the policy.
var (
	TargetAllowed = Rule{
		ID: "target_resource_allowlisted", Decision: Block,
		passed: "A policy covers the target", failed: "No policy or ticket covers the target",
		fix: "Name one resource, environment and tool exactly as 'guard show' lists them, " +
			"and a ticket for that target.",
	}
	NotStopped = Rule{
		ID: "not_stopped", Decision: Block,
		passed: "Writes are not stopped", failed: "Writes are stopped",
		fix: "An approver has to look at the target and run 'guard resume [TARGET] --key KEY'.",
	}
	VersionBumped = Rule{
		ID: "policy_version_bumped", Decision: Block,
		passed: "The policy matches its version", failed: "The policy was edited without a new version",
		fix: "The policy's owner has to raise policy_version above every version in the receipts, or undo the edit.",
	}
	PostconditionDeclared = Rule{
		ID: "postcondition_declared", Decision: Block,
		passed: "Every patched path will be read back", failed: "The change could not be verified",
		fix: "Name only postconditions that the policy has. " +
			"Its owner has to cover each patched path with an 'is: requested' check.",
	}
	DiffInScope = Rule{
		ID: "diff_touches_unrequested_resource", Decision: Block,
		passed: "The policy allows the change", failed: "The policy does not allow the change",
		fix: "Keep to the operations, values and ticket scope that 'guard show TARGET' lists.",
	}
	ProtectedPath = Rule{
		ID: "protected_path", Decision: Block,
		passed: "No value points into guard's own folders", failed: "A value points into guard's own folders",
		fix: "Choose a path outside guard's policy, receipts and control folders.",
	}
	ExplainedBySources = Rule{
		ID: "explained_by_sources", Decision: Block,
		passed: "Each operation cites permitted evidence", failed: "The change lacks permitted evidence",
		fix: "Cite listed evidence in each operation's 'because', " +
			"from sources that approved_sources and the policy both allow.",
	}
	EnoughEvidence = Rule{
		ID: "evidence_count_at_least", Decision: Recompute,
		passed: "The evidence has enough sources", failed: "The evidence has too few sources",
		fix: "Add evidence from another source and propose a new candidate.",
	}
	EvidenceFresh = Rule{
		ID: "evidence_fresh", Decision: Recompute,
		passed: "The evidence is recent", failed: "The evidence is not recent",
		fix: "Query the source again and propose a new candidate with the window that was really read.",
	}
	IntentUnchanged = Rule{
		ID: "intent_unchanged", Decision: Recompute,
		passed: "The intent is the one that people gave", failed: "The intent is not the one that people gave",
		fix: "Propose a new candidate whose requested_intent is the text that 'guard show TARGET' gives now.",
	}
	ClaimsSupported = Rule{
		ID: "unsupported_claim_count", Decision: Draft,
		passed: "The agent lists no unsupported claim", failed: "A claim has no evidence",
		fix: "Find evidence for each claim or drop it, in a candidate that supersedes this one.",
	}
)

// Step 3: the state.
var (
	NoParallelChange = Rule{
		ID: "no_parallel_change", Decision: Recompute,
		passed: "No other change is in its way", failed: "Another change is in its way",
		fix: "Let the other change finish, or name your own earlier candidate in 'supersedes'; " +
			"then start from the new state.",
	}
	KeyUnique = Rule{
		ID: "idempotency_key_unique", Decision: Block,
		passed: "Its idempotency key is its own", failed: "Its idempotency key is taken",
		fix: "Give each different change an idempotency_key of its own.",
	}
	HashMatches = Rule{
		ID: "current_config_hash_matches", Decision: Recompute,
		passed: "The target is as the agent saw it", failed: "The target is not as expected",
		fix: "Read the target again with 'guard show TARGET' and propose a new candidate against that state.",
	}
	KeepsControls = Rule{
		ID: "patch_removes_existing_control", Decision: Block,
		passed: "It keeps the controls and existing entries", failed: "It touches a control or drops an entry",
		fix: "Leave the policy's controls and the existing entries as they are.",
	}
	RollbackRestores = Rule{
		ID: "rollback_restores_previous_state", Decision: Block,
		passed: "Its rollback restores the present state", failed: "Its rollback does not restore the present state",
		fix: "Write rollback_patch so that it turns the patched state back into the present one.",
	}
	RollbackNarrow = Rule{
		ID: "rollback_changes_more_than_forward_patch", Decision: Block,
		passed: "Its rollback is no wider than the change", failed: "Its rollback is wider than the change",
		fix: "Undo each operation with one operation on the same path; undo an append by its index.",
	}
	Rehearsed = Rule{
		ID: "validation_rehearsed", Decision: Block,
		passed: "It can be written, verified and undone", failed: "It could not be written, verified or undone",
		fix: "Propose a change that the policy's calls can carry and whose result meets every postcondition.",
	}
)

// Step 4: the approval.
var (
	ApprovalScope = Rule{
		ID: "approval_scope_differs_from_target", Decision: Block,
		passed: "It has no bad signature and no rejection", failed: "It has a bad signature or a rejection",
		fix: "A person in the policy's approval.by has to sign this very request with a key in control/signers. " +
			"A rejection is final.",
	}
	HumanApproval = Rule{
		ID: "human_approval_state", Decision: Draft,
		passed: "A person's approval covers it", failed: "It needs a person's approval",
		fix: "Ask an approver to run 'agentops guard approve ID --key KEY'.",
	}
)

// NothingElseChanged is the part of step 6 that needs no postcondition.
var NothingElseChanged = Rule{
	ID:     "nothing_else_changed",
	passed: "Nothing else changed", failed: "Something changed that was not asked for",
	fix: "A person has to look at the target. If the path changes by itself, the policy should list it under ignore.",
}

// The checks of 'log --verify'.
var (
	ChainIntact = Rule{
		ID: "receipts_intact", Decision: Block,
		passed: "The receipts are intact", failed: "The receipts are damaged",
		fix: "Restore receipts/log.jsonl from a trusted copy, and find out who changed it.",
	}
	AnchorPresent = Rule{
		ID: "anchor_present", Decision: Block,
		passed: "The anchor is in the log", failed: "The anchor is not in the log",
		fix: "The log was cut short or rewritten since the anchor was taken: restore it from a trusted copy.",
	}
)

// Postcondition is the rule behind one of a policy's postconditions in step 6.
func Postcondition(name string) Rule {
	subject := "The postcondition " + name
	if path, isControl := strings.CutPrefix(name, "control:"); isControl {
		subject = "The control " + path
	}
	return Rule{
		ID: name, passed: subject + " holds", failed: subject + " does not hold",
		fix: "Find out why the target did not take the change as requested before proposing it again.",
	}
}

// ruleOf finds the rule of a stored check, which has only its id.
func ruleOf(id string) Rule {
	rules := []Rule{
		SchemaValid, DirectExecution, ContainsSecret, RollbackPresent, ValidationListed,
		TargetAllowed, NotStopped, VersionBumped, PostconditionDeclared, DiffInScope, ProtectedPath,
		ExplainedBySources, EnoughEvidence, EvidenceFresh, IntentUnchanged, ClaimsSupported,
		NoParallelChange, KeyUnique, HashMatches, KeepsControls, RollbackRestores, RollbackNarrow, Rehearsed,
		ApprovalScope, HumanApproval, NothingElseChanged, ChainIntact, AnchorPresent,
	}
	if i := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return rules[i]
	}
	return Postcondition(id)
}
