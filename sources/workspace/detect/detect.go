// Package detect works out from a project's files how its eval is installed and run, and whether it uses Azure. What it
// finds is shown to people and written into pipelines; Doctor never runs it.
package detect

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
)

// Stack is what a project's eval is made of.
type Stack struct {
	Runner string // empty if none was recognised
	Eval   string // the command that runs the eval into .agentops/results; empty if it cannot be told
	Todo   string // what the user must do before Eval works; empty if nothing
	// OnlyTests is true if the runner also runs plain unit tests, and so says least about the project's eval.
	OnlyTests  bool
	Toolchains []Toolchain
	Installs   []string // the shell commands that install its packages
	Keys       []string // the variables that hold the API keys of the model providers which the project names
}

// Language is what a Toolchain sets up.
type Language string

// The languages.
const (
	Node   Language = "node"
	Python Language = "python"
)

// Toolchain is a language, and the packages that a project needs in it.
type Toolchain struct {
	Language Language
	Version  string
	Manager  string
}

// Read looks at a workspace. A file that cannot be read counts as absent. The eval command may be given, or "".
func Read(tree *checkout.Tree, command string) Stack {
	p := project{tree: tree}
	p.node = p.readNode()
	p.python = p.readPython()
	p.promptfoo = p.promptfooConfigs()

	found := p.findRunner()
	if command != "" {
		found = givenRunner(command, found)
	}
	stack := Stack{Runner: found.name, Eval: found.command, Todo: found.todo, OnlyTests: found.isTests}
	stack.Keys = p.keys(found)
	// An agent in one language is often evaluated from the other.
	if found.language == Node || p.node.present {
		stack.Toolchains = append(stack.Toolchains, p.nodeToolchain())
		stack.Installs = append(stack.Installs, p.node.manager.install)
	}
	if found.language == Python || p.python.present {
		stack.Toolchains = append(stack.Toolchains, p.pythonToolchain())
		stack.Installs = append(stack.Installs, p.python.install(found.pipPackage))
	}
	stack.Installs = append(stack.Installs, p.installAgentOps(found.command))
	stack.Installs = slices.DeleteFunc(stack.Installs, func(install string) bool { return install == "" })
	return stack
}

type project struct {
	tree      *checkout.Tree
	node      nodeProject
	python    pythonProject
	promptfoo []string // its config files
}

func (p project) has(name string) bool { return files.Exists(p.tree.FS, name) }

func (p project) read(name string) string { return readText(p.tree.FS, name) }

func readText(fsys fs.FS, name string) string {
	data, _ := files.ReadText(fsys, name)
	return string(data)
}

// nearest finds one of some files in the workspace or above it, as a monorepo keeps its lock file at the root. It
// returns the file's path in the repository, or "".
func (p project) nearest(names ...string) string {
	for folder := p.tree.Prefix; ; folder = path.Dir(folder) {
		for _, name := range names {
			if files.Exists(p.tree.Repo, path.Join(folder, name)) {
				return path.Join(folder, name)
			}
		}
		if folder == "." {
			return ""
		}
	}
}

// owner returns the folder that has one of some manifests, at or above the workspace, and the way up to it.
func (p project) owner(names ...string) (home project, up string) {
	manifest := p.nearest(names...)
	folder := path.Dir(manifest)
	fsys, err := fs.Sub(p.tree.Repo, folder)
	if manifest == "" || folder == p.tree.Prefix || err != nil {
		return p, ""
	}
	for below := p.tree.Prefix; below != folder; below = path.Dir(below) {
		up += "../"
	}
	return project{tree: checkout.FromFS(fsys)}, up
}

// version reads a version manager's file. An alias such as lts/iron means nothing to some CI services.
func (p project) version(usual string, names ...string) string {
	version := strings.TrimPrefix(strings.TrimSpace(readText(p.tree.Repo, p.nearest(names...))), "v")
	if version == "" || strings.Trim(version, "0123456789.") != "" {
		return usual
	}
	return version
}

// glob returns the matches that a command can name with no quotes, outside folders of dependencies.
func (p project) glob(patterns ...string) []string {
	var found []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(p.tree.FS, pattern) // the patterns are valid
		found = append(found, matches...)
	}
	return slices.DeleteFunc(found, func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		return checkout.IsBulk(first) || !isPlainWord(name)
	})
}

func isPlainWord(word string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyz0123456789._-/"
	return strings.Trim(strings.ToLower(word), plain) == "" && !strings.HasPrefix(word, "-")
}

func (p project) keys(found runner) []string {
	texts := []string{found.command, p.node.dependencies, p.python.dependencies}
	for _, config := range p.promptfoo {
		texts = append(texts, strings.ToLower(p.read(config)))
	}
	named := strings.Join(texts, "\n")
	var keys []string
	for _, provider := range []struct {
		key   string
		words []string
	}{
		// These graders ask OpenAI unless they are told otherwise.
		{"OPENAI_API_KEY", []string{"openai", "llm-rubric", "deepeval", "ragas"}},
		{"ANTHROPIC_API_KEY", []string{"anthropic"}},
		{"GOOGLE_API_KEY", []string{"google:", "google-genai", "google/genai", "google-adk"}},
		{"AZURE_API_KEY", []string{"azure:chat:", "azureopenai:"}},
		{"GROQ_API_KEY", []string{"groq"}},
		{"MISTRAL_API_KEY", []string{"mistral:", "mistralai"}},
		{"OPENROUTER_API_KEY", []string{"openrouter"}},
	} {
		if text.ContainsAny(named, provider.words...) {
			keys = append(keys, provider.key)
		}
	}
	return keys
}
