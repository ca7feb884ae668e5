package results

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
)

const day = 24 * time.Hour

// readHeads reads as little as places each file, and returns those that matter, newest first.
func readHeads(ctx context.Context, tree *checkout.Tree, all []*file, now time.Time) []*file {
	slices.SortFunc(all, func(a, b *file) int { return cmp.Compare(a.shown, b.shown) })
	all = slices.CompactFunc(all, func(a, b *file) bool { return a.shown == b.shown }) // --results may overlap
	inParallel(len(all), func(i int) { all[i].read(true) })
	all = withoutBystanders(all)
	all = withoutReplaced(all)
	date(ctx, tree, all)
	order(all, now)
	return all
}

// withoutBystanders drops the files that are not runs, unless a run should have been there.
func withoutBystanders(all []*file) []*file {
	hasRun := map[string]bool{}
	for _, f := range all {
		hasRun[path.Dir(f.shown)] = hasRun[path.Dir(f.shown)] || f.format != nil
	}
	return slices.DeleteFunc(all, func(f *file) bool {
		isOther, accompanies := errors.Is(f.err, errNotRun), f.runFolder != "" && hasRun[path.Dir(f.shown)]
		return f.format == nil && (f.optional && (isOther || !f.watched) || accompanies && (f.isStandIn || isOther && !f.mustBeRun()))
	})
}

// order sets aside the runs from the future, which would stay the newest whatever came after them.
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
		// By length first, so that run_10 follows run_9.
		return cmp.Or(b.time.Compare(a.time), rank[b.isLatest]-rank[a.isLatest], len(b.id)-len(a.id), cmp.Compare(b.shown, a.shown))
	})
}

// window returns the files, broken ones included, that are among the newest runs of a series.
// Runs that name no dataset are all in it, since only their rows tell their series.
func window(newestFirst []*file, lookback int) []*file {
	counts := map[string]int{}
	return only(newestFirst, func(f *file) (inside bool) {
		if f.isCopy || !f.placed {
			return false
		}
		for _, run := range f.runs {
			key := evals.Key(run)
			inside = inside || run.Dataset == "" || counts[key] < lookback
			if f.err == nil && (f.whole || !f.isLatest) { // a latest/ that is yet to be read is most likely a copy
				counts[key]++
			}
		}
		return inside
	})
}

// readWindow reads the window in full and returns it. An older run moves up for each that turns out to be broken.
func readWindow(ctx context.Context, all []*file, lookback int, now time.Time) []*file {
	for {
		markCopies(all)
		inside := window(all, lookback)
		if ctx.Err() != nil || !readFully(inside, all) {
			return inside
		}
		order(all, now)
	}
}

// readFully reads those of the wanted files that are still unread, and reports whether there were any.
func readFully(wanted, all []*file) bool {
	unread := only(wanted, func(f *file) bool { return !f.whole && f.err == nil })
	originals := make([]*file, len(unread))
	for i, f := range unread {
		originals[i] = f.likelyOriginal(all)
	}
	inParallel(len(unread), func(i int) {
		if f := unread[i]; originals[i] != nil && f.sameBytes(originals[i]) {
			f.isCopy = true
		} else {
			f.read(false)
		}
	})
	return len(unread) > 0
}

// mayBeJudged returns the files that hold, or may hold, the newest run of a series that is still being run.
func mayBeJudged(newestFirst []*file) []*file {
	return only(window(newestFirst, 1), func(f *file) bool { return newestFirst[0].time.Sub(f.time) <= evals.RetiredAfter })
}

func only(all []*file, keep func(*file) bool) (kept []*file) {
	for _, f := range all {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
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
