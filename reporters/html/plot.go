package html

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentops/agentops/internal/text"
)

// The drawing area, in the units of the viewBox in trends.html. Versions go above it and dates below.
const (
	leastMargin, plotRight = 36.0, 352.0
	plotTop, plotBottom    = 20.0, 138.0
	letterWidth            = 7.5
)

// sample is one run on a chart. What it lacks is NaN.
type sample struct {
	Time                time.Time
	Version             string
	Value, Low, High    float64
	Baseline, Threshold float64
	Tone                Tone
	Title, Href         string
}

// plot is a chart, ready to draw.
type plot struct {
	Rules, Releases, Scores, Bars, Baseline, Threshold trusted // paths
	Labels                                             []label
	Marks                                              []mark
	Slot                                               trusted // the width that one run takes
}

type label struct {
	X, Y, Anchor trusted
	Text         string
}

type mark struct {
	sample
	X, Y, Left trusted
	Last       bool
}

// axes turns a run's position and a value into coordinates.
type axes struct {
	left, slot      float64
	low, high, step float64
}

func (a axes) x(i int) float64 { return a.left + (float64(i)+0.5)*a.slot }

func (a axes) y(value float64) float64 {
	return plotBottom - (drawable(value)-a.low)/(a.high-a.low)*(plotBottom-plotTop)
}

// drawable keeps a wild score from overflowing the arithmetic.
func drawable(value float64) float64 { return min(max(value, -1e100), 1e100) }

// fit picks round bounds that hold all there is to draw.
func fit(samples []sample) axes {
	low, high := math.Inf(1), math.Inf(-1)
	hold := func(values ...float64) {
		for _, value := range values {
			if !math.IsNaN(value) {
				low, high = min(low, drawable(value)), max(high, drawable(value))
			}
		}
	}
	for _, s := range samples {
		hold(s.Value, s.Low, s.High, s.Baseline)
	}
	// A far threshold, such as 30 s over answers that take one, would flatten the line.
	reach := 2 * max(math.Abs(low), math.Abs(high))
	if isPrice := reach > 0 && reach < 0.02; !isPrice { // any bound on a share is in reach
		reach = max(reach, 2)
	}
	for _, s := range samples {
		if math.Abs(s.Threshold) <= reach {
			hold(s.Threshold)
		}
	}
	low, high = widen(low, high)
	rough := (high - low) / 4
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough {
			step *= factor
			break
		}
	}
	a := axes{left: leastMargin, low: math.Floor(low/step) * step, high: math.Ceil(high/step) * step, step: step}
	for _, value := range a.ticks() {
		a.left = max(a.left, letterWidth*float64(len(a.name(value))))
	}
	a.slot = (plotRight - a.left) / float64(len(samples))
	return a
}

// widen keeps noise from filling a chart: it spans a tenth of the value. A score does not go under 0 for it, nor a
// share over 1.
func widen(low, high float64) (wideLow, wideHigh float64) {
	if low == 0 && high == 0 {
		return 0, 1
	}
	room := max(0, max(math.Abs(high)/10, math.Abs(low)/10, 1e-12)-(high-low)) / 2
	if high <= 1 && high+room > 1 {
		return low - 2*room, 1
	}
	return max(low-room, min(low, 0)), high + room
}

// draw lays out one or more samples, oldest first and evenly spaced.
func draw(samples []sample) plot {
	a := fit(samples)
	p := plot{
		Slot:      coordinate(a.slot),
		Baseline:  a.level(samples, func(s sample) float64 { return s.Baseline }),
		Threshold: a.level(samples, func(s sample) float64 { return s.Threshold }),
	}
	var scores, bars strings.Builder
	for i, s := range samples {
		x, y := a.x(i), a.y(s.Value)
		isLast := i == len(samples)-1
		p.Marks = append(p.Marks, mark{s, coordinate(x), coordinate(y), coordinate(x - a.slot/2), isLast})
		fmt.Fprintf(&scores, "L%.1f %.1f", x, y)
		if s.High > s.Low {
			fmt.Fprintf(&bars, "M%.1f %.1fh4m-2 0V%.1fm-2 0h4", x-2, a.y(s.Low), a.y(s.High))
		}
	}
	p.Scores, p.Bars = trusted("M"+scores.String()[1:]), trusted(bars.String())
	p.addValues(a)
	p.addVersions(a, samples)
	p.addDates(a, samples)
	return p
}

// level draws a value that holds for each run in turn, and leaves out what is off the chart.
func (a axes) level(samples []sample, of func(sample) float64) trusted {
	var path strings.Builder
	drawing := false
	for i, s := range samples {
		y := a.y(of(s))
		visible := y > plotTop-1 && y < plotBottom+1
		if visible && !drawing {
			fmt.Fprintf(&path, "M%.1f %.1f", a.x(i)-a.slot/2, y)
		}
		drawing = visible
		if drawing {
			fmt.Fprintf(&path, "V%.1fh%.2f", y, a.slot)
		}
	}
	return trusted(path.String())
}

func (a axes) ticks() (values []float64) {
	const most = 7 // four steps, and rounding out at both ends
	for i := range most {
		if value := a.low + float64(i)*a.step; value < a.high+a.step/2 {
			values = append(values, value)
		}
	}
	return values
}

// name fits a tick into the margin, with as many digits as tell it from the next.
func (a axes) name(value float64) string {
	switch size := math.Abs(value); {
	case size < a.step/2:
		return "0"
	case size >= 1e7 || a.step < 1e-8:
		return strconv.FormatFloat(value, 'g', 3, 64)
	case size >= 1e4:
		return text.Number(value/1000) + "k"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64) // less the error of adding steps
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (p *plot) addValues(a axes) {
	for _, value := range a.ticks() {
		p.Rules += trusted(fmt.Sprintf("M%g %.1fH%g", a.left, a.y(value), plotRight))
		p.Labels = append(p.Labels, label{coordinate(a.left - 6), coordinate(a.y(value) + 4), "end", a.name(value)})
	}
}

// addVersions marks where each version begins. Where labels would collide, the newer wins.
func (p *plot) addVersions(a axes, samples []sample) {
	free := plotRight + letterWidth
	for i, s := range slices.Backward(samples) {
		if s.Version == "" || i > 0 && samples[i-1].Version == s.Version {
			continue
		}
		name := text.Excerpt(s.Version, 12)
		width, x := letterWidth*float64(len(name)), a.x(i)-a.slot/2
		start := min(x, plotRight-width)
		if start+width+letterWidth <= free {
			free = start
			p.Releases += trusted(fmt.Sprintf("M%.1f %gV%g", x, plotTop-4, plotBottom))
			p.Labels = append(p.Labels, label{coordinate(start), coordinate(plotTop - 8), "start", name})
		}
	}
}

func (p *plot) addDates(a axes, samples []sample) {
	first, last := samples[0].Time.UTC(), samples[len(samples)-1].Time.UTC()
	layout, y := "2 Jan", coordinate(plotBottom+17)
	if last.Sub(first) < 48*time.Hour {
		layout = "2 Jan, 15:04"
	}
	if len(samples) == 1 {
		p.Labels = append(p.Labels, label{coordinate(a.x(0)), y, "middle", last.Format(layout)})
		return
	}
	p.Labels = append(p.Labels,
		label{coordinate(a.left), y, "start", first.Format(layout)},
		label{coordinate(plotRight), y, "end", last.Format(layout)})
}

func coordinate(f float64) trusted { return trusted(strconv.FormatFloat(f, 'f', 1, 64)) }
