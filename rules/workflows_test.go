package rules

import "strings"

const (
	ciFile       = ".github/workflows/ci.yaml"
	pipelineFile = ".azuredevops/pipelines/ci.yml"
	doctorStep   = "run: agentops doctor"

	makefile = "lint: ## style\n\truff .\ncheck: lint \\\n  gate\ngate:\n\t@$(DOCTOR) --offline\n" +
		"DOCTOR ?= ./bin/agentops doctor\n"
	packageScripts = `{"scripts": {"lint": "eslint .", "ci": "agentops doctor", "test": "vitest", ` +
		`"posttest": "npm run ci"}}`
)

// workflowOn has its first step on line 5.
func workflowOn(trigger string, steps ...string) string {
	var text strings.Builder
	for _, step := range steps {
		text.WriteString("    - " + strings.ReplaceAll(step, "\n", "\n      ") + "\n")
	}
	return "on: " + trigger + "\njobs:\n  gate:\n    steps:\n" + text.String()
}

func gateSteps(steps ...string) given {
	return repository(ciFile, workflowOn("pull_request", steps...))
}

func gateRuns(command string, files ...string) given {
	return repository(append(files, ciFile, workflowOn("pull_request", "run: "+command))...)
}

func compositeAction(steps string) string { return "runs:\n  using: composite\n  steps:\n  - " + steps }

