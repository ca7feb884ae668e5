// Package fakeci runs the generated pipelines in tests. Conditions are worked out and scripts run for real, in a fresh
// clone; only actions, tasks and the services behind them have stand-ins.
package fakeci

import (
	"cmp"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// Service is a CI service with one repository, team/agent, whose one pull request is number 7.
type Service struct {
	Origin    string            // the repository
	Env       map[string]string // of the machine
	Variables map[string]string // of the repository, or of the variable group, which is absent without any
	Secrets   map[string]string
	Host

	caches []cache // oldest first; also the artifact that a later run may download
}

// Event starts a run.
type Event struct {
	Branch      string
	PullRequest *PullRequest      // nil for a schedule
	Variables   map[string]string // set when an Azure pipeline is queued
}

// PullRequest is what a run knows of one.
type PullRequest struct {
	Target     string
	Fork       bool
	Dependabot bool
	Action     string // on GitHub; synchronize if empty
	Labels     []string
	ByHand     bool // queued again on Azure Pipelines, which then sets none of System.PullRequest
}

// Run is how a pipeline went.
type Run struct {
	Failed   bool
	Log      string
	Summary  string
	Artifact string // the folder of the report or evidence pack; empty if none was uploaded
	SignedIn bool
}

// Start runs a pipeline file of the repository.
func (s *Service) Start(t *testing.T, name string, event Event) Run {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(s.Origin, name))
	check(t, err)
	var pipeline file
	check(t, yaml.Load(data, &pipeline))
	definitions, err := pipeline.jobs()
	check(t, err)
	server := httptest.NewServer(s.handler())
	defer server.Close()

	var run Run
	for _, definition := range definitions {
		if run.Failed && definition.Needs != "" {
			continue
		}
		j := s.newJob(t, &run, event)
		if strings.HasPrefix(name, ".github/") {
			j.startOnGitHub(pipeline, definition, server.URL)
		} else {
			j.startOnAzure(pipeline, server.URL)
		}
		for _, step := range definition.Steps {
			j.do(step)
		}
		j.finish()
	}
	return run
}

func (s *Service) newJob(t *testing.T, run *Run, event Event) *job {
	j := &job{
		t: t, service: s, run: run, event: event,
		dir: t.TempDir(), temp: t.TempDir(), env: maps.Clone(s.Env), context: map[string]string{},
	}
	j.env[signInVariable] = filepath.Join(j.temp, "az-assertion")
	return j
}

// publish sets values that both platforms also pass as environment variables.
func (j *job) publish(values map[string]string) {
	for name, value := range values {
		j.context[name] = value
		j.env[strings.ToUpper(strings.ReplaceAll(name, ".", "_"))] = value
	}
}

func (j *job) startOnGitHub(pipeline file, definition jobDefinition, server string) {
	request := j.event.PullRequest
	values := map[string]string{
		"runner.temp": j.temp, "runner.arch": "X64", "github.repository": "team/agent", "github.actor": "somebody",
		"github.event_name": "schedule", "github.run_id": strconv.Itoa(len(j.service.caches)), "github.api_url": server,
		"github.server_url": "https://github.example", "github.ref_name": j.event.Branch,
	}
	for _, name := range []string{"step_summary", "output", "env", "event_path"} {
		values["github."+name] = filepath.Join(j.temp, name)
	}
	j.context["github.event.repository.default_branch"] = "main"
	hasSecrets := request == nil || !request.Fork && !request.Dependabot
	if request != nil {
		values["github.event_name"], values["github.base_ref"] = "pull_request", request.Target
		if request.Dependabot {
			values["github.actor"] = "dependabot[bot]"
		}
	}
	j.publish(values)
	j.describeEvent()

	if request == nil || !request.Fork {
		j.define("vars.", j.service.Variables)
	}
	if hasSecrets {
		j.define("secrets.", j.service.Secrets)
	}
	j.context["github.token"] = jobToken(definition.Permissions, hasSecrets)
	if definition.Permissions["id-token"] == "write" && hasSecrets {
		j.env["ACTIONS_ID_TOKEN_REQUEST_URL"] = server + "/oidc?api-version=2.0"
		j.env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = "id-token:write"
	}
	j.folder = pipeline.Defaults.Run.Folder
	j.export(pipeline.Env, j.env)
	j.export(definition.Env, j.env)
}

func (j *job) define(prefix string, values map[string]string) {
	for name, value := range values {
		j.context[prefix+name] = value
	}
}

func (j *job) describeEvent() {
	payload := "{}"
	if request := j.event.PullRequest; request != nil {
		action, head := cmp.Or(request.Action, "synchronize"), "team/agent"
		if request.Fork {
			head = "other/agent"
		}
		j.define("github.event.", map[string]string{
			"action": action, "number": "7", "pull_request.number": "7", "pull_request.head.sha": "abc",
			"pull_request.head.repo.full_name": head, "pull_request.labels.name": strings.Join(request.Labels, ","),
		})
		var labels []string
		for _, name := range request.Labels {
			labels = append(labels, `{"name": "`+name+`"}`)
		}
		payload = `{"action": "` + action + `", "pull_request": {"number": 7, "labels": [` + strings.Join(labels, ",") +
			`], "head": {"sha": "abc", "repo": {"full_name": "` + head + `"}}}}`
	}
	check(j.t, os.WriteFile(j.env["GITHUB_EVENT_PATH"], []byte(payload), 0o600))
}

func (j *job) startOnAzure(pipeline file, server string) {
	j.publish(map[string]string{
		"Agent.TempDirectory": j.temp, "Agent.OSArchitecture": "X64", "System.JobAttempt": "1",
		"System.CollectionUri": server + "/", "System.TeamProjectId": "team",
		"Build.Repository.Provider": "TfsGit", "Build.Repository.ID": "agent",
		"Build.SourceBranch": "refs/heads/" + j.event.Branch,
	})
	j.context["System.AccessToken"] = "build-service"
	request := j.event.PullRequest
	if request != nil {
		j.publish(map[string]string{"Build.SourceBranch": "refs/pull/7/merge"})
	}
	if request != nil && !request.ByHand {
		j.publish(map[string]string{
			"System.PullRequest.PullRequestId": "7", "System.PullRequest.TargetBranch": "refs/heads/" + request.Target,
			"System.PullRequest.IsFork": map[bool]string{true: "True", false: "False"}[request.Fork],
		})
	}
	j.publish(j.event.Variables)
	for _, variable := range pipeline.Variables {
		switch {
		case variable.Group == "":
			j.publish(map[string]string{variable.Name: variable.Value})
		case len(j.service.Variables) == 0:
			j.t.Fatalf("the pipeline is not valid: there is no variable group %s", variable.Group)
		default:
			j.publish(j.service.Variables)
		}
	}
	if request == nil || !request.Fork {
		j.define("", j.service.Secrets)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
