package results

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/evals"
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
	runs, unreadable := request.read(ctx, request.withStoredRuns(found))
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

// Stamp changes whenever a file that Read would read is added, removed or written.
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
