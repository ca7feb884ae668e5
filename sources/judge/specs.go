package judge

import (
	"fmt"
	"io/fs"
	"slices"
	"unicode/utf8"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/sources"
)

// SpecOptions is how the specs are judged.
type SpecOptions struct {
	Enabled            bool
	MinConfidence      float64
	MaxChars, MaxPaths int
}

// specs shows the specs beside the project's paths, but never a part of either: what was cut would look like a gap.
func (m *material) specs() subjects {
	specs := m.Workspace.Specs
	switch {
	case !m.Specs.Enabled || m.Env.Get("AGENTOPS_DOCTOR_LLM_ASSIST").Value == "0":
		return subjects{notAsked: "spec_conformance.llm_assist is not enabled, or AGENTOPS_DOCTOR_LLM_ASSIST is 0"}
	case specs.Unread != "" || len(specs.Documents) == 0:
		return subjects{unread: specs.Unread, notAsked: "the workspace has no spec"}
	}
	paths, err := projectPaths(m.Dir.FS(), m.Specs.MaxPaths)
	if err != nil {
		return subjects{unread: "the project's files could not be listed: " + err.Error()}
	}
	merged, err := mergeSpecs(m.Dir, specs.Documents, m.Specs.MaxChars)
	if err != nil {
		return subjects{unread: err.Error()}
	}
	input := &sources.SpecInput{
		TooLong: utf8.RuneCountInString(merged) > m.Specs.MaxChars, TooManyPaths: len(paths) >= m.Specs.MaxPaths,
	}
	for _, spec := range specs.Documents {
		if !slices.Contains(input.Formats, spec.Format) {
			input.Formats = append(input.Formats, spec.Format)
		}
	}
	m.signal.Specs = input
	if input.TooLong || input.TooManyPaths {
		return subjects{unread: "the specs or the list of files are too large for the judge"}
	}
	about := aboutFile(specs.Documents[0].File)
	about.Subject = "specs"
	return subjects{list: []subject{{about, userMessage{Specs: redact.String(merged), Paths: redactAll(paths)}}}}
}

// mergeSpecs puts each spec under its file name, and stops once the text is too long.
func mergeSpecs(dir *files.Dir, documents []sources.Spec, maxChars int) (string, error) {
	var merged []byte
	for _, spec := range documents {
		data, err := readText(dir, spec.File)
		if err != nil {
			return "", err
		}
		merged = fmt.Appendf(merged, "# %s\n\n%s\n\n", spec.File, data)
		if utf8.RuneCount(merged) > maxChars {
			break
		}
	}
	return string(merged), nil
}

// projectPaths stops at most paths. It leaves out what tools write, which would make every run look like a change.
func projectPaths(fsys fs.FS, most int) ([]string, error) {
	outputs := []string{".agentops/results", ".agentops/cache", ".agentops/agent", ".agentops/release"}
	generated := []string{"__pycache__", "node_modules", ".venv", ".git"}
	var paths []string
	for _, root := range []string{"run.yaml", "AGENTS.md", "CHANGELOG.md", "README.md", "src", ".agentops"} {
		err := fs.WalkDir(fsys, root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case files.Absent(err), len(paths) >= most:
				return fs.SkipAll
			case err != nil:
				return err
			case !entry.IsDir():
				paths = append(paths, path)
			case slices.Contains(outputs, path), slices.Contains(generated, entry.Name()):
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}
