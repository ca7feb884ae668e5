package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// Overview is the folder at a glance.
type Overview struct {
	Waiting []Waiting          `json:"waiting"`
	Targets []TargetSummary    `json:"targets"`
	Stops   []Stop             `json:"stops"`
	Open    []CandidateSummary `json:"open_candidates"`
}

// TargetSummary is one policy.
type TargetSummary struct {
	Resource    string   `json:"target_resource"`
	Environment string   `json:"environment"`
	Tools       []string `json:"tools"`
	policy.Stamp
}

// CandidateSummary is one candidate that waits, or whose run is not closed.
type CandidateSummary struct {
	ID       string         `json:"candidate_id"`
	Agent    string         `json:"agent"`
	Target   string         `json:"target_resource"`
	State    verdict.Result `json:"state"`
	Proposed time.Time      `json:"proposed_at"`
}

// TargetView is all that an agent needs to write a candidate.
type TargetView struct {
	State    document.Value      `json:"state"`
	Hash     string              `json:"current_config_hash"`
	Scope    document.Value      `json:"scope"`
	Intent   *policy.Intent      `json:"intent,omitempty"`
	Template candidate.Candidate `json:"candidate"`
}

// Review is what a person reviews: a candidate with guard's own diff, or a policy's scope.
type Review struct {
	Policy    policy.Stamp          `json:"policy"`
	Scope     document.Value        `json:"scope,omitzero"`
	Intent    *policy.Intent        `json:"intent,omitempty"`
	Candidate *candidate.Candidate  `json:"candidate,omitempty"`
	Changes   []document.Difference `json:"diff,omitempty"`
	Warning   string                `json:"warning,omitempty"`
	Waiting   *Waiting              `json:"waiting,omitempty"`
	State     verdict.Result        `json:"state,omitempty"`
}

// Show describes the folder, or the target or candidate that a name stands for. The ticket is for a target.
func (g Guard) Show(ctx context.Context, name, ticket string) (*Outcome, error) {
	s, err := g.read()
	if err != nil {
		return nil, err
	}
	if err := s.findInterrupted(); err != nil {
		return nil, err
	}
	p, entry := s.Policies.Named(name), s.Candidate(name)
	switch {
	case ticket != "" && (p == nil || !candidate.IsTicket(ticket)):
		return nil, errors.New("a ticket goes with a target, and may hold letters, digits, _ and -")
	case name == "":
		return s.overview()
	case p != nil:
		return s.showTarget(ctx, p, ticket)
	case entry != nil && s.speaksFor(entry.Agent):
		return s.Describe(entry, s.Clock.Now())
	}
	return nil, fmt.Errorf("no candidate has that id, and %w", unknownTarget(s.Policies, name))
}

func (s *session) overview() (*Outcome, error) {
	now := s.Clock.Now()
	stops, stopsErr := s.Stops()
	waiting, waitingErr := s.Waiting(now)
	if err := cmp.Or(stopsErr, waitingErr); err != nil {
		return nil, err
	}
	view := &Overview{Waiting: waiting, Stops: stops}
	for _, p := range s.Policies {
		summary := TargetSummary{p.Target.Resource, p.Target.Environment, p.Target.Tools, p.Stamp}
		view.Targets = append(view.Targets, summary)
	}
	for _, c := range s.Candidates {
		status, err := s.Status(c, now)
		if err != nil {
			return nil, err
		}
		if status.Waiting != nil || c.Result == verdict.Pending {
			view.Open = append(view.Open, CandidateSummary{c.ID, c.Agent, c.Target, status.State, c.Proposed})
		}
	}
	return (&Outcome{Overview: view, Head: new(s.Head())}).end(verdict.OK), nil
}

// scopeOf is the part of a policy that says what may be proposed. Its calls are no business of an agent's.
func scopeOf(p *policy.Policy) document.Value {
	calls := []document.Pointer{"/read", "/write", "/undo", "/dry_run", "/escalate", "/notify", "/intent/ticket"}
	return p.Content.Without(calls)
}

