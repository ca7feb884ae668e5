package workflows

import (
	"bytes"
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/workspace/script"
)

// runPackageScript reads a script of package.json, with those that npm runs before and after it.
func (r *reader) runPackageScript(in scope, data []byte) {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	if json.Unmarshal(data, &manifest, jsonscan.Lenient()) != nil && script.MayCall(string(data)) {
		r.unseen("runs a script of %s, which is not valid", r.tree.FromRepo(in.file))
	}
	in.shell = "sh {0}"
	for _, name := range []string{"pre" + in.task, in.task, "post" + in.task} {
		if source := manifest.Scripts[name]; source != "" {
			before, _, _ := bytes.Cut(data, []byte(`"`+name+`":`))
			r.runFrom(in, source, 1+bytes.Count(before, []byte("\n")))
		}
	}
}

// searchPackages stands in for a script that a monorepo's tool runs in packages of its own choosing.
func (r *reader) searchPackages(in scope) {
	in.task = ""
	for _, in.file = range r.packages() {
		if data, fresh := r.follow(in); fresh {
			r.search(in.file, data)
		}
	}
}

// findPackages looks where monorepos keep them.
func findPackages(repo fs.FS) []string {
	near, _ := fs.Glob(repo, "*/package.json") // the patterns are valid
	far, _ := fs.Glob(repo, "*/*/package.json")
	isDependency := func(file string) bool { return strings.Contains(file, "node_modules/") }
	return slices.DeleteFunc(append(near, far...), isDependency)
}

// runMake reads the recipes of some targets and of all that they need. Each line has a shell of its own.
func (r *reader) runMake(in scope, source string, goals []string) {
	makefile := script.ParseMakefile(source)
	targets, lines := makefile.Plan(goals)
	for _, included := range makefile.Includes {
		r.runFile(in, script.Command{File: included, Tasks: targets})
	}
	in.shell = makefile.Shell
	for _, line := range lines {
		inLine, command := in, strings.TrimLeft(line.Text, "@+- \t")
		if strings.Contains(strings.TrimSuffix(line.Text, command), "-") {
			inLine.swallowed = cmp.Or(in.swallowed, "make ignores the status of a line that starts with -")
		}
		r.runFrom(inLine, makefile.Expand(command), line.Number)
	}
	if makefile.TooLong() {
		r.search(in.file, []byte(source))
	}
}
