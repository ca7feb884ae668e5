package script

import (
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/sources"
)

// recognise tells what a command's words run. In them, "$" stands for whatever is filled in at run time.
func recognise(words []string) (Command, bool) {
	asksForHelp := slices.Contains(words, "--help") || slices.Contains(words, "-h")
	if len(words) == 0 || !mayRunItsArguments(programName(words[0])) || asksForHelp {
		return Command{}, false
	}
	if program, known := findProgram(words); known {
		withEval := program == sources.Doctor && hasFlag(words, "--eval")
		return Command{Program: program, WithEval: withEval}, true
	}
	return findFile(words)
}

// findProgram tries every word, since launchers such as uv run, python -m, sudo and docker run come first.
func findProgram(words []string) (sources.Program, bool) {
	const farthest = 200 // keeps a command of countless words from taking their square
	for i, word := range words[:min(len(words), farthest)] {
		name, arguments := programName(word), words[i+1:]
		first, second := subcommands(arguments)
		namesUs := strings.Contains(strings.ToLower(word), "agentops")
		isOurs := namesUs && (i > 0 || strings.Contains(name, "agentops")) ||
			strings.Contains(name, "$") && (i == 0 || isLauncher(programName(words[0])))
		switch {
		case first == "doctor" && second != "explain" && (isOurs || hasDoctorsFlag(arguments)):
			return sources.Doctor, true
		case first == "eval" && second == "run" && isOurs:
			return sources.Eval, true
		case name == "azd" && (first == "provision" || first == "up") && !slices.Contains(arguments, "--preview"):
			return sources.AzdProvision, true
		case name == "azd" && (first == "deploy" || first == "publish" || first == "ai"):
			return sources.AzdDeploy, true
		}
	}
	return 0, false
}

// findFile knows a task runner, and a script that is run by its path or handed to an interpreter.
func findFile(words []string) (Command, bool) {
	for i, word := range words {
		name, before := programName(word), programName(words[max(i-1, 0)])
		extensions := []string{".sh", ".ps1", ".py", ".js", ".mjs", ".cjs", ".ts", ".cmd", ".bat"}
		isScript := slices.Contains(extensions, path.Ext(name))
		switch {
		case taskFile(name) != "":
			return task(name, words[i+1:])
		case isLauncher(name), strings.HasPrefix(word, "-"):
		case isScript, strings.Contains(word, "/") && (i == 0 || isShell(before)):
			first, _ := subcommands(words[i+1:])
			mayBeDoctor := first == "doctor" && name != "flutter"
			return Command{File: word, Shell: shellOf(words[:i]), MayBeDoctor: mayBeDoctor}, true
		case i == 0:
			return Command{}, false
		}
	}
	return Command{}, false
}

// shellOf keeps the options of "bash -e FILE". A sourced file shares its caller's, and gets the benefit of the doubt.
func shellOf(launcher []string) string {
	switch {
	case len(launcher) == 0:
	case launcher[0] == "source" || launcher[0] == ".":
		return "bash"
	case isShell(programName(launcher[0])):
		return strings.Join(launcher, " ") + " {0}"
	}
	return ""
}

// taskFile returns the file in which a task runner finds its tasks.
func taskFile(runner string) string {
	switch runner {
	case "make":
		return "Makefile"
	case "npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna":
		return "package.json"
	case "just":
		return "justfile"
	case "task":
		return "Taskfile.yml"
	case "tox":
		return "tox.ini"
	case "nox":
		return "noxfile.py"
	case "poe", "hatch", "pdm":
		return "pyproject.toml"
	}
	return ""
}

func task(runner string, arguments []string) (Command, bool) {
	command := Command{File: taskFile(runner)}
	for i := 0; i < len(arguments) && arguments[i] != "--"; i++ {
		flag, value, joined := strings.Cut(arguments[i], "=")
		isFile := runner == "make" && (flag == "-f" || flag == "--file")
		folderFlags := []string{"-C", "--directory", "--prefix", "--cwd", "--dir", "--workspace", "--filter"}
		isFolder := slices.Contains(folderFlags, flag)
		if (isFile || isFolder) && !joined && i+1 < len(arguments) {
			i++
			value = arguments[i]
		}
		switch {
		case isFile:
			command.File = value
		case isFolder:
			command.Folder = value
		case !joined && strings.TrimLeft(flag, "0123456789") != "" && flag[0] != '-': // not the 4 of -j 4
			command.Tasks = append(command.Tasks, flag)
		}
	}
	if command.File != "package.json" {
		return command, true
	}
	command.InPackages = picksPackages(runner) || slices.ContainsFunc(arguments, picksPackages)
	name, next := subcommands(command.Tasks)
	if name == "run" || name == "run-script" {
		name = next
	} else if runner == "npm" && name != "test" && name != "start" { // npm ci is no script, even if one is called so
		return Command{}, false
	}
	command.Tasks = []string{name}
	return command, true
}

func picksPackages(word string) bool {
	word, _, _ = strings.Cut(strings.TrimPrefix(word, "--"), "=")
	pickers := []string{"turbo", "nx", "lerna", "filter", "-F", "recursive", "-r", "workspace", "workspaces", "-w"}
	return slices.Contains(pickers, word)
}

func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}

func mayRunItsArguments(program string) bool {
	return !slices.Contains([]string{
		"echo", "printf", "cat", "grep", "git", "gh", "mkdir", "cp", "mv", "rm", "ls", "test", "[", ":", "pip", "curl",
		"write-host", "write-output", "write-error", "write-warning", "throw", "rem",
	}, program)
}

func isShell(program string) bool { return program == "bash" || program == "sh" || program == "zsh" }

func isLauncher(program string) bool {
	return isShell(program) || slices.Contains([]string{
		"source", ".", "pwsh", "powershell", "exec", "sudo", "env", "timeout", "call",
		"python", "python3", "uv", "poetry", "pipenv", "node", "npx", "tsx",
	}, program)
}

// subcommands returns the first two words after the global flags.
func subcommands(arguments []string) (first, second string) {
	for len(arguments) > 0 && strings.HasPrefix(arguments[0], "-") {
		if len(arguments) > 1 && slices.Contains([]string{"-e", "--environment", "-C", "--cwd"}, arguments[0]) {
			arguments = arguments[1:]
		}
		arguments = arguments[1:]
	}
	var two [2]string
	copy(two[:], arguments)
	return two[0], two[1]
}

// hasDoctorsFlag tells our binary under another name from brew doctor and flutter doctor.
func hasDoctorsFlag(arguments []string) bool {
	return hasFlag(arguments, "--severity-fail", "--evidence-pack", "--base-ref", "--require-eval", "--exclude-rules",
		"--results", "--eval", "--pool")
}

func hasFlag(words []string, flags ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		return slices.Contains(flags, flag)
	})
}
