package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
)

// resumeTTL is the life of a statement that no policy gives one.
const resumeTTL = time.Hour

// Ask is the question about a policy's target as a whole.
func Ask(p *policy.Policy, action approval.Action, mode approval.Mode) Question {
	asked := statement(p.Stamp, p.Target.Resource, action, mode)
	return Question{Statement: asked, By: p.Approval.By, TTL: p.Approval.TTL}
}

func statement(stamp policy.Stamp, target string, action approval.Action, mode approval.Mode) approval.Statement {
	return approval.Statement{
		Action: action, Mode: mode, Target: target,
		PolicyID: stamp.PolicyID, PolicyVersion: stamp.PolicyVersion, PolicyHash: stamp.PolicyHash,
	}
}

// AskToResume is the question that ends a stop. Any approver may answer for a stop that belongs to no one policy.
func AskToResume(policies policy.Set, target string, stopped int) Question {
	if p := policies.For(target); p != nil {
		q := Ask(p, approval.Resume, approval.Apply)
		q.Since = stopped
		return q
	}
	var anyone []string
	for _, p := range policies {
		anyone = append(anyone, p.Approval.By...)
	}
	slices.Sort(anyone)
	return Question{
		Statement: statement(policy.StampOf(nil), target, approval.Resume, approval.Apply),
		By:        slices.Compact(anyone), TTL: resumeTTL, Since: stopped,
	}
}

// StillStopped says why the receipts keep a target stopped, or "". The newest resume may be nil.
func StillStopped(q Question, target receipt.Target, resume *receipt.Answer, signers approval.Signers) string {
	if target.Stopped == 0 {
		return ""
	}
	cause := "the kill switch"
	if target.Escalated() {
		cause = "an escalation"
	}
	if target.Resumed < target.Stopped {
		return fmt.Sprintf("%s (receipt %d) has no signed resume", cause, target.Stopped)
	}
	if _, err := q.Scope(*resume, signers); err != nil {
		return fmt.Sprintf("its resume (receipt %d) does not count: %v", target.Resumed, err)
	}
	return ""
}
