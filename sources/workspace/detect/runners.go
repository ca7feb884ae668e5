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
	AgentOpsCommand = "pipx run --spec agentops-accelerator==0.11.0 agentops eval run"
)

// The frameworks that also run plain unit tests, and so say least about a project's eval.
const (
	Pytest = "pytest"
	Vitest = "Vitest"
)

const ownScript = "an eval script"

type runner struct {
	name       string
	command    string
	language   Language
	pipPackage string
}

// findRunner tries the surest signs first.
func (p project) findRunner() runner {
	found := cmp.Or(p.findPromptfoo(), p.findPythonRunner(), p.findAgentOps(), p.findScript(), p.findTestFramework())
	if fitted := p.fittedScript(); fitted != "" {
		found.name, found.command = cmp.Or(found.name, ownScript), fitted
	}
	return found
}

// findScript goes by a name alone.
func (p project) findScript() runner {
	for _, name := range []string{"eval", "evals"} {
		if p.node.scripts[name] != "" {
			return runner{name: ownScript, command: p.node.manager.name + " run " + name}
		}
	}
	if p.has("eval.sh") {
		return runner{name: ownScript, command: "bash eval.sh"}
	}
	return runner{}
}

// fittedScript is one that the project has already made to write where Doctor reads.
func (p project) fittedScript() string {
	if strings.Contains(p.read("eval.sh"), resultsFolder) {
		return "bash eval.sh"
	}
	return p.node.script(func(source string) bool {
		return strings.Contains(source, resultsFolder) && !text.ContainsAny(source, "doctor", "baseline", "rm ", "view")
	})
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
	switch {
	case script != "" && len(p.promptfoo) <= 1:
		if p.node.manager.name == "npm" {
			script += " --"
		}
		found.command = script + output + ".json"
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
	switch {
	case py.dependsOn("deepeval"):
		tests := cmp.Or(p.evalFolder(), cmp.Or(p.glob("tests", "test")...), ".")
		command := "DEEPEVAL_RESULTS_FOLDER=" + resultsFolder + " " + py.command("deepeval test run "+tests)
		return runner{"DeepEval", command, Python, "deepeval"}
	case py.dependsOn("inspect-ai"):
		tasks := slices.DeleteFunc(p.glob("*.py", "evals/*.py", "eval/*.py", "tasks/*.py"), func(name string) bool {
			return !strings.Contains(p.read(name), "\n@task")
		})
		found := runner{name: "Inspect AI", language: Python, pipPackage: "inspect-ai"}
		if len(tasks) > 0 {
			found.command = py.command("inspect eval " + strings.Join(tasks, " ") + " --log-dir " + resultsFolder)
		}
		return found
	case py.dependsOn("azure-ai-evaluation") && !py.dependsOn("agentops-accelerator"):
		return runner{name: "azure-ai-evaluation", language: Python} // a library, which any script may call
	}
	return runner{}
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
	if p.python.dependsOn("pytest") || len(p.glob("pytest.ini", "conftest.py", "test_*.py", "*/test_*.py")) > 0 {
		// As a module, pytest finds the agent's code in the current folder.
		words := strings.Fields("python3 -m pytest " + folder + " --junitxml=" + resultsFolder + "/pytest.xml")
		return runner{Pytest, p.python.command(strings.Join(words, " ")), Python, "pytest"}
	}
	if p.node.dependsOn("vitest") {
		command := "vitest run " + folder + " --reporter=junit --outputFile=" + resultsFolder + "/vitest.xml"
		words := strings.Fields(command)
		return runner{name: Vitest, command: p.node.manager.exec + " " + strings.Join(words, " "), language: Node}
	}
	return runner{}
}

// evalFolder holds the tests that are evals, if the project keeps those apart.
func (p project) evalFolder() string {
	for _, folder := range []string{"evals", "eval", "tests/evals", "tests/eval"} {
		if len(p.glob(folder+"/test_*.py", folder+"/*_test.py", folder+"/*.test.*", folder+"/*.spec.*")) > 0 {
			return folder
		}
	}
	return ""
}
