package script

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/internal/text"
)

// readWindows reads PowerShell and cmd by statements. On both platforms the step ends with the status of the last
// program. Whether a later line runs a program or a cmdlet cannot be told, so only a plain override counts as a loss.
func readWindows(text string, later func(string) bool) []Command {
	var commands []Command
	var words []string
	line, counted := 1, 0
	text += "\n"
	for _, span := range windowsTokens().FindAllStringIndex(text, -1) {
		token := text[span[0]:span[1]]
		switch {
		case strings.HasPrefix(token, "#"), strings.HasPrefix(token, "<#"), token == "`\n", token == "^\n",
			token == "&":
		case !slices.Contains([]string{"\n", ";", "|", "||", "&&", "{", "}", "="}, token):
			if words == nil {
				line, counted = line+strings.Count(text[counted:span[0]], "\n"), span[0]
			}
			words = append(words, strings.Trim(token, `"'()`))
		default:
			if command, ok := recognise(words); ok && len(commands) <= maxCommands {
				command.Line, command.Swallowed = line, windowsLoss(text[:span[0]], text[span[0]:], later)
				commands = append(commands, command)
			}
			words = nil
		}
	}
	return commands
}

var windowsTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s:<#.*?#>)|#.*|[\x60^]\n|\|\||&&|[\n;|{}&]` +
		`|(?:"[^"]*"|'[^']*'|\$\{\w+\}|[^\s;|{}&"'])+`)
})

func windowsLoss(before, after string, later func(string) bool) string {
	rest := strings.ToLower(after)
	fallback, _, _ := strings.Cut(after, "\n")
	switch {
	case strings.HasPrefix(after, "||") && !FailsOnPurpose(fallback):
		return "|| hides its failure"
	case !text.ContainsAny(rest, "exit 0", "exit /b 0") &&
		!strings.Contains(strings.ReplaceAll(rest, " ", ""), "lastexitcode=0"):
	case strings.Contains(before, "PSNativeCommandUseErrorActionPreference = $true"):
	case text.ContainsAny(rest, "lastexitcode", "errorlevel", "$?") && actsOnStatus(after, later):
	default:
		return "the script ends with status 0 whatever happened"
	}
	return ""
}
