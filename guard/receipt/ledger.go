package receipt

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/verdict"
)

// Ledger is what the rows add up to. It holds only what questions about all candidates need, so it stays small.
type Ledger struct {
	Candidates []*Candidate       // oldest first
	Targets    map[string]*Target // "" stands for every target

	byID     map[string]*Candidate
	versions map[string]*versions
}

// Candidate is where one candidate stands.
type Candidate struct {
	ID, Hash, Agent, Target              string
	IdempotencyKey, DiffHash, ConfigHash string
	IntentHash                           string // as it was first fetched
	Proposed                             time.Time
	Decision                             verdict.Result // the last one
	Result                               verdict.Result // of its run: empty before it, Pending until it is closed
	Rejected                             bool
	SupersededBy                         *Candidate
	LastAnswer                           int // the seq of the newest statement about it
	LastWrite                            int // of its newest write_started or compensation_started
	Undos                                int // how many have been started
	Notified                             int // of the newest notice about it

	rows      []int
	decisions int // how many of the last rows are
}

// Target is where one target stands. Its numbers are seqs, and 0 means never.
type Target struct {
	Running    *Candidate // whose run is not closed
	Writes     []Write
	Rejected   []*Candidate
	Stopped    int // by the kill switch or an escalation
	Escalation int
	Resumed    int
	Standing   int // the newest statement about its standing approval
}

// Escalated reports whether an escalation has no later resume.
func (t Target) Escalated() bool { return t.Escalation > t.Resumed }

// Write is one forward write.
type Write struct {
	At         time.Time
	Candidate  *Candidate
	PolicyHash string
	WantHash   string
}

type versions struct {
	newest policy.Stamp // as the first receipt of the highest version has it
	paged  map[int]bool
}

func newLedger() Ledger {
	return Ledger{Targets: map[string]*Target{}, byID: map[string]*Candidate{}, versions: map[string]*versions{}}
}

// Candidate returns the candidate with an id, or nil.
func (l *Ledger) Candidate(id string) *Candidate { return l.byID[id] }

// Target returns where a target stands.
func (l *Ledger) Target(resource string) Target { return *cmp.Or(l.Targets[resource], &Target{}) }

// Overtaken reports whether guard itself has since written the target, away from the state that a candidate expects.
func (l *Ledger) Overtaken(c *Candidate) bool {
	for _, write := range slices.Backward(l.Target(c.Target).Writes) {
		if write.At.Before(c.Proposed) {
			break
		}
		if write.Candidate.Result == verdict.Verified {
			return write.WantHash != c.ConfigHash
		}
	}
	return false
}

// Pinned returns the highest version of a policy as its first receipt has it, and the zero Stamp if there is none.
func (l *Ledger) Pinned(policyID string) policy.Stamp {
	return cmp.Or(l.versions[policyID], &versions{}).newest
}

// Paged reports whether the owner has been told that this version of a policy lacks a postcondition.
func (l *Ledger) Paged(stamp policy.Stamp) bool {
	known := l.versions[stamp.PolicyID]
	return known != nil && known.paged[stamp.PolicyVersion]
}

func (l *Ledger) add(row *Row) error {
	l.pin(row)
	if row.Trace == nil {
		l.addControl(row)
		return nil
	}
	c := l.byID[row.CandidateID]
	if c == nil && row.Event == OutputGenerated && row.CandidateID != "" {
		c = l.addCandidate(row)
	}
	// An attempt to use the id for other content must not disturb the candidate that has it.
	if c == nil || c.Hash != row.CandidateHash {
		return nil
	}
	c.remember(row)
	switch row.Event {
	case OutputValidated:
		c.Decision, c.IntentHash = row.Decision, cmp.Or(c.IntentHash, row.IntentHash)
	case OutputApproved:
		c.Decision, c.LastAnswer = row.Decision, row.Seq
	case Rejected:
		c.Rejected, c.LastAnswer = true, row.Seq
		target := l.target(c.Target)
		target.Rejected = append(target.Rejected, c)
	case Notified:
		c.Notified = row.Seq
	case WriteStarted, CompensationStarted, Closed:
		return l.addRun(c, row)
	}
	return nil
}

