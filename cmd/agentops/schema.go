package main

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/knowledge"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema agent|waivers|policy",
		Short:     "Print the JSON Schema of agent.yaml, waivers.yaml or a guard policy",
		Example:   "  agentops schema agent > .agentops/agent.schema.json",
		ValidArgs: []cobra.Completion{"agent", "waivers", "policy"},
		RunE: func(cmd *cobra.Command, args []string) error {
			var schema *jsonschema.Schema
			switch strings.TrimSuffix(strings.Join(args, " "), ".yaml") {
			case "agent", "config":
				schema = settingsSchema()
			case "waivers":
				schema = yamldoc.Schema("AgentOps Doctor waivers", &analyzer.Waivers{})
			case "policy", "guard-policy":
				schema = yamldoc.Schema("AgentOps guard policy", &policy.Policy{})
			default:
				return fmt.Errorf("name one of the schemas: %s", strings.Join(cmd.ValidArgs, ", "))
			}
			data, err := json.Marshal(schema, jsontext.WithIndent("  "))
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", data)
			}
			return err
		},
	}
}

// settingsSchema describes agent.yaml, with the meaning of each key for an editor to show.
func settingsSchema() *jsonschema.Schema {
	schema := yamldoc.Schema("AgentOps Doctor settings", new(analyzer.DefaultConfig()))
	for _, setting := range knowledge.Settings() {
		if key := property(schema, setting.Path()); key != nil {
			key.Description = setting.Meaning
		}
	}
	return schema
}

// property finds a key by its dotted path, or returns nil.
func property(schema *jsonschema.Schema, path string) *jsonschema.Schema {
	for key := range strings.SplitSeq(path, ".") {
		if schema != nil {
			schema = schema.Properties[key]
		}
	}
	return schema
}
