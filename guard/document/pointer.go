package document

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/internal/text"
)

// Pointer is a JSON Pointer (RFC 6901).
type Pointer = jsontext.Pointer

// PointerTo joins the segments of a path.
func PointerTo(segments []string) Pointer {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString(string(Pointer("").AppendToken(segment)))
	}
	return Pointer(path.String())
}

// List names some paths in a message.
func List(paths []Pointer) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = string(path)
	}
	return text.List(names)
}

// Under reports whether path is at or below one of the parents.
func Under(path Pointer, parents []Pointer) bool {
	return slices.ContainsFunc(parents, func(parent Pointer) bool { return parent.Contains(path) })
}

// Overlaps reports whether path is at, above or below one of the others.
func Overlaps(path Pointer, others []Pointer) bool {
	return Under(path, others) || slices.ContainsFunc(others, path.Contains)
}

// At returns what a pointer finds.
func (v Value) At(path Pointer) Value {
	for segment := range path.Tokens() {
		v = v.child(segment)
	}
	return v
}

// InList reports whether the way to a path leads through a list.
func (v Value) InList(path Pointer) bool {
	for segment := range path.Tokens() {
		if v.isList() {
			return true
		}
		v = v.child(segment)
	}
	return false
}

func (v Value) child(segment string) Value { return v.indexed()[segment] }

func (v Value) indexed() map[string]Value {
	if v.index == nil {
		return nil
	}
	v.index.once.Do(func() { v.index.children = maps.Collect(v.children()) })
	return v.index.children
}

// children yields an object's members or a list's elements, in order. They share its text.
func (v Value) children() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.index == nil {
			return
		}
		in := jsontext.NewDecoder(bytes.NewBuffer(v.text), jsontext.AllowDuplicateNames(true))
		_, _ = in.ReadToken() // the text is known to be valid
		for i := 0; in.InputOffset() < int64(len(v.text)-1); i++ {
			segment := strconv.Itoa(i)
			if v.isObject() {
				name, _ := in.ReadToken()
				segment = name.String()
			}
			child, err := in.ReadValue()
			if end := int(in.InputOffset()); err != nil || !yield(segment, wrap(v.text[end-len(child):end])) {
				return
			}
		}
	}
}

// position reads a place in a list. Each has one spelling, so that 01 cannot get past a rule about 1.
func position(segment string) (int, bool) {
	i, err := strconv.Atoi(segment)
	return i, err == nil && i >= 0 && strconv.Itoa(i) == segment
}

// All yields a value and everything inside it, with the segments that lead there. The slice is reused.
func (v Value) All() iter.Seq2[[]string, Value] {
	return func(yield func([]string, Value) bool) { v.walk(make([]string, 0, 16), yield) }
}

func (v Value) walk(path []string, yield func([]string, Value) bool) bool {
	if !yield(path, v) {
		return false
	}
	for segment, child := range v.children() {
		if !child.walk(append(path, segment), yield) {
			return false
		}
	}
	return true
}
