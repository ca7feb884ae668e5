package inspect

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/policy"
)

// Audited is a Folder with its policies described, and with every write followed through the receipts.
type Audited struct {
	*Folder
	Policies []Policy
	Runs     []*Run
	Unsafe   []UnsafeCandidate
}

// Policy is one policy that loads.
type Policy struct {
	ID, Target string
	At         Place  // of its version
	Revision   string // names its exact content
	Production bool
	Used       bool // receipts name it
	Allow      []AllowRule
	Commands   []Command

	// Each says how it was edited without a new version, or is empty.
	UnbumpedSinceReceipts, UnbumpedSinceBase string

	ApprovalAt    Place
	HasApprover   bool
	Standing      bool      // it has per: policy
	StandingUntil time.Time // zero unless a standing approval counts now
	NoStanding    string    // why none does
}

// AllowRule is one entry of a policy's allow list.
type AllowRule struct {
	At        Place
	Op, Path  string
	HasSchema bool
	Verified  bool // it lies under an "is: requested" postcondition
}

// Command is a call that starts a program.
type Command struct {
	At   Place
	Key  string // such as "write"
	Argv []string
}

// Audit is Open, with more work. Base is the workspace at an earlier revision, or nil.
func Audit(workspace, base fs.FS, now time.Time) (*Audited, error) {
	runs := newRunReader()
	folder, err := open(workspace, runs.observe)
	if folder == nil {
		return nil, err
	}
	var earlier policy.Set
	if base != nil {
		earlier, _ = policy.LoadAll(base, path.Join(Dir, policy.Folder)) // one that did not load pins nothing
	}
	audited := &Audited{Folder: folder, Runs: runs.finish(folder.records.Policies), Unsafe: runs.unsafe}
	for _, p := range folder.records.Policies {
		described := folder.describePolicy(p, earlier.WithID(p.ID))
		described.StandingUntil, described.NoStanding, err = folder.standingApproval(p, now)
		if err != nil {
			return nil, err
		}
		audited.Policies = append(audited.Policies, described)
	}
	return audited, nil
}

func (f *Folder) describePolicy(p, inBase *policy.Policy) Policy {
	pinned := f.records.Pinned(p.ID)
	described := Policy{
		ID: p.ID, Target: p.Target.Resource, At: at(p.File, p.Lines["policy_version"]),
		Revision:   fmt.Sprintf("v%d %.8s", p.Version, strings.TrimPrefix(p.Stamp.PolicyHash, "sha256:")),
		Production: candidate.IsProduction(p.Target.Environment),
		Used:       pinned.PolicyID != "",

		UnbumpedSinceReceipts: p.Stamp.Unbumped(pinned),
		UnbumpedSinceBase:     p.Stamp.Unbumped(policy.StampOf(inBase)),

		ApprovalAt:  at(p.File, p.Lines["approval"]),
		HasApprover: slices.ContainsFunc(p.Approval.By, f.records.Signers.HasKey),
		Standing:    p.Approval.Standing(),
	}
	for i, rule := range p.Allow {
		described.Allow = append(described.Allow, AllowRule{
			At: at(p.File, p.Lines[fmt.Sprintf("allow[%d]", i)]), Op: rule.Op, Path: string(*rule.Path),
			HasSchema: rule.Schema != nil, Verified: p.Verifies(*rule.Path),
		})
	}
	for key, call := range p.Calls() {
		if argv := call.Argv(); len(argv) > 0 {
			described.Commands = append(described.Commands, Command{At: at(p.File, p.Lines[key]), Key: key, Argv: argv})
		}
	}
	return described
}

func (f *Folder) standingApproval(p *policy.Policy, now time.Time) (until time.Time, whyNone string, err error) {
	newest, err := f.records.Answer(f.records.Target(p.Target.Resource).Standing)
	if err != nil {
		return until, "", err
	}
	_, whyNone = check.StandingApproval(check.Ask(p, approval.Approve, approval.Apply), newest, f.records.Signers, now)
	if whyNone != "" {
		return until, whyNone, nil
	}
	statement, _ := newest.Statement() // it has just been verified
	return check.Expiry(statement, newest.Entered, p.Approval.TTL), "", nil
}
