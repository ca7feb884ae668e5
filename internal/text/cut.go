package text

import (
	"strings"
	"unicode/utf8"
)

// Cut shortens s to at most limit characters. It does not redact, and keeps none of a long s in memory.
func Cut(s string, limit int) string {
	characters, end := 0, 0
	for offset := range s {
		characters++
		if characters == limit {
			end = offset
		} else if characters > limit {
			return s[:end] + "…"
		}
	}
	return s
}

// ExcerptPair is Excerpt for two versions of a text. If they are long and begin alike, it starts both a little before
// the place where they differ.
func ExcerptPair(before, after string, limit int) (string, string) {
	before, after = Line(before), Line(after)
	shared := 0
	for shared < min(len(before), len(after)) && before[shared] == after[shared] {
		shared++
	}
	fits := max(utf8.RuneCountInString(before), utf8.RuneCountInString(after)) <= limit
	if common := []rune(before[:shared]); !fits && before != after && len(common) > limit/2 {
		start := len(string(common[:len(common)-limit/4]))
		if space := strings.IndexByte(before[start:shared], ' '); space >= 0 {
			start += space + 1
		}
		before, after = "…"+before[start:], "…"+after[start:]
	}
	return Cut(before, limit), Cut(after, limit)
}

// Signed is Number with a plus before a rise.
func Signed(change float64) string {
	if change > 0 {
		return "+" + Number(change)
	}
	return Number(change)
}
