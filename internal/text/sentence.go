package text

import "strings"

// Sentence ends s with a full stop.
func Sentence(s string) string { return strings.TrimRight(s, ". ") + "." }
