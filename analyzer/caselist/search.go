package caselist

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// searches remembers the last answer, since paging and filtering ask for it again.
type searches struct {
	mutex   sync.Mutex // one search at a time, so that memory is that of one
	words   []string
	matches []bool
	// Redacting takes most of a search's time, so the rows that it left as they were are spared it from then on.
	needsNoRedacting map[*evals.Run][]bool
}

// search marks the cases that have some words. It is nil for no words.
func (l *List) search(ctx context.Context, query string) ([]bool, error) {
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 {
		return nil, nil
	}
	l.searches.mutex.Lock()
	defer l.searches.mutex.Unlock()
	if slices.Equal(words, l.searches.words) {
		return l.searches.matches, nil
	}
	matches := make([]bool, len(l.cases))
	var found sync.Mutex
	var readers sync.WaitGroup
	for run, places := range l.sides() {
		if l.searches.needsNoRedacting[run] == nil {
			l.searches.needsNoRedacting[run] = make([]bool, len(places))
		}
		isPlain := l.searches.needsNoRedacting[run]
		readers.Go(func() {
			searchRun(ctx, run, words, isPlain, func(position int) {
				found.Lock()
				defer found.Unlock()
				matches[places[position]] = true
			})
		})
	}
	readers.Wait()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	l.searches.words, l.searches.matches = words, matches
	return matches, nil
}

// searchRun holds one row's text at a time. It matches only redacted text, or the count of matches would spell out a
// secret a letter at a time. Nor does it look at the raw text first, since the time that it took would do the same.
func searchRun(ctx context.Context, run *evals.Run, words []string, isPlain []bool, found func(position int)) {
	for position, detail := range run.AllDetails() {
		if ctx.Err() != nil {
			return
		}
		var all strings.Builder
		isUnchanged := true
		rewrite(detail, func(s string) string {
			public := s
			if !isPlain[position] && s != "" {
				public = redact.String(s)
				isUnchanged = isUnchanged && public == s
			}
			all.WriteString(strings.ToLower(public))
			all.WriteByte('\n')
			return s
		})
		isPlain[position] = isUnchanged
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all.String(), word) }) {
			found(position)
		}
	}
}
