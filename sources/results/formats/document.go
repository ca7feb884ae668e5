package formats

import (
	"archive/zip"
	"iter"

	"github.com/agentops/agentops/internal/jsonscan"
)

// source scans a JSON text from its start.
type source func(scan func(*jsonscan.Scanner) error) error

// document is a pass over JSON.
type document struct {
	*jsonscan.Scanner
	*pass
	rowsApart source               // the rows, if they are not in this text
	members   map[string]*zip.File // nil unless the text is in a zip
}

func newDocument(p *pass) *document {
	d := &document{pass: p}
	p.input = d
	return d
}

// continueIn lets read scan another text in place of the document's own.
func (d *document) continueIn(other source, read func()) {
	own := d.Scanner
	err := other(func(s *jsonscan.Scanner) error {
		d.Scanner = s
		read()
		return s.End()
	})
	d.Scanner = own
	d.Fail(err)
}

// eachRow yields an empty row for each element of the current array that is to be read.
func (d *document) eachRow() iter.Seq2[int, *row] { return d.rowsOf(d.Elements()) }

// eachLine is eachRow for JSON Lines.
func (d *document) eachLine() iter.Seq2[int, *row] { return d.rowsOf(d.Values()) }

func (d *document) rowsOf(values iter.Seq[int]) iter.Seq2[int, *row] {
	return func(yield func(int, *row) bool) {
		var current row
		for position := range values {
			if d.startRow(&current, position) && !yield(position, &current) {
				return
			}
		}
	}
}
