package cockpit

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/rules"
)

// namedFaults is how many corrupt lines or runs a notice names. It counts the rest.
const namedFaults = 3

// journal is what one pass over the history leaves.
type journal struct {
	checks         []int           // their line numbers
	last, previous *history.Record // nil if there are too few checks
	open           map[string]*opening

	corrupt   int
	faults    []string // about the newest corrupt lines
	endsBadly bool     // a corrupt line follows the last check, so a later one may be lost

	newest  [2]history.Line // the last check and the one before, decoded in full only at the end
	skimmer skimmer
}

// opening is a finding that no check has yet shown to be gone.
type opening struct {
	sighting
	since           time.Time
	first, lastSeen int // positions among the checks
}

// identity falls back on the id, which is all that the Python tool's lines have.
func identity(id, fingerprint string) string { return cmp.Or(fingerprint, id) }

// readJournal reads the history. Given the line of a check, it ends with that one, written down or not.
func readJournal(workspace fs.FS, current []byte) *journal {
	j := &journal{open: map[string]*opening{}}
	for line, err := range historyLines(workspace) {
		if err == nil && bytes.Equal(line.Bytes, current) {
			break
		}
		if err == nil {
			err = j.add(line)
		}
		j.fault(err)
		j.endsBadly = err != nil
	}
	if current != nil {
		j.fault(j.add(history.Line{Bytes: current}))
	}
	if len(j.checks) > 1 {
		j.previous = j.record(j.newest[1])
	}
	if len(j.checks) > 0 {
		if j.last = j.record(j.newest[0]); j.last == nil {
			j.checks, j.last, j.previous, j.endsBadly = j.checks[:len(j.checks)-1], j.previous, nil, true
		}
	}
	return j
}

// record decodes a line in full. It is nil if that shows the line to be corrupt.
func (j *journal) record(line history.Line) *history.Record {
	record, err := history.Decode[history.Record](line)
	if err == nil && (slices.Contains(record.Waivers, nil) || slices.ContainsFunc(record.Findings, func(f analyzer.Finding) bool { return f.Severity == rules.Never })) {
		err = fmt.Errorf("%s:%d: not the record of a Doctor run", history.File, line.Number)
	}
	if err != nil {
		j.fault(err)
		return nil
	}
	return &record
}

// fault counts an error, if there is one.
func (j *journal) fault(err error) {
	if err == nil {
		return
	}
	j.corrupt++
	j.faults = append(j.faults[max(0, len(j.faults)+1-namedFaults):], err.Error())
}

func (j *journal) add(line history.Line) error {
	if !j.skimmer.repeats(line.Bytes) || len(j.checks) < decodedChecks {
		e, err := history.Decode[entry](line)
		if err != nil {
			return err
		}
		if settled := j.note(e); settled {
			j.skimmer.remember()
		} else {
			j.skimmer.forget() // the next line may close a finding that this one did not look for
		}
	}
	j.checks = append(j.checks, line.Number)
	line.Bytes = append(j.newest[1].Bytes[:0], line.Bytes...) // the reader reuses its own
	j.newest = [...]history.Line{line, j.newest[0]}
	return nil
}

// note opens and closes findings, and reports whether all that are now open are in the entry.
func (j *journal) note(e entry) (settled bool) {
	for _, found := range append(e.Findings, e.Waived...) {
		key := identity(found.ID, found.Fingerprint)
		if j.open[key] == nil {
			j.open[key] = &opening{sighting: found, since: e.Timestamp.Time, first: len(j.checks)}
			if older := j.open[found.ID]; older != nil {
				j.open[key].since, j.open[key].first = older.since, older.first
			}
		}
		j.open[key].lastSeen = len(j.checks)
	}
	settled = true
	for key, o := range j.open {
		switch {
		case o.lastSeen == len(j.checks):
		case e.lookedFor(o.sighting):
			delete(j.open, key)
		default:
			settled = false
		}
	}
	return settled
}

// age returns when a finding of the last check was first seen, and whether an earlier check lacked it.
func (j *journal) age(f analyzer.Finding) (since time.Time, isNew bool) {
	o := j.open[identity(f.ID, f.Fingerprint)]
	if o == nil { // a later line closed it, and then turned out to be corrupt
		return j.last.Timestamp.Time, true
	}
	return o.since, o.first > 0 && o.first == len(j.checks)-1
}

// gone returns the findings of the previous check that the last has not: those that it shows to be fixed, and those
// that it waived or did not look for.
func (j *journal) gone() (fixed, unseen []analyzer.Finding) {
	present := map[string]bool{}
	for _, f := range j.last.Findings {
		present[f.ID], present[identity(f.ID, f.Fingerprint)] = true, true
	}
	for _, f := range analyzer.Where(j.previous.Findings, func(f analyzer.Finding) bool { return !present[identity(f.ID, f.Fingerprint)] }) {
		if j.open[identity(f.ID, f.Fingerprint)] == nil {
			fixed = append(fixed, f)
		} else {
			unseen = append(unseen, f)
		}
	}
	return fixed, unseen
}
