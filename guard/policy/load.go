package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/yamldoc"
)

// Folder holds the policies, inside guard's own folder.
const Folder = "policy"

// Set is the policies of one folder.
type Set []*Policy

// LoadAll reads each policy in a folder. It returns those that load, and a fault for each of the others.
func LoadAll(fsys fs.FS, folder string) (set Set, faults []error) {
	entries, err := fs.ReadDir(fsys, folder)
	if err != nil && !files.Absent(err) {
		return nil, []error{err}
	}
	for _, entry := range entries {
		name := entry.Name()
		if extension := strings.ToLower(path.Ext(name)); extension != ".yaml" && extension != ".yml" || name[0] == '.' {
			continue
		}
		p, err := Load(fsys, path.Join(folder, name))
		if p != nil {
			err = set.clash(p)
		}
		if err != nil {
			faults = append(faults, err)
		} else if p != nil {
			set = append(set, p)
		}
	}
	return set, faults
}

func (s Set) clash(p *Policy) error {
	if other := s.For(p.Target.Resource); other != nil {
		return p.fault("target.resource",
			"%s already governs %s; a resource has one policy", other.File, p.Target.Resource)
	}
	if other := s.WithID(p.ID); other != nil {
		return p.fault("policy_id", "%s already has this id; choose another", other.File)
	}
	return nil
}

// For returns the policy of a resource, or nil.
func (s Set) For(resource string) *Policy {
	return s.find(func(p *Policy) bool { return p.Target.Resource == resource })
}

// WithID returns the policy that has an id, or nil.
func (s Set) WithID(id string) *Policy { return s.find(func(p *Policy) bool { return p.ID == id }) }

// Named returns the policy that a person means by a resource or a policy id, or nil.
func (s Set) Named(name string) *Policy { return cmp.Or(s.For(name), s.WithID(name)) }

func (s Set) find(matches func(*Policy) bool) *Policy {
	if i := slices.IndexFunc(s, matches); i >= 0 {
		return s[i]
	}
	return nil
}

// Resources returns the targets that the policies govern.
func (s Set) Resources() []string {
	var resources []string
	for _, p := range s {
		resources = append(resources, p.Target.Resource)
	}
	return resources
}

// Variables returns the names of the environment variables that the policies hand to their calls.
func (s Set) Variables() []string {
	var names []string
	for _, p := range s {
		for _, call := range p.Calls() {
			names = append(names, call.variables...)
		}
	}
	return names
}

// Load reads one policy. A file that holds only comments is none, and gives nil.
func Load(fsys fs.FS, file string) (*Policy, error) {
	data, err := files.ReadText(fsys, file)
	if err != nil {
		return nil, err
	}
	return Parse(file, data)
}

// Parse is Load for the text of a file.
func Parse(file string, data []byte) (*Policy, error) {
	root, err := yamldoc.Parse(file, data)
	if err != nil || root == nil && bytes.Contains(data, []byte("#")) {
		return nil, err
	}
	p := &Policy{File: file, Evidence: Evidence{Min: 2}}
	p.Lines, err = yamldoc.DecodeNode(file, root, p)
	if err != nil {
		return nil, err
	}
	p.Content, err = document.FromYAML(file, root)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.compile()...); err != nil {
		return nil, err
	}
	p.Undo = cmp.Or(p.Undo, p.Write)
	p.Stamp = Stamp{p.ID, p.Version, document.Hash(p.Content), document.Hash(p.Content.At("/postcondition"))}
	return p, nil
}

// fault points at a key or, if the file lacks it, at the nearest section around it.
func (p *Policy) fault(key, format string, args ...any) error {
	at := key
	for p.Lines[at] == 0 && at != "" {
		at = at[:max(strings.LastIndexAny(at, ".["), 0)]
	}
	return &yamldoc.Error{File: p.File, Line: max(p.Lines[at], 1), Key: key, Problem: fmt.Sprintf(format, args...)}
}
