// Package reporters turns an analysis into every output. All of them are redacted, and keep users' text as text.
package reporters

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/evidence"
)

// Publish writes a workspace's files, then prints.
func Publish(r *analyzer.Result, o Outputs) error {
	s := alone(r, o)
	if err := s.store(); err != nil {
		return err
	}
	if err := s.print(); err != nil {
		return errors.Join(err, RemoveEvidence(r.Workspace, o.Evidence))
	}
	return nil
}

// Store writes the files of one workspace among many. A format whose path leaves the workspace is left to Summarize.
func Store(r *analyzer.Result, o Outputs) error {
	o.Formats = slices.DeleteFunc(o.saved(), func(f Format) bool { return !filepath.IsLocal(f.Path) })
	return new(alone(r, o)).store()
}

// Summarize gives each format as one document over all the workspaces under root.
func Summarize(root string, all []analyzer.WorkspaceResult, o Outputs) error {
	dir, err := files.OpenDir(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	s := subject{visits: all, recursive: true, outputs: o}
	return errors.Join(writeAll(dir, s.formatFiles()), s.print())
}

// RemoveEvidence deletes an earlier pack, if a folder is named. It creates nothing.
func RemoveEvidence(workspace, folder string) error {
	if folder == "" {
		return nil
	}
	dir, err := files.OpenDir(workspace)
	if files.Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, name := range (Outputs{Evidence: folder}).packFiles() {
		err = errors.Join(err, dir.Remove(name))
	}
	return err
}

// file is an output that has not been rendered yet.
type file struct {
	name   string
	render func() ([]byte, error)
}

func (s *subject) store() error {
	r, o := s.visits[0].Result, s.outputs
	dir, err := files.OpenDir(r.Workspace)
	if err != nil {
		return err
	}
	defer dir.Close()
	s.appendHistory = sync.OnceValue(func() error {
		line, err := redact.JSON(history.New(r))
		if err != nil {
			return err
		}
		return dir.AppendLine(history.File, line)
	})
	var appending sync.WaitGroup
	defer appending.Wait()
	appending.Go(func() {
		if err := s.appendHistory(); err != nil {
			fmt.Fprintln(o.Stderr, text.Line("agentops: this run is not in the history of "+r.Workspace+": "+err.Error()))
		}
	})
	list := append(s.formatFiles(), file{o.Report, func() ([]byte, error) { return renderReport(r) }})
	if names := o.packFiles(); names != nil {
		pack := evidence.Build(r)
		list = append(list,
			file{names[0], func() ([]byte, error) { return indented(pack) }},
			file{names[1], func() ([]byte, error) { return pack.Markdown(), nil }})
	}
	err = writeAll(dir, list)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		err = errors.Join(err, errors.New("in a read-only checkout, give --out and --evidence-out a path outside it"))
	}
	if err != nil {
		return errors.Join(err, RemoveEvidence(r.Workspace, o.Evidence))
	}
	return nil
}

func (s subject) formatFiles() []file {
	s.outputs.Color, s.outputs.Width = false, 0
	var list []file
	for _, format := range s.outputs.saved() {
		list = append(list, file{format.Path, func() ([]byte, error) { return format.render(s) }})
	}
	return list
}

// writeAll works side by side, since most of the time goes on waiting for the disk.
func writeAll(dir *files.Dir, list []file) error {
	errs := make([]error, len(list))
	var group sync.WaitGroup
	for i, f := range list {
		group.Go(func() {
			data, err := f.render()
			if err == nil {
				err = dir.Write(f.name, data)
			}
			errs[i] = err
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

func (s subject) print() error {
	printed := s.outputs.printed()
	for _, format := range printed {
		data, err := format.render(s)
		if err != nil {
			return err
		}
		if _, err := s.outputs.Stdout.Write(data); err != nil {
			return fmt.Errorf("cannot print the result: %w", err)
		}
	}
	if !slices.ContainsFunc(printed, func(f Format) bool { return f.Name == "text" }) {
		_, _ = s.outputs.Stderr.Write(renderFaults(s)) // there is nowhere left to report a failure of this
	}
	return nil
}
