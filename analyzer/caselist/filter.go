package caselist

import (
	"context"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// Filter narrows a list. What is empty narrows nothing.
type Filter struct {
	State State
	Tag   string // a TagName
	Words string // all must be in the text of one draw, in any case of letters
}

// Selection is the cases that pass a filter, worst first.
type Selection struct {
	// Total and Counts are of those that have the tag and the words, whatever their state.
	Total  int
	Counts map[State]int

	list   *List
	places []int32
}

// Len counts the cases that pass.
func (s Selection) Len() int { return len(s.places) }

// At returns one of them.
func (s Selection) At(i int) Case { return s.list.cases[s.places[i]] }

// Index is where a case of the run is among them, or -1.
func (s Selection) Index(c Case) int { return slices.Index(s.places, s.list.ofRow[c.Rows[0]]) }

// Select applies a filter. Words take a read of the runs' files, which fails only if ctx ends.
func (l *List) Select(ctx context.Context, filter Filter) (Selection, error) {
	selection := Selection{Counts: map[State]int{}, list: l}
	matches, err := l.search(ctx, filter.Words)
	if err != nil {
		return selection, err
	}
	tagged := l.tagged(filter.Tag)
	byStates := map[State]int{}
	for i, c := range l.cases {
		if matches != nil && !matches[i] || tagged != nil && !tagged[i] {
			continue
		}
		selection.Total++
		byStates[c.States]++
		if filter.State == 0 || c.Is(filter.State) {
			selection.places = append(selection.places, int32(i))
		}
	}
	for states, count := range byStates {
		for _, state := range States() {
			if states&state != 0 {
				selection.Counts[state] += count
			}
		}
	}
	return selection, nil
}

// TagName is a tag as it is shown and asked for. A filter on the tag itself would confirm a guess at a secret in it.
func TagName(tag evals.Tag) string { return text.Line(tag.String()) }

// sides returns the runs whose cases are listed, and the places of their rows.
func (l *List) sides() map[*evals.Run][]int32 {
	sides := map[*evals.Run][]int32{l.Run: l.ofRow}
	if l.BothSides && l.Earlier != nil && l.Earlier != l.Run {
		sides[l.Earlier] = l.ofEarlierRow
	}
	return sides
}

// TagNames lists the tags of the cases, in order.
func (l *List) TagNames() []string {
	var names []string
	for run := range l.sides() {
		for tag := range run.Rows.Tags {
			names = append(names, TagName(tag))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// tagged marks the cases that have a tag. It is nil for no tag.
func (l *List) tagged(name string) []bool {
	if name == "" {
		return nil
	}
	marked := make([]bool, len(l.cases))
	for run, places := range l.sides() {
		for tag, rows := range run.Rows.Tags {
			if TagName(tag) != name {
				continue
			}
			for _, row := range rows {
				// A case that is still there goes by the tags that it has now.
				marked[places[row]] = marked[places[row]] || run == l.Run || l.cases[places[row]].Is(Missing)
			}
		}
	}
	return marked
}

// Tags returns the names of a case's tags.
func (l *List) Tags(c Case) []string {
	run, row := l.Run, c.shown
	if c.Is(Missing) {
		run, row = l.Earlier, c.shownEarlier
	}
	var names []string
	for tag, rows := range run.Rows.Tags {
		if _, has := slices.BinarySearch(rows, row); has {
			names = append(names, TagName(tag))
		}
	}
	slices.Sort(names)
	return names
}
