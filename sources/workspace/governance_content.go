package workspace

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/yamldoc"
)

// parseArtifact gives JSON and YAML as one kind of tree. Any other file counts as empty.
func parseArtifact(name string, data []byte) (*yaml.Node, error) {
	switch {
	case hasExtension(name, ".json"):
		var root jsonNode
		err := decodeJSON(name, data, &root)
		return (*yaml.Node)(&root), err
	case !hasExtension(name, ".yml", ".yaml"):
		return nil, nil
	}
	root, err := yamldoc.Parse(name, data)
	// The parser's own words may quote the file.
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return nil, invalid(name, fault.Line, "not one valid YAML document")
	}
	if root != nil && root.Kind != yaml.MappingNode {
		return nil, invalid(name, root.Line, "expected key: value lines")
	}
	return root, nil
}

// jsonNode keeps the order of keys, which a map would lose.
type jsonNode yaml.Node

// UnmarshalJSONFrom reads any JSON value.
func (n *jsonNode) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '{':
		n.Kind = yaml.MappingNode
	case '[':
		n.Kind = yaml.SequenceNode
	case 'n':
		n.Kind, n.Tag = yaml.ScalarNode, "!!null"
		return nil
	case '0':
		n.Kind, n.Tag, n.Value = yaml.ScalarNode, "!!int", token.String() // what is not whole fails where it is read
		return nil
	default:
		n.Kind, n.Tag, n.Value = yaml.ScalarNode, "!!str", token.String()
		return nil
	}
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		var child jsonNode
		if err := child.UnmarshalJSONFrom(decoder); err != nil {
			return err
		}
		n.Content = append(n.Content, (*yaml.Node)(&child))
	}
	_, err = decoder.ReadToken()
	return err
}

// findCounts keeps the first whole number of each name. A section's own keys come before those nested in it.
func findCounts(node *yaml.Node, counts map[string]int) {
	if node == nil {
		return
	}
	counters := []string{"total", "passed", "failed", "blocked", "warnings", "critical"}
	for key, value := range yamldoc.Pairs(node) {
		_, known := counts[key.Value]
		if known || !slices.Contains(counters, key.Value) {
			continue
		}
		if count, err := strconv.Atoi(value.Value); err == nil && value.ShortTag() == "!!int" {
			counts[key.Value] = count
		}
	}
	for _, child := range node.Content {
		findCounts(child, counts)
	}
}

// checkpoints sorts the five checkpoints of an ACS file into those that it has and those that it lacks.
func checkpoints(root *yaml.Node) (covered, missing []string) {
	listed := yamldoc.Get(root, "checkpoints")
	var names []string
	if listed != nil && listed.Kind == yaml.MappingNode {
		for key := range yamldoc.Pairs(listed) {
			names = append(names, key.Value)
		}
	} else {
		for _, entry := range yamldoc.Items(listed) {
			names = append(names, cmp.Or(yamldoc.Text(entry), firstText(entry, "name", "id", "checkpoint", "type")))
		}
	}
	plain := strings.NewReplacer("-", "_", " ", "_")
	for _, spellings := range [][]string{
		{"input", "prompt"}, {"llm", "model"}, {"state", "memory"},
		{"tool", "tools", "tool_execution"}, {"output", "response"},
	} {
		if slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains(spellings, plain.Replace(strings.ToLower(strings.TrimSpace(name))))
		}) {
			covered = append(covered, spellings[0])
		} else {
			missing = append(missing, spellings[0])
		}
	}
	slices.Sort(covered)
	return covered, missing
}
