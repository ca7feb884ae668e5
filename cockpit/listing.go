package cockpit

import (
	"context"
	"html/template"
	"slices"
	"sync"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/reporters/html"
	"github.com/agentops/agentops/sources/results"
)

// listing is every run, newest first, each read only as far as a page needs.
type listing struct {
	runs       []listed
	options    func() (template.HTML, error) // of a select; a thousand take most of a page's time
	unreadable []evals.UnreadableRun
}

type listed struct {
	results.Listed
	handle  string
	summary func() runSummary
}

// runSummary is what is kept of a run once its rows have been read.
type runSummary struct {
	row html.RunSummary
	api apiRun
}

func listRuns(ctx context.Context, request results.Request, analyzed func() *analysis) *listing {
	all, unreadable, _ := results.List(ctx, request) // the analysis reports a folder that cannot be read
	l, names := &listing{unreadable: unreadable}, handles{}
	var options []html.Option
	for _, run := range all {
		handle := names.next(run.Head)
		summary := sync.OnceValue(func() runSummary { return summarize(run, runHref(handle), analyzed()) })
		l.runs = append(l.runs, listed{run, handle, summary})
		options = append(options, html.NewOption(handle, run.Head))
	}
	l.options = sync.OnceValues(func() (template.HTML, error) { return html.DrawOptions(options) })
	return l
}

func summarize(listed results.Listed, href string, analysis *analysis) runSummary {
	run, err := listed.Load()
	outcome := html.Item{Tone: html.Unknown, Label: "Not checked"}
	switch {
	case err != nil:
		run, outcome = listed.Head, html.Item{Tone: html.Critical, Label: "Corrupt"}
	case analysis.err == nil:
		outcome = html.RunBadge(analysis.Trends.Point(run))
	}
	return runSummary{html.Summarize(run, href, outcome), newAPIRun(run, href, err)}
}

// find looks a run up among those that were listed. What a request names is never used as a path.
func (l *listing) find(name string) (int, bool) {
	i := slices.IndexFunc(l.runs, func(run listed) bool { return run.Head.ID == name })
	if i < 0 {
		i = slices.IndexFunc(l.runs, func(run listed) bool { return hashedHandle(run.Head) == name })
	}
	if i < 0 && name == "latest" && len(l.runs) > 0 {
		i = 0
	}
	return i, i >= 0
}

// before returns the run of the same series that came before the one at a position.
func (l *listing) before(position int) (listed, bool) {
	key := evals.Key(l.runs[position].Head)
	for _, run := range l.runs[position+1:] {
		if evals.Key(run.Head) == key {
			return run, true
		}
	}
	return listed{}, false
}

func (l *listing) picker(before, after listed) *html.Picker {
	return &html.Picker{
		Before: html.NewOption(before.handle, before.Head), After: html.NewOption(after.handle, after.Head),
		Options: l.options,
	}
}
