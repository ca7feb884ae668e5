package results

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/results/formats"
)

// Batch is some files that are to be pooled, and all their runs, oldest first and each with its SHA256.
type Batch struct {
	Runs       []*evals.Run
	Files      []evals.FileMark
	Unreadable []evals.UnreadableRun // files that are plainly no runs
}

// ReadBatch reads every run of one file or folder. It is an error if there is none, or if one cannot be read.
func ReadBatch(ctx context.Context, request Request, path string) (Batch, error) {
	request.Paths = []string{path}
	found, _, err := request.find()
	if err != nil {
		return Batch{}, err
	}
	batch, err := request.readBatch(ctx, found)
	if err == nil && len(batch.Runs) == 0 {
		err = fmt.Errorf("%s holds no eval run; expected %s", path, formats.Known)
	}
	return batch, err
}

func (r Request) readBatch(ctx context.Context, found []*file) (batch Batch, err error) {
	r.Config.LookbackRuns, r.Hash = math.MaxInt32, false
	batch.Runs, batch.Unreadable = r.read(ctx, slices.Clone(found))
	for _, problem := range batch.Unreadable {
		i := slices.IndexFunc(found, func(f *file) bool { return f.shown == problem.At.File })
		if problem.MayBeNewest || i >= 0 && found[i].format != nil {
			return batch, fmt.Errorf("%s: %s", problem.At, problem.Reason)
		}
	}
	hashes := map[string]string{}
	for _, f := range only(found, func(f *file) bool { return f.format != nil && f.err == nil }) {
		hashes[f.shown] = f.sha256()
		batch.Files = append(batch.Files, evals.FileMark{
			Name: f.shown, Size: f.size, Modified: f.modified(), SHA256: hashes[f.shown],
		})
		if len(f.runs) > 0 {
			batch.Files = append(batch.Files, f.runs[0].Replaces...)
		}
	}
	for _, run := range batch.Runs {
		run.SHA256 = hashes[run.File]
	}
	return batch, ctx.Err()
}

// Watcher tells what each attempt of an eval writes, in the results folder or at the paths of a request.
type Watcher struct {
	request Request
	seen    map[string]files.Version
	copies  *os.File // of the files that were written, since the next attempt may overwrite them
}

// Watch notes the files that are there already. The text of the runs that it reads is gone once it is closed.
func Watch(request Request) (*Watcher, error) {
	copies, err := files.Scratch()
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w", err)
	}
	request.Tree = nil // what has just been written is not dated by a commit
	w := &Watcher{request: request, copies: copies}
	if _, err := w.changed(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close frees the copies.
func (w *Watcher) Close() { w.copies.Close() }

// Settle waits, for a moment at most, until writing any of the files again would show.
func (w *Watcher) Settle() {
	for _, version := range w.seen {
		version.Settle()
	}
}

// Written reads the files that have been written since the last call. It is an error if a run among them is unreadable.
func (w *Watcher) Written(ctx context.Context) (Batch, error) {
	written, err := w.changed()
	if err != nil {
		return Batch{}, err
	}
	batch, err := w.request.readBatch(ctx, written)
	if err != nil {
		return batch, err
	}
	for _, f := range only(written, func(f *file) bool { return f.whole && !f.isCopy }) {
		if err := w.keepCopy(f); err != nil {
			return batch, fmt.Errorf("cannot keep a copy of %s: %w", f.shown, err)
		}
	}
	return batch, nil
}

func (w *Watcher) changed() (written []*file, err error) {
	request := w.request
	request.Paths = Existing(request.Paths)
	var found []*file
	if len(request.Paths) > 0 || len(w.request.Paths) == 0 {
		found, _, err = request.find()
	}
	now := map[string]files.Version{}
	for _, f := range found {
		if _, listed := now[f.shown]; listed { // --results may overlap
			continue
		}
		var version files.Version
		if info, err := fs.Stat(f.fsys, f.name); err == nil {
			version = files.VersionOf(info)
		}
		now[f.shown] = version
		if before, seen := w.seen[f.shown]; !seen || before != version {
			written = append(written, f)
		}
	}
	w.seen = now
	return written, err
}

// Existing leaves out the paths at which there is nothing yet.
func Existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(path)
		return files.Absent(err)
	})
}

func (w *Watcher) keepCopy(f *file) error {
	start, err := w.copies.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	return f.open(func(content *io.SectionReader) error {
		size, err := io.Copy(w.copies, content)
		f.kept = io.NewSectionReader(w.copies, start, size)
		return err
	})
}
