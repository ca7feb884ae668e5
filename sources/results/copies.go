package results

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/agentops/agentops/evals"
)

// likelyOriginal returns the file that a latest one may be a copy of, byte for byte.
func (f *file) likelyOriginal(all []*file) *file {
	if !f.isLatest {
		return nil
	}
	for _, other := range all {
		if !other.isLatest && other.placed && other.size == f.size && other.time.Equal(f.time) {
			return other
		}
	}
	return nil
}

// sameBytes is several times cheaper than parsing a copy, and still notices one that is damaged.
func (f *file) sameBytes(other *file) bool {
	return f.open(func(a *io.SectionReader) error {
		return other.open(func(b *io.SectionReader) error {
			left, right := make([]byte, chunkSize), make([]byte, chunkSize)
			for at := int64(0); at < f.size; at += chunkSize {
				n, _ := a.ReadAt(left, at)
				m, _ := b.ReadAt(right, at)
				if n == 0 || !bytes.Equal(left[:n], right[:m]) {
					return errors.New("they differ")
				}
			}
			return nil
		})
	}) == nil
}

// markCopies finds the latest files that repeat another in all but their bytes.
func markCopies(newestFirst []*file) {
	for _, f := range slices.Backward(newestFirst) {
		f.isCopy = f.isCopy || f.isLatest && f.whole && f.repeatsOneOf(newestFirst)
	}
}

// repeatsOneOf looks at one file only: of those with the same rows, the one of the same time or, if the runner keeps
// no clock, the newest. Scores that merely equal an older run's are a new result.
func (f *file) repeatsOneOf(newestFirst []*file) bool {
	for _, other := range newestFirst {
		if other == f || !other.whole || other.isCopy || f.timeFrom == "" && !other.time.Equal(f.time) {
			continue
		}
		if slices.EqualFunc(f.runs, other.runs, sameRows) {
			return slices.EqualFunc(f.runs, other.runs, sameScores)
		}
	}
	return false
}

func sameRows(a, b *evals.Run) bool {
	return evals.Key(a) == evals.Key(b) && slices.Equal(a.Rows.Input, b.Rows.Input)
}

func sameScores(a, b *evals.Run) bool {
	sameColumn := func(a, b *evals.Scores) bool {
		return slices.Compare(a.Values, b.Values) == 0 && slices.Equal(a.Errored, b.Errored) // Compare equates NaNs
	}
	return a.Target == b.Target && a.Verdict == b.Verdict && a.Unfinished == b.Unfinished &&
		maps.Equal(a.Metrics, b.Metrics) && slices.Equal(a.Rows.Errored, b.Rows.Errored) &&
		maps.EqualFunc(a.Rows.Scores, b.Rows.Scores, sameColumn)
}
