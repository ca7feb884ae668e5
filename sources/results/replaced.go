package results

import (
	"io/fs"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
)

// withoutReplaced drops the files that a stored run among them was made of, and any copy of those. It comes before
// files are dated from outside.
func withoutReplaced(all []*file) []*file {
	type replacement struct {
		evals.FileMark
		by *file
	}
	bySize := map[int64][]replacement{}
	for _, f := range all {
		if f.err == nil && len(f.runs) > 0 {
			for _, mark := range f.runs[0].Replaces {
				bySize[mark.Size] = append(bySize[mark.Size], replacement{mark, f})
			}
		}
	}
	return slices.DeleteFunc(all, func(f *file) bool {
		candidates := bySize[f.size]
		if len(candidates) == 0 || f.err != nil {
			return false
		}
		// A runner that keeps no clock may write the same bytes again, which is then a new run.
		const longestCopy = 10 * time.Second
		modified := f.modified()
		untouched := func(r replacement) bool { return r.Name == f.shown && r.Modified.Equal(modified) }
		if slices.ContainsFunc(candidates, untouched) { // which spares a long history the hashing
			return true
		}
		hash := f.sha256()
		return slices.ContainsFunc(candidates, func(r replacement) bool {
			return r.SHA256 == hash && (!f.time.IsZero() || modified.Sub(r.by.modified()) < longestCopy)
		})
	})
}

func (f *file) modified() time.Time {
	info, err := fs.Stat(f.fsys, f.name)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC()
}