func (s *session) showTarget(ctx context.Context, p *policy.Policy, ticket string) (*Outcome, error) {
	state, err := s.readTarget(ctx, p)
	if err != nil {
		return nil, err
	}
	intent, missing, err := s.intent(ctx, p, ticket)
	switch {
	case err != nil:
		return nil, err
	case missing != "" && ticket != "":
		return nil, errors.New(missing)
	case intent.Target != "" && intent.Target != p.Target.Resource:
		return nil, fmt.Errorf("the ticket %s is for %q", ticket, intent.Target)
	}
	view := &TargetView{State: state.Stable, Hash: document.Hash(state.Stable), Scope: scopeOf(p)}
	view.Template = s.blankCandidate(p, intent, ticket, view.Hash)
	s.keepSeen(state.Stable)
	outcome := (&Outcome{TargetView: view}).end(verdict.OK)
	if missing != "" {
		return outcome.say("This target takes its intent from a ticket: name one to see its text and scope."), nil
	}
	view.Intent = &intent
	return outcome, nil
}

// blankCandidate has the fields that follow from the policy.
func (s *session) blankCandidate(p *policy.Policy, intent policy.Intent, ticket, hash string) candidate.Candidate {
	c := candidate.Candidate{
		SchemaVersion: candidate.SchemaVersion, Agent: s.Agent, Tool: p.Target.Tools[0], Transport: "cli",
		Environment: p.Target.Environment, Target: p.Target.Resource, Ticket: ticket, RequestedIntent: intent.Text,
		Operation: candidate.CreateDraft, ExecutionMode: candidate.DraftOnly,
		Risk: "medium", HumanApproval: candidate.ApprovalRequired,
		ConfigHash: hash, ValidationChecks: slices.Sorted(maps.Keys(p.Postconditions)),
	}
	if s.Agent != "" {
		c.Transport = "mcp"
	}
	if p.Approval.Standing() {
		c.HumanApproval = candidate.ApprovalStanding
	}
	return c
}

// Describe returns a candidate with guard's diff, its latest checks and where it stands, all from the receipts.
func (r *Records) Describe(entry *receipt.Candidate, now time.Time) (*Outcome, error) {
	outcome, err := r.describeRows(entry)
	if err != nil {
		return nil, err
	}
	status, err := r.Status(entry, now)
	outcome.Review.State, outcome.Review.Waiting = status.State, status.Waiting
	if err != nil || status.State != verdict.Escalated || !r.Target(entry.Target).Escalated() {
		return outcome, err
	}
	outcome.Review.Waiting = &Waiting{
		For: anyApprover(r.Policies.For(entry.Target)), CandidateID: entry.ID, Urgent: true,
		What:    "Look at " + entry.Target + " and put it right, then resume it. This takes the patch back:",
		Command: r.commands.signed("rollback", entry.ID),
	}
	return outcome, nil
}

func (r *Records) describeRows(entry *receipt.Candidate) (*Outcome, error) {
	frozen, err := r.thaw(entry)
	if err != nil {
		return nil, err
	}
	rows, err := r.RowsOf(entry)
	if err != nil {
		return nil, err
	}
	last := rows[len(rows)-1]
	review := &Review{Policy: last.Stamp, Candidate: &frozen.Candidate}
	outcome := &Outcome{CandidateID: entry.ID, Review: review, Receipt: cmp.Or(rows.Last(receipt.Closed), last)}
	ran := false
	for _, row := range rows {
		account, err := receipt.Explain(row)
		switch {
		case err != nil:
			return nil, err
		case row.Event == receipt.OutputValidated && !ran: // a later replay says less than the checks that let it run
			outcome.Checks = account.Checks
		case row.Event == receipt.OutputApproved && !ran:
			outcome.Checks = slices.DeleteFunc(outcome.Checks, func(c verdict.Check) bool {
				return c.ID == verdict.HumanApproval.ID
			})
		case row.Event == receipt.PostChangeValidated:
			outcome.Checks, outcome.Drift = append(outcome.Checks, account.Checks...), account.Drift
		case row.Event == receipt.Closed:
			outcome.Message = "It ended as " + account.Text + "."
			outcome.explain(account.Reason)
		}
		if account.Changes != nil && !ran {
			review.Changes = account.Changes
		}
		ran = ran || row.Event == receipt.WriteStarted
	}
	return outcome.end(verdict.OK), nil
}
