package guard

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/sshsign"
	"github.com/agentops/agentops/internal/text"
)

// pendingFolder keeps the statements that were printed for signing elsewhere: a signature does not hold its message.
const pendingFolder = "control/pending"

// Signing is how a person signs: with a key here, or elsewhere, by printing the statement and handing in the signature.
type Signing struct {
	Key       string
	Print     bool
	Signature string
	Approver  string             // who will sign what is printed, if Key does not say
	Confirm   func(*Review) bool // shows what is about to be signed
}

// signingRequest is something that needs a signature.
type signingRequest struct {
	subject  receipt.Row
	event    receipt.Event
	question func() check.Question // as the log stands when it is called
}

// refusal is a reason that a signature cannot count, as opposed to a failure to make one.
type refusal struct{ error }

// ask gets a statement signed, checks it and enters it. If it did not enter one, the outcome or the error says why.
func (s *session) ask(outcome *Outcome, signing Signing, p signingRequest) (entered bool, err error) {
	if outcome.Review != nil && signing.Confirm != nil && !signing.Confirm(outcome.Review) {
		return false, errors.New("nothing was signed")
	}
	signed, err := s.obtain(signing, p.question())
	refused, isRefused := errors.AsType[refusal](err)
	if err != nil && !isRefused {
		return false, err
	}
	if signing.Print && !isRefused {
		outcome.Statement = signed.Text
		outcome.end(verdict.OK).say("Sign it with 'ssh-keygen -Y sign -n %s -f KEY FILE', "+
			"then run this command with --signature FILE.sig.", approval.Namespace)
		return false, nil
	}
	err = s.writer.Locked(func() (err error) {
		var state, reason string
		if now := s.Clock.Now(); isRefused {
			state, reason = check.Invalid, refused.Error()
		} else {
			state, reason = p.question().Evaluate(s.Place(signed, now), s.Signers, now)
		}
		row := p.subject.With(p.event, signed)
		if reason != "" {
			s.addChecks(outcome, 4, verdict.Failures(check.Consent(state, "the signature does not count: "+reason))[0])
			row = s.refused(p.subject, state, outcome.Checks)
		}
		outcome.Receipt, err = s.writer.Append(row)
		entered = reason == "" && err == nil
		return err
	})
	return entered, err
}

// refused is the receipt of a bad signature. It keeps the candidate's decision, so a wrong key does not close it.
func (s *session) refused(subject receipt.Row, state string, checks []verdict.Check) receipt.Row {
	if subject.Trace != nil {
		subject.Trace = new(*subject.Trace)
		subject.Decision, subject.ApprovalState = s.Candidate(subject.CandidateID).Decision, state
	}
	return subject.With(receipt.OutputValidated, receipt.Validation{Command: "sign", Checks: checks})
}

// obtain returns the signed statement or, for printing, the statement alone.
func (s *session) obtain(signing Signing, q check.Question) (signed approval.Signed, err error) {
	if signing.Signature != "" {
		return s.handedIn(signing.Signature)
	}
	var key *sshsign.Key
	if signing.Key != "" {
		key, err = sshsign.LoadKey(signing.Key)
		if err != nil {
			return signed, err
		}
	}
	i := slices.IndexFunc(q.By, func(name string) bool {
		switch {
		case signing.Approver != "" && signing.Approver != name:
			return false
		case key == nil:
			return s.Signers.HasKey(name)
		}
		return s.Signers.Owns(name, key.Public)
	})
	if i < 0 {
		return signed, refusal{fmt.Errorf("%s does not list the signer's key for any of the approvers (%s)",
			approval.SignersFile, text.List(q.By))}
	}
	statement := q.Statement
	statement.Approver, statement.LogHead, statement.ExpiresAt = q.By[i], s.Head().Hash, s.after(q.TTL)
	signed.Text = string(document.Canonical(statement))
	if signing.Print {
		return signed, s.keepPending(signed.Text)
	}
	signed.Signature, err = key.Sign([]byte(signed.Text), approval.Namespace)
	return signed, err
}

// pending returns the printed statements by file.
func (s *session) pending() map[string]string {
	statements := map[string]string{}
	entries, _ := os.ReadDir(filepath.Join(s.Dir, pendingFolder))
	for _, entry := range entries {
		file := filepath.Join(s.Dir, pendingFolder, entry.Name())
		if data, err := os.ReadFile(file); err == nil {
			statements[file] = string(data)
		}
	}
	return statements
}

func (s *session) keepPending(statement string) error {
	for file, earlier := range s.pending() {
		parsed, err := approval.Signed{Text: earlier}.Statement()
		if err == nil && s.Clock.Now().After(parsed.ExpiresAt) {
			os.Remove(file)
		}
	}
	folder := filepath.Join(s.Dir, pendingFolder)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	name := strings.TrimPrefix(document.HashBytes([]byte(statement)), "sha256:")
	return os.WriteFile(filepath.Join(folder, name+".json"), []byte(statement), 0o644)
}

// handedIn finds the printed statement that a signature is over. An editor may have ended its line on the way.
func (s *session) handedIn(signature string) (approval.Signed, error) {
	for _, statement := range s.pending() {
		for _, ending := range []string{"", "\n", "\r\n"} {
			if _, err := sshsign.Signatory([]byte(statement+ending), signature, approval.Namespace); err == nil {
				return approval.Signed{Text: statement + ending, Signature: signature}, nil
			}
		}
	}
	err := fmt.Errorf("it is not over a statement that --print gave, in the namespace %s", approval.Namespace)
	return approval.Signed{}, refusal{err}
}
