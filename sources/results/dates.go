package results

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
)

var nameDate = sync.OnceValue(func() *regexp.Regexp {
	const date, timeOfDay = `(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)`, `[-T_ ]?(\d\d)[-_.:]?(\d\d)(?:[-_.:]?(\d\d))?(Z)?`
	return regexp.MustCompile(`(?:^|\D)` + date + `(?:` + timeOfDay + `|\b|_)`)
})

// modelDate matches a model's name up to its release date, by the model's family or by a word for its size. A time of
// day after the date shows that it is the run's after all, and a second date that it is not.
var modelDate = sync.OnceValue(func() *regexp.Regexp {
	const (
		date     = `20\d\d[-_]?[01]\d[-_]?[0-3]\d`
		families = `(?:chat)?gpt|o[1-9]|claude|sonnet|haiku|opus|gemini|gemma|[a-z]+stral|mixtral|llama|` +
			`qwen|deepseek|phi|grok|command|nova|codex|kimi|glm|jamba|mai|model-router`
		family = `(?:` + families + `)(?:\d[a-z\d.]*)?(?:[-_.][a-z\d.]{1,9}){0,4}?`
		size   = `mini|nano|turbo|preview|instruct|flash|pro|\d+b`
	)
	return regexp.MustCompile(`(?i)(?:^|[^a-z\d])(?:` + family + `|` + size + `)[-_@]` + date +
		`($|[-_]` + date + `|[-_][a-z]|[-_]\d{1,3}(?:[./]|$)|\.[a-z]|/)`)
})

// dateInName finds the last date in a file's or folder's name that is no part of a model's. A time of day without
// a Z is local, as DeepEval writes it.
func dateInName(name string) (when time.Time) {
	if !strings.Contains(name, "20") { // spares most runs of Doctor the compiling
		return when
	}
	name = modelDate().ReplaceAllString(name, " $1")
	for _, m := range nameDate().FindAllStringSubmatch(name, -1) {
		zone := time.UTC
		if m[4] != "" && m[7] == "" {
			zone = time.Local
		}
		digits := m[1] + m[2] + m[3] + cmp.Or(m[4]+m[5], "0000") + cmp.Or(m[6], "00")
		if parsed, err := time.ParseInLocation("20060102150405", digits, zone); err == nil {
			when = parsed.UTC()
		}
	}
	return when
}

// Where the time of a run comes from, if its runner keeps no clock.
const (
	fromName     = "name"
	fromCommit   = "last commit"
	fromModified = "modification time"
)

// date gives each file with no time inside it that of its name, else of its last commit, else of its last change.
func date(ctx context.Context, tree *checkout.Tree, all []*file) {
	var names []string
	for _, f := range all {
		if !f.time.IsZero() {
			continue
		}
		f.dateFromOutside()
		if f.timeFrom == fromModified && f.err == nil && f.shown == f.name {
			names = append(names, f.name)
		}
	}
	if tree != nil && len(names) > 0 {
		changes, _ := tree.LastChanged(ctx, names) // without commit times, modification times stand
		for _, f := range all {
			if change := changes[f.shown]; change.Committed {
				f.time, f.timeFrom = change.Time, fromCommit
			}
		}
	}
	tieCopiedFiles(only(all, func(f *file) bool { return f.timeFrom == fromModified }))
}

// tieCopiedFiles gives one time to numbered files that were written together, so that their numbers order them. A
// download or a checkout writes run-10 just before run-9.
func tieCopiedFiles(undated []*file) {
	slices.SortFunc(undated, func(a, b *file) int { return b.time.Compare(a.time) })
	newest := map[string]time.Time{}
	for _, f := range undated {
		name := evals.WithoutDigits(f.shown)
		if tied, seen := newest[name]; seen && tied.Sub(f.time) <= evals.CopiedWithin {
			f.time = tied
		}
		newest[name] = f.time
	}
}

func (f *file) dateFromOutside() {
	f.time, f.timeFrom = dateInName(f.id), fromName
	if f.time.IsZero() {
		f.time, f.timeFrom = f.lastChanged(), fromModified
		return
	}
	if !isMidnight(f.time) {
		return
	}
	if changed := f.lastChanged(); changed.Truncate(day).Equal(f.time) { // the name gives only the day
		f.time = changed
	}
}

func isMidnight(when time.Time) bool { return when.Equal(when.Truncate(day)) }

// lastChanged gives a file that is missing or out of reach its folder's time.
func (f *file) lastChanged() time.Time {
	for name := f.name; ; name = path.Dir(name) {
		info, err := fs.Stat(f.fsys, name)
		if err == nil {
			return info.ModTime().UTC()
		}
		if name == "." {
			return time.Time{}
		}
	}
}

// markDoubtfulDate marks the runs whose date is at odds with the writing of their file. Their order stays, since it may
// be either that is wrong.
func (f *file) markDoubtfulDate(now time.Time) {
	const usualDrift = 2 * time.Minute
	written := f.modified()
	// Archives and images may give every file some fixed time of long ago.
	if written.After(now) || f.time.Sub(written) > day || f.timeFrom == fromCommit {
		written = now
	}
	for _, run := range f.runs {
		run.WrittenAt = written
		run.IsAhead = f.time.Sub(written) > usualDrift
		run.MayBeLater = f.timeFrom == fromName && isMidnight(f.time)
	}
}
