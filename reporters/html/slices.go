package html

import (
	"math"
	"slices"

	"github.com/agentops/agentops/analyzer/caselist"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/internal/text"
)

const openSlices, mostSlices = 8, 100

// slicesView is one metric, tag by tag.
type slicesView struct {
	Metrics    []choice
	Rows, More []sliceRow
	HasBefore  bool
}

// sliceRow is a pair of bars.
type sliceRow struct {
	Name, Href, Title string
	Cases             int
	Tone              Tone
	Before, After     bar // the first has no text if there is no earlier run
}

type bar struct {
	Text  string
	Width trusted // in percent
}

// choice is one of a row of links, of which one is in force.
type choice struct {
	Item
	Chosen bool
	Count  int
}

// newSlicesView draws the metric that the address names, or else the most telling one.
func newSlicesView(list *caselist.List, d *diagnosis.Diagnosis, alarm Tone, address Address) slicesView {
	var view slicesView
	if len(list.Metrics) == 0 {
		return view
	}
	isNamed := func(m caselist.Metric) bool { return text.Line(m.Name) == address.Get("metric") }
	chosen := max(0, slices.IndexFunc(list.Metrics, isNamed))
	for i, metric := range list.Metrics {
		link := address.With("metric", text.Line(metric.Name))
		link.Anchor = "slices"
		item := Item{Label: metric.Name, Href: link.String()}
		view.Metrics = append(view.Metrics, choice{Item: item, Chosen: i == chosen})
	}
	all := list.Slices(list.Metrics[chosen])
	view.Rows = sliceRows(all[:min(len(all), mostSlices)], d, alarm, address.With("show", "").With("q", ""))
	view.HasBefore = len(all) > 0 && !math.IsNaN(all[0].Before)
	if len(view.Rows) > openSlices {
		view.Rows, view.More = view.Rows[:openSlices], view.Rows[openSlices:]
	}
	return view
}

// sliceRows gives the tone of alarm only to the slices that the diagnosis singles out.
func sliceRows(all []caselist.Slice, d *diagnosis.Diagnosis, alarm Tone, cases Address) (rows []sliceRow) {
	low, high := map[string]float64{}, map[string]float64{}
	for _, s := range all {
		for _, value := range []float64{s.Before, s.After, 1} {
			if !math.IsNaN(value) {
				low[s.Metric] = min(low[s.Metric], drawable(value))
				high[s.Metric] = max(high[s.Metric], drawable(value))
			}
		}
	}
	for _, s := range all {
		newBar := func(value float64) bar {
			if math.IsNaN(value) {
				return bar{}
			}
			share := (drawable(value) - low[s.Metric]) / (high[s.Metric] - low[s.Metric])
			return bar{text.Number(value), coordinate(max(100*share, 1))} // a sliver shows that 0 was measured
		}
		row := sliceRow{Name: caselist.TagName(s.Tag), Title: s.Metric, Cases: s.Cases, Tone: Info}
		row.Before, row.After = newBar(s.Before), newBar(s.After)
		if slices.ContainsFunc(d.Slices, func(fallen diagnosis.Slice) bool { return fallen.Tag == s.Tag }) {
			row.Tone = alarm
		}
		if cases.Path != "" {
			row.Href = cases.With("tag", row.Name).String()
		}
		rows = append(rows, row)
	}
	return rows
}
