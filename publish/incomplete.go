package publish

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/reporters"
	"github.com/agentops/agentops/sources/codedigest"
)

var errUnfinished = errors.New("this check is still running, or was killed before it ended")

// Begin takes back what the last check left in a folder, so that not even a kill leaves an old pass there. It creates
// nothing. A report that it cannot replace is no error yet: writing the result will say what is wrong.
func Begin(folder string, o Outputs) error {
	dir, o, err := o.open(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, f := range o.incompleteFiles(dir, errUnfinished) {
		if isFile(dir, f.name) && f.write(dir.WriteUnsynced) != nil {
			_ = dir.Remove(f.name)
		}
	}
	return o.removePack(dir)
}

// Fail removes the pack of a check that ended in an error, and gives the reason in its other files. It removes a file
// that it cannot write, as on a full disk, and returns an error only for one that it can neither write nor remove.
func Fail(folder string, o Outputs, reason error) error {
	dir, o, err := o.open(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	errs := []error{o.removePack(dir)}
	var written []string
	for _, f := range o.incompleteFiles(dir, reason) {
		switch {
		case f.name == o.Report && o.OnlyReplaceReport && !isFile(dir, f.name):
		case f.write(dir.Write) == nil:
			written = append(written, f.name)
		case isFile(dir, f.name) && dir.Remove(f.name) != nil:
			errs = append(errs, fmt.Errorf("%s cannot be replaced, and is not the result of this check", f.name))
		}
	}
	codedigest.NoteReports(dir, written)
	return errors.Join(errs...)
}

// open opens the folder that paths start from. If there is none, only the outputs with an absolute path are left.
func (o Outputs) open(folder string) (*files.Dir, Outputs, error) {
	dir, err := files.OpenDir(folder)
	if err == nil {
		return dir, o, nil
	}
	if !filepath.IsAbs(o.Report) {
		o.Report = ""
	}
	if !filepath.IsAbs(o.Evidence) {
		o.Evidence = ""
	}
	o.Formats = slices.DeleteFunc(o.saved(), func(f reporters.Format) bool { return !filepath.IsAbs(f.Path) })
	dir, err = files.OpenDir(".")
	return dir, o, err
}

// incompleteFiles gives each path once, and never the history or the pack: the flags may have been refused for that.
func (o Outputs) incompleteFiles(dir *files.Dir, reason error) []file {
	check := reporters.Incomplete{Reason: reason, At: time.Now(), Workspace: dir.Path, Recursive: o.overAll}
	list := []file{{o.Report, check.Report}}
	for _, format := range o.saved() {
		list = append(list, file{format.Path, func() ([]byte, error) { return check.As(format) }})
	}
	taken := map[string]bool{dir.Path: true, dir.Abs(history.File): true}
	for _, name := range o.PackFiles() {
		taken[dir.Abs(name)] = true
	}
	return slices.DeleteFunc(list, func(f file) bool {
		repeats := taken[dir.Abs(f.name)]
		taken[dir.Abs(f.name)] = true
		return repeats
	})
}

// isFile is false for a device, a pipe or a link to one, such as /dev/stderr, which hold no earlier result.
func isFile(dir *files.Dir, name string) bool {
	info, err := os.Lstat(dir.Abs(name))
	return err == nil && info.Mode().IsRegular()
}
