package guard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// Input names a candidate. A known ID wins over a File, so that no file can stand in for what was approved.
type Input struct {
	ID, File string
	Data     []byte
	Short    *ShortProposal
}

// ReadCandidate reads no more of a candidate than it takes to see that it is too large.
func ReadCandidate(in io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(in, candidate.MaxSize+1))
}

// command is why a candidate is being qualified.
type command string

const (
	proposing   command = "propose"
	approving   command = "approve"
	planning    command = "plan"
	applying    command = "apply"
	rollingBack command = "rollback"
)

// run is one candidate's way through the steps.
type run struct {
	*session
	command command
	facts   check.Facts
	subject receipt.Row // what its receipts have in common
	state   check.State // the read of step 3
	outcome *Outcome
	page    bool // its policy's owner has to hear of a missing postcondition
	unlock  func()
}

func (g Guard) start(ctx context.Context, command command, input Input) (*Outcome, error) {
	r, err := g.newRun(ctx, command, input)
	if err != nil {
		return nil, err
	}
	defer r.release()
	err = r.qualify(ctx)
	if err == nil && r.outcome.Result == verdict.Publish && command == planning {
		err = r.plan(ctx)
	}
	if err == nil {
		err = r.recordDecision(ctx)
	}
	if err == nil && r.outcome.Result == verdict.Publish && command == applying {
		err = r.apply(ctx)
	}
	if err == nil && r.outcome.Result == verdict.Draft {
		r.notifyOfDraft(ctx)
	}
	r.outcome.Next = r.nextStep(r.outcome, r.facts.Target)
	if earlier := r.outcome.Recovered; err != nil && earlier != nil {
		err = fmt.Errorf("%w\nbefore that, the interrupted run of %s was closed as %s",
			err, earlier.CandidateID, earlier.Result)
	}
	return r.outcome, err
}

func (g Guard) newRun(ctx context.Context, command command, input Input) (*run, error) {
	s, err := g.open()
	if err != nil {
		return nil, err
	}
	r := &run{session: s, command: command, outcome: new(Outcome).end(verdict.Publish)}
	frozen, err := r.freeze(ctx, input)
	if err != nil {
		return nil, err
	}
	r.facts = check.Facts{Frozen: frozen, Signers: s.Signers, Ledger: &s.Ledger}
	if p := s.Policies.For(frozen.Target); p != nil && p.Governs(frozen.Environment, frozen.Tool) {
		r.facts.Policy = p
	}
	r.subject = receipt.Row{
		Target: r.label(frozen.Target), Stamp: policy.StampOf(r.facts.Policy), Trace: r.trace(frozen),
	}
	r.outcome.CandidateID = r.label(frozen.ID)
	return r, nil
}

func (r *run) freeze(ctx context.Context, input Input) (*candidate.Frozen, error) {
	switch entry := r.Candidate(input.ID); {
	case entry != nil:
		frozen, err := r.thaw(entry)
		if err == nil {
			frozen.Search(r.secrets) // its proposer may not have had the variables that this process has
		}
		return frozen, err
	case input.Short != nil:
		data, err := r.expand(ctx, input.Short)
		if err != nil {
			return nil, err
		}
		input.Data = data
	case input.File != "":
		file, err := os.Open(input.File)
		if err == nil {
			defer file.Close()
			input.Data, err = ReadCandidate(file)
		}
		if err != nil && input.ID != "" {
			return nil, fmt.Errorf("no candidate has the id %q, and it is no readable file either", input.ID)
		} else if err != nil {
			return nil, err
		}
	case input.ID != "":
		return nil, unknownCandidate(input.ID)
	}
	return candidate.Freeze(input.Data, r.secrets), nil
}

