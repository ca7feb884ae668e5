package cockpit

import (
	"context"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results"
)

// runSet is the recent runs, judged as the gate would.
type runSet struct {
	charter
	regression evals.Policy
	standard   string // see history.StandardDigest
	trends     []evals.Trend
	charts     func() (template.HTML, error)
	unreadable []evals.UnreadableRun
	faults     []item // settings or folders that could not be read
}

func readRuns(ctx context.Context, in settings) *runSet {
	defer in.close()
	set := &runSet{regression: in.config.Checks.Rules.Policy()}
	if in.err != nil {
		set.faults = append(set.faults, item{Tone: critical, Label: "A settings file is broken, so Doctor cannot run", Detail: in.err.Error()})
	}
	request, lookback := in.request, in.request.Config.LookbackRuns
	request.Config.LookbackRuns += chartedRuns     // the oldest run on a chart has a baseline too
	found, status, _ := results.Read(ctx, request) // its errors are about flags
	if status.State == sources.Failed {
		set.faults = append(set.faults, item{Tone: critical, Label: "The eval runs could not be read", Detail: status.Detail})
	}
	baselines, unreadable := results.ReadBaselines(ctx, request.Tree, request.Now)
	found.Baselines, set.unreadable = baselines, slices.Concat(found.Unreadable, unreadable)
	set.standard = history.StandardDigest(in.project, set.regression.Config, baselines)
	set.trends = evals.Trends(found, in.project.Thresholds, set.regression, lookback)

	names, hrefs := handles{}, map[*evals.Run]string{}
	for _, run := range slices.Backward(found.Runs) {
		hrefs[run] = runHref(names.next(run))
	}
	set.charter = charter{project: in.project, href: func(run *evals.Run) string { return hrefs[run] }}
	set.charts = sync.OnceValues(func() (template.HTML, error) { return set.drawTrends(set.trends) })
	return set
}

// assessment returns a run's standing, if it is one of those on a chart.
func (s *runSet) assessment(run *evals.Run) (evals.Assessment, bool) {
	for _, t := range s.trends {
		for i := max(0, len(t.Runs)-chartedRuns); i < len(t.Runs); i++ {
			if t.Runs[i].File == run.File && digestOf(t.Runs[i]) == digestOf(run) {
				return t.Points[i], true
			}
		}
	}
	return evals.Assessment{}, false
}

// outcome is a run's own result, or the regression that its chart shows.
func (s *runSet) outcome(run *evals.Run, own item) item {
	assessment, _ := s.assessment(run)
	return withRegression(own, assessment)
}

// handles names runs in addresses. Given the newest first, a run goes by its id if that is free, harmless and
// part of its path. One from inside the file may come after the rows, where a listing does not see it.
type handles map[string]bool

func (taken handles) next(run *evals.Run) string {
	id := run.ID
	inPath := slices.Contains(strings.Split(run.File, "/"), id)
	if taken[id] || !inPath || url.PathEscape(id) != id || strings.HasPrefix(id, ".") || redact.HasSecret(id) {
		return digestOf(run)
	}
	taken[id] = true
	return id
}

// digestOf tells apart runs that share an id, or even a file.
func digestOf(run *evals.Run) string {
	return fmt.Sprintf("run-%016x", xxhash.Sum64String(run.File+"\x00"+evals.Key(run)))
}

func runHref(handle string) string { return "/runs/" + handle }

func unreadableNotices(unreadable []evals.UnreadableRun, most int) []item {
	if len(unreadable) == 0 {
		return nil
	}
	var named []string
	for _, run := range unreadable[:min(len(unreadable), most)] {
		named = append(named, run.At.String()+": "+run.Reason)
	}
	return []item{{Tone: warning, Label: text.Count(len(unreadable), "corrupt or unreadable run"), Detail: faultList(named, len(unreadable))}}
}
