package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/foundry"
)

const (
	deploymentKey  = "checks.llm_assist.deployment_name"
	deploymentForm = "the name of one of the project's deployments"
	choiceFile     = ".agentops/cache/judge-deployment.json"
)

var (
	errNoChatModel   = errors.New("the Foundry project has no chat model deployment")
	errNotDeployment = errors.New("not a deployment")
)

// choice is a discovered deployment. It is remembered, so that a new deployment does not void every cached verdict.
type choice struct {
	Endpoint   string `json:"endpoint"`
	Deployment string `json:"deployment"`
}

func (r Request) deploymentSetting() env.Setting {
	return cmp.Or(env.Key(deploymentKey, r.Config.Deployment),
		r.Env.Named(r.Config.DeploymentEnv, "AZURE_AI_MODEL_DEPLOYMENT_NAME"))
}

// deployment returns the deployment to ask, and whether it is only remembered from an earlier run.
func (r Request) deployment(ctx context.Context, project *foundry.Project) (name string, remembered bool, err error) {
	if setting := r.deploymentSetting(); setting.Value != "" {
		return setting.Value, false, r.checkDeployment(ctx, project, setting)
	}
	var last choice
	if r.load(choiceFile, &last) && last.Endpoint == project.Endpoint.String() && azure.IsName(last.Deployment) {
		return last.Deployment, true, nil
	}
	name, err = r.discover(ctx, project)
	return name, false, err
}

// checkDeployment keeps deployment_name_env from leading a secret into requests and reports. Many keys have the form of
// a name, so a variable whose own name does not end like a model's must hold a name that the project lists.
func (r Request) checkDeployment(ctx context.Context, project *foundry.Project, setting env.Setting) error {
	if !azure.IsName(setting.Value) || strings.Contains(setting.Value, " ") || redact.HasSecret(setting.Value) {
		return errNotDeployment
	}
	variable := strings.TrimSuffix(strings.ToUpper(r.Config.DeploymentEnv), "_NAME")
	if !setting.Private || variable == "" || strings.HasSuffix(variable, "DEPLOYMENT") ||
		strings.HasSuffix(variable, "MODEL") {
		return nil
	}
	listed, err := project.Deployments(ctx)
	if err == nil && !slices.ContainsFunc(listed, func(d foundry.Deployment) bool { return d.Name == setting.Value }) {
		return errNotDeployment
	}
	return err
}

func (r Request) discover(ctx context.Context, project *foundry.Project) (string, error) {
	listed, err := project.Deployments(ctx)
	if err != nil {
		return "", err
	}
	name := cheapest(listed)
	if name == "" {
		return "", errNoChatModel
	}
	r.store(choiceFile, choice{project.Endpoint.String(), name})
	return name, nil
}

// cheapest goes by the model, since a deployment's own name is arbitrary.
func cheapest(deployments []foundry.Deployment) string {
	model := func(d foundry.Deployment) string { return strings.ToLower(cmp.Or(d.Model, d.Name)) }
	deployments = slices.DeleteFunc(deployments, func(d foundry.Deployment) bool {
		return strings.Contains(d.SKU.Name, "Batch") || text.ContainsAny(model(d),
			"embed", "rerank", "whisper", "tts", "audio", "realtime", "transcribe", "dall-e", "image", "flux", "sora",
			"ocr",
			"codex", "-pro", "turbo-instruct", "deep-research", "computer-use")
	})
	preferred := []string{
		"gpt-5.4-mini", "gpt-5-mini", "gpt-4o-mini", "gpt-4.1-mini", "gpt-5.4", "gpt-5", "gpt-4o", "gpt-4.1", "mini",
		"",
	}
	for _, wanted := range preferred {
		i := slices.IndexFunc(deployments, func(d foundry.Deployment) bool {
			return strings.Contains(model(d), wanted)
		})
		if i >= 0 {
			return deployments[i].Name
		}
	}
	return ""
}
