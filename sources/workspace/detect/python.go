package detect

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type pythonProject struct {
	present      bool
	manager      string // uv, poetry, pipenv or pip
	up           string // the way from the workspace to the folder that lists the packages, such as "../"
	requirements []string
	pyproject    string
	isPackage    bool
	dependencies string // the files that list them, in lower case, with "-" for "_" and no comments
}

func (p project) readPython() pythonProject {
	home, up := p, ""
	if len(p.requirementFiles()) == 0 {
		home, up = p.owner("pyproject.toml", "Pipfile", "setup.py", "requirements.txt")
	}
	python := pythonProject{
		manager: "pip", up: up, pyproject: home.read("pyproject.toml"), requirements: home.requirementFiles(),
	}
	python.isPackage = strings.Contains(python.pyproject, "[project]") || home.has("setup.py")
	var listed strings.Builder
	for _, name := range append([]string{"pyproject.toml", "Pipfile", "setup.py"}, python.requirements...) {
		python.present = python.present || home.has(name)
		for line := range strings.Lines(home.read(name)) {
			code, _, _ := strings.Cut(line, "#")
			listed.WriteString(code + "\n")
		}
	}
	python.dependencies = strings.ReplaceAll(strings.ToLower(listed.String()), "_", "-")

	lock := path.Base(p.nearest("uv.lock", "poetry.lock", "Pipfile.lock"))
	switch {
	case lock == "uv.lock" && python.pyproject != "":
		python.manager = "uv"
	case lock == "poetry.lock" && python.pyproject != "", strings.Contains(python.pyproject, "[tool.poetry.dep"):
		python.manager = "poetry"
	case lock == "Pipfile.lock" && home.has("Pipfile"):
		python.manager = "pipenv"
	}
	return python
}

// requirementFiles leaves out those for another purpose, such as requirements-gpu.txt.
func (p project) requirementFiles() []string {
	found := p.glob("requirements*.txt", "*[-_.]requirements.txt", "requirements/*.txt", "*/requirements.txt")
	return slices.DeleteFunc(found, func(name string) bool {
		purpose := strings.Trim(strings.NewReplacer("requirements", "", ".txt", "").Replace(name), "-_./")
		return purpose != "" && purpose != "base" && !isForTests(purpose)
	})
}

// isForTests reports whether test tools are usually listed under a name.
func isForTests(name string) bool {
	return slices.Contains([]string{"dev", "test", "tests", "eval", "evals"}, name)
}

func (py pythonProject) dependsOn(name string) bool {
	words := strings.FieldsFunc(py.dependencies, func(r rune) bool {
		return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return slices.Contains(words, name)
}

// command runs a program in the project's environment.
func (py pythonProject) command(words string) string {
	if py.manager == "pip" {
		return words
	}
	return py.manager + " run " + words
}

// testKeys returns the keys of a table of pyproject.toml that list test tools.
func (py pythonProject) testKeys(table string) []string {
	_, rest, _ := strings.Cut(py.pyproject, "["+table+"]")
	rest, _, _ = strings.Cut(rest, "\n[")
	var keys []string
	for line := range strings.Lines(rest) {
		key, _, _ := strings.Cut(line, "=")
		if key := strings.TrimSpace(key); isForTests(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// install takes the runner's package, which a project often lists nowhere.
func (py pythonProject) install(runner string) string {
	extras := py.testKeys("project.optional-dependencies")
	groups := prefixed("--group ", py.testKeys("dependency-groups"))
	var words []string
	pip := py.command("pip install")
	switch py.manager {
	case "uv":
		words = slices.Concat([]string{"pip install uv && uv sync --locked"}, prefixed("--extra ", extras), groups)
		pip = "uv pip install"
	case "poetry":
		words = append([]string{"pip install poetry && poetry install"}, prefixed("--extras ", extras)...)
	case "pipenv":
		words = []string{"pip install pipenv && pipenv sync --dev"}
	default:
		words = append(py.pipPackages(extras), strings.Fields(runner)...)
		if len(words) == 0 {
			return ""
		}
		return pip + " " + strings.Join(words, " ")
	}
	if runner != "" && !py.dependsOn(runner) {
		words = append(words, "&&", pip, runner)
	}
	return strings.Join(words, " ")
}

func (py pythonProject) pipPackages(extras []string) []string {
	packages := prefixed("-r "+py.up, py.requirements)
	hasMainList := slices.Contains(py.requirements, "requirements.txt")
	switch {
	case len(extras) > 0:
		packages = append(packages, "-e '"+path.Clean(py.up)+"["+strings.Join(extras, ",")+"]'")
	case py.isPackage && !hasMainList:
		packages = append(packages, "-e "+path.Clean(py.up))
	}
	return append(packages, prefixed("--group "+py.up+"pyproject.toml:", py.testKeys("dependency-groups"))...)
}

// allowedVersion returns a Python that pyproject.toml allows. Old pins have more wheels for 3.12 than for later ones.
func (py pythonProject) allowedVersion() string {
	setting := regexp.MustCompile(`(?m)^(?:requires-)?python\s*=.*`).FindString(py.pyproject)
	clauses := regexp.MustCompile(`([<>=!~^]*)\s*3\.(\d+)(\.\d+)?`).FindAllStringSubmatch(setting, -1)
	for _, minor := range []int{12, 13, 14, 15, 11, 10, 9} {
		forbids := func(clause []string) bool {
			bound, _ := strconv.Atoi(clause[2]) // digits
			return !allowsMinor(clause[1], minor-bound, clause[3] != "")
		}
		if !slices.ContainsFunc(clauses, forbids) {
			return "3." + strconv.Itoa(minor)
		}
	}
	return "3"
}

// allowsMinor reads one clause of a version range, for a minor version that is so far above the clause's.
func allowsMinor(operator string, above int, hasPatch bool) bool {
	switch operator {
	case ">=", ">", "^":
		return above >= 0
	case "~=":
		return above == 0 || above > 0 && !hasPatch
	case "<", "<=": // the newest patch of 3.12 is above 3.12
		return above < 0
	case "!=":
		return above != 0 || hasPatch
	}
	return above == 0
}

func (p project) pythonToolchain() Toolchain {
	return Toolchain{Python, p.version(p.python.allowedVersion(), ".python-version"), p.python.manager}
}

func prefixed(prefix string, values []string) []string {
	var words []string
	for _, value := range values {
		words = append(words, prefix+value)
	}
	return words
}
