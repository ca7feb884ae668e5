package guard

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
)

// ShortProposal is what only the agent knows of a change. Guard derives the rest of the candidate from the policy and
// the target, and then holds it to the same checks as any other.
type ShortProposal struct {
	Target   string               `json:"target"`
	Hash     string               `json:"hash"`
	Change   []document.Op        `json:"change"`
	Reason   string               `json:"reason"`
	Evidence []candidate.Evidence `json:"evidence"`

	Ticket            string   `json:"ticket"`
	Risk              string   `json:"risk_level"`
	Supersedes        string   `json:"supersedes"`
	ConversationID    string   `json:"conversation_id"`
	UnsupportedClaims []string `json:"unsupported_claims"`
}

// unnamed fills a field that the contract demands, and of which the agent has said nothing.
const unnamed = "none"

// expand returns the full candidate. The same proposal always gives the same one, id included, so it is safe to repeat.
func (s *session) expand(ctx context.Context, short *ShortProposal) ([]byte, error) {
	hasTexts := short.Target != "" && short.Hash != "" && short.Reason != ""
	if !hasTexts || len(short.Change) == 0 || len(short.Evidence) == 0 {
		return nil, errors.New("a proposal needs target, hash, change, reason and evidence")
	}
	p := s.Policies.Named(short.Target)
	if p == nil {
		return nil, unknownTarget(s.Policies, short.Target)
	}
	intent, missing, err := s.intent(ctx, p, short.Ticket)
	if err != nil {
		return nil, err
	}
	if missing != "" {
		return nil, errors.New(missing)
	}
	// If the hash is of no state that guard knows, the live one does as well: step 3 will ask to recompute.
	before := s.seen(short.Hash)
	if !before.Exists() {
		state, err := s.readTarget(ctx, p)
		if err != nil {
			return nil, err
		}
		before = state.Stable
	}

	c := s.blankCandidate(p, intent, cmp.Or(short.Ticket, unnamed), short.Hash)
	c.ProposedWrite, c.Evidence, c.UnsupportedClaims = short.Reason, short.Evidence, short.UnsupportedClaims
	c.Supersedes = short.Supersedes
	c.ConversationID = cmp.Or(short.ConversationID, unnamed)
	c.Risk = cmp.Or(short.Risk, c.Risk)
	for _, evidence := range short.Evidence {
		c.ApprovedSources = append(c.ApprovedSources, evidence.SourceID)
	}
	slices.Sort(c.ApprovedSources)
	c.ApprovedSources = slices.Compact(c.ApprovedSources)
	for _, op := range short.Change {
		op.Op = cmp.Or(op.Op, impliedOp(op, before))
		c.Diff = append(c.Diff, candidate.Operation{Op: op, Because: c.ApprovedSources})
	}
	c.Rollback = rollbackOf(candidate.Ops(c.Diff), before)
	c.IdempotencyKey = shortHash(c.Target, c.ConfigHash, candidate.Ops(c.Diff))
	c.ID = "cand-" + shortHash(c)
	return document.Canonical(c), nil
}

func impliedOp(op document.Op, before document.Value) string {
	if before.At(op.Path).Exists() {
		return document.Replace
	}
	return document.Add
}

func rollbackOf(ops []document.Op, before document.Value) (rollback []candidate.Operation) {
	_, differences, _ := before.Patch(ops)
	// A patch that does not apply has no rollback. It gets one in form only, so that the later steps can say why.
	for _, op := range ops[len(differences):] {
		differences = append(differences, document.Difference{Path: op.Path})
	}
	for _, difference := range slices.Backward(differences) {
		rollback = append(rollback, candidate.Operation{Op: difference.Undo()})
	}
	return rollback
}

func shortHash(parts ...any) string {
	const digits = 12
	return strings.TrimPrefix(document.Hash(parts), "sha256:")[:digits]
}
