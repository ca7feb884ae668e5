package history

import (
	"bytes"
	"io/fs"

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

// RegressedRuns returns the ids of the runs that a workspace's history calls critical regressions. A history that
// cannot be read, in whole or in part, just names fewer.
func RegressedRuns(workspace fs.FS) map[string]bool {
	ids := map[string]bool{}
	for line, err := range LinesOf(workspace) {
		if err != nil || !bytes.Contains(line.Bytes, []byte(`"latest_run_id"`)) {
			continue
		}
		record, _ := decode[regressions](line)
		for _, f := range record.Findings {
			if f.Severity == rules.Critical && rules.Selects("regression", f.ID) {
				ids[f.Evidence.RunID] = true
			}
		}
	}
	return ids
}
