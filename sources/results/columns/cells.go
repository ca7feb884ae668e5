package columns

import (
	"bytes"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// Kind is what a cell holds.
type Kind int

// The kinds of cell.
const (
	Empty   Kind = iota // or a word for nothing, such as N/A
	Number              // or a percentage or a fraction
	Flag                // true or false, which may be of something good or bad
	Verdict             // a word for pass or fail, so that higher is better whatever the column is called
	Failed              // a sign that no score could be worked out, such as NaN
	Text
)

const longestNumber = 40

// ReadScore reads a cell as a score: a number, a percentage, a fraction, a boolean, or a word for pass or fail.
func ReadScore(cell []byte) (float64, Kind) {
	if value, ok := readRatio(cell); ok {
		return value, Number
	}
	var buffer [longestNumber]byte
	start := appendLower(buffer[:0], cell[:min(len(cell), longestNumber)])
	if value, kind := readWord(start); kind != Text {
		return value, kind
	}
	return readVerdict(start)
}

func readRatio(cell []byte) (float64, bool) {
	if len(cell) > longestNumber {
		return 0, false
	}
	if share, isPercent := bytes.CutSuffix(cell, []byte("%")); isPercent {
		value, ok := number(bytes.TrimSpace(share), 0)
		return value / 100, ok
	}
	if points, most, isFraction := bytes.Cut(cell, []byte("/")); isFraction {
		part, isPart := number(bytes.TrimSpace(points), 0)
		whole, isWhole := number(bytes.TrimSpace(most), 0)
		return part / whole, isPart && isWhole && whole > 0
	}
	return number(cell, 0)
}

func readWord(word []byte) (float64, Kind) {
	switch string(word) {
	case "true", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro":
		return 1, Flag
	case "false", "no", "n", "falsch", "faux", "falso":
		return 0, Flag
	case "ok", "success", "succeeded", "resolved", "match", "relevant", "✓", "✔", "✔️", "✅":
		return 1, Verdict
	case "failure", "wrong", "unresolved", "mismatch", "irrelevant", "non_relevant", "not_relevant", "hallucinated",
		"✗", "✘", "❌":
		return 0, Verdict
	case "partially_correct", "partially correct", "partly_relevant":
		return 0.5, Verdict
	case "", "-", "–", "—", "n/a", "na", "<na>", "none", "null", "nil", "skip", "skipped":
		return math.NaN(), Empty
	case "nan", "inf", "-inf", "error", "errored", "err", "timeout", "#n/a", "#div/0!", "#value!", "#num!", "#ref!":
		return math.NaN(), Failed
	}
	return math.NaN(), Text
}

// readVerdict allows for a sign before the word and a remark after it, as in "❌ FAIL: no link".
func readVerdict(cell []byte) (float64, Kind) {
	cell = bytes.TrimLeftFunc(cell, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	rest := bytes.TrimLeftFunc(cell, unicode.IsLetter)
	next, _ := utf8.DecodeRune(bytes.TrimSpace(rest))
	isPhrase := unicode.IsLetter(next) || unicode.IsDigit(next) || bytes.IndexAny(rest, "_-@/") == 0
	if isPhrase {
		return math.NaN(), Text
	}
	switch string(cell[:len(cell)-len(rest)]) {
	case "pass", "passed", "correct":
		return 1, Verdict
	case "fail", "failed", "incorrect":
		return 0, Verdict
	case "partial":
		return 0.5, Verdict
	}
	return math.NaN(), Text
}

// IsBlank knows an empty cell, also as Python and pandas write one.
func IsBlank(cell []byte) bool {
	switch string(cell) {
	case "", "None", "nan", "NaN", "null", "<NA>", "[]", "{}":
		return true
	}
	return false
}

func appendLower(to, word []byte) []byte {
	for _, c := range word {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		to = append(to, c)
	}
	return to
}

// ReadAmount reads tokens, money or time, with any sign or unit around the number. The unit is in seconds, and 0 unless
// it is one of time. Thousands is the mark, if any, that makes "1,234" or "1.234" a whole number. No amount is NaN.
func ReadAmount(cell []byte, thousands byte) (value, unit float64) {
	if len(cell) > longestNumber {
		return math.NaN(), 0
	}
	digits := bytes.TrimFunc(cell, func(r rune) bool { return !unicode.IsDigit(r) && r != '.' && r != '-' })
	value, ok := number(digits, thousands)
	if !ok { // "1 234", or the Swiss "1'234"
		value, ok = number(bytes.Join(bytes.FieldsFunc(digits, partsThousands), nil), thousands)
	}
	if !ok || value < 0 {
		return math.NaN(), 0
	}
	_, suffix, _ := bytes.Cut(cell, digits)
	return value, unitOf(string(bytes.TrimSpace(suffix)))
}

func partsThousands(r rune) bool { return unicode.IsSpace(r) || r == '\'' || r == '’' }

// number reads digits with a decimal point or comma, and with separators of thousands.
func number(text []byte, thousands byte) (float64, bool) {
	if len(text) == 0 || !isNumberStart(text[0]) {
		return 0, false
	}
	var buffer [longestNumber]byte
	decimal := decimalMark(text, thousands)
	plain := buffer[:0]
	for i, c := range text {
		switch {
		case i == decimal:
			plain = append(plain, '.')
		case c != ',' && c != '.':
			plain = append(plain, c)
		case !startsWithGroup(text[i+1:]): // as in a version or a date
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(string(plain), 64)
	return value, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}

func isNumberStart(c byte) bool {
	return '0' <= c && c <= '9' || c == '-' || c == '+' || c == '.' || c == ','
}

// decimalMark returns the position of the point or comma that starts the fraction, or -1.
func decimalMark(text []byte, thousands byte) int {
	last := bytes.LastIndexAny(text, ".,")
	if last < 0 {
		return -1
	}
	isRepeated := bytes.IndexByte(text, text[last]) < last
	isThousands := text[last] == thousands && text[0] != '0' && last <= 3 && startsWithGroup(text[last+1:])
	if isRepeated || isThousands {
		return -1
	}
	return last
}

// startsWithGroup reports whether text starts with exactly three digits.
func startsWithGroup(text []byte) bool {
	return len(text)-len(bytes.TrimLeft(text, "0123456789")) == 3
}

// IsError reports whether a cell of an error column tells of one.
func IsError(cell []byte) bool {
	value, kind := ReadScore(cell)
	switch kind {
	case Number, Flag:
		return value != 0
	case Verdict:
		return value < 1
	}
	return kind != Empty && !IsBlank(cell)
}

// IsTotal knows the label of a row that sums up the others.
func IsTotal(cell []byte) bool {
	if len(cell) > longestNumber {
		return false
	}
	var buffer [longestNumber]byte
	switch string(appendLower(buffer[:0], bytes.Trim(cell, ":*-_= "))) {
	case "total", "totals", "grand total", "sum", "average", "averages", "avg", "mean", "overall", "summary",
		"aggregate":
		return true
	}
	return false
}
