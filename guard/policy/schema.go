package policy

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/guard/document"
)

// Schema is a JSON Schema in which every keyword is really checked.
type Schema struct {
	Source   document.Value
	resolved *jsonschema.Resolved
}

func newSchema(file string, node *yaml.Node) (*Schema, error) {
	source, err := document.FromYAML(file, node)
	if err != nil {
		return nil, err
	}
	if !source.At("/type").Exists() && !source.At("/const").Exists() && !source.At("/enum").Exists() {
		return nil, errors.New("a schema needs type, const or enum")
	}
	if err := vetReferences(source); err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := schema.UnmarshalJSON(document.Canonical(source)); err != nil {
		return nil, fmt.Errorf("not a JSON Schema: %w", err)
	}
	if err := vet(reflect.ValueOf(&schema)); err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("not a usable JSON Schema: %w", err)
	}
	return &Schema{Source: source, resolved: resolved}, nil
}

// vetReferences refuses what could send the library round in circles until the process dies. A reference may only
// lead to a definition, and a definition holds none.
func vetReferences(source document.Value) error {
	isDefinition := func(section string) bool { return section == "$defs" || section == "definitions" }
	for path, value := range source.All() {
		target, isText := value.AsText()
		if !isText || len(path) == 0 || path[len(path)-1] != "$ref" && path[len(path)-1] != "$dynamicRef" {
			continue
		}
		segments := strings.Split(target, "/")
		isLocal := len(segments) >= 3 && segments[0] == "#" && isDefinition(segments[1])
		if !isLocal || slices.ContainsFunc(path, isDefinition) {
			return errors.New("$ref must lead to #/$defs/NAME, and cannot be inside $defs: " +
				"a schema cannot be remote or refer to itself")
		}
	}
	return nil
}

// vet refuses, at any depth, what the library would pass over in silence: a misspelt bound must not allow everything.
func vet(v reflect.Value) error {
	var faults []error
	switch inner := v.Interface().(type) {
	case []*jsonschema.Schema, map[string]*jsonschema.Schema:
		for _, child := range v.Seq2() {
			faults = append(faults, vet(child))
		}
	case *jsonschema.Schema:
		if inner == nil {
			return nil
		}
		faults = append(faults, vetKeywords(inner))
		for _, field := range v.Elem().Fields() {
			faults = append(faults, vet(field))
		}
	}
	return errors.Join(faults...)
}

func vetKeywords(schema *jsonschema.Schema) error {
	if len(schema.Extra) > 0 {
		return fmt.Errorf("unknown schema keyword %q", slices.Sorted(maps.Keys(schema.Extra))[0])
	}
	if schema.Format != "" {
		return errors.New("format is only a remark and is never checked; use pattern")
	}
	types := strings.Fields("null boolean integer number string array object")
	for _, name := range append([]string{schema.Type}, schema.Types...) {
		if name != "" && !slices.Contains(types, name) {
			return fmt.Errorf("type %q is not one of %s", name, strings.Join(types, ", "))
		}
	}
	return nil
}

// Check returns why a value does not fit, or nil.
func (s *Schema) Check(value document.Value) error {
	var plain any // the library wants float64
	if err := json.Unmarshal(document.Canonical(value), &plain); err != nil {
		return err
	}
	if err := s.resolved.Validate(plain); err != nil {
		// The library spells 200 as 200/1 or as 200.000000.
		plainly := strings.NewReplacer("validating root: ", "", "validating /properties", "",
			"<invalid reflect.Value>", "null", "/1 is ", " is ", ".000000", "")
		return errors.New(plainly.Replace(err.Error()))
	}
	return nil
}
