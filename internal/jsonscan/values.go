package jsonscan

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Kind is the type of a value.
type Kind = jsontext.Kind

// The kinds that callers tell apart.
const (
	Null   Kind = 'n'
	Number Kind = '0'
	String Kind = '"'
	Object Kind = '{'
	Array  Kind = '['
)

// Kind returns the kind of the current value without consuming it.
func (s *Scanner) Kind() Kind {
	if s.err != nil {
		return Null
	}
	return s.decoder.PeekKind()
}

// Raw reads a value as JSON. The result is valid until the scanner is next used.
func (s *Scanner) Raw() jsontext.Value {
	s.unread = false
	if s.err != nil {
		return nil
	}
	value, err := s.decoder.ReadValue()
	if err != nil {
		s.Fail(err)
	}
	return value
}

// Bytes reads a string, or a number or boolean as it is written. The result is valid until the scanner is next used.
func (s *Scanner) Bytes() []byte {
	switch s.Kind() {
	case String:
		return unquote(s.Raw(), &s.text)
	case Null, Object, Array:
		s.skip()
		return nil
	}
	return s.Raw()
}

func unquote(quoted []byte, scratch *[]byte) []byte {
	if len(quoted) >= len(`""`) && bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	*scratch, _ = jsontext.AppendUnquote((*scratch)[:0], quoted) // it replaces what is not valid Unicode
	return *scratch
}

// Text is Bytes as a string.
func (s *Scanner) Text() string { return string(s.Bytes()) }

// Bool reads a value and reports whether it is true.
func (s *Scanner) Bool() bool { return string(s.Bytes()) == "true" }

// Float reads a number or a numeric string. Anything else, and an infinity, is NaN.
func (s *Scanner) Float() float64 { return ParseFloat(s.Bytes()) }

// ParseFloat is Float for text that has been read.
func ParseFloat(text []byte) float64 {
	if len(text) == 1 && '0' <= text[0] && text[0] <= '9' { // most scores
		return float64(text[0] - '0')
	}
	if len(text) > 0 {
		if f, err := strconv.ParseFloat(string(text), 64); err == nil && !math.IsInf(f, 0) {
			return f
		}
	}
	return math.NaN()
}

// Decode reads a small value into a struct, with floats as Float reads them. A member of the wrong type stops the scan.
func (s *Scanner) Decode(into any) {
	floats := json.UnmarshalFunc(func(value []byte, f *float64) error {
		*f = ParseFloat(bytes.Trim(value, `"`))
		return nil
	})
	err := json.Unmarshal(s.Raw(), into, Lenient(), json.WithUnmarshalers(floats))
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		// The library's own message may quote the value.
		err = fmt.Errorf("%q has an unexpected type", mismatch.JSONPointer.LastToken())
	}
	s.Fail(err)
}
