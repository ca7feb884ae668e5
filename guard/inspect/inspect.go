// Package inspect is guard's read-only face, and all of guard that Doctor and the cockpit import. It takes no lock,
// writes no file and makes none of a policy's calls.
package inspect

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
)

// Dir is guard's folder in a workspace.
const Dir = guard.DefaultDir

// ProtectedFolders are the folders inside Dir that an agent must not be able to write.
func ProtectedFolders() []string { return guard.ProtectedFolders() }

// Folder is a guard folder as far as it could be read. Nothing changes it afterwards, so goroutines may share it.
type Folder struct {
	Targets []string
	Head    Head
	Signed  bool
	Faults  []Problem // policies, and the signers file, that do not load
	Damage  *Problem  // the receipts were read only up to it
	Stops   []Stop

	records *guard.Records
}

// Head names the newest receipt.
type Head = receipt.Head

// Waiting is something that goes no further until someone acts.
type Waiting = guard.Waiting

// Place is a line of a file in the workspace.
type Place = text.Location

// Problem is what is wrong at one place.
type Problem struct {
	At   Place
	Text string
}

// Stop is a stop that is in force. With no Target it is for all.
type Stop struct {
	At             Place
	Target, Reason string
	Escalation     bool
}

// Open reads the guard folder of a workspace, and returns nil if there is none.
func Open(workspace fs.FS) (*Folder, error) { return open(workspace, nil) }

func open(workspace fs.FS, observe func(*receipt.Row) error) (*Folder, error) {
	found, err := guard.Inspect(workspace, observe)
	if found == nil || err != nil {
		return nil, err
	}
	folder := &Folder{
		Targets: found.Policies.Resources(), Head: found.Head(), Signed: found.Signed, records: found.Records,
	}
	for _, fault := range found.Faults {
		folder.Faults = append(folder.Faults, problem(fault))
	}
	if damage := found.Damage; damage != nil {
		folder.Damage = &Problem{At: at(receipt.File, damage.Line), Text: damage.Problem}
	}
	stops, err := found.Stops()
	if err != nil {
		return nil, err
	}
	for _, stop := range stops {
		folder.Stops = append(folder.Stops, Stop{at(stop.File, stop.Line), stop.Target, stop.Reason, stop.Escalation})
	}
	return folder, nil
}

// Waiting lists what waits for whom, the most pressing first.
func (f *Folder) Waiting(now time.Time) ([]Waiting, error) {
	if f.Damage != nil {
		return nil, nil // the answer may lie beyond the damage, and no command would work
	}
	return f.records.Waiting(now)
}

// at turns a place in guard's folder into one in the workspace.
func at(file string, line int) Place { return Place{File: path.Join(Dir, file), Line: line} }

// problem keeps the first fault of a file. Every error of guard's starts with the file's name.
func problem(fault error) Problem {
	if first, ok := errors.AsType[*yamldoc.Error](fault); ok {
		return Problem{At: at(first.File, first.Line), Text: strings.TrimPrefix(first.Key+": "+first.Problem, ": ")}
	}
	file, reason, _ := strings.Cut(fault.Error(), ": ")
	return Problem{At: at(file, 0), Text: reason}
}
