package sources

import (
	"path"
	"slices"
	"time"

	"github.com/agentops/agentops/evals"
)

// Code is how the workspace stands to the current runs. Each part is read only if one of them needs it.
type Code struct {
	Matches Read[map[string]bool]      // by the digest of a run's stamp
	Changed Read[map[string]time.Time] // when each file that an unstamped run evaluated last changed
}

// OutdatedAfter is how long before a change of its prompt or dataset an unstamped run may have been made. People often
// commit what they evaluated some hours before.
const OutdatedAfter = 24 * time.Hour

// EvaluatedFiles returns the prompt file and the run's dataset, as far as the workspace names them.
func (w *Workspace) EvaluatedFiles(run *evals.Run) []string {
	datasets := slices.Concat([]string{w.Project.Dataset}, w.DataFiles.Value)
	dataset := ""
	if i := slices.IndexFunc(datasets, func(name string) bool { return path.Base(name) == run.Dataset }); i >= 0 {
		dataset = datasets[i]
	} else if run.Dataset == "" {
		dataset = w.Project.Dataset
	}
	return slices.DeleteFunc([]string{w.Project.PromptFile, dataset}, func(name string) bool { return name == "" })
}
