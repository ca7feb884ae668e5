package cockpit

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/html"
)

// The names in addresses that are no run's id.
const (
	latestName   = "latest"
	baselineName = "baseline"
)

// catalog is the newest runs of each series, as the analyzer pooled and grouped them. Nothing changes it.
type catalog struct {
	trends    *analyzer.Trends
	runs      []*entry // newest first
	baselines []*entry

	byHash map[string]*entry
	ids    map[string]string // the hash of the run that goes by each id
}

// entry is a run or a committed baseline.
type entry struct {
	analyzer.Point
	handle string          // its name in addresses
	trend  *analyzer.Trend // nil for a baseline that no series takes
}

func (e *entry) href() string             { return runHref(e.handle) }
func (e *entry) summary() html.RunSummary { return html.Summarize(e.Point, e.handle, e.href()) }

func runHref(handle string) string { return "/runs/" + handle }

// hashOf tells apart runs that share an id, or even a file.
func hashOf(run *evals.Run) string {
	return fmt.Sprintf("run-%016x", xxhash.Sum64String(run.File+"\x00"+evals.Key(run)))
}

// newCatalog takes the ids that a shorter catalog has given out, so that no address comes to mean another run.
func newCatalog(trends *analyzer.Trends, ids map[string]string) *catalog {
	c := &catalog{trends: trends, byHash: map[string]*entry{}, ids: map[string]string{}}
	maps.Copy(c.ids, ids)
	add := func(list []*entry, e *entry) []*entry {
		e.handle = hashOf(e.Run)
		if c.byHash[e.handle] != nil {
			return list
		}
		c.byHash[e.handle] = e
		return append(list, e)
	}
	for i := range trends.Series {
		for _, point := range slices.Backward(trends.Series[i].Points) {
			c.runs = add(c.runs, &entry{Point: point, trend: &trends.Series[i]})
		}
	}
	for _, point := range trends.Baselines {
		e := &entry{Point: point}
		takesIt := func(t analyzer.Trend) bool { return t.Committed == point.Run }
		if i := slices.IndexFunc(trends.Series, takesIt); i >= 0 {
			e.trend = &trends.Series[i]
		}
		c.baselines = add(c.baselines, e)
	}
	slices.SortStableFunc(c.runs, func(a, b *entry) int { return b.Run.Time.Compare(a.Run.Time) })
	for _, e := range c.runs {
		if id := e.Run.ID; isFitForAddress(id) && (c.ids[id] == "" || c.ids[id] == e.handle) {
			c.ids[id], e.handle = e.handle, id
		}
	}
	return c
}

func isFitForAddress(id string) bool {
	isReserved := id == "" || id == latestName || id == baselineName || strings.HasPrefix(id, ".")
	return !isReserved && len(id) <= 100 && url.PathEscape(id) == id && text.Line(id) == id
}

// handleOf works for a run that is older than the catalog's, too.
func (c *catalog) handleOf(run *evals.Run) string {
	if e := c.byHash[hashOf(run)]; e != nil {
		return e.handle
	}
	return hashOf(run)
}

func (c *catalog) hrefOf(run *evals.Run) string { return runHref(c.handleOf(run)) }

// find returns nil for a name that it does not know. What a request names is never used as a path.
func (c *catalog) find(name string) *entry {
	switch {
	case name == latestName && len(c.runs) > 0:
		return c.runs[0]
	case name == baselineName:
		return c.baselineOf(c.mainSeries())
	case c.ids[name] != "":
		return c.byHash[c.ids[name]]
	}
	return c.byHash[name]
}

// mainSeries is the newest run of the series that has a committed baseline and fares worst. It may be nil.
func (c *catalog) mainSeries() (worst *entry) {
	for _, e := range c.runs {
		if e.Diagnosis != nil && e.Series.Committed != nil &&
			(worst == nil || diagnosis.WorstFirst(e.Diagnosis, worst.Diagnosis) < 0) {
			worst = e
		}
	}
	return worst
}

// baselineOf is the committed baseline of a run's series, or nil. Given no run, it is any.
func (c *catalog) baselineOf(e *entry) *entry {
	switch {
	case e == nil && len(c.baselines) > 0:
		return c.baselines[0]
	case e == nil || e.Series.Committed == nil:
		return nil
	}
	return c.byHash[hashOf(e.Series.Committed)]
}

// runBefore is the one of the same series, or nil.
func (e *entry) runBefore() *evals.Run {
	if runs := e.Series.Runs; len(runs) > 1 {
		return runs[len(runs)-2]
	}
	return nil
}

func (c *catalog) hasOlder() bool {
	return slices.ContainsFunc(c.trends.Series, analyzer.Trend.HasOlder)
}

// archive is all of a workspace's runs. It starts with those on the charts, and reads older ones as pages need them.
type archive struct {
	charted *catalog
	longest atomic.Pointer[catalog]
	reading sync.Mutex
}

func newArchive(trends *analyzer.Trends) *archive {
	a := &archive{charted: newCatalog(trends, nil)}
	a.longest.Store(a.charted)
	return a
}

// until returns a catalog that is enough, or else has every run.
func (a *archive) until(ctx context.Context, isEnough func(*catalog) bool) (*catalog, error) {
	for {
		c := a.longest.Load()
		if isEnough(c) || !c.hasOlder() {
			return c, nil
		}
		if err := a.extend(ctx, c); err != nil {
			return nil, err
		}
	}
}

func (a *archive) extend(ctx context.Context, c *catalog) error {
	a.reading.Lock()
	defer a.reading.Unlock()
	if a.longest.Load() != c { // another request has just done it
		return nil
	}
	trends, err := c.trends.Deeper(ctx)
	if err == nil {
		a.longest.Store(newCatalog(trends, c.ids))
	}
	return err
}

// holding returns a catalog that has some runs, if any has.
func (a *archive) holding(ctx context.Context, names ...string) (*catalog, error) {
	return a.until(ctx, func(c *catalog) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			return name != "" && name != baselineName && c.find(name) == nil
		})
	})
}
