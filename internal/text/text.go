// Package text has the small pieces of wording that many messages share.
package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agext/levenshtein"

	"github.com/agentops/agentops/internal/redact"
)

// Line makes untrusted text safe for one line of a terminal or a CI log: Inert, and with no secrets.
func Line(s string) string { return Inert(redact.String(s)) }

// Inert removes line breaks, escape sequences, direction overrides and pipeline commands.
func Inert(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
	// Azure Pipelines and GitHub act on "##vso[" and "##[" anywhere in a line; GitHub on "::" only at its start.
	for rest := s; strings.Contains(rest, "##"); {
		_, rest, _ = strings.Cut(rest, "##")
		command := strings.ToLower(strings.TrimLeft(rest, "#"))
		if strings.HasPrefix(command, "vso[") || strings.HasPrefix(command, "[") {
			s = strings.ReplaceAll(s, "#", "# ")
			break
		}
	}
	if strings.HasPrefix(strings.TrimSpace(s), "::") {
		s = strings.Replace(s, "::", ": :", 1)
	}
	return s
}

// Excerpt is Line, cut to at most limit characters. Secrets go first, since half of one is no longer recognised.
func Excerpt(s string, limit int) string { return Cut(Inert(redact.Start(s, limit)), limit) }

// Wrap breaks words into lines of a width. The first line starts where the indent of the others ends.
func Wrap(words, indent string, width int) string {
	var out strings.Builder
	column := len(indent)
	for i, word := range strings.Fields(words) {
		length := utf8.RuneCountInString(word)
		switch {
		case i == 0:
		case column+1+length > width && !strings.HasPrefix(word, "::"): // at the start of a line, "::" is a command
			out.WriteString("\n" + indent)
			column = len(indent)
		default:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += length
	}
	return out.String()
}

// Count gives "1 run" or "2 runs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List gives "a", "a and b" or "a, b and c". Past five items it counts the rest.
func List(items []string) string {
	const most = 5
	switch n := len(items); {
	case n <= 1:
		return strings.Join(items, "")
	case n > most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), n-most)
	default:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
}

// Number shows a measurement with at most three decimals, or with two digits if it is as small as a price can be.
func Number(f float64) string {
	if size := math.Abs(f); size >= 1e-8 && size < 0.01 {
		shift := math.Pow10(1 - int(math.Floor(math.Log10(size))))
		return strconv.FormatFloat(math.Round(f*shift)/shift, 'f', -1, 64)
	}
	if math.Abs(f) >= 1e12 {
		return strconv.FormatFloat(f, 'g', 4, 64)
	}
	return strconv.FormatFloat(math.Round(f*1000)/1000+0, 'f', -1, 64)
}

// Percent shows a ratio with at most one decimal.
func Percent(ratio float64) string { return Number(math.Round(ratio*1000)/10) + "%" }

// Nearest returns the known word that is the fewest edits from a mistyped one.
func Nearest(word string, known []string) string {
	const longest = 200 // bounds the work for a word that is no typo
	word = strings.ToLower(word[:min(len(word), longest)])
	nearest, fewest := "", math.MaxInt
	for _, candidate := range known {
		if edits := levenshtein.Distance(word, strings.ToLower(candidate), nil); edits < fewest {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}