func (l *Ledger) pin(row *Row) {
	known := l.versions[row.PolicyID]
	if known == nil {
		known = &versions{newest: row.Stamp, paged: map[int]bool{}}
		l.versions[row.PolicyID] = known
	}
	if row.PolicyVersion > known.newest.PolicyVersion {
		known.newest = row.Stamp
	}
	if row.Paged {
		known.paged[row.PolicyVersion] = true
	}
}

func (l *Ledger) target(resource string) *Target {
	if l.Targets[resource] == nil {
		l.Targets[resource] = &Target{}
	}
	return l.Targets[resource]
}

func (l *Ledger) addControl(row *Row) {
	switch row.Event {
	case Stopped:
		l.target(row.Target).Stopped = row.Seq
	case Resumed:
		l.target(row.Target).Resumed = row.Seq
	case OutputApproved, Rejected:
		l.target(row.Target).Standing = row.Seq
	}
}

func (l *Ledger) addCandidate(row *Row) *Candidate {
	c := &Candidate{
		ID: row.CandidateID, Hash: row.CandidateHash, Agent: row.Agent, Target: row.Target, Proposed: row.Time,
		IdempotencyKey: row.IdempotencyKey, DiffHash: row.DiffHash, ConfigHash: row.ConfigHash,
		Decision: verdict.Pending,
	}
	if earlier := l.byID[row.Supersedes]; earlier != nil && earlier.Agent == c.Agent && !earlier.Ran() {
		earlier.SupersededBy = c
	}
	l.byID[c.ID], l.Candidates = c, append(l.Candidates, c)
	return c
}

func (l *Ledger) addRun(c *Candidate, row *Row) error {
	target := l.target(c.Target)
	detail, err := Detail[struct {
		WantHash string         `json:"want_hash"`
		Result   verdict.Result `json:"result"`
	}](row)
	if err != nil {
		return err
	}
	if row.Event == WriteStarted {
		write := Write{At: row.Time, Candidate: c, PolicyHash: row.PolicyHash, WantHash: detail.WantHash}
		target.Writes = append(target.Writes, write)
	}
	if row.Event == CompensationStarted {
		c.Undos++
	}
	if row.Event != Closed {
		c.Result, c.LastWrite, target.Running = verdict.Pending, row.Seq, c
		return nil
	}
	c.Result = detail.Result
	if c.Result != verdict.Verified && !c.Result.Failed() {
		return &Damage{Line: row.Seq, Problem: fmt.Sprintf("no run ends as %q", c.Result)}
	}
	if target.Running == c {
		target.Running = nil
	}
	if c.Result == verdict.Escalated {
		target.Stopped, target.Escalation = row.Seq, row.Seq
	}
	return nil
}

func (c *Candidate) remember(row *Row) {
	switch {
	case row.Event != OutputValidated && row.Event != OutputGenerated:
		c.decisions = 0
	case c.decisions == 2:
		c.rows = c.rows[:len(c.rows)-1]
	case len(c.rows) > 0:
		c.decisions++
	}
	c.rows = append(c.rows, row.Seq)
}

// Seq is that of the candidate's first receipt.
func (c *Candidate) Seq() int { return c.rows[0] }

// Ran reports whether the candidate's write has been started.
func (c *Candidate) Ran() bool { return c.Result != "" }

// State is one word for where the candidate stands.
func (c *Candidate) State() verdict.Result {
	switch {
	case c.Ran():
		return c.Result
	case c.Rejected:
		return verdict.Rejected
	case c.SupersededBy != nil:
		return verdict.Superseded
	}
	return c.Decision
}

// Open reports whether the candidate still waits for its turn, as far as can be told without reading the target.
func (c *Candidate) Open(now time.Time, maxAge time.Duration) bool {
	return c.State().Viable() && now.Sub(c.Proposed) < maxAge
}
