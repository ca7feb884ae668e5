package rules

import (
	"fmt"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

var evalOutdated = Rule{
	ID: "opex.release.eval_outdated", Title: "The agent has changed since it was evaluated",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRuns, Source: releaseSource, Needs: needsRuns,
	Check: func(p *Pass) {
		const otherwise = "no run was made with --eval, and agentops.yaml names no prompt file or dataset"
		eachCurrent(p, otherwise, func(s *evals.Series) bool {
			if s.Newest().Stamp.CodeDigest == "" {
				return checkFilesAreOlder(p, s)
			}
			checkStamp(p, s)
			return true
		})
	},
}

const evaluateAgain = "Evaluate the agent as it is now: agentops doctor --eval COMMAND"

func checkStamp(p *Pass, s *evals.Series) {
	stamp := s.Newest().Stamp
	if p.Code.Matches.Value[stamp.CodeDigest] {
		return
	}
	if _, read := known(p, p.Code.Matches); !read && !p.RequireEval {
		return
	}
	summary := fmt.Sprintf("The code has changed since the newest run of %s", s.Label)
	if unread := p.Code.Matches.Unread; unread != "" {
		summary = fmt.Sprintf("Nothing shows that the code (%s) is that of the newest run of %s", unread, s.Label)
	}
	if stamp.Commit != "" {
		summary += fmt.Sprintf(", which was made at commit %.12s", stamp.Commit)
	}
	reportRun(p, s, Finding{
		Severity: criticalIf(p.RequireEval), Summary: summary + ".", Recommendation: evaluateAgain,
		Evidence: struct {
			Commit     string `json:"commit"`
			CodeDigest string `json:"code_digest"`
		}{stamp.Commit, stamp.CodeDigest},
	})
}

// checkFilesAreOlder is for a run that does not say which code it evaluated.
func checkFilesAreOlder(p *Pass, s *evals.Series) (applies bool) {
	run := s.Newest()
	evaluated := p.Workspace.EvaluatedFiles(run)
	if len(evaluated) == 0 {
		return false
	}
	changed, _ := known(p, p.Code.Changed)
	var newer []string
	for _, name := range evaluated {
		if changed[name].Sub(run.Time) > sources.OutdatedAfter {
			newer = append(newer, name)
		}
	}
	if len(newer) > 0 {
		reportRun(p, s, Finding{
			Summary: fmt.Sprintf("The newest run of %s is of %s, over a day before the last change of %s.",
				s.Label, run.Time.Format(time.DateOnly), text.List(newer)),
			Recommendation: evaluateAgain,
			Evidence: struct {
				Changed []string `json:"changed_files"`
			}{newer},
		})
	}
	return true
}
