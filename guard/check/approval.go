package check

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/text"
)

// The values of a receipt's approval_state.
const (
	Unapproved = "pending"
	Approved   = "approved"
	Standing   = "standing"
	PlanOnly   = "plan_only"
	Expired    = "expired"
	Outdated   = "outdated" // given under another policy or intent
	Invalid    = "invalid"
	Rejected   = "rejected"
)

// Question is what a signed statement has to answer.
type Question struct {
	approval.Statement // all but its approver, log_head and expires_at

	By    []string
	TTL   time.Duration
	Since int // the seq of the proposal or stop; an answer cannot be older
}

// Scope returns the statement of an answer if the right person signed it for this action, candidate, target and log.
func (q Question) Scope(answer receipt.Answer, signers approval.Signers) (approval.Statement, error) {
	signed, err := signers.Verify(answer.Signed, q.By)
	switch {
	case err != nil:
	case signed.Action != q.Action:
		err = fmt.Errorf("it was signed to %s, not to %s", signed.Action, q.Action)
	case signed.CandidateHash != q.CandidateHash:
		err = errors.New("it was signed for another candidate")
	case signed.Target != q.Target:
		err = errors.New("it was signed for another target")
	case answer.HeadSeq < 0:
		err = errors.New("it was signed for another log")
	case answer.HeadSeq < q.Since:
		err = errors.New("it has been used already, or is older than what it answers")
	}
	return signed, err
}

// Expiry is when a statement stops counting, whatever it claims for itself.
func Expiry(signed approval.Statement, entered time.Time, ttl time.Duration) time.Time {
	return slices.MinFunc([]time.Time{signed.ExpiresAt, entered.Add(ttl)}, time.Time.Compare)
}

// Evaluate gives the approval_state that an answer earns and, unless that is Approved, the reason.
func (q Question) Evaluate(answer receipt.Answer, signers approval.Signers, now time.Time) (state, reason string) {
	signed, err := q.Scope(answer, signers)
	switch expiry := Expiry(signed, answer.Entered, q.TTL); {
	case err != nil:
		return Invalid, err.Error()
	case signed.PolicyHash != q.PolicyHash:
		return Outdated, fmt.Sprintf("it was given under another policy (%s v%d)",
			signed.PolicyID, signed.PolicyVersion)
	case signed.IntentHash != q.IntentHash:
		return Outdated, "it was given for another intent"
	case !now.Before(expiry):
		return Expired, "it expired at " + expiry.Format(time.RFC3339)
	case signed.Mode != approval.Apply && signed.Mode != q.Mode:
		return PlanOnly, "it is for plan mode only"
	}
	return Approved, ""
}

// Consent turns an approval_state into the two checks of step 4.
func Consent(state, reason string) []verdict.Check {
	trusted := state != Invalid && state != Rejected
	return []verdict.Check{
		verdict.ApprovalScope.Unless(trusted, "%s", reason),
		verdict.HumanApproval.Unless(reason == "", "%s", reason),
	}
}

// Question is what the approver of this candidate is asked.
func (f *Facts) Question(mode approval.Mode) Question {
	q := Ask(f.Policy, approval.Approve, mode)
	q.CandidateHash, q.IntentHash, q.Since = f.Hash, f.Entry.IntentHash, f.Entry.Seq()
	if f.Intent.Text != "" {
		q.IntentHash = document.Hash(f.Intent)
	}
	return q
}

