// Package verify tells whether an evidence pack still describes a workspace.
package verify

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources/provenance"
)

const makePack = "'agentops doctor --evidence-pack'"

// open reads the pack in a folder. One of its files will do too, as will a workspace or an artifact that kept its
// paths.
func open(folder string) (*evidence.Pack, error) {
	if name := filepath.Base(folder); name == evidence.JSONFile || name == evidence.MarkdownFile {
		folder = filepath.Dir(folder)
	} else if in := os.DirFS(folder); !files.Exists(in, evidence.JSONFile) && files.Exists(in, evidence.DefaultFolder) {
		folder = filepath.Join(folder, evidence.DefaultFolder)
	}
	var data []byte
	dir, err := files.OpenDir(folder)
	if err == nil {
		defer dir.Close()
		data, err = files.ReadText(dir.FS(), evidence.JSONFile)
	}
	if files.Absent(err) {
		return nil, fmt.Errorf("%s has no %s; pass the pack's folder, or make one with %s", folder, evidence.JSONFile,
			makePack)
	}
	if err != nil {
		return nil, err
	}
	var pack evidence.Pack
	err = json.Unmarshal(data, &pack, jsontext.AllowDuplicateNames(true))
	switch name := filepath.Join(folder, evidence.JSONFile); {
	case pack.Version > evidence.Version:
		return nil, fmt.Errorf("%s was made by a newer agentops; upgrade to read it", name)
	case err != nil, pack.Version == 0, pack.Status == "":
		return nil, fmt.Errorf("%s is cut short, was edited, or is no evidence pack; download or make it again", name)
	}
	return &pack, nil
}

// Pack tells whether the pack in a folder still describes a workspace, and says on out what it compared.
func Pack(ctx context.Context, workspace, folder string, out io.Writer) (current bool, err error) {
	pack, err := open(folder)
	if err != nil {
		return false, err
	}
	if len(pack.Doctor.Provenance.Files) == 0 {
		return false, fmt.Errorf("the pack in %s does not record what it was made from, as the Python tool's do not; "+
			"make a new one with %s", folder, makePack)
	}
	compared, err := provenance.Compare(ctx, workspace, pack.Doctor.Provenance)
	if err != nil {
		return false, err
	}
	current = len(compared.Changed) == 0
	lines := []string{"Verified: the pack still describes this workspace."}
	if !current {
		lines[0] = "Out of date: the pack does not describe this workspace."
	}
	made := summary.Clock(pack.GeneratedAt.Time)
	lines = append(lines, fmt.Sprintf("Release readiness: %s, as of %s", pack.Status, made))
	list := func(heading string, items []string) {
		if len(items) > 0 {
			lines = append(lines, "", heading)
		}
		for _, item := range items {
			lines = append(lines, "  "+item)
		}
	}
	list("Changed:", compared.Changed)
	list("Not checked:", compared.NotChecked)
	if current {
		list("Unchanged:", compared.Same)
	} else {
		lines = append(lines, "", "Next: check out what the pack was made from, or make a new one with "+makePack+".",
			"If it is the pack of another folder, pass that one to --workspace.")
	}
	for i, line := range lines {
		lines[i] = text.Line(line)
	}
	_, err = fmt.Fprintln(out, strings.Join(lines, "\n"))
	return current, err
}
