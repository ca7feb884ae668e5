package caselist

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
)

// Summary is a case in a list, with as much text as a diagnosis keeps.
type Summary struct {
	Case
	Text *diagnosis.Case
}

// Summaries reads the text of some of the selected cases.
func (s Selection) Summaries(first, end int) []Summary {
	l, columns := s.list, s.list.columns()
	var now, before []int
	for i := first; i < end; i++ {
		c := s.At(i)
		if len(c.Rows) > 0 {
			now = append(now, int(c.shown))
		}
		if len(c.EarlierRows) > 0 {
			before = append(before, int(c.shownEarlier))
		}
	}
	rows, earlierRows := readBoth(l, now, before, diagnosis.NewRowText)
	var summaries []Summary
	for i := first; i < end; i++ {
		c := s.At(i)
		var row, earlier *diagnosis.RowText
		if len(c.Rows) > 0 {
			row = rows[int(c.shown)]
		}
		if len(c.EarlierRows) > 0 {
			earlier = earlierRows[int(c.shownEarlier)]
		}
		summaries = append(summaries, Summary{c, l.describe(c, columns, row, earlier)})
	}
	return summaries
}

func (l *List) describe(c Case, columns []column, row, earlier *diagnosis.RowText) *diagnosis.Case {
	known := diagnosis.Case{Position: c.Number() - 1, Broke: c.Is(Broken), Tags: l.Tags(c)}
	for _, s := range l.tellingScores(c, columns) {
		score := diagnosis.CaseScore{Metric: s.Metric, After: s.After}
		if !math.IsNaN(s.Before) && s.Before != s.After {
			score.Before = &s.Before
		}
		known.Scores = append(known.Scores, score)
	}
	return diagnosis.Describe(known, row, earlier)
}

// readBoth reads some rows of each run, side by side, and keeps only what it makes of each.
func readBoth[T any](
	l *List, now, before []int, keep func(*evals.Run, int, evals.Detail) T,
) (rows, earlierRows map[int]T) {
	read := func(run *evals.Run, positions []int) map[int]T {
		kept := map[int]T{}
		for position, detail := range run.Details(positions) {
			kept[position] = keep(run, position, detail)
		}
		return kept
	}
	var earlier sync.WaitGroup
	if len(before) > 0 {
		earlier.Go(func() { earlierRows = read(l.Earlier, before) })
	}
	rows = read(l.Run, now)
	earlier.Wait()
	return rows, earlierRows
}

// How much of one case is shown, in characters and in items.
const (
	longestText = 100_000
	textOfDraw  = 500_000 // all its texts together
	shortText   = 200     // what each further text gets after that
	mostItems   = 200     // reasons, and calls
	mostDraws   = 10
)

// Draw is one row of a case. Its text is redacted, and whole unless it is very long.
type Draw struct {
	evals.Detail
	Outcome      evals.Outcome
	Cached       bool
	RecordsCalls bool // so that no calls means that the agent made none
	IsCut        bool

	short *diagnosis.RowText
}

// Whole is all that is known of a case.
type Whole struct {
	Summary
	Draws   []Draw // the worst first; no more than the first few
	Earlier *Draw  // the best; nil if there is none
}

// Read reads the text of one case of the run.
func (l *List) Read(c Case) Whole {
	now := []int{int(c.shown)}
	for _, row := range c.Rows {
		if row != c.shown && len(now) < mostDraws {
			now = append(now, int(row))
		}
	}
	var before []int
	if len(c.EarlierRows) > 0 {
		before = []int{int(c.shownEarlier)}
	}
	rows, earlierRows := readBoth(l, now, before, l.newDraw)
	var whole Whole
	for _, position := range now {
		if draw, wasRead := rows[position]; wasRead {
			whole.Draws = append(whole.Draws, draw)
		}
	}
	earlier, wasRead := earlierRows[int(c.shownEarlier)]
	if wasRead {
		whole.Earlier = &earlier
	}
	whole.Summary = Summary{c, l.describe(c, l.columns(), rows[int(c.shown)].short, earlier.short)}
	return whole
}

func (l *List) newDraw(run *evals.Run, position int, detail evals.Detail) Draw {
	draw := Draw{
		Outcome: l.Outcome(run, int32(position)), Cached: run.Rows.Cached.At(position),
		RecordsCalls: run.Rows.Tools.At(position) != 0,
		IsCut:        max(len(detail.Reasons), len(detail.ToolCalls)) > mostItems,
	}
	failed := slices.DeleteFunc(slices.Clone(detail.Reasons), func(r evals.Reason) bool { return !r.Failed })
	others := slices.DeleteFunc(slices.Clone(detail.Reasons), func(r evals.Reason) bool { return r.Failed })
	detail.Reasons = slices.Concat(failed, others)[:min(len(detail.Reasons), mostItems)]
	detail.ToolCalls = detail.ToolCalls[:min(len(detail.ToolCalls), mostItems)]
	room := textOfDraw
	draw.Detail = rewrite(detail, func(s string) string {
		// Secrets go first, since half of one is no longer recognised.
		public := strings.TrimSpace(strings.ReplaceAll(redact.String(s), "\r\n", "\n"))
		kept := text.Cut(public, min(max(room, shortText), longestText))
		draw.IsCut, room = draw.IsCut || kept != public, room-len(kept)
		return kept
	})
	draw.short = diagnosis.NewRowText(run, position, draw.Detail)
	return draw
}

// rewrite returns a copy of a detail, with each of its texts changed.
func rewrite(d evals.Detail, change func(string) string) evals.Detail {
	d.Reasons, d.ToolCalls = slices.Clone(d.Reasons), slices.Clone(d.ToolCalls)
	d.ID, d.Input, d.Answer = change(d.ID), change(d.Input), change(d.Answer)
	d.Error, d.Expected = change(d.Error), change(d.Expected)
	for i, reason := range d.Reasons {
		d.Reasons[i].Metric, d.Reasons[i].Text = change(reason.Metric), change(reason.Text)
	}
	for i, call := range d.ToolCalls {
		d.ToolCalls[i] = evals.ToolCall{Name: change(call.Name), Arguments: change(call.Arguments)}
	}
	return d
}
