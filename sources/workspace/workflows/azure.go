package workflows

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
)

func (r *reader) readAzure(root *yaml.Node) {
	// Other tools' files have stages and steps too, but not these under them.
	isKind := func(word string) bool {
		return slices.Contains([]string{
			"stage", "job", "deployment", "template", "script", "bash", "pwsh", "powershell", "task", "checkout",
		}, word)
	}
	for _, key := range []string{"stages", "jobs", "steps", "extends"} {
		r.isWorkflow = r.isWorkflow || anyText(yamldoc.Get(root, key), isKind)
	}
	if !r.isWorkflow {
		return
	}
	r.block(scope{file: r.file}, root, nil)

	w := &r.workflow
	// With no pr key, a branch policy may start the pipeline; with no trigger key, every push does.
	w.OnPullRequest = !isOff(yamldoc.Get(root, "pr"))
	w.OnSchedule = len(yamldoc.Items(yamldoc.Get(root, "schedules"))) > 0
	isTriggered := !isOff(yamldoc.Get(root, "trigger")) ||
		mentions(yamldoc.Get(root, "resources", "pipelines"), "trigger")
	// Any pipeline can be started by hand. That makes a release only of one with no other purpose, or one that ships.
	ships := w.Runs(sources.AzdProvision, sources.AzdDeploy) && yamldoc.Get(root, "pr") == nil
	w.OnRelease = w.OnRelease || isTriggered || !w.OnPullRequest && !w.OnSchedule || ships
}

func isOff(trigger *yaml.Node) bool {
	excluded := yamldoc.Items(yamldoc.Get(trigger, "branches", "exclude"))
	return compact(trigger) == "none" ||
		yamldoc.Get(trigger, "tags") == nil && hasValue(excluded, "*")
}

// block reads a pipeline, stage, job or step. They nest through strategies, ${{ if }} keys and template parameters, so
// it looks under every key. siblings are the blocks that follow it.
func (r *reader) block(in scope, node *yaml.Node, siblings []*yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			r.block(in, item, node.Content[i+1:])
		}
		return
	}
	condition := compact(yamldoc.Get(node, "condition"))
	if condition == "false" || compact(yamldoc.Get(node, "enabled")) == "false" {
		return
	}
	in.skipsPullRequests = in.skipsPullRequests || excludesPullRequests(condition)
	if isTrue(yamldoc.Get(node, "continueOnError")) &&
		!actsOn(siblings, "Agent.JobStatus") && !actsOn(siblings, "SucceededWithIssues") {
		in.swallowed = "it has continueOnError"
	}
	r.pool(&in, yamldoc.Get(node, "pool"))
	later := func(name string) bool { return actsOn(siblings, name) || mentions(node, "isOutput=true") }
	for key, value := range yamldoc.Pairs(node) {
		switch key.Value {
		case "deployment":
			r.workflow.OnRelease = true
		case "template":
			r.template(in, yamldoc.Text(value))
		case "script", "bash", "pwsh", "powershell":
			r.runNode(in.running(key.Value, node), value, later)
		case "task":
			r.task(in, value, yamldoc.Get(node, "inputs"), later)
		case "inputs", "env", "variables", "resources":
		default:
			inner := in
			inner.skipsPullRequests = in.skipsPullRequests || excludesPullRequests(compact(key))
			r.block(inner, value, nil)
		}
	}
}

func excludesPullRequests(condition string) bool {
	return !text.ContainsAny(condition, "or(", "not(") &&
		text.ContainsAny(condition, "ne(variables['build.reason'],'pullrequest')",
			"eq(variables['build.sourcebranch'],'refs/heads/")
}

func (r *reader) pool(in *scope, pool *yaml.Node) {
	if pool == nil {
		return
	}
	name := cmp.Or(yamldoc.Text(pool), yamldoc.Text(yamldoc.Get(pool, "name")))
	r.workflow.OwnRunner = r.workflow.OwnRunner || name != "" && !strings.EqualFold(name, "Azure Pipelines")
	in.shell = ""
	if mentions(yamldoc.Get(pool, "vmImage"), "windows") {
		in.shell = "cmd"
	}
}

// running sets the shell for a kind of script. Azure Pipelines starts Bash without -e.
func (in scope) running(kind string, settings *yaml.Node) scope {
	kind = strings.ToLower(kind)
	switch {
	case strings.HasPrefix(kind, "p"): // pwsh, powershell, ps, pscore
		in.shell = "pwsh"
	case kind == "bash" || in.shell == "":
		in.shell = "bash {0}"
	}
	if isTrue(yamldoc.Get(settings, "ignoreLASTEXITCODE")) ||
		isTrue(yamldoc.Get(settings, "powerShellIgnoreLASTEXITCODE")) {
		in.swallowed = "it has ignoreLASTEXITCODE"
	}
	in.folder = yamldoc.Text(yamldoc.Get(settings, "workingDirectory"))
	return in
}

func (r *reader) task(in scope, task, inputs *yaml.Node, later func(string) bool) {
	name, _, _ := strings.Cut(strings.ToLower(task.Value), "@")
	switch name {
	case "azurecli":
		in = in.running(yamldoc.Text(yamldoc.Get(inputs, "scriptType")), inputs)
	case "azurepowershell":
		in = in.running("pwsh", inputs)
	case "bash", "powershell", "cmdline", "shellscript":
		in = in.running(name, inputs)
	default:
		return
	}
	for key, value := range yamldoc.Pairs(inputs) {
		switch strings.ToLower(key.Value) {
		case "script", "inlinescript", "inline", "filepath", "scriptpath": // a path is a script that calls one file
			r.runNode(in, value, later)
		}
	}
}

func (r *reader) template(in scope, reference string) {
	name, repository, _ := strings.Cut(reference, "@")
	if repository != "" && repository != "self" {
		r.unseen("calls %s, which is in another repository", reference)
		return
	}
	folder := path.Dir(in.file)
	if strings.HasPrefix(name, "/") {
		folder = r.root
	}
	in.file = path.Join(folder, name)
	if root := r.followYAML(in); root != nil {
		r.block(in, root, nil)
	}
}
