package templates

import (
	"path"
	"strconv"
)

// pipeline is one generated file. Its exported methods are the words that the templates use.
type pipeline struct {
	*plan
	kind string
}

func (p pipeline) file() string {
	folder := ".azuredevops/pipelines"
	if p.GitHub() {
		folder = ".github/workflows"
	}
	if deploys(p.kind) {
		return path.Join(folder, "agentops-deploy-"+p.kind+p.Suffix()+".yml")
	}
	return path.Join(folder, "agentops-"+p.kind+p.Suffix()+".yml")
}

func (p pipeline) render() (string, error) {
	if deploys(p.kind) {
		return p.plan.render("deploy.yml", p)
	}
	return p.plan.render(p.kind+".yml", p)
}

func (p pipeline) PullRequest() bool { return p.kind == "pr" }

// Continuous reports whether every merge deploys. The later environments wait for a person, and so does a placeholder,
// which could only fail.
func (p pipeline) Continuous() bool { return p.kind == "dev" && p.DeployMode != placeholder }

// Environment is where the pipeline deploys, if it does.
func (p pipeline) Environment() string {
	if deploys(p.kind) {
		return p.kind
	}
	return ""
}

// Temp is a folder outside the checkout, so that no committed file can pass for the binary or a report.
func (p pipeline) Temp() string {
	if p.GitHub() {
		return "$RUNNER_TEMP"
	}
	return "$AGENT_TEMPDIRECTORY"
}

// Doctor calls our binary by its path, since the agentops on PATH may be the eval runner.
func (p pipeline) Doctor() string { return `"` + p.Temp() + `/doctor/agentops"` }

// Step is a command of "agentops ci".
func (p pipeline) Step(name string) string {
	if p.Folder == "" {
		return p.Doctor() + " ci " + name
	}
	return p.Doctor() + " ci " + name + " --folder " + strconv.Quote(p.Folder)
}

// EvalFlag has Doctor run the eval. The command comes through the environment, so that no shell reads it twice.
func (p pipeline) EvalFlag() string {
	if p.EvalCommand() != "" {
		return `--eval "$AGENTOPS_EVAL_COMMAND"`
	}
	return `--eval "${AGENTOPS_EVAL_COMMAND:?set this variable to what runs your eval into .agentops/results}"`
}

// Unevaluated are the flags for a pull request with no secrets, which must be able to pass a warning floor too.
func (pipeline) Unevaluated() string {
	return "--offline --exclude-rules opex.release.no_eval_evidence"
}

// StepMinutes has room for three attempts of 45 minutes. JobMinutes leaves time to report on a step that ran out.
func (pipeline) StepMinutes() int  { return 3*45 + 5 }
func (p pipeline) JobMinutes() int { return p.StepMinutes() + 20 }
