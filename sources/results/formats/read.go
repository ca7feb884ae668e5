// Package formats turns the bytes of one file into eval runs, whichever runner wrote them, and writes the files in
// which Doctor keeps runs. It knows nothing of folders, or of which files count.
package formats

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/sources/results/columns"
)

const (
	// RunFile is what the Python tool calls a run.
	RunFile = "results.json"
	// MaxFile limits a results file, and what a zip expands to.
	MaxFile = files.MaxStreamed
)

// File is what may hold runs.
type File struct {
	Name string // with no folder
	// Open calls use with the bytes. The runs keep it, to read their details later.
	Open func(use func(content *io.SectionReader) error) error

	Columns         *columns.Config // for a table; nil for no settings
	IsBesideRunFile bool            // as the raw output of a cloud run is, which is no run of its own
	Format          *Format         // from an earlier read, if there was one
}

// Result is what one read of a file found.
type Result struct {
	Format *Format      // nil unless the file is known to be meant as a run
	Runs   []*evals.Run // after an error, what came before it
	Whole  bool         // the runs have their rows
	Size   int64
	Err    error
	Line   int // of Err; 0 if it has none
}

// Read reads a file's runs or, with headOnly, may stop once it has their time, target and dataset.
func Read(file File, headOnly bool) Result {
	r := &fileReader{file: file, Result: Result{Format: file.Format}}
	// Each later pass has a reader of its own, so that they may run side by side. A vanished file gives nothing.
	again := newRereader(func(details *detailPass) {
		later := fileReader{file: file, Result: Result{Format: file.Format}}
		_ = later.readPass(&pass{details: details})
	})
	r.Err = r.readPass(&pass{headOnly: headOnly, again: again})
	file.Format = r.Format
	if errors.As(r.Err, new(UnplacedError)) {
		r.Line = 0
	}
	return r.Result
}

type fileReader struct {
	file File
	Result
}

func (f *fileReader) keep(runs []*evals.Run, err error, p *pass) {
	f.Runs, f.Whole = runs, err == nil && !p.stopped
	if err != nil {
		f.Line = p.input.Line()
	}
}

func (f *fileReader) readPass(p *pass) error {
	return f.file.Open(func(content *io.SectionReader) error {
		f.Size, p.config = content.Size(), cmp.Or(f.file.Columns, &columns.Config{})
		start := startOf(content)
		if bytes.HasPrefix(start, []byte("PK\x03")) {
			return f.readZip(content, newDocument(p))
		}
		if f.Format == &scoreSheet { // as an earlier pass found, whatever the name says
			return f.readText(f.Format, content, p)
		}
		if other := textFormat(f.file.Name, start); other != nil {
			return f.readText(other, content, p)
		}
		unused := *p
		err := f.readJSON(content, newDocument(p))
		if errors.Is(err, errIsBaseline) {
			f.Format, f.Runs, f.Line = &baseline, nil, 0
			return f.readJSON(content, newDocument(&unused))
		}
		isNoJSON := f.Format == nil && (errors.Is(err, ErrNotRun) || errors.Is(err, jsonscan.ErrInvalid))
		if isNoJSON && !startsLikeJSON(start) && isMisnamedSheet(f.file.Name, textOf(content), p.config) {
			f.Line = 0
			return f.readText(&scoreSheet, content, &unused)
		}
		return err
	})
}

// textOf returns a way to read a file as UTF-8 from its start, as often as need be.
func textOf(content *io.SectionReader) func() io.Reader {
	return func() io.Reader { return files.Text(io.NewSectionReader(content, 0, content.Size())) }
}

func (f *fileReader) readText(found *Format, content *io.SectionReader, p *pass) error {
	runs := found.readText(p, textOf(content))
	err := p.input.Err()
	if !errors.Is(err, ErrNotRun) {
		f.Format = found
	}
	f.keep(runs, err, p)
	return err
}

func (f *fileReader) readJSON(content *io.SectionReader, d *document) error {
	if f.Format == nil {
		s := jsonscan.New(jsonText(content))
		found := recognise(s, f.file.Name, d.config)
		if s.Err() != nil {
			f.Line = s.Line()
		}
		if found == nil || found == &agentOps && f.file.IsBesideRunFile {
			return cmp.Or(s.Err(), ErrNotRun)
		}
		f.Format = found
	}
	d.headOnly = d.headOnly && f.Format.hasHead
	if d.headOnly {
		d.Scanner = jsonscan.New(jsonText(content))
		return f.readRuns(d)
	}
	if f.Format == &agentOps && d.details == nil && content.Size() >= hugeFile {
		if run := readInHalves(content, &pass{again: d.again}); run != nil {
			f.keep([]*evals.Run{run}, nil, d.pass)
			return nil
		}
	}
	var release func()
	d.Scanner, release = jsonscan.NewLarge(jsonText(content))
	defer release()
	return f.readRuns(d)
}

func (f *fileReader) readRuns(d *document) error {
	runs := f.Format.read(d)
	err := d.Err()
	if !d.stopped {
		err = d.End()
	}
	f.keep(runs, err, d.pass)
	if d.rowsApart != nil {
		f.Line = 0 // it would be a line of a zip's member
	}
	return err
}

// jsonText starts at the beginning. Most files need no converting to UTF-8, and a long history is spared the buffers.
func jsonText(content *io.SectionReader) io.Reader {
	if bytes.HasPrefix(startOf(content), []byte("{")) {
		return io.NewSectionReader(content, 0, content.Size())
	}
	return textOf(content)()
}

// startOf returns enough of a file's first bytes to tell what kind of text it is.
func startOf(content io.ReaderAt) []byte {
	start := make([]byte, 64)
	n, _ := content.ReadAt(start, 0)
	return start[:n]
}
