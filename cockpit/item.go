package cockpit

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// tone names a colour and the icon that always goes with it.
type tone string

const (
	good     tone = "good"
	info     tone = "info"
	warning  tone = "warning"
	critical tone = "critical"
	unknown  tone = "unknown"
	outward  tone = "outward" // a link to another site
)

// Word is the icon, for a screen reader.
func (t tone) Word() string {
	return map[tone]string{good: "Fine", info: "Note", warning: "Warning", critical: "Critical", unknown: "Unknown", outward: "Link"}[t]
}

// weight puts what needs attention first.
func (t tone) weight() int { return slices.Index([]tone{good, warning, critical}, t) }

func severityTone(s rules.Severity) tone {
	return [...]tone{unknown, rules.Info: info, rules.Warning: warning, rules.Critical: critical, rules.Never: unknown}[s]
}

func levelTone(l evals.Level) tone {
	return [...]tone{evals.Fine: info, evals.Mild: warning, evals.Severe: critical}[l]
}

// item is a badge, a notice or a line of a list.
type item struct {
	Tone          tone
	Label, Detail string
	Href          string
}

func (i item) troubled() bool { return i.Tone.weight() > 0 }

// troubleFirst orders warnings and worse, and leaves the rest as it is.
func troubleFirst(a, b item) int { return max(b.Tone.weight(), 0) - max(a.Tone.weight(), 0) }

// address drops a query, since redaction would leave a link with wrong values in it.
func address(link string) string {
	if redact.String(link) != link || strings.Contains(link, redact.Mask) {
		link, _, _ = strings.Cut(link, "?")
	}
	return link
}

// figure is a value under its name.
type figure struct {
	Label string
	Value any
}

// pager is one page of a list. Newer and Older are 0 where there is no such page.
type pager struct {
	Page, Pages, Newer, Older int
	first, end                int
}

func paginate(total, number int) pager {
	const size = 25
	pages := max(1, (total+size-1)/size)
	number = min(max(number, 1), pages)
	return pager{number, pages, number - 1, (number + 1) % (pages + 1), (number - 1) * size, min(number*size, total)}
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

// fixed is a number for a column, where the points line up.
func fixed(value float64) string {
	if math.Abs(value) >= 1000 {
		return text.Number(math.Round(value))
	}
	return strconv.FormatFloat(value, 'f', 3, 64)
}

// difference shows its sign.
func difference(before, after float64) string {
	size := fixed(math.Abs(after - before))
	switch {
	case size == fixed(0):
		return size
	case after < before:
		return "−" + size
	}
	return "+" + size
}
