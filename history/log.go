package history

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// namedFaults is how many corrupt lines a log names. It counts the rest.
const namedFaults = 3

// Log is what one pass over the history leaves. Nothing changes it afterwards.
type Log struct {
	Checks []int   // their line numbers
	Last   *Record // nil without a check
	Damage

	previous, lastOnline *Record
	open                 map[string]*openFinding // by identity
}

// Damage is the lines of a history that could not be read.
type Damage struct {
	Corrupt int
	Faults  []string // about the newest few
}

// entry is the part of a record that says what was open. It reads much faster than the whole.
type entry struct {
	Head
	Findings   []findingKey     `json:"findings"`
	Waived     []findingKey     `json:"waived"`
	Categories []rules.Category `json:"categories"`
	Exclusions []string         `json:"exclusions"`
	NotChecked []summary.Gap    `json:"not_checked"`
	Sources    []summary.Source `json:"sources"`
}

type findingKey struct {
	ID          string         `json:"id"`
	Fingerprint string         `json:"fingerprint"`
	Category    rules.Category `json:"category"`
}

func keyOf(f analyzer.Finding) findingKey { return findingKey{f.ID, f.Fingerprint, f.Category} }

// identity falls back on the id, which is all that the Python tool's lines have.
func (k findingKey) identity() string { return cmp.Or(k.Fingerprint, k.ID) }

// openFinding is one that no check has yet shown to be gone.
type openFinding struct {
	findingKey
	since           time.Time
	first, lastSeen int // positions among the checks
}

// Read reads a workspace's history, which may be absent.
func Read(workspace fs.FS) *Log { return ReadUntil(workspace, time.Time{}) }

// ReadUntil leaves out the check that was made at a time, and those written after it.
func ReadUntil(workspace fs.FS, end time.Time) *Log {
	l := &Log{open: map[string]*openFinding{}}
	var last, previous, lastOnline Line // decoded in full only at the end
	for line, err := range LinesOf(workspace) {
		var e entry
		if err == nil {
			e, err = decode[entry](line)
		}
		if err != nil {
			l.addFault(err)
			continue
		}
		if e.Timestamp.Equal(end.Truncate(time.Microsecond)) {
			break
		}
		l.add(e)
		l.Checks = append(l.Checks, line.Number)
		last, previous = line.copyOver(previous), last
		if e.isOnline() {
			lastOnline = line.copyOver(lastOnline)
		}
	}
	l.previous, l.Last = l.record(previous), l.record(last)
	switch lastOnline.Number {
	case last.Number:
		l.lastOnline = l.Last
	case previous.Number:
		l.lastOnline = l.previous
	default:
		l.lastOnline = l.record(lastOnline)
	}
	if l.Last == nil && len(l.Checks) > 0 {
		l.Checks, l.Last, l.previous = l.Checks[:len(l.Checks)-1], l.previous, nil
	}
	return l
}

// copyOver keeps a line, in the memory of one that is no longer needed.
func (line Line) copyOver(old Line) Line {
	return Line{line.Number, append(old.Bytes[:0], line.Bytes...)}
}

// record decodes a line in full. It is nil for no line, and if that shows the line to be corrupt.
func (l *Log) record(line Line) *Record {
	if line.Number == 0 {
		return nil
	}
	record, err := decode[Record](line)
	lacksSeverity := func(f analyzer.Finding) bool { return f.Severity < rules.Info || f.Severity > rules.Critical }
	if err == nil && slices.ContainsFunc(slices.Concat(record.Findings, record.Waived), lacksSeverity) {
		err = fmt.Errorf("%s:%d: %s", File, line.Number, notARecord)
	}
	if err != nil {
		l.addFault(err)
		return nil
	}
	return &record
}

func (l *Log) addFault(err error) {
	l.Corrupt++
	l.Faults = append(l.Faults[max(0, len(l.Faults)+1-namedFaults):], err.Error())
}

// add opens and closes findings.
func (l *Log) add(e entry) {
	position := len(l.Checks)
	for _, found := range append(e.Findings, e.Waived...) {
		open := l.open[found.identity()]
		if open == nil {
			open = &openFinding{findingKey: found, since: e.Timestamp.Time, first: position}
			if older := l.open[found.ID]; older != nil {
				open.since, open.first = older.since, older.first
			}
			l.open[found.identity()] = open
		}
		open.lastSeen = position
	}
	for identity, open := range l.open {
		if open.lastSeen != position && e.lookedFor(open.findingKey) {
			delete(l.open, identity)
		}
	}
}

// lookedFor reports whether the check would have shown a finding. If not, its absence is no fix.
func (e entry) lookedFor(finding findingKey) bool {
	covers := func(selector string) bool { return rules.Selects(selector, finding.ID) }
	for _, gap := range e.NotChecked {
		if slices.ContainsFunc(gap.Rules, covers) {
			return false
		}
	}
	inCategories := len(e.Categories) == 0 || slices.Contains(e.Categories, finding.Category)
	return inCategories && !slices.ContainsFunc(e.Exclusions, covers)
}

// isOnline reports whether the check knows all that Doctor can learn from the cloud. The Python tool's lines do not
// say how their sources fared, and a source's detail is the only trace of --offline.
func (e entry) isOnline() bool {
	wasOffline := func(source summary.Source) bool { return strings.HasSuffix(source.Detail, "--offline") }
	return len(e.Sources) > 0 && len(e.Categories) == 0 && !slices.ContainsFunc(e.Sources, wasOffline)
}
