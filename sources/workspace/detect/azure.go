package detect

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
)

// UsesAzure reports whether a workspace shows any sign of Azure.
func UsesAzure(fsys fs.FS, agent evals.Target, getenv func(name string) string) bool {
	isSet := func(name string) bool { return getenv(name) != "" }
	exists := func(name string) bool { return files.Exists(fsys, name) }
	namesAzure := func(name string) bool {
		content := strings.ToLower(readText(fsys, name))
		return text.ContainsAny(content, "azure-ai-", "azure-identity", "agentops-accelerator", `"@azure/`,
			"azure:", "azureopenai:")
	}
	variables := []string{
		"AZURE_AI_FOUNDRY_PROJECT_ENDPOINT", "AZURE_AI_PROJECT_ENDPOINT", "AZURE_OPENAI_ENDPOINT",
		"AZURE_SUBSCRIPTION_ID", "APPLICATIONINSIGHTS_CONNECTION_STRING",
	}
	manifests := []string{"package.json", "pyproject.toml", "requirements.txt", "promptfooconfig.yaml"}
	return IsInAzure(agent) ||
		slices.ContainsFunc(variables, isSet) ||
		slices.ContainsFunc([]string{"azure.yaml", "azure.yml", ".azure", "main.bicep", "infra/main.bicep"}, exists) ||
		slices.ContainsFunc(manifests, namesAzure) ||
		configuresAzure(readYAML(fsys, ".agentops/agent.yaml"))
}

// IsInAzure reports whether an agent is one of Foundry's, or a model deployment.
func IsInAzure(agent evals.Target) bool {
	return strings.HasPrefix(agent.Kind, "foundry_") || agent.Kind == "model_direct"
}

// configuresAzure reports whether Doctor's settings say anything of an Azure source but that it is off.
func configuresAzure(settings *yaml.Node) bool {
	for _, id := range []sources.ID{sources.MonitorID, sources.FoundryID, sources.ResourcesID} {
		source := yamldoc.Get(settings, "sources", string(id))
		enabled, isSet := yamldoc.Bool(yamldoc.Get(source, "enabled"))
		if enabled || !isSet && !yamldoc.IsNull(source) {
			return true
		}
	}
	return false
}

// AzdExtensions returns the extensions that azd needs for a project's azure.yaml. On CI it installs none by itself.
func AzdExtensions(fsys fs.FS) []string {
	const agents = "azure.ai.agents"
	project := readYAML(fsys, "azure.yaml")
	if project == nil {
		project = readYAML(fsys, "azure.yml")
	}
	if project == nil {
		return []string{agents} // the file is still to come, and will describe an agent
	}
	providers := map[string]string{
		"azure.ai.agent":      agents,
		"azure.ai.connection": "azure.ai.connections",
		"azure.ai.project":    "azure.ai.projects",
		"azure.ai.routine":    "azure.ai.routines",
		"azure.ai.skill":      "azure.ai.skills",
		"azure.ai.toolbox":    "azure.ai.toolboxes",
		"microsoft.foundry":   "azure.ai.projects",
	}
	needed := map[string]bool{providers[yamldoc.Text(yamldoc.Get(project, "infra", "provider"))]: true}
	for _, service := range yamldoc.Pairs(yamldoc.Get(project, "services")) {
		needed[providers[yamldoc.Text(yamldoc.Get(service, "host"))]] = true
	}
	for id := range yamldoc.Pairs(yamldoc.Get(project, "requiredVersions", "extensions")) {
		needed[id.Value] = true
	}
	ids := slices.Sorted(maps.Keys(needed))
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" || !isPlainWord(id) })
}

// readYAML returns nil for a file that is absent or broken.
func readYAML(fsys fs.FS, name string) *yaml.Node {
	root, err := yamldoc.Parse(name, []byte(readText(fsys, name)))
	if err != nil {
		return nil
	}
	return root
}
