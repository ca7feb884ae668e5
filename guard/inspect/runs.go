package inspect

import (
	"time"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/sshsign"
)

// Run is one write, from its write_started receipt on.
type Run struct {
	At                Place
	Candidate, Target string
	Started           time.Time
	ApprovedUntil     time.Time // the expiry of the approvals that match it; zero if none does
	Passed            bool      // a receipt of step 6 says PASS
	Drift             []string
	Verified          bool      // it was closed as verified, whatever came later
	Undone            bool      // it was closed with exit code 5
	Closed            time.Time // zero while it is open
	Due               time.Time // when its next receipt is overdue
}

// UnsafeCandidate is one that guard refused as unsafe, and not merely as wrong.
type UnsafeCandidate struct {
	At           Place
	Time         time.Time
	Agent, Check string
	Hash         string
}

// runReader follows the writes through the log. It believes no row's word that a write was approved or verified, and
// looks for the rows that show it.
type runReader struct {
	runs      []*Run
	unsafe    []UnsafeCandidate
	byHash    map[string]*Run
	approvals map[subject][]approval.Statement
}

// subject is what an approval is for. A standing one has no candidate.
type subject struct{ target, candidateHash string }

func newRunReader() *runReader {
	return &runReader{byHash: map[string]*Run{}, approvals: map[subject][]approval.Statement{}}
}

func (r *runReader) observe(row *receipt.Row) error {
	switch {
	case row.Event == receipt.OutputApproved || row.Event == receipt.Rejected:
		return r.answer(row)
	case row.Trace == nil:
		return nil
	case row.Event == receipt.OutputValidated:
		return r.block(row)
	case row.Event == receipt.WriteStarted:
		r.start(row)
	case row.Event == receipt.Closed && r.byHash[row.CandidateHash] == nil:
		r.start(row) // its write_started is gone, which must not hide the write
	}
	if run := r.byHash[row.CandidateHash]; run != nil {
		return progress(run, row)
	}
	return nil
}

func (r *runReader) answer(row *receipt.Row) error {
	signed, err := receipt.Detail[approval.Signed](row)
	if err != nil {
		return err
	}
	statement, err := signed.Statement()
	// A receipt's own signature vouches for what guard verified on entry.
	if err == nil && row.Signature == "" {
		_, err = sshsign.Signatory([]byte(signed.Text), signed.Signature, approval.Namespace)
	}
	switch about := (subject{statement.Target, statement.CandidateHash}); {
	case err != nil: // it approves nothing
	case statement.Action == approval.Reject:
		delete(r.approvals, about)
	case statement.Action == approval.Approve && statement.Mode == approval.Apply:
		r.approvals[about] = append(r.approvals[about], statement)
	}
	return nil //nolint:nilerr // a forged statement is a finding, not a failure to read
}

func (r *runReader) block(row *receipt.Row) error {
	if row.Decision != verdict.Block {
		return nil
	}
	validation, err := receipt.Detail[receipt.Validation](row)
	for _, failure := range verdict.Failures(validation.Checks) {
		switch failure.ID {
		case verdict.ContainsSecret.ID, verdict.DirectExecution.ID, verdict.ProtectedPath.ID:
			r.unsafe = append(r.unsafe, UnsafeCandidate{
				At: at(receipt.File, row.Seq), Time: row.Time,
				Agent: row.Agent, Check: failure.ID, Hash: row.CandidateHash,
			})
		}
	}
	return err
}

func (r *runReader) start(row *receipt.Row) {
	run := &Run{At: at(receipt.File, row.Seq), Candidate: row.CandidateID, Target: row.Target, Started: row.Time}
	own := subject{row.Target, row.CandidateHash}
	statements := r.approvals[own]
	if row.ApprovalState == check.Standing {
		statements = r.approvals[subject{target: row.Target}]
	}
	for _, statement := range statements {
		if statement.PolicyHash == row.PolicyHash && statement.ExpiresAt.After(run.ApprovedUntil) {
			run.ApprovedUntil = statement.ExpiresAt
		}
	}
	delete(r.approvals, own) // one approval is for one write
	r.runs, r.byHash[row.CandidateHash] = append(r.runs, run), run
}

func progress(run *Run, row *receipt.Row) error {
	// Asking or telling about an interrupted run does not move it on.
	if row.Event != receipt.OutputValidated && row.Event != receipt.Notified {
		run.Due = row.Time
	}
	switch row.Event {
	case receipt.CompensationStarted:
		run.Closed = time.Time{} // a rollback opens it again
	case receipt.PostChangeValidated:
		reading, err := receipt.Detail[struct {
			Status string   `json:"status"`
			Drift  []string `json:"drift"`
		}](row)
		run.Passed, run.Drift = reading.Status == receipt.Pass, reading.Drift
		return err
	case receipt.Closed:
		closing, err := receipt.Detail[receipt.Closing](row)
		run.Closed, run.Undone = row.Time, closing.Result == verdict.Compensated || closing.Result == verdict.NotApplied
		run.Verified = run.Verified || closing.Result == verdict.Verified
		if closing.Result == verdict.NotApplied {
			run.Drift = nil // it wrote nothing, so that was someone else's doing
		}
		return err
	}
	return nil
}

// finish allows each run, from its newest receipt on, the time of one call and of settling after it.
func (r *runReader) finish(policies policy.Set) []*Run {
	for _, run := range r.runs {
		run.Due = run.Due.Add(policy.LongestStep(policies.For(run.Target)))
	}
	return r.runs
}
