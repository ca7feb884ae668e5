// Package markdown writes GitHub-flavoured Markdown in which users' text stays text.
package markdown

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
)

// Inline is Markdown that is safe in a paragraph, a heading, a list item or a table cell.
type Inline string

// Format fills in a format that is Markdown. An argument that is not an Inline or an int is treated as Text.
func Format(format string, args ...any) Inline {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case Inline, int:
			safe[i] = arg
		default:
			safe[i] = Text(fmt.Sprint(arg))
		}
	}
	return Inline(fmt.Sprintf(format, safe...))
}

// Text is s on one line, redacted, with no markup, link or mention.
func Text(s string) Inline {
	words := strings.Fields(text.Line(s))
	for i, word := range words {
		if !isLive(word) {
			words[i] = escape(word, i == 0)
			continue
		}
		// A code span disarms an address and keeps it fit to copy.
		body := strings.TrimRight(word, ".,;:)")
		words[i] = code(body) + word[len(body):]
	}
	return Inline(strings.Join(words, " "))
}

// Code is s as a code span.
func Code(s string) Inline { return Inline(code(strings.TrimSpace(text.Line(s)))) }

// Codes is a list of code spans.
func Codes(names []string) Inline {
	spans := make([]string, len(names))
	for i, name := range names {
		spans[i] = string(Code(name))
	}
	return Inline(strings.Join(spans, ", "))
}

// Link is a label that leads to an http or https address. With any other address it is the label alone.
func Link(label, address string) Inline {
	lower := strings.ToLower(address)
	if !strings.HasPrefix(lower, "https://") && !strings.HasPrefix(lower, "http://") {
		return Text(label)
	}
	var target strings.Builder
	for _, b := range []byte(text.Line(address)) {
		if b <= ' ' || strings.IndexByte("<>()[]|\\`\"", b) >= 0 {
			fmt.Fprintf(&target, "%%%02X", b)
		} else {
			target.WriteByte(b)
		}
	}
	return Inline("[" + strings.ReplaceAll(escape(text.Line(label), false), "]", `\]`) + "](" + target.String() + ")")
}

// isLive reports whether GitHub would make a link, a mention or an issue reference of a word, or hide it as a tag.
func isLive(word string) bool {
	if !strings.ContainsFunc(word, isWordPart) { // such as the ## of a heading in an answer
		return false
	}
	return strings.ContainsAny(word, "@#") || strings.Contains(word, "://") ||
		strings.Contains(strings.ToLower(word), "www.") || strings.Contains(word, redact.Mask)
}

func code(s string) string {
	// Renderers disagree on where a span with these ends, above all in a table.
	bare := strings.ReplaceAll(s, redact.Mask, "")
	if s == "" || strings.ContainsAny(bare, "`|<") || strings.Contains(s, "](") {
		return escape(s, true)
	}
	return "`" + s + "`"
}

// escape leaves alone what cannot be markup, such as the underscore in a_b, since the source is read too.
func escape(s string, startsLine bool) string {
	var out strings.Builder
	opener := -1
	if startsLine {
		opener = blockOpener(s)
	}
	previous := ' '
	for i, r := range s {
		next, _ := utf8.DecodeRuneInString(s[i+utf8.RuneLen(r):])
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '@', r == '#': // GitHub ignores a backslash before these, but not a zero-width space after them
			out.WriteString(`\` + string(r) + "&#8203;")
		case i == opener, strings.ContainsRune("\\`*[|~&$", r),
			r == '_' && (!isWordPart(previous) || !isWordPart(next)),
			r == '(' && previous == ']',
			r == ':' && next == '/',
			r == '.' && strings.EqualFold(s[max(0, i-3):i], "www"):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}

// blockOpener finds the character that would start a quote, a list or a rule at the start of a line, or -1.
func blockOpener(s string) int {
	word, _, _ := strings.Cut(s, " ")
	switch number := strings.TrimLeft(word, "0123456789"); {
	case strings.HasPrefix(word, ">"), word != "" && strings.Trim(word, "-+=") == "":
		return 0
	case number != word && (number == "." || number == ")"):
		return len(word) - 1
	}
	return -1
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
