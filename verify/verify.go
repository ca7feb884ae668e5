// Package verify tells whether an evidence pack can be relied on: whether it is as it was made, who made it, whether it
// still describes a workspace, and whether it is ready enough.
package verify

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources/provenance"
)

const makePack = "'agentops doctor --evidence-pack'"

// Request says which pack to verify, and what to demand of it.
type Request struct {
	Workspace string
	Folder    string
	Signers   string                 // an allowed-signers file; empty to leave signatures unchecked
	Require   analyzer.ReleaseStatus // empty for any
}

// Outcome is what was found. Its lists hold lines for people.
type Outcome struct {
	provenance.Comparison
	pack      *storedPack
	required  analyzer.ReleaseStatus
	untrusted []string
	signed    []string
}

// Pack verifies a pack. An error means that it could not be told either way.
func Pack(ctx context.Context, request Request) (*Outcome, error) {
	pack, err := open(request.Folder)
	if err != nil {
		return nil, err
	}
	o := &Outcome{pack: pack, required: request.Require}
	o.Comparison, err = provenance.Compare(ctx, request.Workspace, pack.Doctor.Provenance, request.brought(pack))
	if err != nil {
		return nil, err
	}
	// Settings that were broken by an edit are no reason to hide that edit.
	if err := o.checkRuns(ctx, request.Workspace); err != nil && len(o.Changed) == 0 {
		return nil, fmt.Errorf("cannot look for newer runs: %w", err)
	}
	o.checkEdits()
	return o, o.checkSignatures(request.Signers)
}

// brought lists what may have been put in the checkout only to verify it.
func (r Request) brought(pack *storedPack) (paths []string) {
	var names []string
	for _, name := range evidence.Files() {
		names = append(names, filepath.Join(pack.folder, name))
	}
	for _, name := range append(names, pack.folder, r.Folder, "/dev/stdout", r.Signers) {
		absolute, err := filepath.Abs(name)
		if err == nil {
			absolute, err = filepath.EvalSymlinks(absolute)
		}
		if err == nil && name != "" {
			paths = append(paths, absolute)
		}
	}
	return paths
}

// Verified reports whether the pack met every demand.
func (o *Outcome) Verified() bool {
	return len(o.untrusted)+len(o.Changed) == 0 && !isBelow(o.pack.Status, o.required)
}

// String gives the answer, then its reasons, and last what to do.
func (o *Outcome) String() string {
	headline, next := o.answer()
	made := summary.Clock(o.pack.GeneratedAt.Time)
	lines := []string{headline, fmt.Sprintf("Release readiness: %s, as of %s", o.pack.Status, made)}
	list := func(heading string, items []string) {
		if len(items) > 0 {
			lines = append(lines, "", heading)
		}
		for _, item := range items {
			lines = append(lines, "  "+item)
		}
	}
	list("Not to be trusted:", o.untrusted)
	list("Changed:", o.Changed)
	if isBelow(o.pack.Status, o.required) {
		list("Blocked by:", o.pack.Blockers)
		if o.required == analyzer.Ready {
			list("Held back by:", o.pack.Warnings)
		}
	}
	list("The pack says:", o.pack.Doctor.Doubts())
	list("Signed:", o.signed)
	list("Not checked:", o.NotChecked)
	if o.Verified() {
		list("Unchanged:", o.Same)
	} else {
		lines = append(append(lines, ""), next...)
	}
	for i, line := range lines {
		lines[i] = text.Line(line)
	}
	return strings.Join(lines, "\n")
}

func (o *Outcome) answer() (headline string, next []string) {
	switch {
	case len(o.untrusted) > 0:
		return "Not trusted: nothing shows that this is the pack as Doctor or a listed signer made it.",
			[]string{"Next: take the pack, with its .sig files, from the CI job that made it."}
	case len(o.Changed) > 0:
		return "Out of date: the pack does not describe this workspace.", []string{
			"Next: check out what the pack was made from, or make a new one with " + makePack + ".",
			"If it is the pack of another folder, pass that one to --workspace.",
		}
	case !o.Verified():
		return fmt.Sprintf("Not ready: the pack is %s, and --require asks for %s.", o.pack.Status, o.required),
			[]string{"Next: fix these, and make a new pack with " + makePack + "."}
	}
	return "Verified: the pack still describes this workspace.", nil
}
