package guard

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/agentops/agentops/guard/call"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/text"
)

// notice is the body of the notify call. A chat service's incoming webhook shows its text as it is.
type notice struct {
	Text        string         `json:"text"`
	Command     string         `json:"command"`
	Event       string         `json:"event"`
	State       verdict.Result `json:"state"`
	CandidateID string         `json:"candidate_id"`
	Target      string         `json:"target_resource"`
	Owner       string         `json:"owner"`
	Approvers   []string       `json:"approvers"`
}

// The events of a notice.
const (
	draftWaits     = "draft_waits"
	writeFailed    = "write_not_verified"
	runInterrupted = "run_interrupted"
)

// commandsFromAnywhere are for a reader who is not in the folder that guard ran in.
func (s *session) commandsFromAnywhere() commands {
	dir, _ := filepath.Abs(s.Dir) // without a working directory no command has got this far
	return commands{dir}
}

// notifyOfDraft tells the approvers once, and again whenever an approval has lapsed.
func (r *run) notifyOfDraft(ctx context.Context) {
	entry := r.facts.Entry
	if !onlyLacksApproval(r.outcome.Checks) || entry.Notified > entry.LastAnswer {
		return
	}
	r.outcome.addMessage(r.notify(ctx, r.facts.Policy, r.subject, r.facts.Ticket, notice{
		Event: draftWaits, State: verdict.Draft, Command: r.commandsFromAnywhere().signed("approve", entry.ID),
		Text: fmt.Sprintf("%s asks to change %s: %s. It waits for %s to review it:",
			entry.Agent, entry.Target, check.Asked(r.changes()), anyApprover(r.facts.Policy)),
	}))
}

func onlyLacksApproval(checks []verdict.Check) bool {
	failures := verdict.Failures(checks)
	return len(failures) == 1 && failures[0].ID == verdict.HumanApproval.ID
}

// notifyOfInterruption tells once of a run that this command has found open, and may not finish.
func (r *run) notifyOfInterruption(ctx context.Context, running *receipt.Candidate) error {
	if running.Notified > running.LastWrite {
		return nil
	}
	c, _, err := r.reopen(running)
	if err != nil {
		return err
	}
	c.subject.Stamp = policy.StampOf(c.Policy)
	r.outcome.addMessage(r.notify(ctx, c.Policy, c.subject, c.ticket, notice{
		Event: runInterrupted, State: verdict.Pending, Command: r.commandsFromAnywhere().line("apply", running.ID),
		Text: fmt.Sprintf("The run of %s on %s was interrupted, so a wrong value may be live. This finishes it:",
			running.ID, running.Target),
	}))
	return nil
}

// notifyOfClosing tells of every run but a plainly verified one, and a rollback that did what its signer asked.
func (c *change) notifyOfClosing(ctx context.Context, closing receipt.Closing) {
	expected := closing.Result == verdict.Verified || c.byPerson && closing.Result == verdict.Compensated
	if expected && !c.subject.Recovered {
		return
	}
	id, commands := c.subject.CandidateID, c.commandsFromAnywhere()
	n := notice{Event: writeFailed, State: closing.Result, Command: commands.line("show", id)}
	how := "did not verify, and ended"
	if c.subject.Recovered {
		n.Event, how = runInterrupted, "was interrupted, and has now ended"
	}
	n.Text = fmt.Sprintf("The write of %s to %s %s as %s", id, c.subject.Target, how, closing.Result)
	n.Text = joinClauses(n.Text, c.outcome.Reason) + "."
	if closing.Result == verdict.Escalated {
		n.Text += " Writes to it are stopped until " + anyApprover(c.Policy) + " resumes them."
	}
	n.Text += " For the details:"
	c.outcome.addMessage(c.notify(ctx, c.Policy, c.subject, c.ticket, n))
}

// notify makes the policy's notify call, if it has one, and says how that went. It never changes a result.
func (s *session) notify(ctx context.Context, p *policy.Policy, subject receipt.Row, ticket string, n notice) string {
	if p == nil || p.Notify == nil {
		return ""
	}
	// The sentence repeats an agent's values, which must not become a chat service's mentions or links.
	plain := strings.NewReplacer("<", "‹", ">", "›", "](", "] (").Replace(text.Inert(n.Text))
	n.Text = plain + " " + n.Command
	n.CandidateID, n.Target, n.Owner, n.Approvers = subject.CandidateID, subject.Target, p.Owner, p.Approval.By
	id := requestID(subject.CandidateHash, fmt.Sprint("notify ", s.Head().Seq))
	if err := s.tell(ctx, p.Notify, ticket, id, n); err != nil {
		return fmt.Sprintf("The notify call failed (%v), so tell %s.", err, p.Owner)
	}
	if _, err := s.writer.Append(subject.With(receipt.Notified, receipt.Note{Text: n.Event})); err != nil {
		return fmt.Sprintf("The notify call was made, but has no receipt: %v.", err)
	}
	return "The notify call has told people."
}

// escalate hands a receipt to the policy's escalate call, and says how that went.
func (s *session) escalate(ctx context.Context, p *policy.Policy, ticket string, row *receipt.Row) string {
	switch {
	case p != nil && p.Escalate == nil && p.Notify != nil:
		return ""
	case p == nil || p.Escalate == nil:
		return "No escalate call is declared, so tell its owner."
	}
	if err := s.tell(ctx, p.Escalate, ticket, requestID(row.CandidateHash, "escalate"), row); err != nil {
		return fmt.Sprintf("The escalate call failed (%v), so tell %s.", err, p.Owner)
	}
	return "The escalate call has the receipt."
}

// tell makes a call whose body is guard's own.
func (s *session) tell(ctx context.Context, template *policy.Call, ticket, requestID string, body any) error {
	request, err := template.Render(policy.Values{Ticket: ticket, RequestID: requestID, Getenv: s.Getenv})
	if err != nil {
		return err
	}
	request.Body = document.Of(body)
	if reply := call.Send(context.WithoutCancel(ctx), request, s.Getenv); !reply.OK {
		return errors.New(s.describe(nil, reply))
	}
	return nil
}
