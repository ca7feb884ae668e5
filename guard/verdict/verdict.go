// Package verdict names guard's checks, its decisions and results, and their exit codes.
package verdict

import (
	"fmt"
	"slices"
	"strings"
)

// Result is how a command ended.
type Result string

// The decisions of steps 1 to 4.
const (
	Publish   Result = "publish"
	Draft     Result = "draft"
	Recompute Result = "recompute"
	Block     Result = "block"
)

// The results of a run.
const (
	Planned        Result = "planned"
	AlreadyApplied Result = "already_applied"
	Verified       Result = "verified"
	Compensated    Result = "compensated"
	NotApplied     Result = "not_applied"
	Escalated      Result = "escalated"
)

// The results of the other commands, and the other states of a candidate.
const (
	OK          Result = "ok"
	Approved    Result = "approved"
	Rejected    Result = "rejected"
	Stopped     Result = "stopped"
	Resumed     Result = "resumed"
	Error       Result = "error"
	Pending     Result = "pending" // not decided yet, or running
	Superseded  Result = "superseded"
	Interrupted Result = "interrupted"
	Stale       Result = "stale" // it waited too long, or guard has since written its target
)

// ExitCode is what the process returns.
func (r Result) ExitCode() int {
	switch r {
	case Error:
		return 1
	case Block:
		return 2
	case Draft:
		return 3
	case Recompute:
		return 4
	case Compensated, NotApplied:
		return 5
	case Escalated:
		return 6
	}
	return 0
}

// Failed reports whether a run wrote, or tried to, and did not end as verified.
func (r Result) Failed() bool { return r == Compensated || r == NotApplied || r == Escalated }

// Viable reports whether a decision lets a candidate go on.
func (r Result) Viable() bool { return r == Publish || r == Draft }

// Rule is one of the questions that guard asks.
type Rule struct {
	ID       string
	Decision Result // when it fails

	passed, failed string // what it means, for a person
	fix            string
}

// Check is the answer to a Rule.
type Check struct {
	ID       string `json:"id"`
	OK       bool   `json:"ok"`
	Detail   string `json:"detail"`
	Fix      string `json:"fix"`
	Decision Result `json:"-"`
}

// Sentence is the check as a person reads it.
func (c Check) Sentence() string {
	if c.OK {
		return ruleOf(c.ID).passed + "."
	}
	return ruleOf(c.ID).failed + ": " + c.Detail + "."
}

// Check passes if there is no problem.
func (r Rule) Check(problems ...string) Check {
	const most = 5
	if len(problems) == 0 {
		return Check{ID: r.ID, OK: true}
	}
	detail := strings.Join(problems[:min(len(problems), most)], "; ")
	if len(problems) > most {
		detail += fmt.Sprintf("; and %d more", len(problems)-most)
	}
	return Check{ID: r.ID, Detail: detail, Fix: r.fix, Decision: r.Decision}
}

// Unless passes if a claim holds, and else says what is wrong.
func (r Rule) Unless(holds bool, format string, args ...any) Check {
	if holds {
		return r.Check()
	}
	return r.Check(fmt.Sprintf(format, args...))
}

// Worst returns the decision that some checks add up to.
func Worst(checks []Check) Result {
	for _, decision := range []Result{Block, Recompute, Draft} {
		if slices.ContainsFunc(checks, func(c Check) bool { return c.Decision == decision }) {
			return decision
		}
	}
	return Publish
}

// Failures returns the checks that did not pass.
func Failures(checks []Check) []Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.OK })
}
