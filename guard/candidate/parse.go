package candidate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/internal/secret"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/yamldoc"
)

// MaxSize is the size limit of a candidate.
const MaxSize = 1 << 20

var aliases = [...]struct{ alias, name string }{
	{"candidate_id", "id"},
	{"target_resource_id", "target_resource"},
	{"source_evidence", "evidence"},
	{"validation", "validation_checks"},
	{"rollback", "rollback_patch"},
}

// Frozen is what an agent sent, in the one form that is hashed, stored and signed.
type Frozen struct {
	Candidate // the fields that could be read
	Hash      string
	Content   document.Value // missing if it could not be parsed
	Secret    string         // where it holds a secret, if it does

	faults []string
	faulty map[string]bool // by field
}

// Freeze reads a candidate in JSON or YAML. What is wrong with it comes out in Checks.
func Freeze(data []byte, secrets secret.Detector) *Frozen {
	content, err := parse(data)
	if err != nil {
		frozen := &Frozen{Hash: document.HashBytes(data), faults: []string{err.Error()}}
		if len(data) <= MaxSize && secrets.In(string(data)) {
			frozen.Secret = "the text"
		}
		return frozen
	}
	frozen := Thaw(content)
	frozen.Search(secrets)
	return frozen
}

// Search looks for secrets in the content.
func (f *Frozen) Search(secrets secret.Detector) {
	f.Secret = cmp.Or(secrets.Find("", f.Content), f.Secret)
	for _, operation := range slices.Concat(f.Diff, f.Rollback) {
		if f.Secret == "" && secrets.Find(operation.Path, operation.Value) != "" {
			f.Secret = "the value for " + string(operation.Path)
		}
	}
}

// Thaw reads a candidate that is already parsed, such as one from a receipt.
func Thaw(content document.Value) *Frozen {
	f := &Frozen{faulty: map[string]bool{}}
	members := content.Members()
	if inner := members["change_candidate"].Members(); inner != nil && len(members) == 1 {
		members = inner
	}
	for _, a := range aliases {
		if value, given := members[a.alias]; given && !members[a.name].Exists() {
			members[a.name] = value
			delete(members, a.alias)
		}
	}
	f.Content = document.Of(members)
	f.Hash = document.Hash(f.Content)
	// One member at a time, so that each bad field is named and the good ones still reach the receipt.
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member := document.Canonical(map[string]document.Value{name: members[name]})
		if err := json.Unmarshal(member, &f.Candidate, json.RejectUnknownMembers(true)); err != nil {
			f.faults, f.faulty[name] = append(f.faults, describe(err)), true
		}
	}
	f.validate()
	return f
}

func parse(data []byte) (document.Value, error) {
	if len(data) > MaxSize {
		return document.Value{}, fmt.Errorf("the candidate is larger than the limit of %d MiB", MaxSize>>20)
	}
	data, err := io.ReadAll(files.Text(bytes.NewReader(data)))
	if err != nil {
		return document.Value{}, err
	}
	read := parseYAML
	// Broken JSON is often valid YAML with another meaning: NaN and None would become text.
	rest, braced := bytes.CutPrefix(bytes.TrimSpace(data), []byte("{"))
	if braced && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`)) {
		read = parseJSON
	}
	content, err := read(data)
	if err == nil && content.Members() == nil {
		err = errors.New("the candidate must be a JSON or YAML object")
	}
	return content, err
}

func parseJSON(data []byte) (document.Value, error) {
	content, err := document.Parse(data)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		problem := "not valid JSON: " + syntax.Err.Error()
		err = &yamldoc.Error{File: "candidate", Line: line, Key: field(syntax.JSONPointer), Problem: problem}
	}
	return content, err
}

func parseYAML(data []byte) (document.Value, error) {
	root, err := yamldoc.Parse("candidate", data)
	if err != nil {
		return document.Value{}, err
	}
	return document.FromYAML("candidate", root)
}

func describe(err error) string {
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err.Error()
	}
	name := field(mismatch.JSONPointer)
	for _, a := range aliases {
		if name == a.alias {
			return fmt.Sprintf("%s: another spelling of %s, which is given too", a.alias, a.name)
		}
	}
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return name + ": unknown field"
	case mismatch.GoType.Kind() == reflect.Slice:
		return name + ": must be a list"
	case mismatch.GoType.Kind() == reflect.Struct:
		return name + ": must be an object"
	}
	return name + ": must be a string"
}

func field(path document.Pointer) string { return strings.TrimPrefix(string(path), "/") }
