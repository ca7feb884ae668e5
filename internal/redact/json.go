package redact

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON is how Doctor writes JSON: map keys sorted, NaN and infinities as null, and every string and key redacted.
// The result ends in a newline. Pass jsontext.WithIndent for a file that people read.
func JSON(v any, layout ...jsontext.Options) ([]byte, error) {
	marshalers, _ := json.GetOption(json.JoinOptions(layout...), json.WithMarshalers)
	marshalers = json.JoinMarshalers(marshalers, json.MarshalToFunc(nullIfNotFinite))
	plain, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true), json.WithMarshalers(marshalers))
	if err != nil {
		return nil, fmt.Errorf("encoding JSON: %w", err)
	}
	// Two keys may differ only in a secret, and so be equal once it is masked.
	sameNames := jsontext.AllowDuplicateNames(true)
	var out bytes.Buffer
	in := jsontext.NewDecoder(bytes.NewBuffer(plain), sameNames)
	encoder := jsontext.NewEncoder(&out, append(layout, sameNames)...)
	names := map[string]member{} // names repeat, so each is looked at once
	var last member
	for {
		token, err := in.ReadToken()
		if errors.Is(err, io.EOF) {
			return InertJSON(out.Bytes()), nil
		}
		if err != nil {
			return nil, fmt.Errorf("redacting JSON: %w", err)
		}
		if token.Kind() == '"' {
			text := token.String()
			if kind, length := in.StackIndex(in.StackDepth()); kind != '{' || length%2 == 0 {
				token = jsontext.String(last.value(text))
			} else {
				last = names[text]
				if last.name == "" {
					last = newMember(text)
					names[text] = last
				}
				token = jsontext.String(last.name)
			}
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, fmt.Errorf("redacting JSON: %w", err)
		}
	}
}

// InertJSON escapes what JSON allows in a string, but a terminal or Azure Pipelines ("##vso[") would act on.
func InertJSON(encoded []byte) []byte {
	isActive := func(r rune) bool { return r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	encoded = bytes.ReplaceAll(encoded, []byte("##"), []byte(`#\u0023`))
	var out []byte
	for i := bytes.IndexFunc(encoded, isActive); i >= 0; i = bytes.IndexFunc(encoded, isActive) {
		r, size := utf8.DecodeRune(encoded[i:])
		out, encoded = fmt.Appendf(out, `%s\u%04x`, encoded[:i], r), encoded[i+size:]
	}
	return append(out, encoded...)
}

// member is a name in an object, redacted.
type member struct {
	name   string
	hinted bool
}

func newMember(name string) member {
	return member{name: String(name), hinted: hasHint(strings.ToLower(name))}
}

// value masks the whole of a value that only its name gives away, as in {"api_key": "..."} or {"api_key": ["..."]}.
func (m member) value(s string) string {
	if m.hinted && HasSecret(m.name+"="+s) {
		return Mask
	}
	return String(s)
}

func nullIfNotFinite(encoder *jsontext.Encoder, f float64) error {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return encoder.WriteToken(jsontext.Null)
	}
	return encoder.WriteToken(jsontext.Float(f))
}
