package history

import (
	"bytes"
	"cmp"
	"io/fs"
	"math"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
)

// regressions is as much of a record as names the runs that regressed.
type regressions struct {
	Head

	Findings []struct {
		ID       string         `json:"id"`
		Severity rules.Severity `json:"severity"`
		Evidence struct {
			RunID string `json:"latest_run_id"`
		} `json:"evidence"`
	} `json:"findings"`
}

// RegressedRuns tells the runs that a workspace's history calls critical regressions. It reads back only as far as the
// runs that it is asked about. A history that cannot be read, in whole or in part, just names fewer.
func RegressedRuns(workspace fs.FS) func(*evals.Run) bool {
	found := regressedRuns{ids: map[string]bool{}, unread: math.MaxInt64}
	return func(run *evals.Run) bool {
		const clockError = 24 * time.Hour // no check is older than its run, by the same clock
		if !found.ids[run.ID] {
			found.readBackTo(workspace, run.Time.Add(-clockError))
		}
		return found.ids[run.ID]
	}
}

type regressedRuns struct {
	ids    map[string]bool
	unread int64     // the offset before which nothing has been read
	oldest time.Time // of the checks that have been
}

func (r *regressedRuns) readBackTo(workspace fs.FS, start time.Time) {
	isDone := func() bool { return r.unread == 0 || !r.oldest.IsZero() && r.oldest.Before(start) }
	if isDone() {
		return
	}
	file, err := openLog(workspace)
	if err != nil {
		r.unread = 0
		return
	}
	defer file.Close()
	for s := range file.backFrom(min(r.unread, file.size)) {
		r.unread, r.oldest = s.start, time.Time{}
		for line, err := range file.lines(s, 1) {
			if err == nil && (r.oldest.IsZero() || bytes.Contains(line.bytes, []byte(`"latest_run_id"`))) {
				r.add(line)
			}
		}
		if isDone() {
			return
		}
	}
}

func (r *regressedRuns) add(from line) {
	record, _ := decode[regressions](from)
	r.oldest = cmp.Or(r.oldest, record.Timestamp.Time)
	for _, f := range record.Findings {
		if f.Severity == rules.Critical && rules.Selects("regression", f.ID) {
			r.ids[f.Evidence.RunID] = true
		}
	}
}
