// Package publish writes and prints what the reporters make of an analysis, and adds it to the history.
package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters"
)

// Publish writes a workspace's files, then prints. After an error, as after those of Store and Summarize, call Fail.
func Publish(r *analyzer.Result, o Outputs) error {
	p := alone(r, o)
	if err := p.store(r); err != nil {
		return err
	}
	return p.print()
}

// Store writes the files of one workspace among many.
func Store(r *analyzer.Result, o Outputs) error { return alone(r, o).store(r) }

// Summarize gives each format as one document over all the workspaces under root.
func Summarize(root string, all []analyzer.WorkspaceResult, o Outputs) error {
	dir, err := files.OpenDir(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	p := publication{Outputs: o, workspaces: all, recursive: true}
	return errors.Join(writeAll(dir, p.formatFiles()), p.print())
}

// publication is the outputs of one workspace, or those about all that --recursive found.
type publication struct {
	Outputs
	workspaces []analyzer.WorkspaceResult
	recursive  bool

	appendHistory func() error // does its work once; nil unless the workspace's files are being written
}

func alone(r *analyzer.Result, o Outputs) *publication {
	return &publication{Outputs: o, workspaces: []analyzer.WorkspaceResult{{Path: ".", Result: r}}}
}

// file is an output that has not been rendered yet.
type file struct {
	name   string
	render func() ([]byte, error)
}

func (f file) write(to func(name string, data []byte) error) error {
	data, err := f.render()
	if err != nil {
		return err
	}
	return to(f.name, data)
}

func (p *publication) store(r *analyzer.Result) error {
	pack := sync.OnceValues(func() ([]file, error) { return p.renderPack(r) })
	if p.SignKey != nil { // a key may ask for its passphrase, and be refused
		if _, err := pack(); err != nil {
			return err
		}
	}
	dir, err := files.OpenDir(r.Workspace)
	if err != nil {
		return err
	}
	defer dir.Close()
	p.appendHistory = sync.OnceValue(func() error { return history.Append(dir, r) })
	var appending sync.WaitGroup
	defer appending.Wait()
	appending.Go(func() {
		if err := p.appendHistory(); err != nil {
			warning := fmt.Sprintf("agentops: this run is not in the history of %s: %v", r.Workspace, err)
			fmt.Fprintln(p.Stderr, text.Line(warning))
		}
	})
	list := append(p.formatFiles(), file{p.Report, func() ([]byte, error) { return reporters.Report(r) }})
	reportsWritten := make(chan error, 1)
	go func() { reportsWritten <- writeAll(dir, list) }()
	packFiles, err := pack()
	err = errors.Join(err, writeAll(dir, packFiles), <-reportsWritten)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		err = errors.Join(err, errors.New("in a read-only checkout, give --out and --evidence-out a path outside it"))
	}
	return err
}

// input gathers what a format needs.
func (p *publication) input(format reporters.Format) reporters.Input {
	in := reporters.Input{Workspaces: p.workspaces, Recursive: p.recursive}
	in.Display = reporters.Display{Verbose: p.Verbose, Report: p.Report, Pack: p.PackFiles(), Saved: p.saved()}
	in.Display.CurrentFolder, _ = os.Getwd() // without it, paths are shown in full
	if format.Path == "" {
		in.Display.Color, in.Display.Width = p.Color, p.Width
	}
	if format.ForPeople && p.appendHistory != nil {
		in.Display.InHistory = p.appendHistory() == nil
	}
	if format.ShowsPast {
		in.Changes = map[*analyzer.Result]*history.Changes{}
		for _, w := range p.workspaces {
			if w.Result != nil {
				in.Changes[w.Result] = p.changes(w.Result)
			}
		}
	}
	return in
}

// changes is nil for a workspace whose folder is gone.
func (p *publication) changes(r *analyzer.Result) *history.Changes {
	if p.appendHistory != nil {
		_ = p.appendHistory() // so that no half-written line is read
	}
	dir, err := files.OpenDir(r.Workspace)
	if err != nil {
		return nil
	}
	defer dir.Close()
	return history.ReadUntil(dir.FS(), r.GeneratedAt).Changes(r)
}

func (p *publication) formatFiles() []file {
	var list []file
	for _, format := range p.saved() {
		list = append(list, file{format.Path, func() ([]byte, error) { return format.Render(p.input(format)) }})
	}
	return list
}

// writeAll works side by side. It does not wait for the disk: the next check writes these files again.
func writeAll(dir *files.Dir, list []file) error {
	errs := make([]error, len(list))
	var group sync.WaitGroup
	for i, f := range list {
		group.Go(func() { errs[i] = f.write(dir.WriteUnsynced) })
	}
	group.Wait()
	return errors.Join(errs...)
}

func (p *publication) print() error {
	printed := p.printed()
	for _, format := range printed {
		data, err := format.Render(p.input(format))
		if err != nil {
			return err
		}
		if _, err := p.Stdout.Write(data); err != nil {
			return fmt.Errorf("cannot print the result: %w", err)
		}
	}
	if !slices.ContainsFunc(printed, func(f reporters.Format) bool { return f.ForPeople }) {
		faults := reporters.Faults(reporters.Input{Workspaces: p.workspaces, Recursive: p.recursive})
		_, _ = p.Stderr.Write(faults) // there is nowhere left to report a failure of this
	}
	return nil
}
