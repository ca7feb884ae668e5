package html

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// piece is part of a text. It is marked if the other version lacks it.
type piece struct {
	Text   string
	Marked bool
}

// markDifference compares two texts word by word. Beside no text, nothing is marked.
func markDifference(before, after string) (was, now []piece) {
	if before == "" || after == "" {
		return pieces([]string{before}, nil), pieces([]string{after}, nil)
	}
	oldWords, newWords := splitWords(before), splitWords(after)
	var gone, come [][2]int
	for i, d := range lcs.DiffLines(oldWords, newWords) {
		// A space or a comma that two changes happen to share would only chop them up.
		if i > 0 && !strings.ContainsFunc(strings.Join(oldWords[gone[len(gone)-1][1]:d.Start], ""), isWordy) {
			gone[len(gone)-1][1], come[len(come)-1][1] = d.End, d.ReplEnd
			continue
		}
		gone, come = append(gone, [2]int{d.Start, d.End}), append(come, [2]int{d.ReplStart, d.ReplEnd})
	}
	was, now = pieces(oldWords, gone), pieces(newWords, come)
	if 2*unmarkedLength(now) < min(len(before), len(after)) { // in a rewrite, the words in common are chance
		return []piece{{before, true}}, []piece{{after, true}}
	}
	return was, now
}

func unmarkedLength(all []piece) (length int) {
	for _, p := range all {
		if !p.Marked {
			length += len(p.Text)
		}
	}
	return length
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// splitWords gives each other character by itself, as it does those of the scripts that put no space between words.
func splitWords(s string) (words []string) {
	start, inWord := 0, false
	for offset, r := range s {
		joins := isWordy(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		if offset > 0 && (!joins || !inWord) {
			words, start = append(words, s[start:offset]), offset
		}
		inWord = joins
	}
	return append(words, s[start:])
}

// pieces takes the ranges of the words to mark, in order.
func pieces(words []string, marked [][2]int) (all []piece) {
	add := func(words []string, isMarked bool) {
		if part := strings.Join(words, ""); part != "" {
			all = append(all, piece{part, isMarked})
		}
	}
	done := 0
	for _, r := range marked {
		add(words[done:r[0]], false)
		add(words[r[0]:r[1]], true)
		done = r[1]
	}
	add(words[done:], false)
	return all
}
