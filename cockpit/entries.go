package cockpit

import (
	"io/fs"
	"iter"
	"math"
	"slices"

	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/rules"
)

// entry is the part of a history line that says what was open.
type entry struct {
	history.Head
	Findings   []sighting       `json:"findings"`
	Waived     []sighting       `json:"waived"`
	Categories []rules.Category `json:"categories"`
	Exclusions []string         `json:"exclusions"`
	NotChecked []struct {
		Rules []string `json:"rules"`
	} `json:"not_checked"`
}

type sighting struct {
	ID          string         `json:"id"`
	Fingerprint string         `json:"fingerprint"`
	Category    rules.Category `json:"category"`
}

// lookedFor reports whether the check would have shown a finding. If not, its absence is no fix.
func (e entry) lookedFor(s sighting) bool {
	covers := func(selector string) bool { return rules.Selects(selector, s.ID) }
	for _, gap := range e.NotChecked {
		if slices.ContainsFunc(gap.Rules, covers) {
			return false
		}
	}
	return !slices.ContainsFunc(e.Exclusions, covers) && (len(e.Categories) == 0 || slices.Contains(e.Categories, s.Category))
}

// historyLines is empty for a workspace with no history.
func historyLines(workspace fs.FS) iter.Seq2[history.Line, error] {
	return func(yield func(history.Line, error) bool) {
		file, err := files.Open(workspace, history.File, math.MaxInt64)
		if err == nil {
			defer file.Close()
			history.Lines(file)(yield)
		} else if !files.Absent(err) {
			yield(history.Line{}, err)
		}
	}
}
