package workflows

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace/script"
)

// run reads a script. place gives the line of the file for a line of the script, and later says whether the steps after
// it act on a value that it hands on.
func (r *reader) run(in scope, source string, place func(line int) int, later func(name string) bool) {
	at := func(line int) sources.Location {
		return sources.Location{File: r.tree.FromRepo(in.file), Line: place(line)}
	}
	lower := strings.ToLower(source)
	r.workflow.NamesPreflight = r.workflow.NamesPreflight ||
		strings.Contains(lower, strings.ToLower(sources.PreflightScript))
	r.workflow.OwnRunner = r.workflow.OwnRunner ||
		text.ContainsAny(lower, "agent-pool", "jumpbox", "acr_task", "acr task")
	commands, err := script.Read(source, in.shell, later)
	if err != nil {
		r.unseen("has a script at %s that cannot be read: %v", at(1), err)
	}
	for _, command := range commands {
		if command.MayBeDoctor {
			r.unseen("runs a doctor command at %s; if it is Doctor, pass it --severity-fail so that it can be "+
				"told from others", at(command.Line))
		}
		if command.InPackages {
			r.searchPackages(in)
		}
		if command.WithEval {
			r.call(in, at(command.Line), sources.Eval, command.Swallowed)
		}
		if command.File == "" {
			r.call(in, at(command.Line), command.Program, command.Swallowed)
		} else {
			r.runFile(in, command)
		}
	}
}

// runNode reads a script that is a YAML value.
func (r *reader) runNode(in scope, node *yaml.Node, later func(name string) bool) {
	r.run(in, yamldoc.Text(node), func(line int) int {
		if node.Style&yaml.LiteralStyle != 0 {
			return node.Line + line
		}
		return node.Line
	}, later)
}

// runFrom reads a script that starts at a line of a file other than the workflow. What it hands on is taken to be used.
func (r *reader) runFrom(in scope, source string, first int) {
	r.run(in, source, func(line int) int { return first + line - 1 }, func(string) bool { return true })
}

// runFile reads a script or a task of the repository. One that is not there is made or fetched by an earlier step.
func (r *reader) runFile(in scope, command script.Command) {
	in.swallowed, in.task = cmp.Or(in.swallowed, command.Swallowed), strings.Join(command.Tasks, " ")
	in.folder = path.Join(afterVariable(in.folder), afterVariable(command.Folder))
	file, size := r.find(in, afterVariable(command.File))
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	isMakefile := strings.Contains(name, "makefile") || extension == ".mk"
	if file == "" || extension == "" && size > script.MaxSize && !isMakefile { // a compiled program
		return
	}
	in.file = file
	data, fresh := r.follow(in)
	firstLine, _, _ := bytes.Cut(data, []byte("\n"))
	switch {
	case !fresh:
	case isMakefile && size <= script.MaxSize:
		r.runMake(in, string(data), command.Tasks)
	case name == "package.json":
		r.runPackageScript(in, data)
	case extension == ".ps1" || extension == ".cmd" || extension == ".bat":
		in.shell = "pwsh"
		r.runFrom(in, string(data), 1)
	case extension == ".sh" || command.Shell != "" ||
		bytes.HasPrefix(firstLine, []byte("#!")) && bytes.Contains(firstLine, []byte("sh")):
		in.shell = cmp.Or(command.Shell, "bash {0}")
		r.runFrom(in, string(data), 1)
	default:
		r.search(file, data)
	}
}

// search is for a file that cannot be followed.
func (r *reader) search(file string, data []byte) {
	if text.ContainsAny(string(data), "agentops", "azd") && namesAProgram().Match(data) {
		r.unseen("runs %s, which may run Doctor, an eval or azd in a way that cannot be followed",
			r.tree.FromRepo(file))
	}
}

var namesAProgram = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`agentops\W+(doctor|eval\W+run)|azd\W+(up|provision|deploy)\b`)
})

// find looks in the working directory, at the root and beside the calling file.
func (r *reader) find(in scope, name string) (file string, size int64) {
	others := map[string][]string{
		"Makefile": {"makefile", "GNUmakefile"}, "justfile": {"Justfile"}, "Taskfile.yml": {"Taskfile.yaml"},
	}
	for _, folder := range slices.Compact([]string{path.Join(r.root, in.folder), r.root, path.Dir(in.file)}) {
		for _, spelling := range append([]string{name}, others[name]...) {
			if info, err := fs.Stat(r.tree.Repo, path.Join(folder, spelling)); err == nil && !info.IsDir() {
				return path.Join(folder, spelling), info.Size()
			}
		}
	}
	return "", 0
}

// afterVariable drops a variable at the start of a path, which is as a rule the checkout's folder or the calling
// file's.
func afterVariable(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if variable := strings.LastIndexAny(name, "$)}"); variable >= 0 {
		_, name, _ = strings.Cut(name[variable:], "/")
	}
	return name
}
