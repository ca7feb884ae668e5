// Package templates writes the files that a project starts with: its settings and its pipelines.
package templates

import (
	"embed"
	"io/fs"
	"strconv"
	"strings"
	"text/template"

	"github.com/agentops/agentops/internal/files"
)

//go:embed starter pipelines
var embedded embed.FS

// Action is what became of a file.
type Action string

// The actions.
const (
	wrote   Action = "Wrote"
	updated Action = "Updated"
	kept    Action = "Kept"
)

// FileOutcome is one file that a command looked after.
type FileOutcome struct {
	Action Action
	File   string
	Why    string // why it was kept
}

// Outcome is what a command did, and what is left for the user to do.
type Outcome struct {
	Summary string // may be empty
	Files   []FileOutcome
	Next    []string
}

// writer writes into a folder, and keeps the account of it.
type writer struct {
	dir *files.Dir
	Outcome
}

// exists also counts a link that leads nowhere, or out of the folder: it is the user's.
func (w *writer) exists(name string) bool {
	_, err := fs.Lstat(w.dir.FS(), name)
	return err == nil
}

func (w *writer) keep(name, why string) { w.Files = append(w.Files, FileOutcome{kept, name, why}) }

func (w *writer) write(action Action, name, content string) error {
	if err := w.dir.Write(name, []byte(content)); err != nil {
		return err
	}
	w.Files = append(w.Files, FileOutcome{Action: action, File: name})
	return nil
}

func (w *writer) create(name, content string, force bool) error {
	if w.exists(name) && !force {
		w.keep(name, "--force replaces it")
		return nil
	}
	return w.write(wrote, name, content)
}

// render fills in one of the embedded files that the patterns match. The delimiters are those that neither a shell
// nor a pipeline uses.
func render(name string, data any, patterns ...string) (string, error) {
	set := template.New("").Delims("<%", "%>")
	execute := func(name string, data any) (string, error) {
		var out strings.Builder
		err := set.ExecuteTemplate(&out, name, data)
		return out.String(), err
	}
	set.Funcs(template.FuncMap{
		"quote": strconv.Quote,
		"join":  strings.Join,
		// indent starts a new line, and puts another template there, so many spaces in.
		"indent": func(name string, spaces int, data any) (string, error) {
			text, err := execute(name, data)
			var out strings.Builder
			for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
				out.WriteString(strings.TrimRight("\n"+strings.Repeat(" ", spaces)+line, " "))
			}
			return out.String(), err
		},
	})
	if _, err := set.ParseFS(embedded, patterns...); err != nil {
		return "", err
	}
	return execute(name, data)
}
