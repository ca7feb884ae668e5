package codedigest

import (
	"bytes"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
)

// notesFile lists what Doctor and evals have written among the code: on each line the writer, a space and a path from
// the root. A stamp cannot name the reports that later checks will write.
const (
	notesFolder = stateFolder + "/cache/outputs"
	notesFile   = notesFolder + "/list.txt"
)

const (
	byDoctor = "doctor"
	byEval   = "eval"
)

// notes has the paths of each writer.
type notes map[string]map[string]bool

// NoteReports keeps files that Doctor writes, given from the workspace or as absolute paths, out of every later digest.
func NoteReports(workspace *files.Dir, names []string) {
	addNotes(workspace, byDoctor, amongCode(workspace, names))
}

// WithReports adds to a stamp's files the reports that its own check has yet to write, so that it still holds in
// another checkout to which they are copied.
func (c *Code) WithReports(written []evals.WrittenFile, reports []string) []evals.WrittenFile {
	for _, name := range amongCode(c.workspace, reports) {
		report := evals.WrittenFile{Path: name}
		if c.find(name).hash == "" && !slices.Contains(written, report) {
			written = append(written, report)
		}
	}
	return written
}

// amongCode returns, as paths from the root, those of some files that could be taken for code.
func amongCode(workspace *files.Dir, names []string) (paths []string) {
	root := rootOf(workspace)
	for _, name := range names {
		rel, err := filepath.Rel(root, workspace.Abs(name))
		if err == nil && filepath.IsLocal(rel) && !isState(filepath.ToSlash(rel)) {
			paths = append(paths, filepath.ToSlash(rel))
		}
	}
	return paths
}

// NoteEvalOutputs keeps the files that an eval created out of later digests, unless they are added to Git.
func NoteEvalOutputs(workspace *files.Dir, stamp evals.Stamp) {
	var created []string
	for _, written := range stamp.Written {
		if written.Before == "" {
			created = append(created, written.Path)
		}
	}
	addNotes(workspace, byEval, created)
}

// addNotes gives up on a read-only checkout, in which nothing is written among the code either.
func addNotes(workspace *files.Dir, writer string, names []string) {
	if len(names) == 0 {
		return
	}
	known := notes{byDoctor: {}, byEval: {}}
	known.read(workspace.Path)
	var lines bytes.Buffer
	for _, name := range names {
		if !known[byDoctor][name] && !known[writer][name] && !strings.Contains(name, "\n") {
			lines.WriteString(writer + " " + name + "\n")
		}
	}
	if lines.Len() > 0 {
		_ = workspace.WriteUnsynced(notesFolder+"/.gitignore", []byte("*\n"))
		_ = workspace.AppendLine(notesFile, lines.Bytes())
	}
}

// workspacesAmong also finds the repository's other workspaces, whose outputs are no more code than this one's.
func workspacesAmong(workspace *files.Dir, root string, listed map[string]bool) map[string]bool {
	folders := map[string]bool{workspace.Path: true}
	for name := range listed {
		if folder, _, inside := splitState(name); inside {
			folders[filepath.Join(root, folder)] = true
		} else if path.Base(name) == "agentops.yaml" {
			folders[filepath.Join(root, path.Dir(name))] = true
		}
	}
	return folders
}

// readNotes heeds none that Git tracks, or a commit could take any file out of the digest.
func (c *Code) readNotes() notes {
	all := notes{byDoctor: {}, byEval: {}}
	for folder := range c.notesOf {
		fromRoot, _ := filepath.Rel(c.root, filepath.Join(folder, notesFile))
		if !c.tracked[filepath.ToSlash(fromRoot)] {
			all.read(folder)
		}
	}
	return all
}

func (n notes) read(workspace string) {
	data, _ := files.Read(os.DirFS(workspace), notesFile)
	for line := range strings.Lines(string(data)) {
		writer, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if n[writer] != nil {
			n[writer][name] = true
		}
	}
}

// withoutOutputs returns the code among the listed files, and the notes that kept files out, both in order.
func withoutOutputs(listed map[string]bool, noted notes) (code, outputs []string) {
	used := map[string]bool{}
	for name, tracked := range listed {
		created := within(noted[byEval], name)
		switch {
		case isState(name):
		case noted[byDoctor][name]:
			used[name] = true
		case created != "" && !tracked:
			used[created] = true
		default:
			code = append(code, name)
		}
	}
	slices.Sort(code)
	for _, name := range code { // a folder that an eval made, and in which a person has since put code
		delete(used, within(used, name))
	}
	return code, slices.Sorted(maps.Keys(used))
}