// AgainstApprovals is step 4. It gives the approval_state and, if that is not enough for the mode, the reason.
func (f *Facts) AgainstApprovals(
	mode approval.Mode, own []receipt.Answer, standing *receipt.Answer,
) (state, reason string) {
	if f.Entry.Rejected {
		return Rejected, "an approver rejected this candidate"
	}
	state, reason = Unapproved, "no one has approved this candidate"
	for _, answer := range own {
		if f.Rejection != nil && answer.HeadSeq < f.Rejection.LastAnswer {
			state, reason = Outdated, "its approval is older than the rejection of the same change, as "+f.Rejection.ID
			continue
		}
		state, reason = f.Question(mode).Evaluate(answer, f.Signers, f.Now)
		if state == Approved {
			return state, ""
		}
		reason = "its approval does not count: " + reason
	}
	if state == Invalid || !f.Policy.Approval.Standing() {
		return state, reason
	}
	standingState, why := StandingApproval(Ask(f.Policy, approval.Approve, mode), standing, f.Signers, f.Now)
	if why != "" {
		if standingState == Invalid {
			state = Invalid
		}
		return state, reason + ", and " + why
	}
	if why := f.beyondStanding(); why != "" {
		return state, reason + ", and the standing approval does not cover " + why
	}
	return Standing, ""
}

// StandingApproval checks the newest statement about a policy as a whole.
func StandingApproval(
	q Question, newest *receipt.Answer, signers approval.Signers, now time.Time,
) (state, reason string) {
	if newest == nil {
		return Unapproved, "the policy has no standing approval"
	}
	if signed, _ := newest.Statement(); signed.Action == approval.Reject {
		return Unapproved, "the standing approval was withdrawn"
	}
	state, reason = q.Evaluate(*newest, signers, now)
	if state != Approved {
		return state, "the standing approval does not count: " + reason
	}
	return Standing, ""
}

// Repeats reports whether this candidate would do any of what another asked for, however the two are spelt.
func (f *Facts) Repeats(other *candidate.Frozen) bool {
	ops := candidate.Ops(other.Diff)
	if document.Hash(ops) == f.Entry.DiffHash {
		return true
	}
	if !f.Want.Exists() {
		return false
	}
	if theirs, _, err := f.Before.Patch(ops); err == nil && theirs.Equal(f.Want) {
		return true
	}
	return slices.ContainsFunc(ops, func(op document.Op) bool { return f.Want.Holds(op) && !f.Before.Holds(op) })
}

// Rejections returns the target's rejected candidates, newest first. One whose very diff has been written since, which
// took an approval of its own, no longer counts.
func (f *Facts) Rejections() (rejected []*receipt.Candidate) {
	target := f.Ledger.Target(f.Target)
	lastWritten := map[string]int{}
	for _, write := range target.Writes {
		lastWritten[write.Candidate.DiffHash] = write.Candidate.LastWrite
	}
	for _, other := range slices.Backward(target.Rejected) {
		if lastWritten[other.DiffHash] < other.LastAnswer {
			rejected = append(rejected, other)
		}
	}
	return rejected
}

func (f *Facts) beyondStanding() string {
	patched := paths(f.Diff)
	switch marked := slices.IndexFunc(patched, f.Policy.AlwaysAsks); {
	case f.Rejection != nil:
		return "a change that was rejected, as " + f.Rejection.ID
	case marked >= 0:
		return string(patched[marked]) + ", for which the policy always asks a person"
	case f.Risk == candidate.HighRisk:
		return "risk_level high"
	case f.HumanApproval == candidate.ApprovalRequired:
		return "a candidate that asks for its own"
	}
	lastHour, want := 0, document.Hash(f.Want)
	for _, write := range f.Ledger.Target(f.Target).Writes {
		// The same request can be spelt as many diffs, so the state that it asks for counts too.
		same := write.Candidate.DiffHash == f.Entry.DiffHash || write.WantHash == want
		if same && write.Candidate.Result.Failed() && write.PolicyHash == f.Policy.Stamp.PolicyHash {
			return "a change that already failed, as " + write.Candidate.ID
		}
		if f.Now.Sub(write.At) < time.Hour {
			lastHour++
		}
	}
	if budget := f.Policy.Approval.MaxWritesPerHour; budget != nil && lastHour >= *budget {
		return "more than " + text.Count(*budget, "write") + " an hour"
	}
	return ""
}
