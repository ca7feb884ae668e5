package rules

import (
	"strings"

	"github.com/agentops/agentops/sources"
)

const preflightFile = "scripts/" + sources.PreflightScript

func (tables) LandingZoneReadiness() (Rule, []example) {
	inMode := func(mode string) want {
		return fires(Info).with("mode "+mode,
			func(f Finding) bool { return f.Evidence.(*sources.LandingZone).DeploymentMode == mode })
	}
	const mode = `{"parameters": {"deploymentMode": {"value": "${MODE}"}}}`
	return landingZoneReadiness, []example{
		{"manifest", repository("manifest.json", "{\n\"ailz_tag\": \"v1\"}"), fires(Info).at("manifest.json", 2)},
		{"template", repository("azure.yaml", "name: a\nmetadata: {template: azure-ai-lz@2.0}"),
			fires(Info).at("azure.yaml", 2)},
		{"hook", repository("azure.yaml", "hooks: {preprovision: {posix: {run: ./infra/"+preflightFile+"}}}"),
			fires(Info)},
		{"a submodule", repository(".gitmodules", "path = vendor/zone", "vendor/zone/"+preflightFile, ""), fires(Info)},
		{"mode from a variable", repository(preflightFile, "", "main.parameters.json", mode, "$MODE", "standalone"),
			inMode("standalone")},
		{"mode unresolved", repository(preflightFile, "", "infra/main.parameters.json", mode, "README.md",
			"hub-and-spoke"), inMode("unknown")},
		{"a variable that is no mode is not shown",
			repository(preflightFile, "", "main.parameters.json", mode, "$MODE", "hunter2"), inMode("unknown")},
		{"a web app", repository("manifest.json", `{"name": "shop",}`, "README.md", "An AI Landing Zone"), passes},
		{"a broken azure.yaml with no sign", repository("azure.yaml", "name: ["), passes},
		{"broken manifest", repository("manifest.json", `{"ailz_tag": `), notChecked},
	}
}

func (tables) LandingZoneGaps() (Rule, []example) {
	const hook = "hooks: {preprovision: {run: ./hooks/before.sh}}"
	provision := workflowOn("push", "run: azd provision") + "    runs-on: ubuntu-latest"
	zone := func(files ...string) given {
		return repository(append([]string{"manifest.json", `{"ailz_tag": "v2"}`, "agentops.yaml", "agent: a:1", ciFile,
			provision}, files...)...)
	}
	ready := func(files ...string) given {
		return zone(append([]string{"azure.yaml", hook, "hooks/before.sh", "pwsh infra/" + preflightFile}, files...)...)
	}
	isolation := func(value string, files ...string) given {
		return ready(append(files, "infra/main.parameters.json",
			`{"parameters": {"networkIsolation": {"value": `+value+`}}}`,
			"infra/main.bicep", "module a 'bastion.bicep' = if (networkIsolation) {}")...)
	}
	gap := func(words string) want {
		return fires(Warning).with(words, func(f Finding) bool {
			return strings.HasPrefix(f.Summary, "1 gap") && strings.Contains(f.Summary, words)
		})
	}
	const submodule = "[submodule \"infra\"]\n\tpath = infra\n" +
		"\turl = https://example.com/bicep-ptn-aiml-landing-zone.git\n"
	runsIt := workflowOn("push", "run: pwsh infra/"+preflightFile+" && azd up")
	return landingZoneGaps, []example{
		{"many gaps are one finding", repository("manifest.json", `{"ailz_version": 1}`), fires(Warning)},
		{"through a hook", ready(), passes},
		{"in a submodule", zone(".gitmodules", submodule, ciFile, runsIt), passes},
		{"no script", zone(), gap("is missing")},
		{"a script that nothing runs", zone(preflightFile, ""), gap("azd hook")},
		{"only a preview", ready(ciFile, workflowOn("push", "run: azd provision --preview")), gap("azd provision")},
		{"another runner needs no project file", all(repository(preflightFile, "", ciFile, runsIt), runBy("inspect")),
			passes},
		{"a broken workflow", ready(ciFile, "on: ["), notChecked},
		{"isolated", isolation("true", "README.md", "We use a self-hosted runner."), gap("isolated")},
		{"isolated by default", isolation(`"${ISOLATE=true}"`), gap("isolated")},
		{"isolated by a variable", isolation(`"${ISOLATE}"`, "$ISOLATE", "True"), gap("isolated")},
		{"isolated, with a runner",
			isolation("true", ciFile, strings.Replace(provision, "ubuntu-latest", "[self-hosted, linux]", 1)), passes},
		{"isolated, with a pool", isolation("true", pipelineFile, "pool: spoke\nsteps: [{bash: azd up}]"), passes},
		{"isolation is off", isolation("false"), passes},
		{"isolation is unresolved", isolation(`"${ISOLATE}"`), notChecked},
		{"isolated in Bicep", ready("main.bicep", "resource a 'Microsoft.Network/privateEndpoints@2024-01-01' = {}"),
			gap("isolated")},
		{"words prove nothing",
			ready("README.md", "network isolation, bastion", "main.bicep", "// no private endpoint"), passes},
		{"no landing zone", repository(), notApplicable},
	}
}
