package formats

import (
	"github.com/agentops/agentops/internal/jsonscan"
)

// inputFunc reads the JSON value of a row's input as text. The result is valid until the scanner's next read.
type inputFunc func(*jsonscan.Scanner) []byte

// plainInput is a string's text, or any other value as JSON with its keys sorted.
func plainInput(s *jsonscan.Scanner) []byte {
	if kind := s.Kind(); kind != jsonscan.Object && kind != jsonscan.Array {
		return s.Bytes()
	}
	value := s.Raw().Clone()
	if value.Canonicalize(jsonscan.Lenient()) != nil || len(value) <= len("{}") {
		return nil
	}
	return value
}
