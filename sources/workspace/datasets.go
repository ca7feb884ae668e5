package workspace

import (
	"cmp"
	"io/fs"
	"path"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
)

// readDefinitions reads the YAML files of .agentops/datasets or .agentops/bundles.
func readDefinitions(fsys fs.FS, folder string) sources.Read[[]sources.Definition] {
	names := list(fsys, folder, ".yaml", ".yml")
	read := sources.Read[[]sources.Definition]{Unread: names.Unread}
	for _, name := range names.Value {
		data, err := files.ReadText(fsys, name)
		if err != nil {
			read.Unread = cmp.Or(read.Unread, err.Error())
			continue
		}
		definition := sources.Definition{File: name, Text: string(data)}
		if root, err := yamldoc.Parse(name, data); err != nil {
			definition.Broken = err.Error()
		} else {
			definition.Versioned = !yamldoc.IsNull(yamldoc.Get(root, "version"))
			definition.Evaluators = evaluatorNames(yamldoc.Get(root, "evaluators"))
			findModelKeys(root, &definition)
		}
		read.Value = append(read.Value, definition)
	}
	return read
}

func findModelKeys(node *yaml.Node, into *sources.Definition) {
	if node == nil {
		return
	}
	for key, value := range yamldoc.Pairs(node) {
		switch key.Value {
		case "model", "deployment", "evaluators":
			into.ModelLine = cmp.Or(into.ModelLine, key.Line)
		case "max_tokens", "max_completion_tokens":
			into.TokenLimit = into.TokenLimit || !yamldoc.IsNull(value)
		}
	}
	for _, child := range node.Content {
		findModelKeys(child, into)
	}
}

// datasetNames returns the file names of the datasets that the project has or uses.
func datasetNames(
	project sources.Project, data sources.Read[[]string], definitions sources.Read[[]sources.Definition],
) sources.Read[[]string] {
	names := sources.Read[[]string]{Unread: cmp.Or(data.Unread, definitions.Unread)}
	if project.Dataset != "" {
		names.Value = append(names.Value, path.Base(project.Dataset))
	}
	for _, file := range data.Value {
		names.Value = append(names.Value, path.Base(file))
	}
	for _, definition := range definitions.Value {
		names.Value = append(names.Value, path.Base(definition.File))
	}
	return names
}
