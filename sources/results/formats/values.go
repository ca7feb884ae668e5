package formats

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"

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

// firstTime parses the first text that is ISO 8601 (UTC if it has no zone) or seconds since 1970.
func firstTime(texts ...string) time.Time {
	layouts := []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
		time.DateOnly,
	}
	for _, text := range texts {
		text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
		if text == "" {
			continue
		}
		for _, layout := range layouts {
			if when, err := time.Parse(layout, text); err == nil {
				return when.UTC()
			}
		}
		const year5000 = 1e11
		seconds := wordValue(text)
		if seconds > year5000 {
			seconds /= 1000 // JavaScript counts milliseconds
		}
		if seconds > 0 && seconds < year5000 {
			return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
		}
	}
	return time.Time{}
}
