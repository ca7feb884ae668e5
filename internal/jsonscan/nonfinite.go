package jsonscan

import (
	"bytes"
)

// NaN is the string that stands in for a number that is not finite. Null would not do: it means that there is no score.
const NaN = "NaN"

const longestWord = len("-Infinity")

// nonFinite replaces NaN, Infinity and -Infinity outside strings.
type nonFinite struct {
	inString bool
}

// filter copies as much as it can, and says how much it wrote and read.
func (f *nonFinite) filter(dst, src []byte, atEOF bool) (nDst, nSrc int) {
	const replacement = `"` + NaN + `"`
	end := len(src)
	if !atEOF {
		end -= longestWord // a word may go on in the next chunk
	}
	for nSrc < end {
		room := len(dst) - nDst - longestWord
		if room < len(`\"`) {
			break
		}
		plain, word := nextWord(src[nSrc:])
		if limit := min(end-nSrc, room); plain >= limit {
			plain, word = limit, 0
			if endsInEscape(src[nSrc:nSrc+plain]) && nSrc+plain < len(src) {
				plain++ // an escape stays in one piece
			}
		}
		f.pass(src[nSrc : nSrc+plain])
		if f.inString {
			plain, word = plain+word, 0
		}
		nDst += copy(dst[nDst:], src[nSrc:nSrc+plain])
		nSrc += plain + word
		if word > 0 {
			nDst += copy(dst[nDst:], replacement)
		}
	}
	return nDst, nSrc
}

// nextWord returns the position and length of the first word, or len(text) and 0.
func nextWord(text []byte) (start, length int) {
	start = len(text)
	if i := bytes.Index(text, []byte("NaN")); i >= 0 {
		start, length = i, len("NaN")
	}
	if i := bytes.Index(text[:start], []byte("Infinity")); i > 0 && text[i-1] == '-' {
		return i - 1, len("-Infinity")
	} else if i >= 0 {
		return i, len("Infinity")
	}
	return start, length
}

// pass tracks strings by counting quotes, which is many times faster than looking at each byte.
func (f *nonFinite) pass(text []byte) {
	if bytes.IndexByte(text, '\n') >= 0 { // no string holds a line break
		f.inString, text = false, text[bytes.LastIndexByte(text, '\n'):]
	}
	quotes := bytes.Count(text, []byte(`"`))
	for {
		i := bytes.Index(text, []byte(`\"`))
		if i < 0 {
			break
		}
		if endsInEscape(text[:i+1]) {
			quotes--
		}
		text = text[i+2:]
	}
	f.inString = f.inString != (quotes%2 == 1)
}

func endsInEscape(text []byte) bool { return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1 }
