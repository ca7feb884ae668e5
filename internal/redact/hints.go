package redact

import (
	"iter"
	"strings"
	"sync"
)

// hint is one of a pattern's hints.
type hint struct {
	text    string
	pattern int
}

// hintIndex finds the hints that may start at a place in a text, by their first two bytes.
type hintIndex struct {
	buckets [1 << 14]uint8 // 0 for none
	hints   [][]hint       // by bucket
}

func pairAt(text string, i int) int { return int(text[i]&0x7f)<<7 | int(text[i+1]&0x7f) }

var indexOfHints = sync.OnceValue(func() *hintIndex {
	index := &hintIndex{hints: [][]hint{nil}}
	for i := range patterns {
		for _, text := range patterns[i].hints {
			bucket := &index.buckets[pairAt(text, 0)]
			if *bucket == 0 {
				*bucket = uint8(len(index.hints))
				index.hints = append(index.hints, nil)
			}
			index.hints[*bucket] = append(index.hints[*bucket], hint{text, i})
		}
	}
	return index
})

// hintsIn yields each hint in a text in lower case, with what follows it.
func hintsIn(lower string) iter.Seq2[hint, string] {
	return func(yield func(hint, string) bool) {
		index := indexOfHints()
		for i := range len(lower) - 1 {
			for _, h := range index.hints[index.buckets[pairAt(lower, i)]] {
				after, found := strings.CutPrefix(lower[i:], h.text)
				if found && !yield(h, after) {
					return
				}
			}
		}
	}
}

func hasHint(lower string) bool {
	for range hintsIn(lower) {
		return true
	}
	return false
}

// hintedPatterns says which patterns may match a text in lower case.
func hintedPatterns(lower string) (hinted [len(patterns)]bool) {
	for h, after := range hintsIn(lower) {
		next := patterns[h.pattern].next
		hinted[h.pattern] = hinted[h.pattern] || next == nil || next(after)
	}
	return hinted
}
