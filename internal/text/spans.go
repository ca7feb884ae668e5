package text

import "strings"

// ReplaceSpans puts a word in the place of each span from start to end, and lineBreak for each line break in it, so
// that what follows keeps its line number.
func ReplaceSpans(s, start, end, word, lineBreak string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(s, start)
		inside, after, closed := strings.Cut(rest, end)
		if !closed {
			return kept.String() + s
		}
		kept.WriteString(before + word + strings.Repeat(lineBreak, strings.Count(inside, "\n")))
		s = after
	}
}
