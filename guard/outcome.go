package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/redact"
)

// Outcome is what a command has to say: the object of --json and of the MCP tools.
type Outcome struct {
	Result      verdict.Result     `json:"result"`
	ExitCode    int                `json:"exit_code"`
	Next        string             `json:"next,omitempty"`   // what is left to do, and for whom
	Reason      string             `json:"reason,omitempty"` // why a write did not verify
	Drift       []document.Pointer `json:"drift,omitempty"`  // what changed outside the patch
	CandidateID string             `json:"candidate_id"`
	Checks      []verdict.Check    `json:"checks"`
	Receipt     *receipt.Row       `json:"receipt"` // the last one of this command

	Message   string        `json:"message,omitempty"`
	Steps     []Step        `json:"-"`
	Recovered *Outcome      `json:"recovered,omitempty"` // another candidate's interrupted run, finished first
	Plan      *Plan         `json:"plan,omitempty"`
	Statement string        `json:"statement,omitempty"` // to sign elsewhere
	Head      *receipt.Head `json:"head,omitempty"`
	Review    *Review       `json:"review,omitempty"`
	*Overview
	*TargetView
}

// Step is one line of the account that people read.
type Step struct {
	Number   int
	Text     string
	Failures []verdict.Check
}

// Name is the step's word.
func (s Step) Name() string {
	return [...]string{1: "contract", "policy", "state", "approval", "execute", "verify", "compensate"}[s.Number]
}

// Plan is what apply would send, with variables left as placeholders.
type Plan struct {
	Write  policy.Request `json:"write"`
	Undo   policy.Request `json:"undo"`
	DryRun *receipt.Reply `json:"dry_run,omitempty"`
}

// Failure is the Outcome of a command that could not work.
func Failure(err error) *Outcome {
	return new(Outcome).end(verdict.Error).say("%s", redact.String(err.Error()))
}

func (o *Outcome) end(result verdict.Result) *Outcome {
	o.Result, o.ExitCode = result, result.ExitCode()
	return o
}

func (o *Outcome) say(format string, args ...any) *Outcome {
	o.Message = fmt.Sprintf(format, args...)
	return o
}

func (o *Outcome) addMessage(sentence string) {
	o.Message = strings.TrimSpace(o.Message + " " + sentence)
}

// explain says why a run did not verify: what step 6 found, and what came of step 7.
func (o *Outcome) explain(closing string) {
	var clauses []string
	for _, failure := range verdict.Failures(o.Checks) {
		if !strings.Contains(closing, failure.Detail) && !slices.Contains(clauses, failure.Detail) {
			clauses = append(clauses, failure.Detail)
		}
	}
	o.Reason = strings.Trim(strings.Join(append(clauses, closing), "; "), "; ")
}

func (o *Outcome) step(number int, format string, args ...any) {
	o.Steps = append(o.Steps, Step{Number: number, Text: fmt.Sprintf(format, args...)})
}

// addChecks adds the checks of one of the steps 1 to 4. A check that is made again replaces its earlier answer.
func (s *session) addChecks(o *Outcome, step int, checks ...verdict.Check) {
	const longest = 1000
	for i := range checks {
		checks[i].Detail = s.secrets.Excerpt(checks[i].Detail, longest)
		o.Checks = slices.DeleteFunc(o.Checks, func(earlier verdict.Check) bool { return earlier.ID == checks[i].ID })
	}
	o.Checks = append(o.Checks, checks...)
	o.Steps = append(o.Steps, Step{Number: step, Text: "ok", Failures: verdict.Failures(checks)})
	o.end(verdict.Worst(o.Checks))
}
