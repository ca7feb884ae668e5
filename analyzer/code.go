package analyzer

import (
	"context"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/codedigest"
)

// readCode finds out whether the current runs are of the code as it is now.
func (a *analysis) readCode(ctx context.Context) {
	code := &a.signals.Code
	code.Matches.Value = map[string]bool{}
	stamps := map[string]evals.Stamp{}
	var evaluated []string
	for _, s := range a.signals.Evals.Current() {
		run := s.Newest()
		switch digest := run.Stamp.CodeDigest; {
		case run.Fresh && a.options.Eval != nil:
			code.Matches.Value[digest] = true
		case digest != "":
			stamps[digest] = run.Stamp
		case a.options.Now.Sub(run.Time) > sources.OutdatedAfter:
			evaluated = append(evaluated, a.signals.Workspace.EvaluatedFiles(run)...)
		}
	}
	if len(stamps) > 0 {
		a.matchStamps(stamps)
	}
	evaluated = slices.DeleteFunc(evaluated, func(name string) bool { return !fs.ValidPath(name) })
	if len(evaluated) > 0 {
		a.dateFiles(ctx, evaluated)
	}
}

func (a *analysis) matchStamps(stamps map[string]evals.Stamp) {
	matches := &a.signals.Code.Matches
	now, err := a.code()
	if err != nil {
		matches.Unread = err.Error()
		return
	}
	for digest, stamp := range stamps {
		matches.Value[digest] = now.Matches(stamp)
	}
}

// digestCode reads a repository once for all its workspaces, unless their evals may change it.
func (a *analysis) digestCode(ctx context.Context) (*codedigest.Code, error) {
	root := checkout.Root(a.dir.Path)
	if root == "" || a.options.Eval != nil {
		return codedigest.Read(ctx, a.dir)
	}
	a.mutex.Lock()
	if a.codes == nil {
		a.codes = map[string]func() (*codedigest.Code, error){}
	}
	if a.codes[root] == nil {
		a.codes[root] = sync.OnceValues(func() (*codedigest.Code, error) { return codedigest.Read(ctx, a.dir) })
	}
	read := a.codes[root]
	a.mutex.Unlock()
	code, err := read()
	if err != nil {
		return nil, err
	}
	return code.For(ctx, a.dir)
}

func (a *analysis) dateFiles(ctx context.Context, names []string) {
	changed := &a.signals.Code.Changed
	changes, err := a.tree.LastChanged(ctx, names)
	if err != nil { // modification times would be those of the checkout
		changed.Unread = err.Error()
		return
	}
	changed.Value = map[string]time.Time{}
	for name, change := range changes {
		changed.Value[name] = change.Time
	}
}
