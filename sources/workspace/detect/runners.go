package detect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
)

const resultsFolder = ".agentops/results"

// Microsoft's runner, which takes its cases and thresholds from agentops.yaml.
const (
	AgentOps = "agentops eval run"
	// AgentOpsCommand runs Microsoft's tool apart from the PATH, where agentops may be Doctor.
	AgentOpsCommand = isolatedAgentOps + " eval run"

	agentOpsPackage  = "agentops-accelerator==0.11.0"
	isolatedAgentOps = "pipx run --spec " + agentOpsPackage + " agentops"
)

type runner struct {
	name       string
	command    string
	language   Language
	pipPackage string
	todo       string
	isTests    bool
}

// findRunner tries the surest signs first.
func (p project) findRunner() runner {
	found := cmp.Or(p.findPromptfoo(), p.findPythonRunner(), p.findAgentOps(), p.findScript(), p.findTestFramework())
	fitted := p.fittedScript()
	switch {
	case fitted.command == "":
	case found.name == "" || found.isTests:
		found.name, found.command, found.isTests = fitted.name, fitted.command, false
	default:
		found.command, found.todo = fitted.command, ""
	}
	found.language = cmp.Or(found.language, fitted.language)
	return found
}

// givenRunner tells what a command of the user's needs. A script shows nothing, and may need what was found.
func givenRunner(command string, found runner) runner {
	found.command, found.todo = command, ""
	for word := range strings.FieldsSeq(command) {
		switch word {
		case "npx", "node", "promptfoo":
			found.language = cmp.Or(found.language, Node)
		case "python", "python3":
			found.language = cmp.Or(found.language, Python)
		case "pytest", "deepeval":
			found.language, found.pipPackage = Python, word
		case "inspect":
			found.language, found.pipPackage = Python, "inspect-ai"
		}
	}
	return found
}

// installAgentOps gets Microsoft's runner ahead of the eval, since a sign-in to Azure would not outlast the download.
func (p project) installAgentOps(command string) string {
	switch {
	case strings.Contains(command, AgentOpsCommand):
		return isolatedAgentOps + " --help >/dev/null" // pipx keeps what it has run
	case strings.HasPrefix(command, AgentOps) && !p.python.dependsOn("agentops-accelerator"):
		return "pipx install " + agentOpsPackage
	}
	return ""
}

func (p project) promptfooConfigs() []string {
	for _, pattern := range []string{"promptfooconfig.*", "*/promptfooconfig.*", "*/*/promptfooconfig.*"} {
		configs := slices.DeleteFunc(p.glob(pattern), func(name string) bool {
			_, extension, _ := strings.Cut(path.Base(name), ".")
			return !slices.Contains([]string{"yaml", "yml", "json", "js", "cjs", "mjs", "ts"}, extension)
		})
		if len(configs) > 0 {
			return configs
		}
	}
	return nil
}

func (p project) findPromptfoo() runner {
	const output = " -o " + resultsFolder + "/promptfoo"
	found := runner{name: "promptfoo", language: Node}
	// The team's own script may have flags that matter. More can be added only to one that is a single command.
	script := p.node.script(func(source string) bool {
		return strings.Contains(source, "promptfoo eval") &&
			!text.ContainsAny(source, "&", "|", ";", ">", "--watch", " -w", "--filter")
	})
	program := "npx --yes promptfoo eval"
	if p.node.dependsOn("promptfoo") {
		program = p.node.manager.exec + " promptfoo eval"
	}
	// A provider in Python is run with the first python on the PATH.
	program = p.python.command(program)
	switch {
	case script != "" && len(p.promptfoo) <= 1:
		if p.node.manager.name == "npm" {
			script += " --"
		}
		found.command = p.python.command(script) + output + ".json"
	case len(p.promptfoo) == 0:
		return runner{}
	case path.Dir(p.promptfoo[0]) == ".":
		found.command = program + output + ".json"
	default:
		// Failing rows end promptfoo with an error, which must not keep the next suite from running.
		var commands []string
		for _, config := range p.promptfoo {
			suite := strings.ReplaceAll(path.Dir(config), "/", "-")
			commands = append(commands, fmt.Sprintf("%s -c %s%s-%s.json", program, config, output, suite))
		}
		found.command = strings.Join(commands, "; ")
	}
	return found
}

func (p project) findPythonRunner() runner {
	py := p.python
	library := cmp.Or(p.findDeepEval(), p.findInspect())
	if library.name == "" && py.dependsOn("azure-ai-evaluation") && !py.dependsOn("agentops-accelerator") {
		library = runner{name: "azure-ai-evaluation", language: Python}
	}
	if library.name != "" && library.command == "" { // any script may call it
		script := p.findScript()
		library.command, library.todo = script.command, script.todo
	}
	return library
}

