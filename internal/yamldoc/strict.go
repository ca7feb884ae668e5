package yamldoc

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/text"
)

// Lines maps the dotted path of each key that a file sets, such as "waivers[0].rule", to its line.
type Lines map[string]int

// Decode fills a struct that already holds its defaults; an empty or null value keeps the default. It refuses unknown
// and repeated keys, and reports every fault with file, line and key.
//
// A field's key is its `yaml` tag; ",inline" embeds a struct. These tags add checks:
//
//	min:"1"  above:"0"  max:"1"  oneof:"low medium high" (any case)  required:"true"
//
// Quoted numbers and words such as yes and off are taken for what they say, and one value for a list of one.
// Durations and encoding.TextUnmarshaler types are parsed from text; yaml.Node and `any` fields take anything.
func Decode(file string, data []byte, into any) (Lines, error) {
	root, err := Parse(file, data)
	if err != nil {
		return nil, err
	}
	return DecodeNode(file, root, into)
}

// DecodeNode is Decode for a node from Parse.
func DecodeNode(file string, node *yaml.Node, into any) (Lines, error) {
	return (&decoder{file: file}).document(node, into)
}

// DecodeKnown is DecodeNode for another tool's file, which may have any other keys.
func DecodeKnown(file string, node *yaml.Node, into any) (Lines, error) {
	return (&decoder{file: file, lenient: true}).document(node, into)
}

func (d *decoder) document(node *yaml.Node, into any) (Lines, error) {
	d.lines, d.root = Lines{}, reflect.ValueOf(into).Elem()
	if IsNull(node) {
		node = &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	}
	d.value(node, d.root, "", "")
	return d.lines, errors.Join(d.faults...)
}

type decoder struct {
	file    string
	lenient bool
	root    reflect.Value
	lines   Lines
	faults  []error
}

func (d *decoder) fail(node *yaml.Node, path, format string, args ...any) {
	const mostFaults = 20
	if len(d.faults) < mostFaults {
		problem := fmt.Sprintf(format, args...)
		d.faults = append(d.faults, &Error{File: d.file, Line: node.Line, Key: path, Problem: problem})
	}
}

func (d *decoder) value(node *yaml.Node, into reflect.Value, path string, tag reflect.StructTag) {
	if IsNull(node) {
		return
	}
	_, fromText := reflect.TypeAssert[encoding.TextUnmarshaler](into.Addr())
	switch kind := into.Kind(); {
	case into.Type() == reflect.TypeFor[yaml.Node]():
		into.Set(reflect.ValueOf(*node))
	case kind == reflect.Interface:
		if err := node.Decode(into.Addr().Interface()); err != nil {
			d.fail(node, path, "%v", err)
		}
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(node, into.Elem(), path, tag)
	case kind == reflect.Slice && !fromText:
		d.list(node, into, path, tag)
	case (kind == reflect.Struct || kind == reflect.Map) && !fromText:
		d.mapping(node, into, path)
	case node.Kind != yaml.ScalarNode:
		d.fail(node, path, "expected a single value, not a list or a section")
	default:
		if err := setScalar(node, into, tag); err != nil {
			d.fail(node, path, "%v", err)
		}
	}
}

func (d *decoder) list(node *yaml.Node, into reflect.Value, path string, tag reflect.StructTag) {
	// Taken for one entry, "a, b" would quietly match nothing.
	if !d.lenient && strings.Contains(Text(node), ",") {
		d.fail(node, path, "expected a list; put it in brackets, as in [a, b]")
		return
	}
	items := slices.DeleteFunc(slices.Clone(Items(node)), IsNull)
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		d.lines[itemPath] = item.Line
		d.value(item, into.Index(i), itemPath, tag)
	}
}

func (d *decoder) mapping(node *yaml.Node, into reflect.Value, path string) {
	if node.Kind != yaml.MappingNode && (node.Value != "" || len(node.Content) > 0) {
		d.fail(node, path, "expected a section of key: value lines")
		return
	}
	fields := map[string]field{}
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
	} else {
		collectFields(into, fields)
	}
	names, seen := slices.Sorted(maps.Keys(fields)), map[string]int{}
	for key, value := range Pairs(node) {
		keyPath := join(path, key.Value)
		if first, repeated := seen[key.Value]; repeated {
			d.fail(key, keyPath, "already set on line %d; keep one of the two", first)
			continue
		}
		seen[key.Value] = key.Line
		if !IsNull(value) {
			d.lines[keyPath] = key.Line
		}
		if into.Kind() == reflect.Map {
			entry := reflect.New(into.Type().Elem()).Elem()
			d.value(value, entry, keyPath, "")
			into.SetMapIndex(reflect.ValueOf(key.Value).Convert(into.Type().Key()), entry)
		} else if f, known := fields[key.Value]; known {
			d.value(value, f.value, keyPath, f.tag)
		} else if !d.lenient {
			d.fail(key, keyPath, "unknown key; the nearest known key is %q",
				cmp.Or(d.placeOf(key.Value), text.Nearest(key.Value, names)))
		}
	}
	for _, name := range names {
		if fields[name].tag.Get("required") != "" && isBlank(Get(node, name)) {
			d.fail(node, join(path, name), "is required; add it")
		}
	}
}

// placeOf returns the dotted path of a key that is spelled right but indented wrongly, if it can have only one.
func (d *decoder) placeOf(key string) string {
	isOtherKey := func(path string) bool { return !strings.HasSuffix("."+path, "."+key) }
	places := slices.DeleteFunc(keyPaths(d.root, ""), isOtherKey)
	if len(places) != 1 {
		return ""
	}
	return places[0]
}

func keyPaths(section reflect.Value, path string) []string {
	if section.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]field{}
	collectFields(section, fields)
	var paths []string
	for name, f := range fields {
		paths = append(append(paths, join(path, name)), keyPaths(f.value, join(path, name))...)
	}
	return paths
}

type field struct {
	value reflect.Value
	tag   reflect.StructTag
}

func collectFields(owner reflect.Value, fields map[string]field) {
	for declared, value := range owner.Fields() {
		name, options, _ := strings.Cut(declared.Tag.Get("yaml"), ",")
		if options == "inline" {
			collectFields(value, fields)
		} else if name != "" && name != "-" {
			fields[name] = field{value, declared.Tag}
		}
	}
}

func isBlank(node *yaml.Node) bool {
	return IsNull(node) || node.Kind == yaml.ScalarNode && normal(node.Value) == ""
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

func normal(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
