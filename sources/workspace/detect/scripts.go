package detect

import (
	"path"
	"regexp"
	"strings"

	"github.com/agentops/agentops/internal/text"
)

const ownScript = "an eval script"

// fittedScript is one that the project has already made to write where Doctor reads.
func (p project) fittedScript() runner {
	if strings.Contains(p.read("eval.sh"), resultsFolder) {
		return runner{name: ownScript, command: "bash eval.sh"}
	}
	script := p.node.script(func(source string) bool {
		return strings.Contains(source, resultsFolder) && !text.ContainsAny(source, "doctor", "baseline", "rm ", "view")
	})
	if script != "" {
		return runner{name: ownScript, command: script}
	}
	return p.pythonScript(".agentops")
}

// findScript goes by a name alone, so the script may write its results elsewhere.
func (p project) findScript() runner {
	found := runner{name: ownScript, todo: "Have your eval script write its results into " + resultsFolder + "."}
	target := regexp.MustCompile(`(?m)^(evals?):`).FindStringSubmatch(p.read("Makefile"))
	python := p.pythonScript("__main__")
	switch {
	case p.node.scripts["eval"] != "":
		found.command = p.node.manager.name + " run eval"
	case p.node.scripts["evals"] != "":
		found.command = p.node.manager.name + " run evals"
	case p.has("eval.sh"):
		found.command = "bash eval.sh"
	case p.evalFolder() != "":
		return runner{} // tests need no change, and a script beside them may well be what they call
	case target != nil:
		found.command = p.python.command("make " + target[1])
	case python.command != "":
		found.command, found.language = python.command, Python
	default:
		return runner{}
	}
	return found
}

// pythonScript is the first file that is named like an eval and holds a word.
func (p project) pythonScript(word string) runner {
	names := p.holding(word, "run_eval*.py", "eval*.py", "eval*/run*.py", "eval*/eval*.py", "scripts/run_eval*.py",
		"scripts/eval*.py")
	if len(names) == 0 {
		return runner{}
	}
	script := names[0]
	if folder := path.Dir(script); folder != "." && p.has(folder+"/__init__.py") {
		script = "-m " + strings.ReplaceAll(strings.TrimSuffix(script, ".py"), "/", ".")
	}
	return runner{name: ownScript, command: p.python.command("python3 " + script), language: Python}
}
