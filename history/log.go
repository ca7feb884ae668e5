package history

import (
	"bytes"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/rules"
)

// namedFaults is how many corrupt lines a log names. It counts the rest.
const namedFaults = 3

// Log is what the end of a history says. Nothing changes it afterwards.
type Log struct {
	Last *Record // nil without a check
	Damage

	checks         int  // that were read
	isTail         bool // there are older ones
	last, previous *check
	lastOnline     *Record
	open           map[string]*openFinding // by identity
}

// Damage is the lines that were read and made no sense.
type Damage struct {
	Corrupt int
	Faults  []string // about the newest few
}

// check is a line in both its readings.
type check struct {
	*Record
	entry entry
}

// openFinding is one that no check has yet shown to be gone.
type openFinding struct {
	findingKey
	since           time.Time
	first, lastSeen int // positions among the checks
}

// Read reads the end of a workspace's history, which may be absent.
func Read(workspace fs.FS) *Log { return ReadUntil(workspace, time.Time{}) }

// ReadUntil leaves out the check that was made at a time, and those written after it.
func ReadUntil(workspace fs.FS, end time.Time) *Log {
	l := &Log{}
	file, err := openLog(workspace)
	if err != nil {
		if !files.Absent(err) {
			l.addFault(err)
		}
		return l
	}
	defer file.Close()
	tail := file.stretchBefore(file.size)
	l = readLog(file.lines(tail, 1), end)
	if l.previous == nil && tail.start > 0 {
		return readLog(file.lines(stretch{0, file.size}, 1), end)
	}
	if tail.start == 0 {
		return l
	}
	if l.Corrupt > 0 { // a fault is named by its line in the whole file
		l = readLog(file.lines(tail, file.linesBefore(tail.start)+1), end)
	}
	l.isTail = true
	if l.lastOnline == nil {
		l.lastOnline = file.lastOnlineBefore(tail.start)
	}
	return l
}

func readLog(all iter.Seq2[line, error], end time.Time) *Log {
	l := &Log{open: map[string]*openFinding{}}
	var last, previous, lastOnline line // decoded in full only at the end
	for line, err := range all {
		var e entry
		if err == nil {
			e, err = decodeEntry(line)
		}
		if err != nil {
			l.addFault(err)
			continue
		}
		if e.Timestamp.Equal(end.Truncate(time.Microsecond)) {
			break
		}
		l.add(e)
		last, previous = line.copyOver(previous), last
		if e.isOnline() {
			lastOnline = line.copyOver(lastOnline)
		}
	}
	l.previous, l.last = l.check(previous), l.check(last)
	if l.last == nil && l.checks > 0 {
		l.checks, l.last, l.previous = l.checks-1, l.previous, nil
	}
	if l.last != nil {
		l.Last = l.last.Record
	}
	l.lastOnline, _ = decodeRecord(lastOnline) // a corrupt one tells nothing of the cloud
	return l
}

// lastOnlineBefore is for a long run of offline checks. It decodes none of them.
func (f logFile) lastOnlineBefore(offset int64) *Record {
	for s := range f.backFrom(offset) {
		var newest line
		for line, err := range f.lines(s, 1) {
			if err != nil || bytes.Contains(line.bytes, []byte(offlineMark+`","`)) {
				continue
			}
			if e, err := decodeEntry(line); err == nil && e.isOnline() {
				newest = line.copyOver(newest)
			}
		}
		if record, _ := decodeRecord(newest); record != nil {
			return record
		}
	}
	return nil
}

// copyOver keeps a line, in the memory of one that is no longer needed.
func (l line) copyOver(old line) line { return line{l.number, append(old.bytes[:0], l.bytes...)} }

// check is nil for no line, and if a full reading shows the line to be corrupt.
func (l *Log) check(from line) *check {
	record, err := decodeRecord(from)
	if err != nil {
		l.addFault(err)
	}
	if record == nil {
		return nil
	}
	e, _ := decodeEntry(from) // it has been read once
	return &check{record, e}
}

// decodeRecord gives nil for no line.
func decodeRecord(from line) (*Record, error) {
	if from.number == 0 {
		return nil, nil
	}
	record, err := decode[Record](from)
	if err != nil {
		return nil, err
	}
	lacksSeverity := func(f analyzer.Finding) bool { return f.Severity < rules.Info || f.Severity > rules.Critical }
	if slices.ContainsFunc(slices.Concat(record.Findings, record.Waived), lacksSeverity) {
		return nil, fmt.Errorf("%s:%d: %s", File, from.number, notARecord)
	}
	return &record, nil
}

func (l *Log) addFault(err error) {
	l.Corrupt++
	l.Faults = append(l.Faults[max(0, len(l.Faults)+1-namedFaults):], err.Error())
}

// add opens and closes findings.
func (l *Log) add(e entry) {
	position := l.checks
	l.checks++
	for _, found := range slices.Concat(e.Findings, e.Waived) {
		open := l.open[found.identity()]
		if open == nil {
			open = &openFinding{since: e.Timestamp.Time, first: position}
			if older := l.open[found.ID]; older != nil {
				open.since, open.first = older.since, older.first
			}
			l.open[found.identity()] = open
		}
		open.findingKey, open.lastSeen = found, position
	}
	for identity, open := range l.open {
		if open.lastSeen != position && e.lookedFor(open.findingKey) {
			delete(l.open, identity)
		}
	}
}
