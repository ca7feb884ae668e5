package detect

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

type pythonProject struct {
	present      bool
	manager      string // uv, poetry, pipenv or pip
	requirements []string
	pyproject    string
	dependencies string // the files that list them, in lower case, with "-" for "_" and no comments
}

func (p project) readPython() pythonProject {
	python := pythonProject{manager: "pip", pyproject: p.read("pyproject.toml")}
	for _, name := range []string{
		"requirements.txt", "requirements-dev.txt", "dev-requirements.txt", "requirements-test.txt",
		"requirements-eval.txt", "evals/requirements.txt",
	} {
		if p.has(name) {
			python.requirements = append(python.requirements, name)
		}
	}
	var listed strings.Builder
	for _, name := range append([]string{"pyproject.toml", "Pipfile", "setup.py"}, python.requirements...) {
		python.present = python.present || p.has(name)
		for line := range strings.Lines(p.read(name)) {
			code, _, _ := strings.Cut(line, "#")
			listed.WriteString(code + "\n")
		}
	}
	python.dependencies = strings.ReplaceAll(strings.ToLower(listed.String()), "_", "-")
	if python.present {
		switch path.Base(p.nearest("uv.lock", "poetry.lock", "Pipfile.lock")) {
		case "uv.lock":
			python.manager = "uv"
		case "poetry.lock":
			python.manager = "poetry"
		case "Pipfile.lock":
			python.manager = "pipenv"
		}
	}
	return python
}

func (py pythonProject) dependsOn(name string) bool {
	words := strings.FieldsFuncSeq(py.dependencies, func(r rune) bool {
		return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for word := range words {
		if word == name {
			return true
		}
	}
	return false
}

// command runs a program in the project's environment.
func (py pythonProject) command(words string) string {
	if py.manager == "pip" {
		return words
	}
	return py.manager + " run " + words
}

// developmentKeys returns the keys of a table of pyproject.toml under which test tools are usually listed.
func (py pythonProject) developmentKeys(table string) []string {
	_, rest, _ := strings.Cut(py.pyproject, "["+table+"]")
	rest, _, _ = strings.Cut(rest, "\n[")
	var keys []string
	for line := range strings.Lines(rest) {
		key, _, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		if slices.Contains([]string{"dev", "test", "tests", "eval", "evals"}, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// pythonToolchain takes the runner's package, which a project that uses pip often lists nowhere.
func (p project) pythonToolchain(runner string) Toolchain {
	py := p.python
	extras := py.developmentKeys("project.optional-dependencies")
	groups := prefixed("--group", py.developmentKeys("dependency-groups"))
	var words []string
	switch py.manager {
	case "uv":
		words = slices.Concat([]string{"pip install uv && uv sync --locked"}, prefixed("--extra", extras), groups)
	case "poetry":
		words = append([]string{"pip install poetry && poetry install"}, prefixed("--extras", extras)...)
	case "pipenv":
		words = []string{"pip install pipenv && pipenv sync --dev"}
	default:
		words = slices.Concat(p.pipPackages(extras), groups, strings.Fields(runner))
		if len(words) > 0 {
			words = slices.Insert(words, 0, "pip install")
		}
	}
	version := p.version("3.13", ".python-version")
	return Toolchain{Language: Python, Version: version, Manager: py.manager, Install: strings.Join(words, " ")}
}

func (p project) pipPackages(extras []string) []string {
	packages := prefixed("-r", p.python.requirements)
	switch {
	case len(extras) > 0:
		return append(packages, "-e '.["+strings.Join(extras, ",")+"]'")
	case len(packages) == 0 && (strings.Contains(p.python.pyproject, "[project]") || p.has("setup.py")):
		return []string{"-e ."}
	}
	return packages
}

func prefixed(flag string, values []string) []string {
	var words []string
	for _, value := range values {
		words = append(words, flag, value)
	}
	return words
}
