package cockpit

import (
	"html/template"
	"maps"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

const (
	chartedRuns = 30 // of a series, as many as fit on a chart
	// More than these are folded away unless they are in trouble, so that the findings stay within reach.
	openSeries, openCharts = 2, 8
)

type trendView struct {
	Name, Summary string
	Href          string
	Standing      item // of the newest run
	Open          bool
	Charts, More  []chartView
	Fallen        []evals.MetricChange // the newest run's regressions
}

type chartView struct {
	Metric, Value, Caption string
	Standing               item
	Plot                   plot
}

// charter draws the series of one workspace.
type charter struct {
	project sources.Project
	href    func(*evals.Run) string // empty for a run that has no page
}

// drawTrends puts the series in trouble first, and then those that ran last.
func (c charter) drawTrends(all []evals.Trend) (template.HTML, error) {
	var views []trendView
	for _, t := range slices.SortedStableFunc(slices.Values(all), func(a, b evals.Trend) int { return b.Newest().Time.Compare(a.Newest().Time) }) {
		views = append(views, c.trend(t))
	}
	slices.SortStableFunc(views, func(a, b trendView) int { return troubleFirst(a.Standing, b.Standing) })
	for i := range views {
		views[i].Open = i < openSeries || views[i].Standing.troubled()
	}
	return fragment("trends", views)
}

// point is a run on a chart.
type point struct {
	*evals.Run
	assessment evals.Assessment
	outcome    item
}

func (c charter) trend(t evals.Trend) trendView {
	var points []point
	metrics := map[string]bool{}
	for i := max(0, len(t.Runs)-chartedRuns); i < len(t.Runs); i++ {
		points = append(points, point{t.Runs[i], t.Points[i], outcomeOf(t.Runs[i])})
		for _, metric := range t.Runs[i].MetricNames() {
			metrics[metric] = true
		}
	}
	newest := points[len(points)-1]
	view := trendView{
		Name: t.Name, Summary: text.Count(len(points), "run"), Href: c.href(newest.Run),
		Standing: withRegression(newest.outcome, newest.assessment), Fallen: fallenRows(newest.Run, t.Changes),
	}
	if len(points) == chartedRuns {
		view.Summary = "Last " + view.Summary
	}
	var charts []chartView
	for _, metric := range slices.SortedFunc(maps.Keys(metrics), byKind) {
		charts = append(charts, c.chart(points, metric))
	}
	slices.SortStableFunc(charts, func(a, b chartView) int { return troubleFirst(a.Standing, b.Standing) })
	switch {
	case !t.Current:
		view.Standing = item{Tone: unknown, Label: "Not judged: idle since " + summary.Day(newest.Time)}
	case len(charts) > 0 && troubleFirst(charts[0].Standing, view.Standing) < 0: // it passed, but misses today's threshold
		view.Standing = charts[0].Standing
	}
	for i, chart := range charts {
		if i < openCharts || chart.Standing.troubled() {
			view.Charts = append(view.Charts, chart)
		} else {
			view.More = append(view.More, chart)
		}
	}
	return view
}

func (c charter) chart(points []point, metric string) chartView {
	var samples []sample
	for _, p := range points {
		if _, has := p.Value(metric); has {
			samples = append(samples, c.sample(p, metric))
		}
	}
	view := chartView{Metric: metric, Value: "–", Plot: draw(samples)}
	newest := points[len(points)-1]
	if score := c.score(newest, metric); score.Measured {
		view.Value, view.Standing, view.Caption = text.Number(score.Value), score.Standing, score.caption()
	} else {
		view.Standing = item{Tone: unknown, Label: "Not in the newest run"}
	}
	return view
}

func (c charter) sample(run point, metric string) sample {
	score, none := c.score(run, metric), math.NaN()
	s := sample{Time: run.Time, Version: versionOf(run.Run), Value: score.Value, Low: none, High: none, Baseline: none, Threshold: none, Tone: info, Href: c.href(run.Run)}
	if change := score.Change; change != nil {
		s.Baseline, s.Tone = change.Before, levelTone(change.Level)
		if bars := change.Bars; bars != nil {
			margin := (bars.High - bars.Low) / 2
			s.Low, s.High = s.Value-margin, s.Value+margin
		}
	}
	if score.Threshold != nil {
		s.Threshold = score.Threshold.Value
	}
	if s.Tone == info && run.outcome.Tone == critical {
		s.Tone = unknown
	}
	s.Title = joined(" · ", text.Number(s.Value), score.Standing.Label, score.caption(), s.Version, run.ID, run.outcome.Label)
	return s
}
