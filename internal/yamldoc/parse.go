// Package yamldoc reads YAML with line numbers, and words its errors for the person who typed the file.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// maxNodes bounds a document with its aliases written out, so that walking one is always quick.
const maxNodes = 1_000_000

// Error is a fault at one place of a file.
type Error struct {
	File    string
	Line    int
	Key     string // dotted path; empty for the file as a whole
	Problem string
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", e.File, e.Line)
	}
	if e.Key != "" {
		place += ": " + e.Key
	}
	return place + ": " + e.Problem
}

// Parse returns the root of a one-document file, or nil if it is empty. Aliases and merge keys are already resolved.
func Parse(file string, data []byte) (*yaml.Node, error) {
	// A node takes some 200 bytes, so a file that is plainly too long is not parsed at all.
	if bytes.Count(data, []byte("\n"))+bytes.Count(data, []byte(",")) > maxNodes {
		return nil, &Error{File: file, Problem: fmt.Sprintf("more than the limit of %d lines and commas", maxNodes)}
	}
	loader, err := yaml.NewLoader(bytes.NewReader(data))
	if err != nil {
		return nil, syntaxError(file, data, err)
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(file, data, err)
		}
		if len(document.Content) == 0 || IsNull(document.Content[0]) {
			continue
		}
		if root != nil {
			const problem = "a second YAML document starts here; remove the --- line"
			return nil, &Error{File: file, Line: document.Line, Problem: problem}
		}
		root = document.Content[0]
	}
	if root != nil && resolve(root, map[*yaml.Node]int{}) > maxNodes {
		problem := fmt.Sprintf("more than the limit of %d values, counting what aliases repeat", maxNodes)
		return nil, &Error{File: file, Problem: problem}
	}
	return root, nil
}

func syntaxError(file string, data []byte, err error) error {
	lines := strings.Split(string(data), "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) }); i >= 0 {
		return &Error{File: file, Line: i + 1, Problem: "this line is not UTF-8; save the file as UTF-8"}
	}
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{File: file, Problem: "not valid YAML: " + err.Error()}
	}
	problem, at := "not valid YAML: "+load.Message, load.Mark.Line
	if start := load.ContextMark.Line; start > 0 && start != at {
		problem += fmt.Sprintf(" (%s from line %d)", load.ContextMsg, start)
	}
	// The cause is often on the line before the one at which the parser gives up.
	end := min(at, len(lines))
	return &Error{File: file, Line: at, Problem: problem + "; " + advice(strings.Join(lines[max(0, end-2):end], "\n"))}
}

// advice names the causes that are hard to see in an editor.
func advice(lines string) string {
	switch {
	case strings.Contains(lines, "\t"):
		return "replace tabs with spaces"
	case strings.Contains(lines, "\u00a0"):
		return "replace no-break spaces, which text from a web page has, with plain ones"
	case strings.Contains(lines, "```"):
		return "remove the ``` lines"
	}
	return "check the indentation, quotes and brackets"
}

// resolve replaces aliases by their targets and returns the size of the resulting tree, capped just over maxNodes.
func resolve(node *yaml.Node, anchors map[*yaml.Node]int) int {
	if size, seen := anchors[node]; seen {
		return size
	}
	if node.Anchor != "" {
		anchors[node] = maxNodes + 1 // what an alias inside its own anchor gets
	}
	size := 1
	for i, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			node.Content[i] = child.Alias
		}
		size += resolve(node.Content[i], anchors)
		if size > maxNodes {
			return maxNodes + 1
		}
	}
	if node.Kind == yaml.MappingNode {
		merge(node)
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size
}

// merge writes out "<<" keys. A mapping's own keys win, then the earlier of the merged ones.
func merge(mapping *yaml.Node) {
	merged := Get(mapping, "<<")
	if merged == nil {
		return
	}
	var content []*yaml.Node
	taken := map[string]bool{"<<": true}
	for _, source := range append([]*yaml.Node{mapping}, Items(merged)...) {
		for key, value := range Pairs(source) {
			if !taken[key.Value] {
				taken[key.Value] = true
				content = append(content, key, value)
			}
		}
	}
	mapping.Content = content
}

// IsNull reports whether a value is absent or left empty.
func IsNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// Pairs yields the keys and values of a mapping, and nothing for any other node.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// Get follows keys through mappings, and returns nil if one is missing. Of a repeated key, the last counts.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, wanted := range keys {
		var found *yaml.Node
		for key, value := range Pairs(node) {
			if key.Value == wanted {
				found = value
			}
		}
		node = found
	}
	return node
}

// Items returns the entries of a list. A single value is a list of one.
func Items(node *yaml.Node) []*yaml.Node {
	switch {
	case IsNull(node):
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

// Text returns a scalar as it was typed, and "" for null or any other node.
func Text(node *yaml.Node) string {
	if IsNull(node) || node.Kind != yaml.ScalarNode {
		return ""
	}
	return node.Value
}

// Bool reads the usual spellings of true and false, quoted or not.
func Bool(node *yaml.Node) (value, ok bool) {
	switch normal(Text(node)) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}
