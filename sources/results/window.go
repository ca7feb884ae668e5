package results

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
)

// Reach says when a series' runs from before its lookback have to be read. Any part may be unset.
type Reach struct {
	Pinned evals.Target // the last run of this version is read, however many others follow it
	// Regressed reports whether Doctor has called a run a critical regression. It then takes no place in the lookback.
	Regressed func(run *evals.Run) bool
	// WasBetter reports whether an earlier run is so much better than the recent ones that they may all be regressions.
	WasBetter func(earlier *evals.Run, recent []*evals.Run) bool
}

// window chooses the files that are read in full, so that a long history costs little.
type window struct {
	Request
	all    []*file        // newest first
	depth  map[string]int // by series: how many files, where the lookback is not enough
	probed map[string]bool
}

// placedRun is a run, of which perhaps only the head is known, and its file.
type placedRun struct {
	*file
	position int
}

func (p placedRun) run() *evals.Run { return p.labelled()[p.position] }

// stretch is the runs of one series, newest first, on either side of the window's edge.
type stretch struct {
	inside, outside []placedRun
	left            int // how many more files count
	newest          time.Time
	hasPinned       bool
}

// readWindow reads the window in full and returns it. An older run moves up for each that turns out to be broken.
func (r Request) readWindow(ctx context.Context, all []*file) []*file {
	w := window{Request: r, all: all, depth: map[string]int{}, probed: map[string]bool{}}
	for {
		markCopies(all)
		inside, bySeries := w.files()
		if ctx.Err() != nil || !readFully(inside, all) && !w.deepen(bySeries) {
			return inside
		}
		order(all, r.Now)
	}
}

// files returns those, broken ones included, that are among the newest runs of a series.
func (w *window) files() (inside []*file, bySeries map[string]*stretch) {
	bySeries = map[string]*stretch{}
	for _, f := range w.all {
		if f.isCopy || !f.placed {
			continue
		}
		wanted := false
		for position, run := range f.runs {
			key := evals.Key(run)
			if bySeries[key] == nil {
				bySeries[key] = &stretch{left: max(w.Config.LookbackRuns, w.depth[key])}
			}
			wanted = w.place(bySeries[key], placedRun{f, position}) || wanted
		}
		if wanted {
			inside = append(inside, f)
		}
	}
	return inside, bySeries
}

// place reports whether a run is inside the window. All that name no dataset are, since only rows tell their series.
func (w *window) place(s *stretch, p placedRun) bool {
	run, isAhead := p.runs[p.position], p.time.After(w.Now)
	if s.newest.IsZero() && !isAhead {
		s.newest = p.time
	}
	if !s.hasPinned && w.Reach.Pinned.Pins(run.Target) {
		s.hasPinned, s.left = true, max(s.left, w.Config.LookbackRuns)
	}
	mayBeShard := s.newest.Sub(p.time) <= evals.ShardWindow
	if s.left <= 0 && !mayBeShard && !p.isNamed && run.Dataset != "" {
		s.outside = append(s.outside, p)
		return false
	}
	s.inside = append(s.inside, p)
	if p.err == nil && !isAhead && (p.whole || !p.isLatest) { // a latest/ that is yet to be read is most likely a copy
		s.left--
	}
	return true
}

// deepen reaches further back for each series whose window has too few sound runs, and reports whether there was one.
func (w *window) deepen(bySeries map[string]*stretch) (deeper bool) {
	for key, s := range bySeries {
		if len(s.outside) == 0 {
			continue
		}
		var recent []*evals.Run
		for _, p := range slices.Backward(s.inside) {
			if p.whole {
				recent = append(recent, p.run())
			}
		}
		more := w.filesLacking(recent)
		if more == 0 && !w.probed[key] && w.Reach.WasBetter != nil {
			w.probed[key] = true
			more = w.filesToBetterRun(s.outside, recent)
		}
		if more > 0 {
			w.depth[key], deeper = max(w.depth[key], len(s.inside))+more, true
		}
	}
	return deeper
}

// filesLacking counts shards as one run, and reported regressions as none.
func (w *window) filesLacking(recent []*evals.Run) int {
	if len(recent) == 0 {
		return 0
	}
	runs := evals.Assemble(evals.Results{Runs: recent})[0].Runs
	filesPerRun := len(recent) / len(runs)
	if w.Reach.Regressed != nil {
		runs = slices.DeleteFunc(runs, w.Reach.Regressed)
	}
	lacking := max(0, w.Config.LookbackRuns-len(runs))
	if len(runs) == 0 { // doubling gets through a long stretch of regressions in few steps
		return max(lacking, len(recent))
	}
	return lacking * filesPerRun
}

// filesToBetterRun finds the sound runs behind regressions that nobody has checked.
func (w *window) filesToBetterRun(earlier []placedRun, recent []*evals.Run) int {
	inParallel(len(earlier), func(i int) {
		if f := earlier[i].file; f.err == nil && !f.whole && len(f.runs) == 1 && len(f.runs[0].Metrics) == 0 {
			f.runs[0].Metrics = f.trailingAggregates()
		}
	})
	for i, p := range earlier {
		if p.err == nil && p.position < len(p.runs) && w.Reach.WasBetter(p.run(), recent) {
			return i + w.Config.LookbackRuns
		}
	}
	return 0
}

// trailingAggregates reads the scores that the Python tool writes after its rows, without reading those.
func (f *file) trailingAggregates() (metrics map[string]float64) {
	const key, tailSize = `"aggregate_metrics":`, 1 << 10
	_ = f.open(func(content *io.SectionReader) error { // without them, it is only not known to be better
		for size := int64(tailSize); ; size *= 32 { // a comparison of every row may follow them
			tail := make([]byte, min(size, content.Size()))
			n, _ := content.ReadAt(tail, content.Size()-int64(len(tail)))
			if _, value, found := bytes.Cut(tail[:n], []byte(key)); found {
				return json.NewDecoder(bytes.NewReader(value)).Decode(&metrics)
			}
			if size >= min(content.Size(), 1024*tailSize) {
				return nil
			}
		}
	})
	return metrics
}

// readFully reads those of the wanted files that are still unread, and reports whether there were any.
func readFully(wanted, all []*file) bool {
	unread := only(wanted, func(f *file) bool { return !f.whole && f.err == nil })
	originals := map[*file]*file{}
	for _, f := range unread {
		originals[f] = f.likelyOriginal(all)
	}
	readEach(unread, func(f *file) {
		if originals[f] != nil && f.sameBytes(originals[f]) {
			f.isCopy = true
		} else {
			f.read(false)
		}
	})
	return len(unread) > 0
}
