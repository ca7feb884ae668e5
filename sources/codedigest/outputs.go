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
const notesFile = stateFolder + "/agent/outputs.txt"

const (
	byDoctor = "doctor"
	byEval   = "eval"
)

// notes has the paths of each writer.
type notes map[string]map[string]bool

// NoteReports keeps files that Doctor writes, given from the workspace or as absolute paths, out of every later digest.
func NoteReports(workspace *files.Dir, names []string) {
	root := rootOf(workspace)
	var inside []string
	for _, name := range names {
		rel, err := filepath.Rel(root, workspace.Abs(name))
		if err == nil && filepath.IsLocal(rel) && !isState(filepath.ToSlash(rel)) {
			inside = append(inside, filepath.ToSlash(rel))
		}
	}
	addNotes(workspace, byDoctor, inside)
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

func readNotes(folders map[string]bool) notes {
	all := notes{byDoctor: {}, byEval: {}}
	for folder := range folders {
		all.read(folder)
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
