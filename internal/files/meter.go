package files

import (
	"errors"
	"io"
)

// maxPiece bounds what a parser holds at once: a row, an element or a text.
const maxPiece = 64 << 20

// ErrPieceTooLong is what a Meter fails with.
var ErrPieceTooLong = errors.New("one row or text is longer than the limit of 64 MiB")

// Meter stops a stream in which one piece grows past the limit, for parsers that have no limit of their own.
type Meter struct {
	Total int64 // bytes read
	Last  byte

	source     io.Reader
	pieceStart int64
}

// NewMeter starts at the first piece.
func NewMeter(source io.Reader) *Meter { return &Meter{source: source} }

// StartPiece says that the parser has let go of what came before.
func (m *Meter) StartPiece() { m.pieceStart = m.Total }

// OverLimit reports whether the current piece is too long.
func (m *Meter) OverLimit() bool { return m.Total-m.pieceStart > maxPiece }

func (m *Meter) Read(p []byte) (int, error) {
	if m.OverLimit() {
		return 0, ErrPieceTooLong
	}
	n, err := m.source.Read(p)
	if n > 0 {
		m.Total += int64(n)
		m.Last = p[n-1]
	}
	return n, err
}
