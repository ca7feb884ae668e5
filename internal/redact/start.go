package redact

import (
	"strings"
	"unicode/utf8"
)

// Start is String for a text of which at most some characters will be shown, so that megabytes cost no more than a
// page. It returns more than that many if s has them. The rest must be cut off: it may end in half a secret.
func Start(s string, characters int) string {
	const longestSecret = 16 << 10 // more than the largest RSA key in PEM
	enough := characters*utf8.UTFMax + longestSecret
	for window := 2 * enough; window < len(s); window *= 2 {
		// A token of any length is one word, and may be known only by its end.
		rest := strings.IndexAny(s[window:], " \n")
		if rest < 0 {
			break
		}
		window += rest
		if start := String(s[:window]); len(start) >= enough {
			return start
		}
	}
	return String(s)
}