func (tables) NoPRGate() (Rule, []example) {
	const calling = "on: pull_request\njobs:\n  gate:\n    uses: "
	return noPRGate, []example{
		{"only lint", gateSteps("run: make lint"), fires(Warning)},
		{"named like a gate", repository(".github/workflows/agentops-pr.yml", workflowOn("push", doctorStep)),
			fires(Warning)},
		{"only named in a comment and a name", gateSteps("name: agentops doctor\nrun: 'make # agentops doctor'"),
			fires(Warning)},
		{"switched off", gateSteps(doctorStep + "\nif: ${{ false }}"), fires(Warning)},
		{"only for pushes", repository(ciFile,
			workflowOn("[push, pull_request]", doctorStep+"\nif: github.event_name == 'push'")), fires(Warning)},
		{"after the merge", repository(ciFile, workflowOn("{pull_request: {types: [closed]}}", doctorStep)),
			fires(Warning)},
		{"another runner with no Doctor", gateSteps("run: npx promptfoo eval"), fires(Warning)},
		{"an action that only installs", gateSteps("uses: acme/setup-agentops@v1"), fires(Warning)},
		{"by any name", gateSteps(doctorStep), passes},
		{"triggers as a map",
			repository(ciFile, workflowOn("{pull_request_target: null}", "run: uv run agentops eval run")), passes},
		{"a condition that lets pull requests in",
			gateSteps(doctorStep + "\nif: github.event_name == 'push' || !github.event.pull_request.draft"), passes},
		{"our action", gateSteps("uses: acme/agentops@v1"), passes},
		{"inside azure/cli", gateSteps("uses: azure/cli@v2\nwith: {inlineScript: agentops doctor}"), passes},
		{"a composite action", repository(ciFile, workflowOn("pull_request", "uses: ./ci/check"), "ci/check/action.yml",
			compositeAction(doctorStep)), passes},
		{"a reusable workflow", repository(ciFile, calling+"./.github/workflows/b.yml", ".github/workflows/b.yml",
			workflowOn("workflow_call", doctorStep)), passes},
		{"a workflow that calls itself", repository(ciFile, calling+"./"+ciFile), fires(Warning)},
		{"a script", repository(ciFile, workflowOn("pull_request", "run: bash $GITHUB_WORKSPACE/tools/gate.sh"),
			"tools/gate.sh", "agentops doctor"), passes},
		{"a script with no extension",
			gateRuns("cd tools && ./gate", "tools/gate", "#!/usr/bin/env bash\nagentops doctor"), passes},
		{"a Makefile's target", gateRuns("make -j 2 check", "Makefile", makefile), passes},
		{"its default target", gateRuns("make -C app", "app/makefile", ".PHONY: all\nall: ; $(MAKE) check\n"+makefile),
			passes},
		{"a target in an included file",
			gateRuns("uv run make ci", "Makefile", "include a.mk\nci: check", "a.mk", makefile), passes},
		{"another target", gateRuns("make lint", "Makefile", makefile), fires(Warning)},
		{"make as an argument", gateRuns("apt-get install make check", "Makefile", makefile), fires(Warning)},
		{"a variable that doubles itself", gateRuns("make check", "Makefile",
			makefile+"A := a\n"+strings.Repeat("A := $(A) $(A)\n", 100)), notChecked},
		{"targets in a circle", gateRuns("make a", "Makefile", "a: b\nb: a\n\t$(MAKE) b"), fires(Warning)},
		{"an npm script", gateRuns("npm test -- --ci", "package.json", packageScripts), passes},
		{"a Yarn script", gateRuns("yarn --cwd app ci", "app/package.json", packageScripts), passes},
		{"a package that is picked by name",
			gateRuns("pnpm --filter @acme/agent ci", "apps/agent/package.json", packageScripts), notChecked},
		{"through Turborepo", gateRuns("npm test", "package.json", `{"scripts": {"test": "turbo run test"}}`,
			"agent/package.json", packageScripts), notChecked},
		{"packages with no gate", gateRuns("pnpm -r test", "a/package.json", "{}", "node_modules/b/package.json",
			packageScripts), fires(Warning)},
		{"npm's own ci", gateRuns("npm ci && npm run lint", "package.json", packageScripts), fires(Warning)},
		{"a Python script that may", gateRuns("uv run python gate.py", "gate.py", `run(["agentops", "doctor"])`),
			notChecked},
		{"a Python script that does not", gateRuns("python gate.py", "gate.py", "import agentops # ask a doctor"),
			fires(Warning)},
		{"a doctor of unknown make", gateSteps("run: ./bin/check doctor"), notChecked},
		{"another task runner", gateRuns("just gate", "justfile", "gate:\n  agentops doctor"), notChecked},
		{"past the limit of commands", gateSteps("run: " + strings.Repeat("./a;", 101) + "agentops doctor"),
			notChecked},
		{"another repository's workflow", repository(ciFile, calling+"acme/shared/.github/workflows/ci.yml@v1"),
			notChecked},
		{"broken", repository(ciFile, "on: ["), notChecked},
		{"unreadable", repository(ciFile, forbidden), notChecked},
		{"a script that does not parse", gateSteps("run: agentops doctor; fi"), notChecked},
		{"broken beside a gate",
			repository(ciFile, workflowOn("pull_request", doctorStep), ".github/workflows/b.yml", "on: ["), passes},
		{"no workflows", repository("compose.yml", "services: {}", "cloudbuild.yaml", "steps: [{name: go}]"),
			notApplicable},

		{"a pipeline with no pr key", repository("gate.yml", "trigger: none\nsteps:\n- script: agentops doctor"),
			passes},
		{"a pipeline with pr none", repository(pipelineFile, "pr: none\nsteps:\n- script: agentops doctor"),
			fires(Warning)},
		{"a stage that skips pull requests", repository(pipelineFile,
			"stages:\n- stage: a\n  condition: and(succeeded(), ne(variables['Build.Reason'], 'PullRequest'))\n"+
				"  jobs: [{job: b, steps: [{bash: agentops doctor}]}]"), fires(Warning)},
		{"a task in a template", repository("azure-pipelines.yml", "steps: [{template: t/steps.yml}]",
			"t/steps.yml", "steps:\n- ${{ if true }}:\n  - task: AzureCLI@2\n"+
				"    inputs: {scriptType: ps, inlineScript: '& .\\agentops.exe doctor'}"), passes},
		{"a template is no pipeline", repository(pipelineFile, "pr: none\nsteps: [{template: steps.yml}]",
			".azuredevops/pipelines/steps.yml", "steps: [{bash: agentops doctor}]"), fires(Warning)},
		{"another repository's template", repository(pipelineFile, "extends: {template: base.yml@shared}"), notChecked},
	}
}

