package results

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/results/formats"
)

// ReadPath returns the runs of one file, or the newest of each series in one folder, oldest first. Of the request it
// needs only Now. It is an error if there is no run, or if the newest may be unreadable.
func ReadPath(ctx context.Context, request Request, path string) ([]*evals.Run, error) {
	request.Paths, request.Config.LookbackRuns = []string{path}, max(request.Config.LookbackRuns, 1)
	found, _, err := request.find()
	if err != nil {
		return nil, err
	}
	runs, unreadable := request.read(ctx, found)
	for _, problem := range unreadable {
		if problem.MayBeNewest {
			return nil, fmt.Errorf("%s: %s", problem.At, problem.Reason)
		}
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s holds no eval run; expected %s", path, formats.Known)
	}
	return runs, ctx.Err()
}

// Listed is a run of which perhaps only the head has been read.
type Listed struct {
	Head *evals.Run // has ID, File, Time, Target and Dataset
	// Load returns the run in full. It reads the file anew on each call unless listing took all of it.
	Load func() (*evals.Run, error)
}

// List returns every run, newest first, and the files already known to be broken. It costs little for each run.
func List(ctx context.Context, request Request) ([]Listed, []evals.UnreadableRun, error) {
	found, _, err := request.find()
	if err != nil {
		return nil, nil, err
	}
	all := readHeads(ctx, request.Tree, found, request.Now)
	readFully(only(all, func(f *file) bool { return f.isLatest }), all)
	markCopies(all)
	var whole []*evals.Run
	for _, f := range only(all, func(f *file) bool { return f.whole }) {
		whole = append(whole, f.runs...)
	}
	formats.LabelFromDatasets(request.Dir.FS(), whole)
	var listed []Listed
	var unreadable []evals.UnreadableRun
	for _, f := range all {
		if f.err != nil {
			unreadable = append(unreadable, f.unreadable())
		} else if !f.isCopy {
			for i, head := range f.labelled() {
				listed = append(listed, Listed{head, func() (*evals.Run, error) { return f.load(request.Dir, i) }})
			}
		}
	}
	return listed, unreadable, ctx.Err()
}

// load works on a copy, so that callers may run side by side and the rows are theirs to drop.
func (f *file) load(workspace *files.Dir, i int) (*evals.Run, error) {
	if f.whole {
		return f.runs[i], nil
	}
	fresh := *f
	fresh.read(false)
	if fresh.err != nil || i >= len(fresh.runs) {
		fresh.err = cmp.Or(fresh.err, formats.ErrNotRun)
		problem := fresh.unreadable()
		return nil, fmt.Errorf("%s: %s", problem.At, problem.Reason)
	}
	run := fresh.labelled()[i]
	run.ID = f.runs[i].ID // a run_id that comes after the rows must not rename a run that is already listed
	formats.LabelFromDatasets(workspace.FS(), []*evals.Run{run})
	return run, nil
}

// Stamp changes whenever a file that List would read is added, removed or written.
func Stamp(request Request) uint64 {
	found, _, _ := request.find() // a folder that cannot be read has no files
	hash := xxhash.New()
	for _, f := range found {
		fmt.Fprintln(hash, f.shown)
		if info, err := fs.Stat(f.fsys, f.name); err == nil {
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
		}
	}
	return hash.Sum64()
}
