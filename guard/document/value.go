// Package document is JSON as guard sees it: values that compare and hash by their canonical form (RFC 8785),
// pointers into them, patches and differences.
package document

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is how deeply a candidate, a policy or a target may nest.
const maxDepth = 100

var errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)

// Value is an immutable JSON value. The zero Value is "missing", which differs from null. It is kept as canonical text,
// which takes a tenth of the memory of a tree and is what gets compared, hashed and stored.
type Value struct {
	text  jsontext.Value
	index *index // nil unless it is an object or a list
}

// index finds the children of a value. It is built when a pointer first leads through that.
type index struct {
	once     sync.Once
	children map[string]Value
}

func wrap(canonical jsontext.Value) Value {
	if kind := canonical.Kind(); kind == '{' || kind == '[' {
		return Value{text: canonical, index: new(index)}
	}
	return Value{text: canonical}
}

// Parse reads JSON. It refuses repeated keys.
func Parse(data []byte) (v Value, err error) {
	for in := jsontext.NewDecoder(bytes.NewBuffer(data)); in.InputOffset() == 0 || in.StackDepth() > 0; {
		if _, err := in.ReadToken(); err != nil {
			return v, err
		}
		if in.StackDepth() > maxDepth {
			return v, errTooDeep
		}
	}
	err = v.UnmarshalJSON(data)
	return v, err
}

// canonicalize keeps the digits of integers, since distinct ones above 2^53 are one float64.
func canonicalize(text *jsontext.Value) error {
	return text.Canonicalize(jsontext.CanonicalizeRawInts(false))
}

// Canonical encodes one of guard's own types, all of which can be encoded.
func Canonical(v any) jsontext.Value {
	if value, ok := v.(Value); ok && value.Exists() {
		return slices.Clip(value.text)
	}
	data, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	encoded := jsontext.Value(data)
	if err == nil {
		err = canonicalize(&encoded)
	}
	if err != nil {
		panic(fmt.Sprintf("encoding %T: %v", v, err))
	}
	return encoded
}

// Of returns the Value that a string or one of guard's own types encodes to.
func Of(v any) Value { return wrap(Canonical(v)) }

// Hash is the SHA-256 of a value's canonical JSON.
func Hash(v any) string { return HashBytes(Canonical(v)) }

// HashBytes is the SHA-256 of data.
func HashBytes(data []byte) string { return FormatHash(sha256.Sum256(data)) }

// FormatHash spells a SHA-256 sum as guard does everywhere.
func FormatHash(sum [sha256.Size]byte) string { return "sha256:" + hex.EncodeToString(sum[:]) }

// ParseHash undoes FormatHash. The prefix may be left out.
func ParseHash(s string) (sum [sha256.Size]byte, ok bool) {
	decoded, err := hex.DecodeString(strings.TrimPrefix(s, "sha256:"))
	copy(sum[:], decoded)
	return sum, err == nil && len(decoded) == len(sum)
}

// Exists is false for what a pointer did not find.
func (v Value) Exists() bool { return v.text != nil }

// Equal compares two values, either of which may be missing.
func (v Value) Equal(other Value) bool { return bytes.Equal(v.text, other.text) }

func (v Value) isObject() bool { return v.text.Kind() == '{' }

func (v Value) isList() bool { return v.text.Kind() == '[' }

// AsText returns a string's text, and false for any other value.
func (v Value) AsText() (string, bool) {
	if v.text.Kind() != '"' {
		return "", false
	}
	unquoted, err := jsontext.AppendUnquote(nil, v.text)
	return string(unquoted), err == nil
}

// Members returns an object's members, and nil for any other value.
func (v Value) Members() map[string]Value {
	if !v.isObject() {
		return nil
	}
	return maps.Collect(v.children())
}

// String is the canonical JSON, or "nothing".
func (v Value) String() string {
	if !v.Exists() {
		return "nothing"
	}
	return string(v.text)
}

// MarshalJSON writes a missing value as null.
func (v Value) MarshalJSON() ([]byte, error) { return v.text.MarshalJSON() }

// UnmarshalJSON has no limit of its own on depth: a patched document may be deeper than the target or the patch.
func (v *Value) UnmarshalJSON(data []byte) error {
	text := jsontext.Value(data).Clone()
	err := canonicalize(&text)
	if err == nil {
		*v = wrap(text)
	}
	return err
}
