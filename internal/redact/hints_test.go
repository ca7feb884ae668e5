package redact

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A hint that misses a match would let a secret through.
func TestNameHintsMissNoMatch(t *testing.T) {
	parts := [][]string{
		{"", " ", "x_", "?", "&", `{"name": "`, "key: ", `\"key\":\"a.`, "user=me, ", "client", "db", "master", "root"},
		{"", "", "", "_", "-"},
		slices.Concat(strings.Split(keyOwner, "|"), make([]string, 9)),
		{"", "", "_", "-", " "},
		strings.Fields("key Key secret pass passwd PASSWORD passphrase pwd pw auth token sig code key-file-pass"),
		{"", "", `"`, `\"`, "'", "**", `"]`, " \t"},
		{"=", ": ", " => ", "%3D", ":\n  ", `, "value": `, "\n  value: ", `,\n\"value\":`},
		{"x7Gq2LmZ9v", `"x7Gq2LmZ9v"`},
	}
	for i := range patterns {
		p := &patterns[i]
		if !slices.Contains(p.hints, "api_key") && !slices.Contains(p.hints, "api key") {
			continue
		}
		expr, random, matches := regexp.MustCompile(p.expr), rand.New(rand.NewPCG(1, 2)), 0
		for range 10_000 {
			var text strings.Builder
			for _, choices := range parts {
				text.WriteString(choices[random.IntN(len(choices))])
			}
			if !expr.MatchString(text.String()) {
				continue
			}
			matches++
			if !hintedPatterns(strings.ToLower(text.String()))[i] {
				t.Fatalf("pattern %d has no hint in %q", i, text.String())
			}
		}
		if matches == 0 {
			t.Errorf("no text matched pattern %d", i)
		}
	}
}

func TestPlainJSONMeetsNoPattern(t *testing.T) {
	const text = `{"code": 200, "key": "a", "name": "b", "value": 1, "passed": true, "author": "c", "total_tokens": 9}`
	if hinted := hintedPatterns(text); slices.Contains(hinted[:], true) {
		t.Errorf("these would run: %v", hinted)
	}
}
