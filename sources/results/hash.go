package results

import (
	"slices"
	"sync"

	"github.com/agentops/agentops/evals"
)

// hashes works out each file's SHA-256 at most once. Without files, it does nothing.
type hashes map[*file]func() string

func newHashes(found []*file) hashes {
	h := make(hashes, len(found))
	for _, f := range found {
		h[f] = sync.OnceValue(f.sha256)
	}
	return h
}

// start hashes a file in the background, while it is parsed.
func (h hashes) start(f *file) {
	if h[f] != nil {
		go h[f]()
	}
}

// fill gives their hashes to the runs that may be judged: the newest of each series, and the files that were named.
func (h hashes) fill(readable []*file, runs []*evals.Run) {
	if len(h) == 0 || len(runs) == 0 {
		return
	}
	isNewest := map[string]bool{}
	for _, s := range evals.Assemble(evals.Results{Runs: runs}) {
		for _, name := range s.Newest().Files() {
			isNewest[name] = true
		}
	}
	wanted := only(readable, func(f *file) bool {
		// A baseline may yet sort the runs that name no dataset into other series.
		isUnsettled := slices.ContainsFunc(f.runs, func(run *evals.Run) bool { return run.Dataset == "" }) &&
			readable[0].time.Sub(f.time) <= evals.RetiredAfter
		return isNewest[f.shown] || f.isNamed || isUnsettled
	})
	inParallel(len(wanted), func(i int) {
		for _, run := range wanted[i].runs {
			run.SHA256 = h[wanted[i]]()
		}
	})
}
