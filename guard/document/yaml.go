package document

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/yamldoc"
)

// FromYAML converts a node of a file. Dates stay text, and a number must be spelt as in JSON, since 010 is eight to
// some readers of YAML and ten to others. A node that was never set gives the missing value.
func FromYAML(file string, node *yaml.Node) (Value, error) {
	if node == nil || node.Kind == 0 {
		return Value{}, nil
	}
	room := converter(maxYAML)
	tree, fault := room.convert(node, 0)
	if fault != nil {
		fault.File = file
		return Value{}, fault
	}
	return Of(tree), nil
}

// maxYAML bounds a document's text with its aliases written out.
const maxYAML = 1 << 20

// converter is the room that is left.
type converter int

func (room *converter) convert(node *yaml.Node, depth int) (tree any, fault *yamldoc.Error) {
	*room -= converter(len(node.Value))
	switch {
	case *room < 0:
		problem := fmt.Sprintf("larger than the limit of %d MiB, counting what aliases repeat", maxYAML>>20)
		return nil, &yamldoc.Error{Line: node.Line, Problem: problem}
	case depth > maxDepth:
		return nil, &yamldoc.Error{Line: node.Line, Problem: errTooDeep.Error()}
	case node.Kind == yaml.MappingNode:
		members := map[string]any{}
		for key, value := range yamldoc.Pairs(node) {
			if _, repeated := members[key.Value]; repeated || key.Kind != yaml.ScalarNode {
				const problem = "a key must be plain text and appear once"
				return nil, &yamldoc.Error{Line: key.Line, Key: key.Value, Problem: problem}
			}
			*room -= converter(len(key.Value))
			members[key.Value], fault = room.convert(value, depth+1)
			if fault != nil {
				return nil, fault
			}
		}
		return members, nil
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i], fault = room.convert(item, depth+1)
			if fault != nil {
				return nil, fault
			}
		}
		return items, nil
	}
	return scalar(node)
}

func scalar(node *yaml.Node) (any, *yamldoc.Error) {
	switch node.ShortTag() {
	case "!!null":
		return nil, nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true"), nil
	case "!!int", "!!float":
		if digits := jsontext.Value(node.Value); digits.IsValid() && digits.Kind() == '0' {
			return digits, nil
		}
		problem := node.Value + " is not a plain decimal number; quote it if it is text"
		return nil, &yamldoc.Error{Line: node.Line, Problem: problem}
	}
	return node.Value, nil
}
