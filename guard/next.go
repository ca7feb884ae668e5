package guard

import (
	"fmt"
	"strings"

	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/verdict"
)

// commands spells guard's commands so that a person can paste them into a shell.
type commands struct{ dir string }

func (c commands) line(words ...string) string {
	if c.dir != "" && c.dir != DefaultDir {
		words = append(words, "--dir", c.dir)
	}
	line := []string{"agentops", "guard"}
	for _, word := range words {
		if word != "" {
			line = append(line, ShellWord(word))
		}
	}
	return strings.Join(line, " ")
}

func (c commands) signed(words ...string) string {
	return c.line(words...) + " --key ~/.ssh/id_ed25519"
}

// ShellWord quotes a word for a POSIX shell, if it has to.
func ShellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@=,+"
	if strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func anyApprover(p *policy.Policy) string {
	if p == nil {
		return "an approver"
	}
	return strings.Join(p.Approval.By, " or ")
}

// nextStep says what an outcome leaves to do, and for whom. An agent is told of its tools, and a person of commands.
func (s *session) nextStep(o *Outcome, target string) string {
	id, p := o.CandidateID, s.Policies.For(target)
	apply := "Apply it: " + s.commands.line("apply", id)
	if s.Agent != "" {
		apply = fmt.Sprintf("Call guard_apply with the id %s.", id)
	}
	failures := verdict.Failures(o.Checks)
	switch {
	case o.Result == verdict.Publish, o.Result == verdict.Approved:
		return apply
	case o.Result == verdict.Draft && onlyLacksApproval(o.Checks):
		return fmt.Sprintf("It can be applied once %s has run: %s", anyApprover(p), s.commands.signed("approve", id))
	case o.Result == verdict.Escalated && s.Target(target).Escalated():
		return fmt.Sprintf("Do not try again: %s has to look at the target. "+
			"To take the patch back: %s. To allow writes again: %s",
			anyApprover(p), s.commands.signed("rollback", id), s.commands.signed("resume", target))
	case s.Agent == "" && !s.Target(target).Escalated():
		return "" // a person has just read the steps, each with its fix
	case o.Result == verdict.Verified, o.Result == verdict.AlreadyApplied:
		return "Nothing: the change is in place."
	case o.Result == verdict.Planned:
		return "Nothing was written. " + apply
	case o.Result == verdict.Compensated && s.Target(target).Escalated():
		return "Writes stay stopped until " + anyApprover(p) + " runs: " + s.commands.signed("resume", target)
	case o.Result.Failed():
		return "Find out why it failed, and call guard_show before you propose another change."
	case len(failures) > 0 && s.Agent != "":
		return strings.ReplaceAll(failures[0].Fix, "'guard show TARGET'", "guard_show")
	}
	return ""
}
