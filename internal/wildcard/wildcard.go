// Package wildcard matches the patterns of evidence sources and of OpenSSH's allowed signers.
package wildcard

import (
	"regexp"
	"strings"
)

// Compile returns a test for any of the patterns, in which * is any text, slashes included, and ? is one character.
func Compile(patterns []string) func(string) bool {
	if len(patterns) == 0 {
		return func(string) bool { return false }
	}
	expand := strings.NewReplacer(`\\`, `\\`, `\*`, `.*`, `\?`, `.`)
	choices := make([]string, len(patterns))
	for i, pattern := range patterns {
		choices[i] = expand.Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")))
	}
	return regexp.MustCompile(`^(?s:` + strings.Join(choices, "|") + `)$`).MatchString
}
