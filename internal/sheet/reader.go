// Package sheet streams a table as a person or a spreadsheet saves it: any usual separator and line ending, a title
// above the header, empty rows, and the header repeated further down.
package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/agentops/agentops/internal/files"
)

const bufferSize = 128 << 10 // in which the header must be

// Reader reads one sheet. After an error it gives no more rows, so callers check Err once. No error quotes a cell.
type Reader struct {
	Header    []string // nil if the sheet is blank
	Separator rune

	open       func() io.Reader
	headerLine int
	text       *files.Meter
	csv        *csv.Reader
	records    int // read so far, empty ones too
	lastWidth  int
	line       int
	err        error
}

// NewReader finds the header, with the help of the names that the caller expects in it. Each call of open must start
// the same UTF-8 text anew.
func NewReader(open func() io.Reader, isExpected func(name string) bool) *Reader {
	start, err := io.ReadAll(io.LimitReader(open(), bufferSize))
	if firstEnd := bytes.IndexAny(start, "\r\n"); firstEnd >= 0 && isOldMacEnding(start[firstEnd:]) {
		start = bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
		open = withUnixEndings(open)
	}
	found := findHeader(string(start), isExpected)
	return &Reader{
		Header: found.names, Separator: found.separator, open: open, headerLine: found.line, line: found.line, err: err,
	}
}

func isOldMacEnding(text []byte) bool {
	return !bytes.HasPrefix(bytes.TrimLeft(text, "\r"), []byte("\n"))
}

func withUnixEndings(open func() io.Reader) func() io.Reader {
	toUnix := runes.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		return r
	})
	return func() io.Reader { return transform.NewReader(open(), toUnix) }
}

// Rows yields the trimmed cells of each row that has any, as many as the header has. They are valid until the next.
func (r *Reader) Rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if r.Header == nil {
			return
		}
		r.restart(false)
		cells := make([]string, len(r.Header))
		for record := r.next(); record != nil; record = r.next() {
			if r.fill(cells, record) && !yield(cells) {
				return
			}
		}
	}
}

// restart goes to the record after those that have been read.
func (r *Reader) restart(lazyQuotes bool) {
	r.text = files.NewMeter(r.open())
	body := bufio.NewReaderSize(r.text, bufferSize)
	for range r.headerLine {
		_, _ = body.ReadSlice('\n') // the header was found within one buffer
	}
	r.csv = newCSV(body, r.Separator, lazyQuotes)
	for range r.records {
		r.text.StartPiece()
		_, _ = r.csv.Read() // it was read without an error before
	}
}

// next returns nil at the end and after an error.
func (r *Reader) next() []string {
	if r.err != nil {
		return nil
	}
	r.text.StartPiece()
	record, err := r.csv.Read()
	parseError, isMalformed := errors.AsType[*csv.ParseError](err)
	switch {
	case errors.Is(err, csv.ErrBareQuote): // as in: the "live" agent. Lazy from the start would hide an unclosed quote.
		r.restart(true)
		return r.next()
	case r.text.OverLimit():
		r.Fail(fmt.Errorf("%w; look for a quote that is never closed", files.ErrPieceTooLong))
	case isMalformed:
		r.line = r.headerLine + parseError.StartLine
		r.Fail(fmt.Errorf("%w; put the whole cell in quotes, and double each quote inside it", parseError.Err))
	case err == nil:
		r.records++
		line, _ := r.csv.FieldPos(0)
		r.line = r.headerLine + line
		return record
	case !errors.Is(err, io.EOF):
		r.Fail(err)
	}
	return nil
}

// fill reports whether the record is a row of data.
func (r *Reader) fill(cells, record []string) bool {
	clear(cells)
	blank := true
	for i, cell := range record {
		cell = strings.TrimSpace(cell)
		blank = blank && cell == ""
		switch {
		case i < len(cells):
			cells[i] = cell
		case cell != "":
			r.Fail(fmt.Errorf("more cells than the header has; put quotes around a cell that holds %q", r.Separator))
			return false
		}
	}
	if !blank {
		r.lastWidth = len(record)
	}
	return !blank && !slices.EqualFunc(cells, r.Header, strings.EqualFold)
}

// EndsMidRow reports, after the last row, whether the text stops short of that row's last cell.
func (r *Reader) EndsMidRow() bool {
	return r.lastWidth > 0 && r.lastWidth < len(r.Header) && r.text.Last != '\n'
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail stops the reader with an error, unless that is nil or it has already stopped.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Line is where the current row starts or, before the first, the header.
func (r *Reader) Line() int { return r.line }

// Offset is about how many bytes have been read.
func (r *Reader) Offset() int64 {
	if r.text == nil {
		return 0
	}
	return r.text.Total
}
