package results

import (
	"io/fs"
	"path"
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
		untouched := func(r replacement) bool { return isUntouched(r.FileMark, f.shown, modified) }
		if slices.ContainsFunc(candidates, untouched) { // which spares a long history the hashing
			return true
		}
		hash := f.sha256()
		return slices.ContainsFunc(candidates, func(r replacement) bool {
			return r.SHA256 == hash && (!f.time.IsZero() || modified.Sub(r.by.modified()) < longestCopy)
		})
	})
}

func isUntouched(mark evals.FileMark, name string, modified time.Time) bool {
	return mark.Name == name && mark.Modified.Equal(modified)
}

// HasStoredRuns reports whether --eval or --pool has stored a run in the results folder.
func HasStoredRuns(request Request) bool { return len(request.storedFiles()) > 0 }

// StoredNames is a pattern for the files in which Doctor stores attempts: <time>-<id>.json.
const StoredNames = "*Z-??????.json"

// storedFiles goes by their names, so that it opens none.
func (r Request) storedFiles() (stored []*file) {
	folder, err := r.configuredFolder()
	if err != nil {
		return nil
	}
	own, _, _ := folder.list() // a folder that cannot be read has no files
	return only(candidates(own, ""), func(f *file) bool {
		isStored, _ := path.Match(StoredNames, f.base())
		return isStored
	})
}

// withStoredRuns adds the runs that were stored of the files at a request's paths, and of no others. An eval that
// overwrites its file leaves only the last attempt there, and no stamp.
func (r Request) withStoredRuns(found []*file) []*file {
	if len(r.Paths) == 0 {
		return found
	}
	byName := map[string]*file{}
	for _, f := range found {
		byName[f.shown] = f
	}
	stored := only(r.storedFiles(), func(f *file) bool { return byName[f.shown] == nil })
	readEach(stored, func(f *file) { f.read(true) })
	for _, f := range only(stored, func(f *file) bool { return f.err == nil && len(f.runs) > 0 }) {
		last := map[string]evals.FileMark{}
		for _, mark := range f.runs[0].Replaces {
			last[mark.Name] = mark
		}
		allGiven := len(last) > 0
		for name, mark := range last {
			given := byName[name]
			allGiven = allGiven && given != nil && isUntouched(mark, name, given.modified())
			f.isNamed = f.isNamed || allGiven && given.isNamed
		}
		if allGiven {
			found = append(found, f)
		}
	}
	return found
}

func (f *file) modified() time.Time {
	info, err := fs.Stat(f.fsys, f.name)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC()
}
