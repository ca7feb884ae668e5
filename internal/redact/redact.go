// Package redact removes secrets from text before it is shown, stored or sent.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Mask stands in for a secret.
const Mask = "<redacted>"

// A pattern is compiled and run only once a text holds one of its hints, so most text meets no regular expression.
type pattern struct {
	hints []string                // lower case, of two bytes or more
	next  func(after string) bool // a test of what follows a hint, in lower case; may be nil
	expr  string                  // the last group that took part in a match is the secret
	when  func(secret string) bool

	once     sync.Once
	compiled *regexp.Regexp
}

var (
	urlQuery = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(slashes + `(?:` + Mask + `|[^\s"<>?#])*[?#](?:` + Mask + `|[^\s"<>\x60])+`)
	})
	queryValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`=(?:` + Mask + `|[^&#<])+`) })
)

// String masks keys, tokens, passwords, the process's own secrets and the values of URL queries.
func String(s string) string {
	s = maskSecrets(s)
	if isURL(s) && strings.Contains(s, "=") {
		s = urlQuery().ReplaceAllStringFunc(s, maskQuery)
	}
	return s
}

// HasSecret reports whether s holds a key, token or password. A plain URL query is none.
func HasSecret(s string) bool { return maskSecrets(s) != s }

func maskQuery(url string) string {
	// Punctuation that ends the sentence is not part of the last value.
	body := strings.TrimRight(url, `.,;:)'\`)
	start := strings.IndexAny(url, "?#")
	if start >= len(body) {
		return url
	}
	return body[:start] + queryValue().ReplaceAllLiteralString(body[start:], "="+Mask) + url[len(body):]
}

func maskSecrets(s string) string {
	for _, secret := range ownSecrets() {
		s = strings.ReplaceAll(s, secret, Mask)
	}
	for i, hinted := range hintedPatterns(strings.ToLower(s)) {
		if hinted {
			s = patterns[i].mask(s)
		}
	}
	return maskTokens(s)
}

func (p *pattern) mask(s string) string {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.expr) })
	var out masker
	for _, match := range p.compiled.FindAllStringSubmatchIndex(s, -1) {
		for match[len(match)-1] < 0 {
			match = match[:len(match)-2]
		}
		start, end := match[len(match)-2], match[len(match)-1]
		if secret := s[start:end]; !isPlaceholder(secret) && (p.when == nil || p.when(secret)) {
			out.mask(s, start, end)
		}
	}
	return out.finish(s)
}

// masker replaces parts of one text, from left to right. A text with nothing to mask is not copied.
type masker struct {
	out    strings.Builder
	copied int
}

func (m *masker) mask(s string, start, end int) {
	m.out.WriteString(s[m.copied:start])
	m.out.WriteString(Mask)
	m.copied = end
}

func (m *masker) finish(s string) string {
	if m.copied == 0 {
		return s
	}
	return m.out.String() + s[m.copied:]
}