func (tables) GateNotEnforced() (Rule, []example) {
	const lenient, check = doctorStep + "\nid: doctor\ncontinue-on-error: true", "run: exit 1\nif: steps.doctor."
	const handOver = "id: doctor\nrun: |\n  set +e\n  agentops doctor\n  echo \"code=$?\" >> \"$GITHUB_OUTPUT\""
	pipeline := func(step string) given { return repository(pipelineFile, "steps:\n- "+step) }
	return gateNotEnforced, []example{
		{"plain", gateSteps(doctorStep), passes},
		{"continue-on-error", gateSteps(lenient), fires(Warning).at(ciFile, 5).about(ciFile)},
		{"on the job", repository(ciFile, workflowOn("pull_request", doctorStep)+"    continue-on-error: true"),
			fires(Warning)},
		{"on another step", gateSteps(doctorStep, "run: ./comment\ncontinue-on-error: true"), passes},
		{"left to an expression", gateSteps(doctorStep + "\ncontinue-on-error: ${{ matrix.experimental }}"), passes},
		{"its outcome fails a later step", gateSteps(lenient, check+"outcome == 'failure'"), passes},
		{"its conclusion is always success", gateSteps(lenient, check+"conclusion == 'failure'"), fires(Warning)},
		{"a status that a later step uses", gateSteps(handOver, check+"outputs.code != '0'"), passes},
		{"a status that is only shown", gateSteps(handOver, "run: echo ${{ steps.doctor.outputs.code }}"),
			fires(Warning).at(ciFile, 8)},
		{"a pipe in the default shell", gateSteps(doctorStep + " | tee log"), fires(Warning)},
		{"a pipe in bash", gateSteps(doctorStep + " | tee log\nshell: bash"), passes},
		{"bash by default", repository(ciFile,
			"defaults: {run: {shell: bash}}\n"+workflowOn("pull_request", doctorStep+" | tee log")), passes},
		{"a pipe on Windows", repository(ciFile,
			workflowOn("pull_request", doctorStep+" | tee log")+"    runs-on: windows-latest"), passes},
		{"the eval still fails", gateSteps("run: agentops eval run", lenient), passes},
		{"one gate of two can fail", repository(ciFile, workflowOn("pull_request", lenient), pipelineFile,
			"steps: [{bash: agentops doctor}]"), passes},
		{"two that cannot", repository(ciFile, workflowOn("pull_request", lenient), pipelineFile,
			"steps: [{bash: agentops doctor || true}]"), fires(Warning, Warning)},
		{"around a composite action", repository(ciFile, workflowOn("pull_request",
			"uses: ./a\ncontinue-on-error: true"), "a/action.yaml", compositeAction(doctorStep)), fires(Warning)},
		{"in a script with no set -e", repository(ciFile, workflowOn("pull_request", "run: ./gate.sh"), "gate.sh",
			"#!/bin/sh\nagentops doctor\necho done"), fires(Warning).at("gate.sh", 2)},
		{"a script that is given set -e", gateRuns("bash -e gate.sh", "gate.sh", "agentops doctor\necho done"), passes},
		{"a recipe stops at a failure", gateRuns("make", "Makefile", "a:\n\tagentops doctor\n\techo done"), passes},
		{"a recipe that does not", gateRuns("make", "Makefile", "a:\n\t@-agentops doctor"),
			fires(Warning).at("Makefile", 2)},
		{"a pipe in a recipe", gateRuns("make", "Makefile", "a:\n\tagentops doctor | tee $@"), fires(Warning)},
		{"a Makefile with pipefail", gateRuns("make", "Makefile",
			"SHELL := /usr/bin/env bash\n.SHELLFLAGS = -eo pipefail -c\na:\n\tagentops doctor | tee $@"), passes},
		{"around an npm script", gateRuns("npm run ci || true", "package.json", packageScripts),
			fires(Warning).at("package.json", 1)},
		{"a broken workflow may be a gate",
			repository(ciFile, workflowOn("pull_request", lenient), ".github/workflows/b.yml", "on: ["), notChecked},
		{"continueOnError", pipeline("bash: agentops doctor\n  continueOnError: true"), fires(Warning)},
		{"Azure Pipelines has no set -e", pipeline("bash: |\n    agentops doctor\n    echo done"),
			fires(Warning).at(pipelineFile, 3)},
		{"unless asked", pipeline("bash: |\n    set -e\n    agentops doctor --base-ref " +
			"$(System.PullRequest.TargetBranch)\n    echo done"), passes},
		{"ignoreLASTEXITCODE", pipeline("pwsh: agentops doctor\n  ignoreLASTEXITCODE: true"), fires(Warning)},
		{"no gate", gateSteps("run: make"), notApplicable},
	}
}

