package publish

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/sshsign"
	"github.com/agentops/agentops/reporters"
)

// Outputs says what to write and where. Paths are relative to the workspace.
type Outputs struct {
	Report   string
	Evidence string       // the pack's folder; empty for no pack
	SignKey  *sshsign.Key // nil to leave the pack unsigned
	Formats  []reporters.Format

	// OnlyReplaceReport keeps a mistyped command, which may have been run anywhere, from creating the report's folder.
	OnlyReplaceReport bool
	overAll           bool

	Stdout, Stderr io.Writer
	Color          bool // on Stdout
	Width          int  // of the terminal on Stdout; 0 for none, and then no line is wrapped
	Verbose        bool
}

// Check refuses outputs that would spoil each other. It needs no analysis, so it can come first.
func (o Outputs) Check(workspace string, recursive bool) error {
	printed := o.printed()
	if len(printed) > 1 && slices.ContainsFunc(printed, func(f reporters.Format) bool { return !f.LineBased }) {
		return fmt.Errorf("--format %s and --format %s would be mixed on standard output; "+
			"give one a file, as in --format %[2]s=FILE", printed[0].Name, printed[1].Name)
	}
	own := append(o.PackFiles(), o.Report, history.File)
	for _, name := range own {
		if recursive && !filepath.IsLocal(name) {
			return fmt.Errorf("every workspace would overwrite %s; "+
				"with --recursive, give a path inside the workspace", name)
		}
	}
	for _, format := range o.saved() {
		own = append(own, format.Path)
	}
	taken := map[string]bool{}
	for _, name := range own {
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(workspace, name)
		}
		path, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		if taken[path] {
			return fmt.Errorf("two outputs would be written to %s; give each a path of its own", name)
		}
		taken[path] = true
	}
	return nil
}

// Trends says what an analysis has to chart for these outputs.
func (o Outputs) Trends() analyzer.TrendScope {
	if slices.ContainsFunc(o.Formats, func(f reporters.Format) bool { return f.ShowsPast }) {
		return analyzer.RecentTrends
	}
	return analyzer.NoTrends
}

// AllBroken reports whether one of these outputs has every case that broke.
func (o Outputs) AllBroken() bool {
	return slices.ContainsFunc(o.Formats, func(f reporters.Format) bool { return f.ListsAll })
}

// OfOne is the outputs of one of the workspaces under root. A path that leads to the same file from every workspace is
// left to OverAll, as are the formats of the root itself.
func (o Outputs) OfOne(root, folder string) Outputs {
	isRoot := filepath.Clean(root) == filepath.Clean(folder)
	o.Formats = slices.DeleteFunc(o.saved(), func(f reporters.Format) bool {
		return isRoot || !filepath.IsLocal(f.Path)
	})
	return o
}

// OverAll is the outputs that are about all the workspaces of a recursive check.
func (o Outputs) OverAll() Outputs {
	o.Report, o.Evidence, o.overAll = "", "", true
	return o
}

func (o Outputs) saved() []reporters.Format {
	return slices.DeleteFunc(slices.Clone(o.Formats), func(f reporters.Format) bool { return f.Path == "" })
}

func (o Outputs) printed() []reporters.Format {
	printed := slices.DeleteFunc(slices.Clone(o.Formats), func(f reporters.Format) bool { return f.Path != "" })
	if len(printed) == 0 {
		return []reporters.Format{reporters.Summary()}
	}
	return slices.CompactFunc(printed, func(a, b reporters.Format) bool { return a.Name == b.Name })
}
