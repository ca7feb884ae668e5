// Package report shows guard's outcomes and receipts to people and to programs.
package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
)

// page collects lines of which none can act on a terminal or a CI log. Guard has refused or masked secrets by now,
// and masking more would hide from an approver part of what they sign.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(text.Inert(fmt.Sprintf(format, args...)), " ") + "\n")
}

func (p *page) field(name, format string, args ...any) {
	p.line("%-19s%s", name, fmt.Sprintf(format, args...))
}

func (p *page) document(title string, v any) {
	p.line("%s", title)
	for line := range strings.Lines(string(indented(v))) {
		p.line("%s", line)
	}
}

func indented(v any) []byte {
	// Guard's own types all encode.
	data, _ := json.Marshal(v, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return append(data, '\n')
}

// JSON writes an outcome for programs.
func JSON(w io.Writer, outcome *guard.Outcome) error {
	_, err := w.Write(redact.InertJSON(indented(outcome)))
	return err
}

// Text writes an outcome for people.
func Text(w io.Writer, outcome *guard.Outcome) error {
	var p page
	p.outcome(outcome)
	_, err := io.WriteString(w, p.String())
	return err
}

// Review writes what a person is about to sign.
func Review(w io.Writer, review *guard.Review) error {
	var p page
	p.review(review)
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) outcome(o *guard.Outcome) {
	if o.Recovered != nil {
		p.outcome(o.Recovered)
		p.line("")
	}
	if o.Overview != nil {
		p.overview(o.Overview)
	}
	if o.TargetView != nil {
		p.document("State, with the hash "+o.Hash+":", o.State)
		p.document("Scope:", o.Scope)
		if o.Intent != nil && o.Intent.Scope.Exists() {
			p.document("Ticket:", o.Intent)
		}
		p.document("Candidate to fill in:", o.Template)
	}
	// A review with no state was shown before it was signed.
	if o.Review != nil && o.Review.State != "" {
		p.field("State", "%s", o.Review.State)
		if o.Review.Waiting != nil {
			p.waiting(*o.Review.Waiting)
		}
		p.review(o.Review)
	}
	p.steps(o)
	if o.Plan != nil {
		p.field("Write", "%s", document.Canonical(o.Plan.Write))
		p.field("Undo", "%s", document.Canonical(o.Plan.Undo))
		if o.Plan.DryRun != nil {
			p.field("Dry run", "%s %s", o.Plan.DryRun.Status, o.Plan.DryRun.Excerpt)
		}
	}
	if o.Message != "" {
		p.line("%s", o.Message)
	}
	if o.Head != nil {
		p.line("Log head: %s", o.Head)
	}
	if o.Next != "" {
		p.line("NEXT %s", o.Next)
	}
	if o.Result != verdict.OK {
		p.line("RESULT %s exit %d", o.Result, o.Result.ExitCode())
	}
}

func (p *page) steps(o *guard.Outcome) {
	for _, step := range o.Steps {
		name := fmt.Sprintf("STEP %d %s", step.Number, step.Name())
		if len(step.Failures) == 0 {
			p.field(name, "%s", step.Text)
		}
		for _, failure := range step.Failures {
			p.check(name, failure)
		}
	}
	if len(o.Steps) == 0 {
		for _, check := range o.Checks {
			p.check("Check", check)
		}
	}
}

func (p *page) check(name string, check verdict.Check) {
	if check.OK {
		p.field(name, "%s", check.Sentence())
		return
	}
	p.field(name, "FAIL %s [%s]", check.Sentence(), check.ID)
	p.field("", "Fix: %s", check.Fix)
}

func (p *page) waiting(waiting guard.Waiting) {
	p.line("WAITING FOR %s", waiting.For)
	p.line("  %s", waiting.What)
	if waiting.Command != "" {
		p.line("  $ %s", waiting.Command)
	}
}

func (p *page) overview(view *guard.Overview) {
	for _, waiting := range view.Waiting {
		p.waiting(waiting)
	}
	if len(view.Waiting) == 0 {
		p.line("Nothing waits for anyone.")
	}
	p.line("")
	if len(view.Targets) == 0 {
		p.line("No policy describes a target yet, so every candidate is blocked.")
	}
	for _, t := range view.Targets {
		tools := strings.Join(t.Tools, " or ")
		p.field("Target", "%s in %s, by %s (%s v%d)", t.Resource, t.Environment, tools, t.PolicyID, t.PolicyVersion)
	}
	for _, stop := range view.Stops {
		p.field("Stop", "%s", stop)
	}
	for _, c := range view.Open {
		since := c.Proposed.Format(time.RFC3339)
		p.field("Open", "%s for %s from %s, %s since %s", c.ID, c.Target, c.Agent, c.State, since)
	}
}

func (p *page) review(review *guard.Review) {
	p.field("Policy", "%s v%d", review.Policy.PolicyID, review.Policy.PolicyVersion)
	c := review.Candidate
	if c == nil {
		p.document("Its scope, within which agents may write unattended:", review.Scope)
		return
	}
	p.field("Candidate", "%s from %s, risk %s", c.ID, c.Agent, c.Risk)
	p.field("Target", "%s in %s", c.Target, c.Environment)
	p.field("Intent", "%s", c.RequestedIntent)
	if c.Ticket != "" {
		p.field("Ticket", "%s", c.Ticket)
	}
	if review.Intent != nil && review.Intent.Scope.Exists() {
		p.field("Ticket's scope", "%s", review.Intent.Scope)
	}
	p.field("The agent says", "%s", c.ProposedWrite)
	for _, evidence := range c.Evidence {
		p.field("Evidence", "%s:%s: %s %s", evidence.Kind, evidence.SourceID, evidence.Claim, evidence.Window)
	}
	for _, change := range review.Changes {
		p.field("Diff", "%s", change)
	}
	if len(review.Changes) == 0 {
		p.patch("Patch", c.Diff)
	}
	p.patch("Rollback", c.Rollback)
	if review.Warning != "" {
		p.field("WARNING", "%s", review.Warning)
	}
}

func (p *page) patch(name string, patch []candidate.Operation) {
	for _, operation := range patch {
		p.field(name, "%s", document.Canonical(operation.Op))
	}
}
