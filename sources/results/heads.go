package results

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/sources/results/formats"
)

const day = 24 * time.Hour

// readHeads reads as little as places each file, and returns those that matter, newest first.
func readHeads(ctx context.Context, tree *checkout.Tree, all []*file, now time.Time) []*file {
	namedFirst := map[bool]int{false: 1}
	slices.SortFunc(all, func(a, b *file) int {
		return cmp.Or(cmp.Compare(a.shown, b.shown), namedFirst[a.isNamed]-namedFirst[b.isNamed])
	})
	all = slices.CompactFunc(all, func(a, b *file) bool { return a.shown == b.shown }) // --results may overlap
	readEach(all, func(f *file) { f.read(true) })
	all = withoutOtherFiles(all)
	all = withoutExports(all)
	all = withoutReplaced(all)
	date(ctx, tree, all)
	order(all, now)
	return all
}

// withoutOtherFiles drops the files that are not runs, unless a run should have been there.
func withoutOtherFiles(all []*file) []*file {
	all = slices.DeleteFunc(all, (*file).isDoctorsOutput)
	hasRun, hasRunBelow := map[string]bool{}, map[string]bool{}
	for _, f := range only(all, func(f *file) bool { return f.format != nil }) {
		hasRun[path.Dir(f.shown)] = true
	}
	for _, f := range only(all, func(f *file) bool { return f.format != nil || !f.optional }) {
		for above := path.Dir(path.Dir(f.shown)); !hasRunBelow[above]; above = path.Dir(above) {
			hasRunBelow[above] = true
		}
	}
	return slices.DeleteFunc(all, func(f *file) bool {
		isOther := errors.Is(f.err, formats.ErrNotRun)
		isBesideRun := f.runFolder != "" && hasRun[path.Dir(f.shown)]
		switch {
		case f.format != nil:
			return false
		case f.optional:
			return isOther || !f.watched
		case f.isStandIn:
			return isBesideRun || hasRunBelow[path.Dir(f.shown)]
		}
		return isBesideRun && isOther && !f.mustBeRun()
	})
}

// isDoctorsOutput knows Doctor's reports, evidence and history, which a job may well write beside its results.
func (f *file) isDoctorsOutput() bool {
	if f.isNamed || f.isFromRunner() {
		return false
	}
	start := make([]byte, 4<<10)
	_ = f.open(func(content *io.SectionReader) error { // one that cannot be opened is reported as that
		n, _ := content.ReadAt(start, 0)
		start = start[:n]
		return nil
	})
	has := func(mark string) bool { return bytes.Contains(start, []byte(mark)) }
	return has(`"findings_total":`) || has(`name="AgentOps Doctor"`) ||
		has(`"$schema":`) && has("sarif") ||
		has(`"generated_at":`) && has(`"workspace":`) && has(`"status":`) ||
		has(`"comparisons":`) && has(`"before":`)
}

// order sets aside the runs from far in the future, which would stay the newest whatever came after them.
func order(all []*file, now time.Time) {
	for _, f := range all {
		if f.time.Sub(now) > day {
			f.err = cmp.Or(f.err, fmt.Errorf("it is dated %s, more than a day ahead", f.time.Format(time.DateOnly)))
			f.placed, f.whole = false, false
			f.dateFromOutside()
		}
	}
	rank := map[bool]int{true: 1}
	slices.SortFunc(all, func(a, b *file) int {
		if byTime := b.time.Compare(a.time); byTime != 0 {
			return byTime
		}
		// By length first, so that run_10 follows run_9.
		return cmp.Or(rank[b.isLatest]-rank[a.isLatest], len(b.id)-len(a.id), cmp.Compare(b.shown, a.shown))
	})
}

func only(all []*file, keep func(*file) bool) (kept []*file) {
	for _, f := range all {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// readEach takes large zips two at a time, since opening one takes memory for each of its thousands of members.
func readEach(all []*file, read func(*file)) {
	const largeZip, mostZips = 1 << 20, 2
	turns := make(chan struct{}, mostZips)
	inParallel(len(all), func(i int) {
		f := all[i]
		if strings.HasSuffix(f.name, ".eval") {
			if info, err := fs.Stat(f.fsys, f.name); err == nil && info.Size() > largeZip {
				turns <- struct{}{}
				defer func() { <-turns }()
			}
		}
		read(f)
	})
}

// inParallel keeps a few workers, not a goroutine for each item: small files take less time than growing a stack does.
func inParallel(n int, do func(i int)) {
	const mostWorkers = 8 // each holds a buffer and a file
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			do(i - 1)
		}
	}
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0), mostWorkers) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}
