package workflows

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
)

func (r *reader) readGitHub(root *yaml.Node) {
	r.isWorkflow = true
	r.jobs(scope{file: r.file}, root)
	w, on := &r.workflow, yamldoc.Get(root, "on")
	has := func(events ...string) bool {
		return slices.ContainsFunc(events, func(event string) bool {
			return yamldoc.Get(on, event) != nil || hasValue(yamldoc.Items(on), event)
		})
	}
	for _, event := range []string{"pull_request", "pull_request_target", "merge_group"} {
		if types := yamldoc.Items(yamldoc.Get(on, event, "types")); len(types) == 1 && types[0].Value == "closed" {
			w.OnRelease = true // it runs after the merge
		} else if has(event) {
			w.OnPullRequest = true
		}
	}
	w.OnSchedule = has("schedule")
	// A nightly check has a button so that it can be run again, which releases nothing.
	byHand := has("workflow_dispatch") && (!w.OnSchedule || w.Runs(sources.AzdProvision, sources.AzdDeploy))
	w.OnRelease = w.OnRelease || byHand || has("push", "release", "repository_dispatch", "workflow_run")
	w.Concurrency = !yamldoc.IsNull(yamldoc.Get(root, "concurrency"))
}

func (r *reader) jobs(in scope, root *yaml.Node) {
	for id, job := range yamldoc.Pairs(yamldoc.Get(root, "jobs")) {
		inJob, runs := in.under(job)
		if !runs {
			continue
		}
		if isTrue(yamldoc.Get(job, "continue-on-error")) {
			inJob.swallowed = "the job has continue-on-error"
		}
		setting := func(key string) string {
			own := yamldoc.Text(yamldoc.Get(job, "defaults", "run", key))
			return cmp.Or(own, yamldoc.Text(yamldoc.Get(root, "defaults", "run", key)))
		}
		runner := yamldoc.Get(job, "runs-on")
		r.workflow.OwnRunner = r.workflow.OwnRunner || isOwnRunner(runner)
		inJob.job, inJob.folder, inJob.shell = id.Value, setting("working-directory"), setting("shell")
		if inJob.shell == "" && mentions(runner, "windows") {
			inJob.shell = "pwsh"
		}
		if uses := yamldoc.Get(job, "uses"); uses != nil {
			r.reusable(inJob, uses)
		}
		r.steps(inJob, yamldoc.Items(yamldoc.Get(job, "steps")), yamldoc.Get(job, "outputs"))
	}
}

func (r *reader) reusable(in scope, uses *yaml.Node) {
	if strings.HasPrefix(uses.Value, "./") {
		in.file = path.Join(r.root, uses.Value)
		r.jobs(in, r.followYAML(in))
	} else if !r.remote(in, uses) {
		r.unseen("calls %s, which is in another repository", uses.Value)
	}
}

// steps reads the steps of a job or a composite action, which may hand a status on through its outputs.
func (r *reader) steps(in scope, steps []*yaml.Node, outputs *yaml.Node) {
	for i, step := range steps {
		inStep, runs := in.under(step)
		if !runs {
			continue
		}
		later := func(name string) bool { return actsOn(steps[i+1:], name) || mentions(outputs, name) }
		if isTrue(yamldoc.Get(step, "continue-on-error")) {
			if id := "steps." + yamldoc.Text(yamldoc.Get(step, "id")); !later(id+".outcome") && !later(id+".outputs") {
				inStep.swallowed = "the step has continue-on-error"
			}
		}
		if run := yamldoc.Get(step, "run"); run != nil {
			inStep.shell = cmp.Or(yamldoc.Text(yamldoc.Get(step, "shell")), in.shell)
			inStep.folder = cmp.Or(yamldoc.Text(yamldoc.Get(step, "working-directory")), in.folder)
			r.runNode(inStep, run, later)
		} else if uses := yamldoc.Get(step, "uses"); uses != nil {
			r.action(inStep, uses, yamldoc.Get(step, "with"), later)
		}
	}
}

func (r *reader) action(in scope, uses, inputs *yaml.Node, later func(string) bool) {
	// Actions such as azure/cli and the retry actions run a script that they are given.
	for _, key := range []string{"inlineScript", "command", "run"} {
		if script := yamldoc.Get(inputs, key); script != nil {
			r.runNode(in, script, later)
		}
	}
	if !strings.HasPrefix(uses.Value, "./") {
		r.remote(in, uses)
		return
	}
	for _, name := range []string{"action.yml", "action.yaml"} {
		if file := path.Join(r.root, uses.Value, name); files.Exists(r.tree.Repo, file) {
			in.file, in.job = file, ""
			action := r.followYAML(in)
			r.steps(in, yamldoc.Items(yamldoc.Get(action, "runs", "steps")), nil)
			return
		}
	}
	if !r.callByName(in, uses) { // an earlier step checks it out
		r.unseen("uses %s, which is not in the repository", uses.Value)
	}
}

// remote notes an action or workflow of another repository, and reports whether it is Doctor.
func (r *reader) remote(in scope, uses *yaml.Node) bool {
	if ref := strings.TrimSpace(uses.Value); isMovable(ref) {
		r.workflow.Unpinned = append(r.workflow.Unpinned, sources.ActionUse{At: r.at(in, uses), Job: in.job, Ref: ref})
	}
	return r.callByName(in, uses)
}

// callByName goes by the name of what cannot be read.
func (r *reader) callByName(in scope, uses *yaml.Node) bool {
	name, _, _ := strings.Cut(strings.ToLower(uses.Value), "@")
	_, name, _ = strings.Cut(name, "/") // not the owner's
	isDoctor := strings.Contains(name, "agentops") && !text.ContainsAny(name, "setup", "install")
	if isDoctor {
		r.call(in, r.at(in, uses), sources.Doctor, "")
	}
	return isDoctor
}

// isMovable reports whether the owner of an action or image can change what a reference stands for.
func isMovable(ref string) bool {
	at := strings.LastIndex(ref, "@")
	version, digits := ref[at+1:], 40
	if strings.HasPrefix(ref, "docker://") {
		version, digits = strings.TrimPrefix(version, "sha256:"), 64
	} else if at < 0 {
		return false
	}
	return len(version) != digits || strings.Trim(version, "0123456789abcdef") != ""
}

// under applies the condition of a job or step, and reports whether it can run at all.
func (in scope) under(node *yaml.Node) (scope, bool) {
	condition := compact(yamldoc.Get(node, "if"))
	if text.ContainsAny(condition, "||", "!(") {
		return in, true
	}
	for part := range strings.SplitSeq(condition, "&&") {
		part = strings.Trim(part, "()")
		event, isOneEvent := strings.CutPrefix(part, "github.event_name==")
		in.skipsPullRequests = in.skipsPullRequests || part == "github.event_name!='pull_request'" ||
			isOneEvent && !text.ContainsAny(event, "pull_request", "merge_group") ||
			strings.HasPrefix(part, "github.ref=='refs/heads/")
	}
	return in, condition != "false"
}

// isTrue is false for an expression, which is up to the run.
func isTrue(node *yaml.Node) bool { return compact(node) == "true" }

// isOwnRunner takes any label that is not GitHub's own for a runner of the project's, and a variable too.
func isOwnRunner(runsOn *yaml.Node) bool {
	return anyText(runsOn, func(label string) bool {
		system, _, _ := strings.Cut(strings.ToLower(label), "-")
		return !slices.Contains([]string{"", "labels", "ubuntu", "windows", "macos"}, system) &&
			!strings.Contains(label, "matrix.")
	})
}
