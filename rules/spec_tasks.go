package rules

import (
	"fmt"
	"path/filepath"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// specs returns the documents to check.
func specs(p *Pass) []sources.Spec {
	read := p.Workspace.Specs
	switch {
	case !p.Config.OperationalExcellence.Specs.Enabled:
		p.NotApplicable("spec_conformance is switched off in agent.yaml")
		return nil
	case read.Unread != "":
		p.NotChecked(read.Unread)
	case len(read.Documents) == 0:
		p.NotApplicable("the project has no specs")
	}
	return read.Documents
}

// reportOnce reports a finding about each name at the place that first has it.
func reportOnce(p *Pass, seen map[string]bool, mentions []sources.Mention, finding func(name string) Finding) {
	for _, mention := range mentions {
		if !seen[mention.Text] {
			seen[mention.Text] = true
			f := finding(mention.Text)
			f.Subject, f.At = mention.Text, mention.At
			p.Report(f)
		}
	}
}

var specMissing = Rule{
	ID: "opex.spec_conformance.spec_missing", Title: "The place for a spec is empty",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "spec_workspace", Needs: fromWorkspace,
	Check: checkSpecExists,
}

func checkSpecExists(p *Pass) {
	if read := p.Workspace.Specs; len(specs(p)) == 0 && read.Unread == "" && len(read.Hints) > 0 {
		var paths []string
		for _, hint := range read.Hints {
			paths = append(paths, filepath.Join(p.Workspace.Path, hint))
		}
		p.Report(Finding{
			Subject: read.Hints[0],
			Summary: fmt.Sprintf("The project has %s, but no spec that says what the agent should do.",
				text.List(read.Hints)),
			Recommendation: fmt.Sprintf("Write specs/FEATURE/spec.md or AGENTS.md, or remove %s.",
				text.List(read.Hints)),
			Evidence: struct {
				Hints []string `json:"hint_paths"`
			}{paths},
		})
	}
}

var tasksStale = Rule{
	ID: "opex.spec_conformance.tasks_stale", Title: "Open tasks have been left",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "spec_workspace", Needs: fromWorkspace,
	Check: checkTaskAge,
}

func checkTaskAge(p *Pass) {
	limit := p.Config.OperationalExcellence.Specs.StaleAfterDays
	for _, spec := range specs(p) {
		if spec.OpenTasks == 0 {
			continue
		}
		changed, ok := known(p, spec.Changed)
		if days := p.Now.Sub(changed).Hours() / 24; ok && days > float64(limit) {
			p.Report(Finding{
				Subject: spec.File, At: spec.FirstOpen,
				Summary: fmt.Sprintf("%s has %s, and its spec last changed %s ago.", spec.File,
					text.Count(spec.OpenTasks, "open task"), text.Count(int(days), "day")),
				Recommendation: fmt.Sprintf("In %s, tick what is done and delete what is no longer planned.",
					spec.File),
				Evidence: struct {
					Format    string  `json:"format"`
					OpenTasks int     `json:"open_tasks"`
					AgeDays   float64 `json:"age_days"`
					Threshold int     `json:"threshold_days"`
				}{spec.Format, spec.OpenTasks, roundTo(2, days), limit},
			})
		}
	}
}

var tasksOrphaned = Rule{
	ID: "opex.spec_conformance.tasks_orphaned", Title: "A finished task names a file that does not exist",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "spec_workspace", Needs: fromWorkspace,
	Check: checkTaskPaths,
}

func checkTaskPaths(p *Pass) {
	seen := map[string]bool{}
	for _, spec := range specs(p) {
		orphans, _ := known(p, spec.Orphans)
		reportOnce(p, seen, orphans, func(file string) Finding {
			return Finding{
				Summary: fmt.Sprintf("A ticked task names %s, which is nowhere in the workspace.", file),
				Recommendation: fmt.Sprintf("Correct the path in %s, or untick the task if the work was never done.",
					spec.File),
				Evidence: struct {
					Format  string   `json:"format"`
					Missing []string `json:"missing_paths"`
				}{spec.Format, []string{file}},
			}
		})
	}
}
