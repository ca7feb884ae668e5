package specs

import (
	"slices"
	"strings"
	"unicode"
)

// word is a run of text with the punctuation and emphasis around it taken off.
type word struct {
	text string
	line int
	ends bool // a sentence ends with it
}

// is reports whether the word is one of these, in any case.
func (w word) is(choices ...string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(w.text, choice) })
}

func (b block) words() []word {
	words := make([]word, 0, 1+strings.Count(b.text, " "))
	line := b.line
	for row := range strings.Lines(b.text) {
		// A link's label and its target are two words.
		for field := range strings.FieldsFuncSeq(strings.ReplaceAll(row, "](", " "), separates) {
			ends := strings.ContainsAny(field[len(field)-1:], ".!?;")
			if bare := unwrap(field); bare != "" {
				words = append(words, word{bare, line, ends})
			} else if ends && len(words) > 0 {
				words[len(words)-1].ends = true
			}
		}
		line++
	}
	return words
}

func separates(r rune) bool {
	if r < unicode.MaxASCII {
		return r <= ' ' || strings.ContainsRune("`\",|", r)
	}
	// Chinese and Japanese put no space between a word and a path.
	return !unicode.IsLetter(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func unwrap(field string) string {
	field = strings.TrimRight(field, ".!?;:*_)]'")
	// Brackets and stars may also start a path: (auth)/page.tsx, [id]/route.ts, **/index.js.
	first, _, isPath := strings.Cut(field, "/")
	if isPath && (strings.Trim(first, "*") == "" || strings.ContainsAny(first, ")]")) {
		return field
	}
	return strings.TrimLeft(field, "([*'")
}

// calls reports whether the text says that words[i] is a noun, as in "the dataset is X" and "X is our agent".
func calls(words []word, i int, noun string) bool {
	const reach = 5
	for _, step := range []int{-1, 1} {
		for j := i + step; j >= 0 && j < len(words) && (j-i)*step <= reach && !words[min(j, j-step)].ends; j += step {
			if words[j].is(noun, noun+"s", noun+"_id") {
				return true
			}
			if !links(words, j) {
				break
			}
		}
	}
	return false
}

// links reports whether words[j] may stand between a name and what it is called.
func links(words []word, j int) bool {
	isName := func(j int) bool { return j >= 0 && j < len(words) && strings.ContainsAny(words[j].text, ".:") }
	places := []string{"is", "are", "lives", "defined", "stored", "kept"}
	switch w := words[j]; {
	case w.is("and", "or"): // in a list of names, and not in "redis:7 and the agent"
		return isName(j-1) && isName(j+1)
	case w.is("in", "at"): // not in "mount the dataset in compose.yml"
		return j > 0 && words[j-1].is(places...)
	}
	return isName(j) || words[j].is(places...) || words[j].is(
		"the", "a", "an", "our", "as", "named", "called", "name", "id", "file", "files", "=", "-",
		"eval", "evaluation", "golden", "current", "currently", "production", "deployed", "foundry",
		"under", "test", "version")
}
