package fakeci

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

type job struct {
	t       *testing.T
	service *Service
	run     *Run
	event   Event
	dir     string
	temp    string
	folder  string // of dir, where scripts start
	context map[string]string
	env     map[string]string
	failed  bool
	toCache []cache // what Azure Pipelines saves after a job that succeeds
}

func (j *job) export(variables, into map[string]string) {
	for name, value := range variables {
		into[name] = j.expand(value)
		j.context["env."+name] = into[name]
	}
}

func (j *job) do(s step) {
	j.context["job.status"] = map[bool]string{true: "failure", false: "success"}[j.failed]
	outcome := "steps." + s.ID + ".outcome"
	// GitHub skips a step after a failure, unless its condition asks about the job's state.
	skipped := j.failed && s.Condition == "" && !strings.Contains(s.If, "cancelled()")
	if condition := cmp.Or(s.If, s.Condition); skipped || condition != "" && !truthy(j.evaluate(condition)) {
		j.context[outcome] = "skipped"
		return
	}
	err := j.standIn(s)
	if err == nil && s.script() != "" {
		err = j.shell(s)
	}
	if err == nil {
		j.context[outcome] = "success"
		return
	}
	j.context[outcome] = "failure"
	j.run.Log += err.Error() + "\n"
	j.failed = j.failed || !s.Continue && !s.ContinueOnError
}

func (j *job) shell(s step) error {
	// Only GitHub's shell stops at an error by itself.
	cmd := exec.CommandContext(j.t.Context(), "bash", "-c", j.expand(s.script()))
	if s.Run != "" {
		cmd = exec.CommandContext(j.t.Context(), "bash", "-eo", "pipefail", "-c", s.Run)
	}
	env := maps.Clone(j.env)
	j.export(s.Env, env)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if s.Inputs["keepAzSessionActive"] == "true" {
		cmd.Env = append(cmd.Env, renewedVariable+"=true")
	}
	cmd.Dir = filepath.Join(j.dir, cmp.Or(s.Folder, j.folder))
	cmd.WaitDelay = 10 * time.Second // a script that leaves a process behind fails, and does not hang the test
	out, err := cmd.CombinedOutput()
	j.run.Log += string(out)

	for line := range strings.Lines(string(out)) {
		j.obey(strings.TrimSpace(line))
	}
	j.define("steps."+s.ID+".outputs.", takeAssignments(env["GITHUB_OUTPUT"]))
	j.export(takeAssignments(env["GITHUB_ENV"]), j.env)
	return err
}

// obey carries out a logging command of Azure Pipelines.
func (j *job) obey(line string) {
	if name, found := strings.CutPrefix(line, "##vso[task.uploadsummary]"); found {
		summary, err := os.ReadFile(name)
		check(j.t, err)
		j.run.Summary += string(summary)
	}
	if setting, found := strings.CutPrefix(line, "##vso[task.setvariable variable="); found {
		name, value, _ := strings.Cut(setting, "]")
		j.publish(map[string]string{name: value})
	}
}

// takeAssignments reads and removes one of the files through which a step on GitHub hands values on.
func takeAssignments(name string) map[string]string {
	data, _ := os.ReadFile(name) // not every step has any
	_ = os.Remove(name)
	values := map[string]string{}
	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values[key] = value
	}
	return values
}

func (j *job) finish() {
	summary, _ := os.ReadFile(j.env["GITHUB_STEP_SUMMARY"]) // not every job writes one
	j.run.Summary += string(summary)
	j.run.Failed = j.run.Failed || j.failed
	if !j.failed {
		j.service.caches = append(j.service.caches, j.toCache...)
	}
}
