package results

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/results/columns"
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

	columns *columns.Config // for a table; nil for no settings

	kept *io.SectionReader // a copy to read in its place, since an eval may overwrite it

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
	if f.kept != nil {
		return use(f.kept)
	}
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
	f.err = f.readPass(&pass{headOnly: headOnly, again: newRereader(f.readAgain)})
	if errors.As(f.err, new(unplacedError)) {
		f.line = 0
		if f.optional { // nothing but its shape says that it is a run
			f.format, f.err = nil, errNotRun
		}
	}
	f.placed = f.placed || f.err == nil
	if len(f.runs) > 0 && !f.runs[0].Time.IsZero() {
		f.time, f.timeFrom = f.runs[0].Time, ""
	}
}

// readAgain works on a copy, so that passes may run side by side. A file that has since gone gives no details.
func (f *file) readAgain(details *detailPass) {
	fresh := *f
	_ = fresh.readPass(&pass{details: details})
}

func (f *file) readPass(p *pass) error {
	return f.open(func(content *io.SectionReader) error {
		f.size, p.config = content.Size(), cmp.Or(f.columns, &columns.Config{})
		start := startOf(content)
		if bytes.HasPrefix(start, []byte("PK\x03")) {
			return f.readZip(content, newDocument(p))
		}
		if f.format == &scoreSheet { // as an earlier pass found, whatever the name says
			return f.readText(f.format, content, p)
		}
		if other := textFormat(f.base(), start); other != nil {
			return f.readText(other, content, p)
		}
		unused := *p
		err := f.readJSON(content, newDocument(p))
		if errors.Is(err, errIsBaseline) {
			f.format, f.runs, f.line = &baseline, nil, 0
			return f.readJSON(content, newDocument(&unused))
		}
		isNoJSON := f.format == nil && (errors.Is(err, errNotRun) || errors.Is(err, jsonscan.ErrInvalid))
		if isNoJSON && !startsLikeJSON(start) && isMisnamedSheet(f.base(), textOf(content), p.config) {
			f.line = 0
			return f.readText(&scoreSheet, content, &unused)
		}
		return err
	})
}

// textOf returns a way to read a file as UTF-8 from its start, as often as need be.
func textOf(content *io.SectionReader) func() io.Reader {
	return func() io.Reader { return files.Text(io.NewSectionReader(content, 0, content.Size())) }
}

func (f *file) readText(found *format, content *io.SectionReader, p *pass) error {
	runs := found.readText(p, textOf(content))
	err := p.input.Err()
	if !errors.Is(err, errNotRun) {
		f.format = found
	}
	f.keep(runs, err, p)
	return err
}

func (f *file) readJSON(content *io.SectionReader, d *document) error {
	if f.format == nil {
		s := scanText(content, true)
		found := recognise(s, f.base(), d.config)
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

func (f *file) readRuns(d *document) error {
	runs := f.format.read(d)
	err := d.Err()
	if !d.stopped {
		err = d.End()
	}
	f.keep(runs, err, d.pass)
	if d.rowsApart != nil {
		f.line = 0 // it would be a line of a zip's member
	}
	return err
}

// keep holds on to the heads from an earlier read if the rest of the file is broken.
func (f *file) keep(runs []*evals.Run, err error, p *pass) {
	if err == nil || f.runs == nil {
		f.runs = runs
	}
	f.whole = err == nil && !p.stopped
	if err != nil {
		f.line = p.input.Line()
	}
}

// scanText starts at the beginning. Most files need no converting to UTF-8, and a long history is spared the buffers.
func scanText(content *io.SectionReader, headOnly bool) *jsonscan.Scanner {
	var text io.Reader = io.NewSectionReader(content, 0, content.Size())
	if !bytes.HasPrefix(startOf(content), []byte("{")) {
		text = files.Text(text)
	}
	if !headOnly && content.Size() > largeFile {
		return jsonscan.NewLarge(text)
	}
	return jsonscan.New(text)
}

// startOf returns enough of a file's first bytes to tell what kind of text it is.
func startOf(content io.ReaderAt) []byte {
	start := make([]byte, 64)
	n, _ := content.ReadAt(start, 0)
	return start[:n]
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
