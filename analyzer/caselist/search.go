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
		readers.Go(func() {
			searchRun(ctx, run, words, func(position int) {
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

// searchRun holds one row's text at a time.
func searchRun(ctx context.Context, run *evals.Run, words []string, found func(position int)) {
	for position, detail := range run.AllDetails() {
		if ctx.Err() != nil {
			return
		}
		if hasWords(detail, words) {
			found(position)
		}
	}
}

// hasWords looks only at redacted text, or the count of matches would spell out a secret, a letter at a time.
func hasWords(detail evals.Detail, words []string) bool {
	var all strings.Builder
	rewrite(detail, func(s string) string {
		all.WriteString(strings.ToLower(redact.String(s)))
		all.WriteByte('\n')
		return ""
	})
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all.String(), word) })
}
