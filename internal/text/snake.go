package text

import (
	"strings"
	"unicode"
)

// SnakeCase gives "self_harm" for "Self-Harm", "SelfHarm" and "self harm".
func SnakeCase(name string) string {
	var words strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			words.WriteByte(' ')
		}
		previous = r
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		words.WriteRune(unicode.ToLower(r))
	}
	return strings.Join(strings.Fields(words.String()), "_")
}
