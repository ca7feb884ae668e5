package cockpit

import (
	"context"
	"html/template"
	"slices"
	"sync"

	"github.com/agentops/agentops/evals"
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
	Handle  own
	summary func() runSummary
}

// Label names the run in a list of choices.
func (run listed) Label() string {
	return joined(" · ", run.Head.ID, evals.Versioned(run.Head.Target))
}

func listRuns(ctx context.Context, in settings) *listing {
	defer in.close()
	all, unreadable, _ := results.List(ctx, in.request) // readRuns reports a folder that cannot be read
	l, names := &listing{unreadable: unreadable}, handles{}
	for _, run := range all {
		handle := own(names.next(run.Head))
		l.runs = append(l.runs, listed{run, handle, sync.OnceValue(func() runSummary { return summarize(run, handle) })})
	}
	l.options = sync.OnceValues(func() (template.HTML, error) { return fragment("options", l.runs) })
	return l
}

// find looks a run up among those that were listed. What a request names is never used as a path.
func (l *listing) find(name string) (int, bool) {
	i := slices.IndexFunc(l.runs, func(run listed) bool { return run.Head.ID == name })
	if i < 0 {
		i = slices.IndexFunc(l.runs, func(run listed) bool { return digestOf(run.Head) == name })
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

// picker is the form that chooses two runs.
type picker struct {
	Choices []choice
	Options func() (template.HTML, error)
}

type choice struct {
	Name, Label string
	Chosen      listed
}

func (l *listing) picker(before, after listed) *picker {
	return &picker{[]choice{{"before", "Before", before}, {"after", "After", after}}, l.options}
}
