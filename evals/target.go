package evals

import (
	"strings"

	"github.com/agentops/agentops/internal/text"
)

// Target is the agent or model under test.
type Target struct {
	Kind    string // foundry_prompt, foundry_hosted, http_json, model_direct, or empty for other runners
	Raw     string // may hold a secret
	Name    string
	Version string
}

// ParseTarget reads an agent as agentops.yaml names it: name:version, model:deployment or a URL.
func ParseTarget(raw string) Target {
	target := Target{Raw: strings.TrimSpace(raw)}
	name, version, _ := strings.Cut(target.Raw, ":")
	switch scheme := strings.ToLower(name); {
	case target.Raw == "":
	case scheme == "model":
		target.Kind = "model_direct"
	case !strings.HasPrefix(version, "//"):
		target.Kind, target.Name, target.Version = "foundry_prompt", strings.TrimSpace(name), strings.TrimSpace(version)
	case text.ContainsAny(strings.ToLower(version), ".azure.com", ".azureml.ms", ".azurewebsites.net"):
		target.Kind = "foundry_hosted"
		address, _, _ := strings.Cut(version, "?")
		_, rest, _ := strings.Cut(address, "/agents/")
		if parts := strings.Split(rest, "/"); len(parts) >= 3 && parts[1] == "versions" {
			target.Name, target.Version = parts[0], parts[2]
		}
	default:
		target.Kind = "http_json"
	}
	return target
}