// thaw returns a candidate as it was proposed.
func (r *Records) thaw(entry *receipt.Candidate) (*candidate.Frozen, error) {
	proposal, err := r.Proposal(entry)
	if err != nil {
		return nil, err
	}
	if !proposal.Candidate.Exists() {
		known := candidate.Candidate{ID: entry.ID, Agent: entry.Agent, Target: entry.Target}
		return &candidate.Frozen{Candidate: known, Hash: entry.Hash, Secret: "the candidate, which was not kept,"}, nil
	}
	frozen := candidate.Thaw(proposal.Candidate)
	if frozen.Hash != entry.Hash {
		return nil, &receipt.Damage{Line: entry.Seq(), Problem: "the stored candidate does not have its hash"}
	}
	return frozen, nil
}

// label is a candidate's field as receipts may repeat it. That of a valid candidate stays as it is.
func (s *session) label(field string) string {
	if len(field) > candidate.MaxName || s.secrets.In(field) {
		return s.secrets.Excerpt(field, excerptLength)
	}
	return field
}

func (r *run) trace(c *candidate.Frozen) *receipt.Trace {
	trace := &receipt.Trace{
		CandidateHash: c.Hash, Agent: r.label(c.Agent),
		ConversationID: r.label(c.ConversationID), Tool: r.label(c.Tool),
		SchemaVersion: r.label(c.SchemaVersion), Operation: r.label(c.Operation),
		EvidenceCount: len(c.Evidence), UnsupportedClaims: len(c.UnsupportedClaims),
		DiffHash: document.Hash(candidate.Ops(c.Diff)), RollbackHash: document.Hash(candidate.Ops(c.Rollback)),
		ConfigHash: r.label(c.ConfigHash), IdempotencyKey: r.label(c.IdempotencyKey),
		Decision: verdict.Pending, ApprovalState: check.Unapproved,
	}
	// One agent's refusal must neither take an id in another's name nor close another's candidate.
	if candidate.IsID(c.ID) && !r.secrets.In(c.ID) && r.speaksFor(c.Agent) {
		trace.CandidateID = c.ID
	}
	return trace
}

func (g Guard) speaksFor(agent string) bool { return g.Agent == "" || g.Agent == agent }

func (r *run) mode() approval.Mode {
	if r.command == planning {
		return approval.Plan
	}
	return approval.Apply
}

// recordDecision leaves the receipt of steps 1 to 4, unless the outcome is one that an earlier receipt already has.
func (r *run) recordDecision(ctx context.Context) (err error) {
	if r.outcome.Receipt != nil {
		return nil
	}
	r.subject.Decision = r.outcome.Result
	validation := receipt.Validation{Command: string(r.command), Checks: r.outcome.Checks}
	validation.Changes = r.changes()
	row := r.subject.With(receipt.OutputValidated, validation)
	row.Paged = r.page
	if r.facts.Intent.Text != "" {
		row.IntentHash = document.Hash(r.facts.Intent)
	}
	r.outcome.Receipt, err = r.writer.Append(row)
	if err == nil && r.page {
		r.outcome.addMessage(r.escalate(ctx, r.facts.Policy, r.facts.Ticket, r.outcome.Receipt))
	}
	return err
}

// changes is guard's own diff. For a candidate that was stopped before step 3, it rests on the state the agent saw.
func (r *run) changes() []document.Difference {
	if r.facts.Want.Exists() {
		return document.Diff(r.facts.Before, r.facts.Want)
	}
	if r.facts.Secret != "" || r.outcome.Result == verdict.AlreadyApplied {
		return nil
	}
	seen := r.seen(r.facts.ConfigHash)
	want, _, err := seen.Patch(candidate.Ops(r.facts.Diff))
	if err != nil || !seen.Exists() {
		return nil
	}
	return document.Diff(seen, want)
}

func (r *run) release() {
	if r.unlock != nil {
		r.unlock()
		r.unlock = nil
	}
}

func unknownCandidate(id string) error {
	return errors.New("no candidate has the id " + id + "; 'agentops guard show' lists the open ones")
}
