package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/results/columns"
	"github.com/agentops/agentops/sources/results/formats"
)

const chunkSize = 32 << 10

// file is a place where a run may be, and what is known of it so far.
type file struct {
	place
	runFolder string
	id        string // its run folder, or its path from the results folder

	isLatest      bool // a runner overwrites it each time, and may have kept a copy
	isNamed       bool // by the user, and not just found in a folder
	optional      bool // it is reported only once it is known to be a run
	watched       bool // though optional, it is reported if it is not sound JSON
	besideResults bool // it lies beside a results.json, as the raw output of a cloud run does
	isStandIn     bool // for a run that its folder lacks

	columns *columns.Config // for a table; nil for no settings

	kept *io.SectionReader // a copy to read in its place, since an eval may overwrite it

	size     int64
	time     time.Time
	timeFrom string // empty if the time is from inside

	format *formats.Format
	runs   []*evals.Run // only their heads until whole is set
	placed bool         // the series of its runs are known
	whole  bool
	isCopy bool
	err    error
	line   int // of err
}

func (f *file) mustBeRun() bool { return f.isNamed || f.base() == formats.RunFile }

// open calls use with the file's bytes.
func (f *file) open(use func(content *io.SectionReader) error) error {
	if f.kept != nil {
		return use(f.kept)
	}
	opened, err := files.Open(f.fsys, f.name, formats.MaxFile)
	if err != nil {
		return err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return err
	}
	content, ok := opened.(io.ReaderAt)
	if !ok {
		return errors.ErrUnsupported
	}
	return use(io.NewSectionReader(content, 0, info.Size()))
}

// read fills in the file's runs, or with headOnly no more than it takes to place them.
func (f *file) read(headOnly bool) {
	found := formats.Read(formats.File{
		Name: f.base(), Open: f.open, Columns: f.columns, IsBesideRunFile: f.besideResults, Format: f.format,
	}, headOnly)
	f.format, f.size, f.whole, f.err, f.line = found.Format, found.Size, found.Whole, found.Err, found.Line
	if f.err == nil || f.runs == nil { // the heads from an earlier read hold if the rest of the file is broken
		f.runs = found.Runs
	}
	if f.optional && errors.As(f.err, new(formats.UnplacedError)) { // nothing but its shape says that it is a run
		f.format, f.err = nil, formats.ErrNotRun
	}
	f.placed = f.placed || f.err == nil
	if len(f.runs) > 0 && !f.runs[0].Time.IsZero() {
		f.time, f.timeFrom = f.runs[0].Time, ""
	}
}

// sha256 is empty if the file can no longer be read.
func (f *file) sha256() string {
	hash := sha256.New()
	err := f.open(func(content *io.SectionReader) error {
		_, err := io.CopyBuffer(hash, content, make([]byte, chunkSize))
		return err
	})
	if err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// labelled returns the file's runs with what only the file's place can tell.
func (f *file) labelled() []*evals.Run {
	for _, run := range f.runs {
		run.ID, run.File, run.Time, run.TimeFrom = cmp.Or(run.ID, f.id), f.shown, f.time, f.timeFrom
		for i := range run.Thresholds {
			run.Thresholds[i].At.File = f.shown
		}
	}
	return f.runs
}
