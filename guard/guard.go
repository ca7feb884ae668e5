// Package guard qualifies a write that an agent proposes, makes it, reads it back and undoes it if it is wrong, with a
// receipt for each step. The steps themselves are in steps.go.
package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/internal/secret"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
)

// DefaultDir is guard's folder in a workspace.
const DefaultDir = ".agentops/guard"

// TokenVariable holds the bearer token of the MCP server.
const TokenVariable = "AGENTOPS_GUARD_TOKEN"

// ProtectedFolders are the folders inside guard's own that an agent must not be able to write.
func ProtectedFolders() []string { return []string{policy.Folder, "receipts", "control"} }

// Guard is one guard folder. Each command reads it afresh, so any number may run at once, in one process or several.
type Guard struct {
	Dir    string
	Getenv func(string) string
	Clock  Clock
	Agent  string // if set, the only agent whose candidates are accepted
}

// Records is a guard folder as read at one moment. Reading takes no lock, creates no file and makes no call.
type Records struct {
	*receipt.Log
	Policies policy.Set
	Signers  approval.Signers
	FS       fs.FS

	commands    commands
	interrupted []*receipt.Candidate // runs that are known to have lost their process
}

// session is one command's hold on the folder.
type session struct {
	Guard
	*Records
	writer  *receipt.Writer // nil for a command that only reads
	secrets secret.Detector

	searched document.Value // the latest state that was found to hold no secret
	lastRead document.Value // whole, to know its hidden fields when a reply echoes them
}

// read loads the folder for a command that appends nothing.
func (g Guard) read() (*session, error) {
	fsys, signers, err := g.folder()
	if err != nil {
		return nil, err
	}
	policies, faults := policy.LoadAll(fsys, policy.Folder)
	if len(faults) > 0 {
		return nil, g.inDir(faults...)
	}
	log, err := receipt.Read(fsys, receipt.Options{Signers: signers})
	if err != nil {
		return nil, g.brokenLog(err)
	}
	secrets := secret.New(append(policies.Variables(), TokenVariable), g.Getenv)
	records := &Records{Log: log, Policies: policies, Signers: signers, FS: fsys, commands: commands{g.Dir}}
	return &session{Guard: g, Records: records, secrets: secrets}, nil
}

// open loads the folder for a command that appends receipts. Even a refusal needs a place for its receipt.
func (g Guard) open() (*session, error) {
	if err := g.makeFolders(); err != nil {
		return nil, err
	}
	s, err := g.read()
	if err != nil {
		return nil, err
	}
	s.writer, err = receipt.NewWriter(s.Log, g.Dir, g.Getenv(receipt.KeyVariable), g.Clock.Now)
	return s, err
}

func (g Guard) folder() (fs.FS, approval.Signers, error) {
	if _, err := os.Stat(g.Dir); err != nil {
		const advice = "run 'agentops guard init', or name one with --dir"
		return nil, approval.Signers{}, fmt.Errorf("there is no guard folder at %s; %s", g.Dir, advice)
	}
	fsys := os.DirFS(g.Dir)
	signers, err := approval.LoadSigners(fsys, approval.SignersFile)
	return fsys, signers, g.inDir(err)
}

func (g Guard) makeFolders() error {
	for _, folder := range ProtectedFolders() {
		if err := os.MkdirAll(filepath.Join(g.Dir, folder), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// inDir completes the file names that errors start with, so that they lead to the file from where the user is.
func (g Guard) inDir(errs ...error) error {
	var completed []error
	for _, err := range errs {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			completed = append(completed, g.inDir(joined.Unwrap()...))
		} else if err != nil {
			completed = append(completed, fmt.Errorf("%s/%w", filepath.ToSlash(filepath.Clean(g.Dir)), err))
		}
	}
	return errors.Join(completed...)
}

func (g Guard) brokenLog(err error) error {
	return fmt.Errorf("%w; guard does nothing until the log is restored from a trusted copy", g.inDir(err))
}
