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
	"github.com/agentops/agentops/internal/jsonscan"
)

const (
	maxFile   = files.MaxStreamed // of a results file, and of what a zip expands to
	largeFile = 256 << 10
	chunkSize = 32 << 10
)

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

	size     int64
	time     time.Time
	timeFrom string // empty if the time is from inside

	format *format
	runs   []*evals.Run // only their heads until whole is set
	placed bool         // the series of its runs are known
	whole  bool
	isCopy bool
	err    error
	line   int // of err
}

func (f *file) mustBeRun() bool { return f.isNamed || f.base() == runFile }

// open calls use with the file's bytes.
func (f *file) open(use func(content *io.SectionReader) error) error {
	opened, err := files.Open(f.fsys, f.name, maxFile)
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
	f.err = f.readInto(&document{headOnly: headOnly, again: f.readAgain})
	f.placed = f.placed || f.err == nil
	if len(f.runs) > 0 && !f.runs[0].Time.IsZero() {
		f.time, f.timeFrom = f.runs[0].Time, ""
	}
}

// readAgain works on a copy, so that passes may run side by side. A file that has since gone gives no details.
func (f *file) readAgain(pass *detailPass) {
	fresh := *f
	_ = fresh.readInto(&document{details: pass})
}

func (f *file) readInto(d *document) error {
	return f.open(func(content *io.SectionReader) error {
		f.size = content.Size()
		if startsWith(content, "PK") {
			return f.readZip(content, d)
		}
		return f.readJSON(content, d)
	})
}

func (f *file) readJSON(content *io.SectionReader, d *document) error {
	if f.format == nil {
		s := scanText(content, true)
		found := recognise(s, f.base() == runFile)
		if s.Err() != nil {
			f.line = s.Line()
		}
		if found == nil || found == &agentOps && f.besideResults {
			return cmp.Or(s.Err(), errNotRun)
		}
		f.format = found
	}
	d.headOnly = d.headOnly && f.format.hasHead
	d.Scanner = scanText(content, d.headOnly)
	return f.readRuns(d)
}

// readRuns keeps the heads from an earlier read if the rest of the file is broken.
func (f *file) readRuns(d *document) error {
	runs := f.format.read(d)
	err := d.Err()
	if !d.stopped {
		err = d.End()
	}
	if err == nil || f.runs == nil {
		f.runs = runs
	}
	if f.whole = err == nil && !d.stopped; err != nil && d.rowsApart == nil {
		f.line = d.Line()
	}
	return err
}

// scanText starts at the beginning. Most files need no converting to UTF-8, and a long history is spared the buffers.
func scanText(content *io.SectionReader, headOnly bool) *jsonscan.Scanner {
	var text io.Reader = io.NewSectionReader(content, 0, content.Size())
	if !startsWith(content, "{") {
		text = files.Text(text)
	}
	if !headOnly && content.Size() > largeFile {
		return jsonscan.NewLarge(text)
	}
	return jsonscan.New(text)
}

func startsWith(content io.ReaderAt, prefix string) bool {
	start := make([]byte, len(prefix))
	_, err := content.ReadAt(start, 0)
	return err == nil && string(start) == prefix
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
