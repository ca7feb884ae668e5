package results

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/jsonscan"
)

// wordValue is the number in a boolean or a numeric string, or else NaN.
func wordValue(word string) float64 {
	switch {
	case strings.EqualFold(word, "true"):
		return 1
	case strings.EqualFold(word, "false"):
		return 0
	}
	return jsonscan.ParseFloat([]byte(word))
}

// readWord is wordValue for the current value.
func readWord(s *jsonscan.Scanner) float64 {
	switch word := s.Bytes(); string(word) {
	case "true":
		return 1
	case "false":
		return 0
	default:
		return wordValue(string(word))
	}
}

func containsAny(text []byte, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(text, []byte(part)) })
}

func zeroIfNaN(f float64) float64 {
	if math.IsNaN(f) {
		return 0
	}
	return f
}

func count(flags []bool) (set int) {
	for _, flag := range flags {
		if flag {
			set++
		}
	}
	return set
}

// remember fills a cache of names, up to a size that no real file reaches.
func remember[V any](cache map[string]V, name string, value V) {
	if len(cache) < 10_000 {
		cache[name] = value
	}
}

func endsWithAny(s string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(s, ending) })
}

func setNumber(numbers map[string]float64, name string, value float64) {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		numbers[name] = value
	}
}

// readCount reads a whole number, or gives the fallback.
func readCount(s *jsonscan.Scanner, fallback int) int { return asCount(s.Float(), fallback) }

func asCount(number float64, fallback int) int {
	if number >= 0 && number <= math.MaxInt32 {
		return int(number)
	}
	return fallback
}

// readHasError reads an error member, which is a message, an object or null.
func readHasError(s *jsonscan.Scanner) bool {
	switch s.Kind() {
	case jsonscan.Null:
		return false
	case jsonscan.Object, jsonscan.Array:
		return true
	}
	message := s.Bytes()
	return len(message) > 0 && string(message) != "false"
}
