// Package script finds Doctor, evals and azd in a CI step's script, and works out whether their failure fails the step.
package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// What follows each command is searched for a use of its status, so both limits bound that work.
const (
	MaxSize     = 256 << 10
	maxCommands = 100
)

// Command runs a program that we know or, if File is set, what a file says.
type Command struct {
	Program   sources.Program
	WithEval  bool // Program is Doctor, and is told to run the eval too
	Line      int
	Swallowed string // how its failure is lost; empty if the script fails with it

	File   string   // a script, or a task runner's file such as Makefile
	Tasks  []string // of that runner; none means its default
	Folder string   // where it runs, from where the script started
	Shell  string   // the shell and options that a script is handed to, if any

	MayBeDoctor bool // File is given "doctor", as our binary under another name would be
	InPackages  bool // the task may run in any package of a monorepo
}

// Read takes a shell as GitHub names it: empty for its default, a name, or a command line with {0}. later reports
// whether the steps after this one act on an output or variable.
func Read(source, shell string, later func(name string) bool) ([]Command, error) {
	// An expression is filled in before the shell sees the script.
	source = text.ReplaceSpans(strings.ReplaceAll(source, "\r\n", "\n"), "${{", "}}", "${_}", "\\\n")
	commands, err := read(source, shell, later)
	if len(commands) > maxCommands {
		err = fmt.Errorf("it runs more than the limit of %d scripts and tasks", maxCommands)
	}
	if !MayCall(source) { // what could not be read is then no loss
		err = nil
	}
	return commands, err
}

func read(source, shell string, later func(name string) bool) ([]Command, error) {
	if len(source) > MaxSize {
		return nil, fmt.Errorf("it is longer than the limit of %d KiB", MaxSize>>10)
	}
	words := strings.Fields(shell)
	if len(words) == 0 {
		words = []string{"sh"}
	}
	switch name := programName(words[0]); name {
	case "pwsh", "powershell", "cmd":
		return readWindows(source, later), nil
	case "bash", "sh", "zsh":
		reader := newBashReader(source, later)
		reader.errexit, reader.pipefail = len(words) == 1, len(words) == 1 && name == "bash"
		if first, _, _ := strings.Cut(source, "\n"); strings.HasPrefix(first, "#!") && len(words) > 1 {
			words = append(words, strings.Fields(first)...)
		}
		reader.set(words[1:])
		return reader.read()
	}
	return nil, nil
}

// MayCall reports whether a text has the words of a program that we know, or names a shell script.
func MayCall(source string) bool {
	return text.ContainsAny(source, "doctor", "azd", ".ps1") ||
		strings.Contains(source, "eval") && strings.Contains(source, "run") ||
		strings.Count(source, ".sh") > strings.Count(source, ".sha")
}

// FailsOnPurpose reports whether a script has a way to fail its step that does not depend on a program: an exit with
// a status other than 0, a test that stands alone, or the like.
func FailsOnPurpose(source string) bool { return failures().MatchString(source) }

var failures = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^|[;&|{()]|\bthen|\belse)\s*` +
		`((exit|return)[ \t]+(/b +)?[1-9$"'(%]|false\b|throw\b|Write-Error\b)` +
		`|(^|;)\s*(test |\[\[? |\(\()[^|\n]*$|result=Failed|setFailed\(`)
})

// actsOnStatus reports whether the rest of a script, which has a command's status, fails or hands it to a step that
// does.
func actsOnStatus(rest string, later func(string) bool) bool {
	if FailsOnPurpose(rest) {
		return true
	}
	return (strings.Contains(rest, "GITHUB_") || strings.Contains(rest, "task.setvariable")) &&
		slices.ContainsFunc(handOvers().FindAllStringSubmatch(rest, -1), func(match []string) bool {
			return later(match[1] + match[2])
		})
}

var handOvers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`variable=([\w.-]+)|(?:["']|echo )([\w-]+)=`)
})
