package columns

import (
	"bytes"
	"math"
	"strconv"
	"unicode"
)

// Kind is what a cell holds.
type Kind int

// The kinds of cell.
const (
	Empty  Kind = iota // or a word for nothing, such as N/A
	Number             // or a word for pass or fail
	Failed             // a sign that no score could be worked out, such as NaN
	Text
)

const longestNumber = 40

// ReadScore reads a cell as a score: a number, a percentage, a fraction, a boolean, or a word for pass or fail.
func ReadScore(cell []byte) (float64, Kind) {
	if len(cell) > longestNumber {
		return math.NaN(), Text
	}
	if value, ok := number(cell, 0); ok {
		return value, Number
	}
	if share, isPercent := bytes.CutSuffix(cell, []byte("%")); isPercent {
		if value, ok := number(bytes.TrimSpace(share), 0); ok {
			return value / 100, Number
		}
	}
	if points, most, isFraction := bytes.Cut(cell, []byte("/")); isFraction {
		part, isPart := number(points, 0)
		whole, isWhole := number(most, 0)
		if isPart && isWhole && whole > 0 {
			return part / whole, Number
		}
	}
	var buffer [longestNumber]byte
	return readWord(appendLower(buffer[:0], cell))
}

func readWord(word []byte) (float64, Kind) {
	switch string(word) {
	case "true", "pass", "passed", "yes", "y", "ok", "success", "succeeded", "correct", "resolved", "✓", "✔", "✅",
		"✅ pass", "wahr", "vrai", "verdadero", "verdadeiro":
		return 1, Number
	case "false", "fail", "failed", "no", "n", "failure", "incorrect", "wrong", "unresolved", "✗", "✘", "❌",
		"❌ fail", "falsch", "faux", "falso":
		return 0, Number
	case "partial":
		return 0.5, Number
	case "", "-", "–", "—", "n/a", "na", "<na>", "none", "null", "nil", "skip", "skipped":
		return math.NaN(), Empty
	case "nan", "inf", "-inf", "error", "errored", "err", "timeout", "#n/a", "#div/0!", "#value!", "#num!", "#ref!":
		return math.NaN(), Failed
	}
	return math.NaN(), Text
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
	if !ok || value < 0 {
		return math.NaN(), 0
	}
	_, suffix, _ := bytes.Cut(cell, digits)
	return value, unitOf(string(bytes.TrimSpace(suffix)))
}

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
	isNothing := kind == Empty || bytes.EqualFold(cell, []byte("nan")) || string(cell) == "[]" || string(cell) == "{}"
	return !isNothing && value != 0
}

// IsTotal knows the label of a row that sums up the others.
func IsTotal(cell []byte) bool {
	if len(cell) > longestNumber {
		return false
	}
	var buffer [longestNumber]byte
	switch string(appendLower(buffer[:0], bytes.Trim(cell, ":*-_= "))) {
	case "total", "totals", "grand total", "sum", "average", "averages", "avg", "mean", "overall", "summary", "aggregate":
		return true
	}
	return false
}
