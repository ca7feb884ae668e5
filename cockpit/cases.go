package cockpit

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/caselist"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/reporters/html"
)

// listParameters are those that say what a page shows of its cases.
var listParameters = []string{"show", "tag", "q", "metric"}

// listAddress is the page that lists the subject's cases, with the filters of a request.
func (sub subject) listAddress(r *http.Request) html.Address {
	address := addressOf(r, listParameters...)
	address.Path, address.Anchor = sub.after.href(), "cases"
	if sub.before != nil {
		address = address.With("before", sub.before.handle).With("after", sub.after.handle)
		address.Path = "/compare"
	}
	return address
}

// runAddress is where the pages of the cases are, with the query that lets them lead back to the list.
func (sub subject) runAddress(list html.Address) html.Address {
	return html.Address{Path: sub.after.href(), Query: list.With("after", "").Query}
}

func (sub subject) selection(ctx context.Context, list html.Address) (caselist.Selection, error) {
	filter := caselist.Filter{State: caselist.StateNamed(list.Get("show")), Tag: list.Get("tag"), Words: list.Get("q")}
	if filter.State == 0 && list.Get("show") != "" {
		detail := fmt.Sprint("'show' takes one of ", caselist.States(), ".")
		return caselist.Selection{}, problem{http.StatusBadRequest, "No such filter", detail}
	}
	return sub.Cases.Select(ctx, filter)
}

func (sub subject) casePage(ctx context.Context, list html.Address, number int) (html.CasePage, error) {
	selection, err := sub.selection(ctx, list)
	if err != nil {
		return html.CasePage{}, err
	}
	pager := html.Paginate(selection.Len(), number)
	pager.Address = list
	page := html.CasePage{Selection: selection, Pager: pager, Run: sub.runAddress(list)}
	page.Summaries = selection.Summaries(pager.First, pager.End)
	if sub.before != nil {
		page.Earlier.Path = sub.before.href()
	}
	return page, nil
}

func (p *project) casePage(s snapshot, r *http.Request) response {
	sub, err := s.analysis().subject(r.Context(), r.URL.Query().Get("before"), r.PathValue("id"))
	if err != nil {
		return p.failure(s, err)
	}
	number, _ := strconv.Atoi(r.PathValue("number")) // no case has the number 0
	c, found := sub.Cases.Find(number)
	if !found {
		return p.failure(s, problem{http.StatusNotFound, "No such case", "The run's page lists all its cases."})
	}
	list := sub.listAddress(r)
	selection, err := sub.selection(r.Context(), list)
	if err != nil {
		return p.failure(s, err)
	}
	view := html.NewCase(sub.Cases, sub.Cases.Read(c))
	view.DrawAcrossRuns(sub.Cases.Metrics, sub.appearances(c))
	view.Back = html.Item{Label: "The cases of " + sub.after.summary().Name, Href: list.String()}
	if sub.before != nil {
		view.Back.Label = "The comparison of " + sub.before.summary().Name + " and " + sub.after.summary().Name
	}
	view.Place(selection, c, list, sub.runAddress(list))
	return p.draw(s, "runs", view.Name, "case", view)
}

// appearances follows a case through the runs around the subject's, and their committed baseline, oldest first.
func (sub subject) appearances(c caselist.Case) (all []html.Appearance) {
	var runs []*evals.Run
	if trend := sub.after.trend; trend != nil {
		points := trend.Points
		own := slices.IndexFunc(points, func(p analyzer.Point) bool { return p.Run == sub.after.Run })
		if own < 0 {
			own = len(points)
		}
		end := min(len(points), max(own+analyzer.ChartedRuns/2, analyzer.ChartedRuns))
		for _, point := range points[max(0, end-analyzer.ChartedRuns):end] {
			runs = append(runs, point.Run)
		}
		// A baseline that was accepted from one of these runs would only repeat it.
		isOfBaseline := func(run *evals.Run) bool { return run.Time.Equal(trend.Committed.Time) }
		if trend.Committed != nil && (sub.after.IsBaseline || !slices.ContainsFunc(runs, isOfBaseline)) {
			runs = append(runs, trend.Committed)
		}
	}
	slices.SortStableFunc(runs, func(a, b *evals.Run) int { return a.Time.Compare(b.Time) })
	for _, run := range runs {
		if found, has := sub.Cases.In(run, c); has {
			in := html.Appearance{Appearance: found, Run: run, RunHref: sub.hrefOf(run), IsShown: run == sub.after.Run}
			all = append(all, in)
		}
	}
	return all
}