// holding returns the matches whose text has a word.
func (p project) holding(word string, patterns ...string) []string {
	return slices.DeleteFunc(p.glob(patterns...), func(name string) bool {
		return !strings.Contains(p.read(name), word)
	})
}

func (p project) findDeepEval() runner {
	patterns := []string{"test_*.py", "*/test_*.py", "test*/*/test_*.py"}
	tests := p.holding("from deepeval", patterns...)
	if len(tests) == 0 && !p.python.dependsOn("deepeval") {
		return runner{}
	}
	found := runner{name: "DeepEval", language: Python, pipPackage: "deepeval"}
	if len(tests) == 0 {
		tests = p.glob(patterns...) // they may reach it through a helper
	}
	if len(tests) > 0 {
		run := p.python.command("deepeval test run " + cmp.Or(p.evalFolder(), commonFolder(tests)))
		found.command = "DEEPEVAL_RESULTS_FOLDER=" + resultsFolder + " " + run
	}
	return found
}

func commonFolder(names []string) string {
	folder := path.Dir(names[0])
	for _, name := range names {
		for folder != "." && !strings.HasPrefix(name, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	return folder
}

func (p project) findInspect() runner {
	tasks := p.holding("\n@task", "*.py", "evals/*.py", "eval/*.py", "tasks/*.py")
	imports := func(name string) bool { return strings.Contains(p.read(name), "inspect_ai") }
	if !p.python.dependsOn("inspect-ai") && !slices.ContainsFunc(tasks, imports) {
		return runner{}
	}
	found := runner{name: "Inspect AI", language: Python, pipPackage: "inspect-ai"}
	if len(tasks) > 0 {
		found.command = p.python.command("inspect eval " + strings.Join(tasks, " ") + " --log-dir " + resultsFolder)
		found.todo = "Unless your tasks name their model, add --model to the eval command, and give that with --eval."
	}
	return found
}

func (p project) findAgentOps() runner {
	config := readYAML(p.tree.FS, "agentops.yaml")
	agent := evals.ParseTarget(yamldoc.Text(yamldoc.Get(config, "agent")))
	isConfigured := agent.Raw != "" && yamldoc.Text(yamldoc.Get(config, "dataset")) != ""
	// Tests beside a Foundry agent are seldom its eval. Those beside any other may well be.
	hasOther := cmp.Or(p.findScript(), p.findTestFramework()).name != ""
	isLikely := isConfigured && (IsInAzure(agent) || !hasOther)
	if isLikely || p.python.dependsOn("agentops-accelerator") {
		return runner{name: AgentOps, command: AgentOpsCommand}
	}
	return runner{}
}

func (p project) findTestFramework() runner {
	folder := p.evalFolder()
	found := runner{isTests: true}
	pytestFiles := p.glob("pytest.ini", "conftest.py", "test_*.py", "*/test_*.py", "test*/*/test_*.py")
	switch {
	case p.python.dependsOn("pytest") || len(pytestFiles) > 0:
		// As a module, pytest finds the agent's code in the current folder.
		found.name, found.language, found.pipPackage = "pytest", Python, "pytest"
		found.command = p.python.command("python3 -m pytest " + folder + " --junitxml=" + resultsFolder + "/pytest.xml")
	case p.node.dependsOn("vitest"):
		found.name, found.language = "Vitest", Node
		found.command = p.node.manager.exec + " vitest run " + folder + " --reporter=junit --outputFile=" +
			resultsFolder + "/vitest.xml"
	case p.node.dependsOn("jest-junit"):
		found.name, found.language = "Jest", Node
		found.command = "JEST_JUNIT_OUTPUT_DIR=" + resultsFolder + " " + p.node.manager.exec + " jest " + folder +
			" --reporters=jest-junit"
	case p.nearest("go.mod") != "" && len(p.glob("*_test.go", "*/*_test.go", "*/*/*_test.go")) > 0:
		// Without -count, Go would repeat the last result and ask no model.
		found.name = "Go tests"
		found.command = "go run gotest.tools/gotestsum@v1.13.0 --junitfile " + resultsFolder + "/go.xml" +
			" -- -count=1 ./" + path.Join(folder, "...")
	default:
		return runner{}
	}
	found.command = strings.Join(strings.Fields(found.command), " ")
	return found
}

// evalFolder holds the tests that are evals, if the project keeps those apart.
func (p project) evalFolder() string {
	for _, folder := range []string{"evals", "eval", "tests/evals", "tests/eval"} {
		if len(p.glob(folder+"/test_*.py", folder+"/*_test.*", folder+"/*.test.*", folder+"/*.spec.*")) > 0 {
			return folder
		}
	}
	return ""
}
