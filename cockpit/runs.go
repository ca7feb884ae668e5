package cockpit

import (
	"net/http"
	"slices"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/html"
)

// runFilter narrows the list of runs. What is empty narrows nothing.
type runFilter struct {
	agent       string
	from, until time.Time
}

func parseRunFilter(address html.Address) (runFilter, error) {
	filter := runFilter{agent: address.Get("agent")}
	for name, into := range map[string]*time.Time{"from": &filter.from, "to": &filter.until} {
		if address.Get(name) == "" {
			continue
		}
		date, err := time.Parse(time.DateOnly, address.Get(name))
		if err != nil {
			return filter, problem{http.StatusBadRequest, "Not a date", "Write '" + name + "' as in 2027-01-31."}
		}
		*into = date
	}
	if !filter.until.IsZero() {
		filter.until = filter.until.AddDate(0, 0, 1)
	}
	return filter, nil
}

func (f runFilter) takesSeries(label string) bool {
	return f.agent == "" || f.agent == text.Line(label)
}

func (f runFilter) takes(e *entry) bool {
	inTime := !e.Run.Time.Before(f.from) && (f.until.IsZero() || e.Run.Time.Before(f.until))
	return inTime && f.takesSeries(e.Series.Label)
}

// filtered returns the runs that pass, newest first, as far back as none can be missing between them.
func (c *catalog) filtered(filter runFilter) (runs []*entry, isAll bool) {
	var horizon time.Time
	isAll = true
	for _, trend := range c.trends.Series {
		oldest := trend.Points[0].Run.Time
		if !trend.HasOlder() || !filter.takesSeries(trend.Label) || oldest.Before(filter.from) {
			continue
		}
		isAll = false
		if oldest.After(horizon) {
			horizon = oldest
		}
	}
	for _, e := range c.runs {
		if filter.takes(e) && (isAll || !e.Run.Time.Before(horizon)) {
			runs = append(runs, e)
		}
	}
	return runs, isAll
}

func (p *project) runsPage(s snapshot, r *http.Request) response {
	address := addressOf(r, "agent", "from", "to")
	filter, err := parseRunFilter(address)
	if err != nil {
		return p.failure(s, err)
	}
	c, err := s.analysis().runs.until(r.Context(), func(c *catalog) bool {
		runs, isAll := c.filtered(filter)
		return isAll || (len(runs)-1)/html.PageSize >= max(pageNumber(r), 1)
	})
	if err != nil {
		return p.failure(s, err)
	}
	runs, isAll := c.filtered(filter)
	view := html.Runs{
		Address: address, Agents: agents(c.trends), Pager: html.Paginate(len(runs), pageNumber(r)),
		Notices: html.UnreadableNotices(c.trends.Unreadable),
	}
	view.Pager.Address, view.Pager.OpenEnded = address, !isAll
	if isAll {
		view.Total = len(runs)
	}
	shown := runs[view.Pager.First:view.Pager.End]
	for _, e := range slices.Concat(c.baselinesFor(shown), shown) {
		view.Rows = append(view.Rows, e.summary())
	}
	return p.draw(s, "runs", "Runs", "runs", view)
}

// baselinesFor returns those that some runs are held to. A workspace with no runs shows them all.
func (c *catalog) baselinesFor(runs []*entry) []*entry {
	held := map[*entry]bool{}
	for _, e := range runs {
		held[c.baselineOf(e)] = true
	}
	return slices.DeleteFunc(slices.Clone(c.baselines), func(baseline *entry) bool {
		return len(c.runs) > 0 && !held[baseline]
	})
}

func agents(trends *analyzer.Trends) (labels []string) {
	for _, trend := range trends.Series {
		labels = append(labels, text.Line(trend.Label))
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}
