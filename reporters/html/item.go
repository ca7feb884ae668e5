package html

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// Tone names a colour and the icon that always goes with it.
type Tone string

// The tones.
const (
	Good     Tone = "good"
	Info     Tone = "info"
	Warning  Tone = "warning"
	Critical Tone = "critical"
	Unknown  Tone = "unknown"
	outward  Tone = "outward" // a link to another site
)

// Word is the icon, for a screen reader.
func (t Tone) Word() string {
	return map[Tone]string{
		Good: "Fine", Info: "Note", Warning: "Warning", Critical: "Critical", Unknown: "Unknown", outward: "Link",
	}[t]
}

// weight puts what needs attention first.
func (t Tone) weight() int { return slices.Index([]Tone{Good, Warning, Critical}, t) }

func severityTone(s rules.Severity) Tone {
	return [...]Tone{Unknown, rules.Info: Info, rules.Warning: Warning, rules.Critical: Critical}[s]
}

// Item is a badge, a notice or a line of a list.
type Item struct {
	Tone          Tone
	Label, Detail string
	Href          string
}

func (i Item) troubled() bool { return i.Tone.weight() > 0 }

// troubleFirst orders warnings and worse, and leaves the rest as it is.
func troubleFirst(a, b Item) int { return max(b.Tone.weight(), 0) - max(a.Tone.weight(), 0) }

// AtMost cuts a list, and says by how much.
func AtMost(most int, list []Item) []Item {
	if len(list) <= most {
		return list
	}
	return append(list[:most-1:most-1], Item{Tone: Unknown, Label: "And " + text.Count(len(list)-most+1, "other")})
}

// Capital turns one of our own ASCII words, such as ready_with_warnings, into a label.
func Capital(s string) string {
	first := min(len(s), 1)
	return strings.ToUpper(s[:first]) + strings.ReplaceAll(s[first:], "_", " ")
}

// address drops a query, since redaction would leave a link with wrong values in it.
func address(link string) string {
	if redact.String(link) != link || strings.Contains(link, redact.Mask) {
		link, _, _ = strings.Cut(link, "?")
	}
	return link
}

// Figure is a value under its name.
type Figure struct {
	Label string
	Value any
}

// clock is a time to the minute.
func clock(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") + " UTC" }

// span is a length of time in its largest unit.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return text.Count(int(d/day), "day")
	case d >= time.Hour:
		return text.Count(int(d/time.Hour), "hour")
	case d >= time.Minute:
		return text.Count(int(d/time.Minute), "minute")
	}
	return "under a minute"
}

// fixed is a number for a column, where the points line up. A price keeps its digits.
func fixed(value float64) string {
	switch size := math.Abs(value); {
	case size >= 1000:
		return text.Number(math.Round(value))
	case size > 0 && size < 0.01:
		return text.Number(value)
	}
	return strconv.FormatFloat(value, 'f', 3, 64)
}

// difference shows its sign.
func difference(before, after float64) string {
	const rounding = 1e-9
	switch size := math.Abs(after - before); {
	case size < rounding:
		return fixed(0)
	case after < before:
		return "−" + fixed(size)
	default:
		return "+" + fixed(size)
	}
}

// percentOf is for cost, tokens and latency, which have no scale. It is empty for any other metric.
func percentOf(change evals.MetricChange) string {
	if words := diagnosis.ChangeOf(change.Metric, change.Before, change.After); strings.HasSuffix(words, "%") {
		return strings.Replace(words, "-", "−", 1)
	}
	return ""
}
