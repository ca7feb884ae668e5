package cockpit

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/analyzer"
)

// subject is what a page of cases is about: a run beside its baseline, or two runs.
type subject struct {
	*catalog
	*analyzer.Investigation
	before, after *entry // the first is nil for a run by itself
}

var noSuchRun = problem{
	http.StatusNotFound, "No such run", "No run has this id. The Runs page lists them all, and compares any two.",
}

// subject finds the runs that an address names. The earlier name may be empty.
func (a *analysis) subject(ctx context.Context, beforeName, afterName string) (sub subject, err error) {
	sub.catalog, err = a.runs.holding(ctx, beforeName, afterName)
	if err != nil {
		return sub, err
	}
	sub.before, sub.after = sub.findBeside(beforeName, afterName), sub.findBeside(afterName, beforeName)
	switch {
	case beforeName != "" && sub.before == nil:
		return sub, sub.whyNot(beforeName)
	case sub.after == nil:
		return sub, sub.whyNot(afterName)
	case sub.before == nil:
		investigate := func() *analyzer.Investigation { return sub.trends.Investigate(sub.after.Point) }
		sub.Investigation = a.investigations.of(sub.after.handle, investigate)
	default:
		compare := func() *analyzer.Investigation { return sub.trends.Compare(sub.before.Point, sub.after.Point) }
		sub.Investigation = a.investigations.of(sub.before.handle+"/"+sub.after.handle, compare)
	}
	return sub, nil
}

// findBeside keeps "baseline" and "latest" to the series of the other side.
func (c *catalog) findBeside(name, otherName string) *entry {
	other := c.find(otherName)
	switch {
	case name == latestName && otherName == baselineName && c.mainSeries() != nil:
		return c.mainSeries()
	case name == latestName && otherName != latestName && other != nil && other.trend != nil:
		return c.find(c.handleOf(other.trend.Newest()))
	case name == baselineName && otherName != latestName && other != nil && !other.IsBaseline:
		return c.baselineOf(other)
	}
	return c.find(name)
}

func (c *catalog) whyNot(name string) problem {
	if name == baselineName {
		const detail = "This series has none. After a good eval, run 'agentops baseline accept'."
		return problem{http.StatusNotFound, "No committed baseline", detail}
	}
	for _, broken := range c.trends.Unreadable {
		if file := broken.At.File; strings.HasSuffix(file, "/"+name+"/results.json") {
			const title = "This run is corrupt or unreadable"
			return problem{http.StatusUnprocessableEntity, title, broken.At.String() + ": " + broken.Reason}
		}
	}
	return noSuchRun
}

// investigations keeps the few that were asked for last, since each has an entry for every case.
type investigations struct {
	mutex  sync.Mutex
	recent []investigation // newest first
}

type investigation struct {
	key   string
	value func() *analyzer.Investigation
}

func (all *investigations) of(key string, investigate func() *analyzer.Investigation) *analyzer.Investigation {
	const most = 3
	all.mutex.Lock()
	wanted := investigation{key, sync.OnceValue(investigate)}
	if i := slices.IndexFunc(all.recent, func(kept investigation) bool { return kept.key == key }); i >= 0 {
		wanted = all.recent[i]
		all.recent = slices.Delete(all.recent, i, i+1)
	}
	all.recent = append([]investigation{wanted}, all.recent[:min(len(all.recent), most-1)]...)
	all.mutex.Unlock()
	return wanted.value()
}
