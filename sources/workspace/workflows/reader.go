package workflows

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace/script"
)

// reader reads one workflow, and the local files that it calls. Its paths are from the repository's root.
type reader struct {
	tree       *checkout.Tree
	packages   func() []string // the package.json files below the root
	root, file string
	place

	workflow   sources.Workflow
	isWorkflow bool
	err        error
	included   map[string]bool
	followed   map[scope]bool
	bytesRead  int
}

// scope is what a step inherits from the job and the files around it.
type scope struct {
	file              string
	job               string
	shell             string
	folder            string // the working directory
	task              string // of a task runner's file
	swallowed         string
	skipsPullRequests bool
}

func (r *reader) read() {
	data, err := files.ReadText(r.tree.Repo, r.file)
	if err == nil && !r.certain && !text.ContainsAny(string(data), "steps:", "jobs:", "stages:", "extends:") {
		return
	}
	var root *yaml.Node
	if err == nil {
		root, err = yamldoc.Parse(r.tree.FromRepo(r.file), data)
	}
	if err != nil {
		if r.certain || script.MayCall(string(data)) {
			r.err = err
		}
		return
	}
	r.workflow = sources.Workflow{File: r.tree.FromRepo(r.file), GitHub: r.gitHub}
	r.included, r.followed = map[string]bool{}, map[scope]bool{}
	if r.gitHub {
		r.readGitHub(root)
	} else {
		r.readAzure(root)
	}
}

func (r *reader) at(in scope, node *yaml.Node) sources.Location {
	return sources.Location{File: r.tree.FromRepo(in.file), Line: node.Line}
}

func (r *reader) unseen(format string, args ...any) {
	r.workflow.Unseen = cmp.Or(r.workflow.Unseen, r.workflow.File+" "+fmt.Sprintf(format, args...))
}

func (r *reader) call(in scope, at sources.Location, program sources.Program, swallowed string) {
	r.workflow.Calls = append(r.workflow.Calls,
		sources.Call{Program: program, At: at, Swallowed: cmp.Or(in.swallowed, swallowed),
			SkipsPullRequests: in.skipsPullRequests})
}

// follow returns the text of the file that a scope has just entered. Entering it in the same way again adds nothing,
// which also ends a circle of files that include each other.
func (r *reader) follow(in scope) ([]byte, bool) {
	in.job, in.shell, in.folder = "", "", ""
	if r.followed[in] {
		return nil, false
	}
	if r.bytesRead > files.MaxWhole {
		r.unseen("calls files and tasks that add up to more than the limit of %d MiB", files.MaxWhole>>20)
		return nil, false
	}
	r.followed[in], r.included[in.file] = true, in.file != r.file
	data, err := files.ReadText(r.tree.Repo, in.file)
	r.bytesRead += len(data)
	if err != nil {
		r.unseen("calls a file that cannot be read: %v", err)
	}
	return data, err == nil
}

func (r *reader) followYAML(in scope) *yaml.Node {
	data, _ := r.follow(in)
	root, err := yamldoc.Parse(r.tree.FromRepo(in.file), data)
	if err != nil {
		r.unseen("calls a file that cannot be read: %v", err)
	}
	return root
}

// actsOn reports whether one of the next steps reads a name and can fail on purpose.
func actsOn(steps []*yaml.Node, name string) bool {
	const farthest = 100 // keeps a job of countless steps from taking their square
	fails := func(value string) bool {
		return value != "false" && script.FailsOnPurpose(value) // a lone false is a setting
	}
	return slices.ContainsFunc(steps[:min(len(steps), farthest)], func(step *yaml.Node) bool {
		return mentions(step, name) && anyText(step, fails)
	})
}

// anyText reports whether a key or value at any depth passes a test.
func anyText(node *yaml.Node, test func(string) bool) bool {
	passes := func(child *yaml.Node) bool { return anyText(child, test) }
	return node != nil && (test(node.Value) || slices.ContainsFunc(node.Content, passes))
}

func mentions(node *yaml.Node, word string) bool {
	word = strings.ToLower(word)
	return anyText(node, func(value string) bool { return strings.Contains(strings.ToLower(value), word) })
}

// compact returns a condition in lower case, with no spaces and no ${{ }} around it.
func compact(condition *yaml.Node) string {
	plain := strings.ToLower(strings.Join(strings.Fields(yamldoc.Text(condition)), ""))
	return strings.TrimSuffix(strings.TrimPrefix(plain, "${{"), "}}")
}

func hasValue(nodes []*yaml.Node, value string) bool {
	return slices.ContainsFunc(nodes, func(node *yaml.Node) bool { return node.Value == value })
}
