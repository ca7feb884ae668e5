package html

import (
	"html/template"
	"maps"
	"math"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

// More than these are folded away unless they are in trouble, so that the findings stay within reach.
const openSeries, openCharts = 2, 8

type trendView struct {
	Name, Summary string
	Href          string
	Standing      Item // of the newest run
	Open          bool
	Charts, More  []chartView
}

type chartView struct {
	Metric, Value, Caption string
	Standing               Item
	Plot                   plot
}

// RunHref gives the address of a run's page. It is empty for a run that has none.
type RunHref func(*evals.Run) string

// DrawTrends puts the series in trouble first, and then those that ran last.
func DrawTrends(trends *analyzer.Trends, href RunHref) (template.HTML, error) {
	newestFirst := func(a, b analyzer.Trend) int { return b.Newest().Time.Compare(a.Newest().Time) }
	var views []trendView
	for _, trend := range slices.SortedStableFunc(slices.Values(trends.Series), newestFirst) {
		views = append(views, newTrendView(trend, href))
	}
	slices.SortStableFunc(views, func(a, b trendView) int { return troubleFirst(a.Standing, b.Standing) })
	for i := range views {
		views[i].Open = i < openSeries || views[i].Standing.troubled()
	}
	return builtIn.fragment("trends", views)
}

func newTrendView(trend analyzer.Trend, href RunHref) trendView {
	points := trend.Points
	newest := points[len(points)-1]
	view := trendView{Name: trend.Label, Summary: text.Count(len(points), "run"), Href: href(newest.Run)}
	if len(points) == analyzer.ChartedRuns {
		view.Summary = "Last " + view.Summary
	}
	if trend.Current {
		view.Standing = runBadge(newest)
	} else {
		view.Standing = Item{Tone: Unknown, Label: "Not judged: idle since " + summary.Day(newest.Run.Time)}
	}

	metrics := map[string]bool{}
	for _, point := range points {
		for _, score := range point.Scores {
			metrics[score.Metric] = true
		}
	}
	var charts []chartView
	for _, metric := range slices.SortedFunc(maps.Keys(metrics), byKind) {
		charts = append(charts, newChartView(points, metric, href))
	}
	slices.SortStableFunc(charts, func(a, b chartView) int { return troubleFirst(a.Standing, b.Standing) })
	for i, chart := range charts {
		if i < openCharts || chart.Standing.troubled() {
			view.Charts = append(view.Charts, chart)
		} else {
			view.More = append(view.More, chart)
		}
	}
	return view
}

func newChartView(points []analyzer.Point, metric string, href RunHref) chartView {
	view := chartView{Metric: metric, Value: "–", Standing: Item{Tone: Unknown, Label: "Not in the newest run"}}
	var samples []sample
	for i, point := range points {
		score, has := point.Score(metric)
		if !has {
			continue
		}
		shown := newScoreView(point, score)
		samples = append(samples, newSample(point, shown, href(point.Run)))
		if i == len(points)-1 {
			view.Value, view.Standing, view.Caption = text.Number(score.Value), shown.Standing, shown.caption()
		}
	}
	view.Plot = draw(samples)
	return view
}

func newSample(point analyzer.Point, score scoreView, href string) sample {
	run, none := point.Run, math.NaN()
	s := sample{
		Time: run.Time, Version: versionOf(run), Tone: Info, Href: href,
		Value: score.Value, Low: none, High: none, Baseline: none, Threshold: none,
	}
	if change := score.Change; change != nil {
		s.Baseline = change.Before
		if bars := change.Bars; bars != nil {
			margin := (bars.High - bars.Low) / 2
			s.Low, s.High = s.Value-margin, s.Value+margin
		}
	}
	if score.Threshold != nil {
		s.Threshold = score.Threshold.Value
	}
	note := score.Standing.Label
	switch {
	case len(score.Findings) > 0:
		s.Tone = score.Standing.Tone
	case isUnsound(point):
		s.Tone, note = Unknown, runBadge(point).Label
	}
	s.Title = joined(" · ", text.Number(s.Value), note, score.caption(), s.Version, run.ID)
	return s
}
