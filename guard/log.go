package guard

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
)

// Inspection is a guard folder as far as it could be read, for those who report on it.
type Inspection struct {
	*Records
	Faults []error         // of policies and of the signers file
	Damage *receipt.Damage // the Records end before it
}

// Inspect reads the guard folder of a workspace, and returns nil if there is none. Observe may be nil.
func Inspect(workspace fs.FS, observe func(*receipt.Row) error) (*Inspection, error) {
	if _, err := fs.Stat(workspace, DefaultDir); files.Absent(err) {
		return nil, nil
	}
	fsys, err := fs.Sub(workspace, DefaultDir)
	if err != nil {
		return nil, err
	}
	found := &Inspection{Records: &Records{FS: fsys}}
	found.Policies, found.Faults = policy.LoadAll(fsys, policy.Folder)
	found.Signers, err = approval.LoadSigners(fsys, approval.SignersFile)
	if err != nil {
		found.Faults = append(found.Faults, err)
	}
	found.Log, err = receipt.Read(fsys, receipt.Options{Signers: found.Signers, Observe: observe})
	found.Damage, _ = errors.AsType[*receipt.Damage](err)
	if found.Damage != nil {
		err = nil
	}
	return found, err
}

// Receipts hands over each receipt, or only those of one candidate, in order. It needs no policy.
func (g Guard) Receipts(id string, each func(*receipt.Row) error) error {
	fsys, signers, err := g.folder()
	if err != nil {
		return err
	}
	found := id == ""
	_, err = receipt.Read(fsys, receipt.Options{Signers: signers, Observe: func(row *receipt.Row) error {
		if id != "" && (row.Trace == nil || row.CandidateID != id) {
			return nil
		}
		found = true
		return each(row)
	}})
	if _, damaged := errors.AsType[*receipt.Damage](err); damaged {
		return g.brokenLog(err)
	} else if err == nil && !found {
		return unknownCandidate(id)
	}
	return err
}

// VerifyLog checks the chain and every signature. An anchor, SEQ:HASH, must be one of the receipts.
func (g Guard) VerifyLog(anchor string) (*Outcome, error) {
	seqText, hash, _ := strings.Cut(anchor, ":")
	seq, err := strconv.Atoi(seqText)
	sum, ok := document.ParseHash(hash)
	if anchor != "" && (err != nil || seq < 0 || !ok) {
		return nil, errors.New("an anchor is SEQ:HASH, as 'guard log --verify' and the evidence pack give it")
	}
	fsys, signers, err := g.folder()
	if err != nil {
		return nil, err
	}
	log, err := receipt.Read(fsys, receipt.Options{Signers: signers, EverySignature: true})
	if damage, ok := errors.AsType[*receipt.Damage](err); ok {
		broken := verdict.ChainIntact.Check(g.inDir(damage).Error())
		return (&Outcome{Checks: []verdict.Check{broken}}).end(verdict.Block), nil
	} else if err != nil {
		return nil, err
	}
	head := log.Head()
	outcome := &Outcome{Checks: []verdict.Check{verdict.ChainIntact.Check()}, Head: &head}
	if anchor != "" {
		present := log.At(seq).Hash == document.FormatHash(sum)
		outcome.Checks = append(outcome.Checks, verdict.AnchorPresent.Unless(present,
			"the log ends at %d, and has no receipt %d with that hash", head.Seq, seq))
		if !present {
			return outcome.end(verdict.Block), nil
		}
	}
	signed := "unsigned"
	if log.Signed {
		signed = "signed"
	}
	outcome.say("The chain of %s is intact and %s.", text.Count(head.Seq, "receipt"), signed)
	return outcome.end(verdict.OK), nil
}
