package publish

import (
	"errors"
	"path/filepath"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/reporters/evidence"
)

// PackFiles lists evidence.json, evidence.md and their signatures, whether or not this pack is signed.
func (o Outputs) PackFiles() []string {
	if o.Evidence == "" {
		return nil
	}
	var names []string
	for _, name := range evidence.Files() {
		names = append(names, filepath.Join(o.Evidence, name))
	}
	return names
}

// removePack removes the signatures too, so that none outlives what it was made for.
func (o Outputs) removePack(dir *files.Dir) (err error) {
	for _, name := range o.PackFiles() {
		err = errors.Join(err, dir.Remove(name))
	}
	return err
}

// renderPack signs one file after the other, since a key may ask for its passphrase or a touch.
func (o Outputs) renderPack(r *analyzer.Result) ([]file, error) {
	if o.Evidence == "" {
		return nil, nil
	}
	data, markdown, err := evidence.Build(r).Render()
	if err != nil {
		return nil, err
	}
	var list []file
	add := func(name string, content []byte) {
		list = append(list, file{filepath.Join(o.Evidence, name), func() ([]byte, error) { return content, nil }})
	}
	for name, content := range map[string][]byte{evidence.JSONFile: data, evidence.MarkdownFile: markdown} {
		add(name, content)
		if o.SignKey == nil {
			continue
		}
		signature, err := o.SignKey.Sign(content, evidence.Namespace)
		if err != nil {
			return nil, err
		}
		add(name+evidence.SignatureSuffix, []byte(signature))
	}
	return list, nil
}
