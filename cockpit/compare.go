package cockpit

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/agentops/agentops/reporters/html"
)

func compareAddress(before, after string) html.Address {
	return html.Address{Path: "/compare", Query: url.Values{"before": {before}, "after": {after}}}
}

func (p *project) comparePage(s snapshot, r *http.Request) response {
	query := r.URL.Query()
	if !query.Has("before") && !query.Has("after") {
		return p.compareTicked(s, r, query["run"])
	}
	if query.Get("before") == "" {
		return p.failure(s, noSuchRun)
	}
	sub, err := s.analysis().subject(r.Context(), query.Get("before"), query.Get("after"))
	if err != nil {
		return p.failure(s, err)
	}
	page, err := sub.casePage(r.Context(), sub.listAddress(r), pageNumber(r))
	if err != nil {
		return p.failure(s, err)
	}
	view := html.NewComparison(sub.before.summary(), sub.after.summary(), sub.Investigation, page)
	for _, e := range sub.choices() {
		view.Choices = append(view.Choices, e.summary())
	}
	return p.draw(s, "runs", "Compare two runs", "compare", view)
}

// choices are the runs that either side can be changed to: the baselines, the newest, and the two themselves.
func (sub subject) choices() []*entry {
	const most = 100
	all := slices.Concat(sub.baselines[:min(len(sub.baselines), most)], sub.runs[:min(len(sub.runs), most)])
	for _, e := range []*entry{sub.after, sub.before} {
		if !slices.Contains(all, e) {
			all = append(all, e)
		}
	}
	return all
}

// compareTicked leads from the list of runs to a comparison. One run alone is set beside the one that it follows.
func (p *project) compareTicked(s snapshot, r *http.Request, names []string) response {
	tickTwo := problem{http.StatusBadRequest, "Tick two runs", "The Runs page compares any two of them."}
	if len(names) == 0 || len(names) > 2 {
		return p.failure(s, tickTwo)
	}
	c, err := s.analysis().runs.holding(r.Context(), names...)
	if err != nil {
		return p.failure(s, err)
	}
	// The list has the baselines, and then the newest first.
	after, before := c.find(names[0]), c.find(names[len(names)-1])
	switch {
	case after == nil || before == nil:
		return p.failure(s, noSuchRun)
	case after == before && after.runBefore() != nil:
		return response{location: compareAddress(c.handleOf(after.runBefore()), after.handle).String()}
	case after == before:
		before = c.baselineOf(after)
	case after.IsBaseline || !before.IsBaseline && after.Run.Time.Before(before.Run.Time):
		before, after = after, before
	}
	if before == nil {
		return p.failure(s, tickTwo)
	}
	return response{location: compareAddress(before.handle, after.handle).String()}
}
