package mcpserver

import (
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const instructions = `Guard stands between you and a production write. Call guard_show with a target to get its state,
its hash and its scope. Then call guard_propose with the target, that hash, your change, your reason and your evidence.
Once the result is publish, or a person has approved, call guard_apply with the candidate's id.
Each reply starts with its result and the next step. You cannot approve anything.`

func showTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "guard_show",
		Description: "With no argument, list what waits for whom, and the targets. " +
			"With a target, give its live state, its hash and the changes that its policy allows. " +
			"With an id, give that candidate's diff, failed checks and state.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		InputSchema: object(properties{
			"target": words("A target's resource name."),
			"id":     words("A candidate's id."),
			"ticket": words("With a target: the change ticket that gives the intent."),
		}),
	}
}

func proposeTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "guard_propose",
		Description: "Propose a change: give target, hash, change, reason and evidence. Never writes to the target. " +
			"The result is publish (it may be applied), draft (it waits for a person), " +
			"recompute (start again from fresh state) or block.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true},
		InputSchema: object(proposal()),
	}
}

func applyTool() *mcp.Tool {
	arguments := proposal()
	arguments["id"] = words("The id of a proposed candidate. Give nothing else of the proposal with it.")
	arguments["plan"] = &jsonschema.Schema{Type: "boolean", Description: "Only show the calls that would be made."}
	return &mcp.Tool{
		Name: "guard_apply",
		Description: "Apply an approved candidate, given by id or as for guard_propose: check it again, write once, " +
			"read the target back, and undo the write if it is wrong. " +
			"Only verified and already_applied mean that the change is in place. " +
			"Safe to repeat: a candidate never writes twice.",
		Annotations: &mcp.ToolAnnotations{IdempotentHint: true},
		InputSchema: object(arguments),
	}
}

type properties = map[string]*jsonschema.Schema

func proposal() properties {
	operation := object(properties{
		"path":  words("A JSON Pointer, such as /pool_max. One that ends in /- appends to a list."),
		"value": {Description: "The new value, of any JSON type. Leave it out for remove."},
		"op":    oneOf("By default replace, or add where there is no value yet.", "add", "replace", "remove"),
	}, "path")
	evidence := object(properties{
		"kind": oneOf("With source_id, it must match the scope's evidence.sources.",
			"kql_result", "log", "trace", "metric",
			"current_config", "runbook", "git_diff", "ticket", "human_observation"),
		"source_id":   words("Names the source."),
		"claim":       words("What the source shows."),
		"time_window": words("START/END in RFC 3339. Needed for kql_result, log, trace and metric."),
	}, "kind", "source_id", "claim")
	return properties{
		"target":   words("The target's resource name."),
		"hash":     words("The current_config_hash that guard_show gave."),
		"change":   list("The values to change.", operation),
		"reason":   words("What the change is for, in a sentence for the person who approves it."),
		"evidence": list("What calls for the change, from at least two sources.", evidence),

		"ticket":             words("The change ticket. Needed if the target takes its intent from one."),
		"risk_level":         oneOf("By default medium. High always needs a person.", "low", "medium", "high"),
		"supersedes":         words("The id of your earlier candidate that this one replaces."),
		"conversation_id":    words("Names this conversation in the receipts."),
		"unsupported_claims": list("What you claim without evidence. With any, it cannot be approved.", words("")),
		"candidate": {
			AnyOf: []*jsonschema.Schema{{Type: "object"}, {Type: "string"}},
			Description: "In place of all the above: a full candidate, as an object or as JSON or YAML text. " +
				"guard_show gives one to fill in.",
		},
	}
}

func words(description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description}
}

func oneOf(description string, choices ...any) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description, Enum: choices}
}

func list(description string, item *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "array", Description: description, Items: item}
}

func object(members properties, required ...string) *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	return &jsonschema.Schema{Type: "object", Properties: members, Required: required, AdditionalProperties: nothing}
}
