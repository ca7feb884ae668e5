package receipt

import (
	"fmt"
	"strings"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/text"
)

// Account is a row's detail for people to read.
type Account struct {
	Text    string
	Checks  []verdict.Check       // of steps 1 to 4, or of step 6
	Changes []document.Difference // guard's own diff
	Drift   []document.Pointer
	Reason  string // for which a run was closed
}

// Explain words a row.
func Explain(row *Row) (Account, error) {
	switch row.Event {
	case OutputGenerated:
		return explain(row, func(p Proposal) Account {
			write, _ := p.Candidate.At("/proposed_write").AsText()
			return Account{Text: write}
		})
	case OutputValidated:
		return explain(row, func(v Validation) Account {
			var failed []string
			for _, failure := range verdict.Failures(v.Checks) {
				failed = append(failed, failure.Sentence())
			}
			decision := verdict.Block
			if row.Trace != nil {
				decision = row.Decision
			}
			words := join(v.Command, string(decision), strings.TrimSuffix(strings.Join(failed, " "), "."))
			return Account{Text: words, Checks: v.Checks, Changes: v.Changes}
		})
	case OutputApproved, Rejected, Resumed:
		return explain(row, func(signed approval.Signed) Account {
			statement, _ := signed.Statement()
			words := fmt.Sprintf("%s signed to %s (%s mode)", statement.Approver, statement.Action, statement.Mode)
			return Account{Text: words}
		})
	case WriteStarted:
		return explain(row, func(s Start) Account {
			changes := document.Diff(s.Before, s.Want)
			return Account{Text: text.Count(len(changes), "change"), Changes: changes}
		})
	case WriteExecuted:
		return explain(row, func(r Reply) Account { return Account{Text: r.String()} })
	case PostChangeValidated:
		return explain(row, func(r Reading) Account {
			return Account{Text: r.String(), Checks: r.Checks, Drift: r.Drift}
		})
	case CompensationStarted:
		return Account{Text: "writing the earlier state back"}, nil
	case Closed:
		return explain(row, func(c Closing) Account {
			return Account{Text: join(string(c.Result), c.Reason), Reason: c.Reason}
		})
	}
	return explain(row, func(n Note) Account { return Account{Text: n.Text} })
}

func explain[T any](row *Row, word func(T) Account) (Account, error) {
	detail, err := Detail[T](row)
	return word(detail), err
}

// join leaves out a last part that is empty.
func join(parts ...string) string { return strings.TrimSuffix(strings.Join(parts, ": "), ": ") }
