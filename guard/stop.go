package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentops/agentops/guard/check"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
)

// stopFile is the kill switch of a target, or with "" of all.
func stopFile(target string) string {
	if target == "" {
		return "control/STOP"
	}
	return "control/STOP." + fileName(target)
}

func (g Guard) writeStopFile(target string) error {
	// An empty file needs no room on a disk that is full.
	return os.WriteFile(filepath.Join(g.Dir, stopFile(target)), nil, 0o644)
}

// Stop is why writes to one target are refused, or with no Target to all.
type Stop struct {
	Target     string `json:"target_resource"`
	Reason     string `json:"reason"`
	Escalation bool   `json:"escalation"`
	File       string `json:"-"` // where the reason lies, inside guard's folder
	Line       int    `json:"-"`
}

func (s Stop) String() string {
	return fmt.Sprintf("%s is stopped: %s", describeTarget(s.Target), s.Reason)
}

func describeTarget(target string) string { return cmp.Or(target, "every target") }

// Stops returns the stops that are in force.
func (r *Records) Stops() ([]Stop, error) {
	targets := slices.AppendSeq(append(r.Policies.Resources(), ""), maps.Keys(r.Targets))
	slices.Sort(targets)
	return r.stops(slices.Compact(targets)...)
}

func (r *Records) stops(targets ...string) (stops []Stop, err error) {
	for _, name := range targets {
		target := r.Target(name)
		resume, err := r.Answer(target.Resumed)
		if err != nil {
			return nil, err
		}
		question := check.AskToResume(r.Policies, name, target.Stopped)
		if reason := check.StillStopped(question, target, resume, r.Signers); reason != "" {
			stops = append(stops, Stop{
				Target: name, Reason: reason, Escalation: target.Escalated(), File: receipt.File, Line: target.Stopped,
			})
			continue
		}
		present, err := r.stopFiles(name)
		if err != nil {
			return nil, err
		}
		if len(present) > 0 {
			stops = append(stops, Stop{Target: name, Reason: present[0] + " exists", File: present[0]})
		}
	}
	return stops, nil
}

// stopFiles returns a target's stop files: guard's own, or one that a person has named after the target as it is spelt.
func (r *Records) stopFiles(target string) (present []string, err error) {
	entries, err := fs.ReadDir(r.FS, "control")
	if files.Absent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if name := "control/" + entry.Name(); name == stopFile(target) || name == "control/STOP."+target {
			present = append(present, name)
		}
	}
	return present, err
}

func (r *Records) stopsOn(target string) (reasons []string, err error) {
	stops, err := r.stops("", target)
	for _, stop := range stops {
		reasons = append(reasons, stop.String())
	}
	return reasons, err
}

// Stop is the kill switch of one target, or with "" of all. The file comes first: it works whatever else is broken.
func (g Guard) Stop(name string) (*Outcome, error) {
	policies, faults := policy.LoadAll(os.DirFS(g.Dir), policy.Folder)
	target, p := resolve(policies, name)
	switch {
	case len(faults) > 0: // the name may be in a file that does not load, and the stop has to outlast its repair
	case len(policies) == 0:
		return nil, fmt.Errorf("nothing was stopped: there is no policy in %s; %s", g.Dir, otherFolder(name))
	case p == nil && name != "":
		return nil, fmt.Errorf("nothing was stopped: %w", unknownTarget(policies, name))
	}
	if err := cmp.Or(g.makeFolders(), g.writeStopFile(target)); err != nil {
		return nil, err
	}
	outcome := new(Outcome).end(verdict.Stopped).say("%s is stopped until %s runs: %s",
		describeTarget(target), anyApprover(p), commands{g.Dir}.signed("resume", target))
	subject := receipt.Row{Target: target, Stamp: policy.StampOf(p)}
	row := subject.With(receipt.Stopped, receipt.Note{Text: "created " + stopFile(target)})
	s, err := g.open()
	if err == nil {
		outcome.Receipt, err = s.writer.Append(row)
	}
	if err != nil {
		file := path.Join(g.Dir, stopFile(target))
		return nil, fmt.Errorf("%s was created and stops all the same, but there is no receipt of it:\n%w", file, err)
	}
	return outcome, nil
}

// otherFolder looks above the working directory for the guard folder that was meant.
func otherFolder(name string) string {
	here, _ := os.Getwd()
	for folder := here; ; folder = filepath.Dir(folder) {
		dir := filepath.Join(folder, DefaultDir)
		if policies, _ := policy.LoadAll(os.DirFS(dir), policy.Folder); len(policies) > 0 {
			if name != "" {
				name = text.Nearest(name, policies.Resources())
			}
			return "you may mean: " + commands{dir}.line("stop", name)
		}
		if folder == filepath.Dir(folder) {
			return "name guard's folder with --dir"
		}
	}
}

// resolve returns the resource that a person means, with its policy if it has one.
func resolve(policies policy.Set, name string) (string, *policy.Policy) {
	if p := policies.Named(name); p != nil {
		return p.Target.Resource, p
	}
	return name, nil
}

// Resume ends a stop, and with it an escalation.
func (g Guard) Resume(name string, signing Signing) (*Outcome, error) {
	s, err := g.open()
	if err != nil {
		return nil, err
	}
	stops, err := s.Stops()
	if err != nil {
		return nil, err
	}
	// With no other stop in force, there is no doubt about which is meant.
	if name == "" && len(stops) == 1 && stops[0].Escalation {
		name = stops[0].Target
	}
	target, p := resolve(s.Policies, name)
	if present, _ := s.stopFiles(target); p == nil && name != "" && len(present) == 0 && s.Target(target).Stopped == 0 {
		return nil, unknownTarget(s.Policies, name)
	}
	outcome := new(Outcome)
	entered, err := s.ask(outcome, signing, signingRequest{
		subject: receipt.Row{Target: target, Stamp: policy.StampOf(p)}, event: receipt.Resumed,
		question: func() check.Question {
			return check.AskToResume(s.Policies, target, max(s.Target(target).Stopped, s.Target(target).Resumed))
		},
	})
	if !entered {
		return outcome, err
	}
	present, err := s.stopFiles(target)
	for _, name := range present {
		err = errors.Join(err, os.Remove(filepath.Join(g.Dir, name)))
	}
	if err != nil {
		return nil, err
	}
	stops, err = s.Stops()
	outcome.say("The stop of %s has ended.", describeTarget(target))
	for _, stop := range stops {
		outcome.Message += " But " + stop.String() + "."
	}
	return outcome.end(verdict.Resumed), err
}

func unknownTarget(policies policy.Set, name string) error {
	if len(policies) == 0 {
		return fmt.Errorf("no policy has the target %q; there is no policy yet", name)
	}
	return fmt.Errorf("no policy has the target %q; the nearest is %q", name, text.Nearest(name, policies.Resources()))
}
