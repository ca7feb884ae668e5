package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/sources"
)

var noPRGate = Rule{
	ID: "opex.no_pr_gate", Title: "No workflow checks pull requests",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkGateExists,
}

func checkGateExists(p *Pass) {
	switch ci := p.Workspace.CI; {
	case slices.ContainsFunc(ci.Workflows, sources.Workflow.IsGate):
	case mayHaveMissed(p, onPullRequest):
	case len(ci.Workflows) == 0 && !ci.GitHubFolder && !ci.AzureFolder:
		p.NotApplicable("the repository has no workflows")
	default:
		p.Report(Finding{
			Subject: "pull requests",
			Summary: "No workflow runs 'agentops doctor' or 'agentops eval run' on pull requests, so no change is " +
				"held to the agent's earlier scores.",
			Recommendation: "Run '" + generateCommand(ci, "pr") +
				"', or run 'agentops doctor --eval COMMAND' in your pull request workflow.",
		})
	}
}

func onPullRequest(w sources.Workflow) bool { return w.OnPullRequest }

// mayHaveMissed marks the rule as not checked if a workflow that matters to it could not be read in full.
func mayHaveMissed(p *Pass, matters func(sources.Workflow) bool) bool {
	reason := p.Workspace.CI.Unknown(matters)
	if reason != "" {
		p.NotChecked(reason)
	}
	return reason != ""
}

func generateCommand(ci sources.CI, kinds string) string {
	command := "agentops workflow generate --kinds " + kinds
	if !ci.GitHubFolder {
		command += " --platform azure-devops"
	}
	return command
}

// gates returns the workflows that check pull requests. With none, the rule has nothing to look at.
func gates(p *Pass) []sources.Workflow {
	found := p.Workspace.CI.Where(sources.Workflow.IsGate)
	if len(found) == 0 && !mayHaveMissed(p, onPullRequest) {
		p.NotApplicable("no workflow checks pull requests")
	}
	return found
}

var gateNotEnforced = Rule{
	ID: "opex.pr_gate_not_enforced", Title: "The pull request gate cannot fail",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkGateCanFail,
}

func checkGateCanFail(p *Pass) {
	found := gates(p)
	canFail := func(gate sources.Workflow) bool {
		return slices.ContainsFunc(gate.GateCalls(), func(call sources.Call) bool { return call.Swallowed == "" })
	}
	if slices.ContainsFunc(found, canFail) || mayHaveMissed(p, onPullRequest) {
		return
	}
	for _, gate := range found {
		calls := gate.GateCalls()
		last := calls[len(calls)-1]
		p.Report(Finding{
			Subject: gate.File, At: last.At,
			Summary: fmt.Sprintf("%s stays green when the check fails: %s.", gate.File, last.Swallowed),
			Recommendation: fmt.Sprintf("Let the exit code of the command at %s end the job. To block less, raise "+
				"--severity-fail or add a waiver.", last.At),
			Evidence: struct {
				File        string `json:"file"`
				SwallowedBy string `json:"swallowed_by"`
			}{gate.File, last.Swallowed},
		})
	}
}

var noDeployWorkflow = Rule{
	ID: "opex.no_deploy_workflow", Title: "No workflow checks a release",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkDeployExists,
}

func checkDeployExists(p *Pass) {
	ci := p.Workspace.CI
	if slices.ContainsFunc(ci.Workflows, sources.Workflow.IsDeploy) || len(gates(p)) == 0 ||
		mayHaveMissed(p, func(w sources.Workflow) bool { return w.OnRelease }) {
		return
	}
	severity := Info
	if usesAzure(p) {
		severity = Warning
	}
	p.Report(Finding{
		Severity: severity,
		Subject:  "releases",
		Summary: "Pull requests are checked, but no workflow runs Doctor, an eval or azd on a push, a release " +
			"or a start by hand.",
		Recommendation: "Run '" + generateCommand(ci, "prod") +
			"', or add 'agentops doctor --evidence-pack' to the workflow that deploys the agent.",
	})
}

// gitHubWorkflows returns those of GitHub that have a role.
func gitHubWorkflows(p *Pass, hasRole func(sources.Workflow) bool) []sources.Workflow {
	ci := p.Workspace.CI
	found := ci.Where(func(w sources.Workflow) bool { return w.GitHub && hasRole(w) })
	if ci.Unread != "" && ci.GitHubFolder {
		p.NotChecked(ci.Unread)
	} else if len(found) == 0 {
		p.NotApplicable("no GitHub workflow checks or deploys the agent")
	}
	return found
}

var workflowConcurrency = Rule{
	ID: "opex.workflow_concurrency_lock", Title: "Runs of a workflow can overlap",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkConcurrency,
}

func checkConcurrency(p *Pass) {
	for _, workflow := range gitHubWorkflows(p, func(w sources.Workflow) bool { return w.IsGate() || w.IsDeploy() }) {
		if !workflow.Concurrency {
			p.Report(Finding{
				Subject: workflow.File, At: sources.Location{File: workflow.File, Line: 1},
				Summary: workflow.File +
					" has no top-level concurrency group, so two runs can evaluate or deploy the agent at once.",
				Recommendation: "Add the top-level line concurrency: ${{ github.workflow }}-${{ github.ref }} to " +
					workflow.File + ".",
				Evidence: filesEvidence{[]string{path.Base(workflow.File)}},
			})
		}
	}
}

var actionPinning = Rule{
	ID: "opex.workflow_action_sha_pinning", Title: "An action is not pinned to a commit",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkActionPins,
}

type unpinnedAction struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Ref  string `json:"ref"`
}

func checkActionPins(p *Pass) {
	reported, uses := map[sources.ActionUse]bool{}, map[string]int{}
	for _, workflow := range gitHubWorkflows(p, func(w sources.Workflow) bool { return len(w.Calls) > 0 }) {
		for _, use := range workflow.Unpinned {
			if reported[use] { // several workflows may call the file that holds it
				continue
			}
			reported[use] = true
			// The version is left out, so that moving from v4 to v5 is not a new fault.
			action, _, _ := strings.Cut(use.Ref, "@")
			pin := action + "@ and the 40-digit commit of that version"
			if image, isImage := strings.CutPrefix(action, "docker://"); isImage {
				name, _, _ := strings.Cut(path.Base(image), ":")
				action = "docker://" + path.Join(path.Dir(image), name)
				pin = action + "@sha256: and the image's digest"
			}
			subject := strings.Join(strings.Fields(use.At.File+" "+use.Job+" "+action), " ")
			uses[subject]++
			if uses[subject] > 1 {
				subject += fmt.Sprintf(" (%d)", uses[subject])
			}
			p.Report(Finding{
				Subject: subject, At: use.At,
				Summary: use.Ref +
					" can be pointed at other code, which would then run with this workflow's credentials.",
				Recommendation: fmt.Sprintf("At %s, use %s.", use.At, pin),
				Evidence: struct {
					Offenders []unpinnedAction `json:"offenders"`
				}{[]unpinnedAction{{use.At.File, use.At.Line, use.Ref}}},
			})
		}
	}
}