func (tables) NoDeployWorkflow() (Rule, []example) {
	beside := func(name, content string) given {
		return repository(ciFile, workflowOn("pull_request", doctorStep), name, content)
	}
	const other, steps = ".github/workflows/ship.yml", "steps: [{bash: agentops doctor}]\n"
	const nightly = "{schedule: [{cron: 0 6 * * *}], workflow_dispatch: null}"
	return noDeployWorkflow, []example{
		{"only a gate", gateSteps(doctorStep), fires(Warning)},
		{"no sign of Azure", all(gateSteps(doctorStep), noCloudTarget), fires(Info)},
		{"only a name", beside(".github/workflows/agentops-deploy-prod.yml",
			workflowOn("push", "run: echo azd deploy")), fires(Warning)},
		{"only a schedule", beside(other, workflowOn("{schedule: [{cron: 0 6 * * *}]}", doctorStep)), fires(Warning)},
		{"a nightly check with a button", beside(other, workflowOn(nightly, doctorStep)), fires(Warning)},
		{"a nightly release with a button", beside(other, workflowOn(nightly, "run: azd up")), passes},
		{"only a button", beside(other, workflowOn("workflow_dispatch", doctorStep)), passes},
		{"azd on a release", beside(other, workflowOn("release", "run: azd -e prod deploy")), passes},
		{"the gate also runs on a push", repository(ciFile, workflowOn("[push, pull_request]", doctorStep)), passes},
		{"broken", beside(other, "on: ["), notChecked},
		{"no gate", gateSteps("run: make"), notApplicable},
		{"a pipeline for a branch policy", repository(pipelineFile, steps+"trigger: none"), fires(Warning)},
		{"a nightly pipeline", beside(pipelineFile, steps+"trigger: none\npr: none\nschedules: [{cron: 0 6 * * *}]"),
			fires(Warning)},
		{"a pipeline for pushes", repository(pipelineFile, steps), passes},
		{"a pipeline started by hand", beside(pipelineFile, steps+"trigger: none\npr: none"), passes},
	}
}

func (tables) WorkflowConcurrency() (Rule, []example) {
	gate := workflowOn("pull_request", doctorStep)
	return workflowConcurrency, []example{
		{"a gate and a deploy", repository(ciFile, gate, ".github/workflows/ship.yml",
			workflowOn("push", "run: azd up")), fires(Warning, Warning).about(ciFile)},
		{"at the top", repository(ciFile, gate+"concurrency: a"), passes},
		{"only on a job", repository(ciFile, gate+"    concurrency: {group: a}"), fires(Warning)},
		{"broken", repository(ciFile, gate+"concurrency: ["), notChecked},
		{"no concern of the agent's", gateSteps("run: make"), notApplicable},
		{"Azure Pipelines", repository(pipelineFile, "steps: [{bash: agentops doctor}]"), notApplicable},
	}
}

func (tables) ActionPinning() (Rule, []example) {
	commit, digest := strings.Repeat("a1", 20), strings.Repeat("b2", 32)
	shared := workflowOn("push", "uses: ./a")
	return actionPinning, []example{
		{"a tag", gateSteps("uses: actions/checkout@v4", doctorStep),
			fires(Warning).at(ciFile, 5).about(ciFile + " gate actions/checkout")},
		{"the same action twice", gateSteps("uses: a/b@v1", "uses: a/b@v1", doctorStep), fires(Warning, Warning)},
		{"a commit in capitals", gateSteps("uses: a/b@"+strings.ToUpper(commit), doctorStep), fires(Warning)},
		{"a short commit", gateSteps("uses: a/b@"+commit[:7], doctorStep), fires(Warning)},
		{"a job's uses", repository(ciFile, workflowOn("push", doctorStep)+
			"  b: {uses: a/b/.github/workflows/c.yml@main}"), fires(Warning).at(ciFile, 6)},
		{"an image's tag", gateSteps("uses: docker://alpine:3", doctorStep),
			fires(Warning).about(ciFile + " gate docker://alpine")},
		{"once for an action that two workflows share", repository(ciFile, shared, ".github/workflows/b.yml", shared,
			"a/action.yml", compositeAction(doctorStep+"\n  - uses: a/b@v1")), fires(Warning).at("a/action.yml", 5)},
		{"pins", gateSteps(`uses: "a/b@`+commit+`" # v4`, "uses: docker://alpine@sha256:"+digest, "uses: ./local",
			doctorStep), passes},
		{"text that looks like a step", gateSteps("run: |\n  agentops doctor\n  echo uses: a/b@v1"), passes},
		{"no concern of the agent's", gateSteps("uses: actions/checkout@v4"), notApplicable},
	}
}
