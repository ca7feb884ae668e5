// Package jsonscan walks large JSON files as Python writes them, with bare NaN and Infinity. It checks all that it
// passes, but decodes only what the caller asks for.
package jsonscan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The ways in which input is not JSON. None quotes the input, which may hold secrets.
var (
	ErrEmpty    = errors.New("the file is empty")
	ErrCutShort = errors.New("the file is cut short")
	ErrInvalid  = errors.New("the file is not valid JSON")
)

// Scanner is positioned at one value. After an error every loop ends and every read gives a zero value, so callers
// check Err once. A read of another kind than the value's also gives a zero value.
type Scanner struct {
	decoder *jsontext.Decoder
	input   meter
	unread  bool // the current value has not been consumed
	err     error
	errLine int

	text, name []byte // scratch space for unescaping
}

// New returns a scanner at the first value of UTF-8 input. It takes little memory, for a short text or a head.
func New(source io.Reader) *Scanner {
	return newScanner(bufio.NewReaderSize(source, 2<<10), &jsontext.Decoder{})
}

// largeBuffers holds the scanners of NewLarge between texts, since their memory is slow to come by.
var largeBuffers = sync.Pool{New: func() any {
	// A decoder scans a string twice if it crosses the end of its buffer. That stays at 4 kB unless something longer
	// comes by, and outlives a Reset.
	const size = 64 << 10
	decoder := jsontext.NewDecoder(strings.NewReader(strings.Repeat(" ", size/2)))
	decoder.PeekKind()
	return newScanner(bufio.NewReaderSize(nil, size), decoder)
}}

// NewLarge is New for an input that is read to its end, which it does up to a fifth faster. After release, neither the
// scanner nor any bytes that it gave may be used.
func NewLarge(source io.Reader) (s *Scanner, release func()) {
	spare := largeBuffers.Get().(*Scanner)
	spare.input.source.Reset(source)
	return newScanner(spare.input.source, spare.decoder), func() { largeBuffers.Put(spare) }
}

func newScanner(source *bufio.Reader, decoder *jsontext.Decoder) *Scanner {
	s := &Scanner{decoder: decoder, input: meter{source: source, decoder: decoder}}
	decoder.Reset(&s.input, Lenient())
	return s
}

// Restart turns a scanner to a value that Raw gave, and keeps its buffers.
func (s *Scanner) Restart(value []byte) {
	s.decoder.Reset(bytes.NewBuffer(value), Lenient())
	s.unread, s.err = false, nil
}

// Lenient accepts what Python's parser accepts.
func Lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Follow counts lines as if this text came after the one that another scanner has read to its end.
func (s *Scanner) Follow(earlier *Scanner) { s.input.newlines += earlier.input.newlines }

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// Fail stops the scan with an error, unless that is nil or the scan has already stopped.
func (s *Scanner) Fail(err error) {
	if err != nil && s.err == nil {
		s.errLine, s.err = s.explain(err)
	}
}

func (s *Scanner) explain(err error) (line int, plain error) {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return 0, ErrEmpty
	case errors.Is(err, io.ErrUnexpectedEOF):
		return s.input.newlines + 1, ErrCutShort
	case errors.Is(err, errTooLong):
		return s.input.newlines + 1, errTooLong
	case isSyntax:
		return s.lineAhead(int(syntax.ByteOffset - s.Offset())), ErrInvalid
	}
	return 0, err
}

// End checks that nothing follows the top-level value, and returns Err.
func (s *Scanner) End() error {
	if s.err == nil {
		if _, err := s.decoder.ReadToken(); !errors.Is(err, io.EOF) {
			s.Fail(cmp.Or(err, errors.New("more text follows the first JSON value")))
		}
	}
	return s.err
}

// Line is the line of the current value or, after an error, that of the error if it has one.
func (s *Scanner) Line() int {
	s.Kind() // looking ahead may meet an error
	if s.err != nil {
		return s.errLine
	}
	ahead := s.decoder.UnreadBuffer()
	return s.lineAhead(len(ahead) - len(bytes.TrimLeft(ahead, " \t\r\n,:")))
}

func (s *Scanner) lineAhead(distance int) int {
	ahead := s.decoder.UnreadBuffer()
	return s.input.newlines + 1 - bytes.Count(ahead[min(max(distance, 0), len(ahead)):], []byte("\n"))
}

// Offset is how many bytes have been scanned.
func (s *Scanner) Offset() int64 { return s.decoder.InputOffset() }

// Members visits an object's members. A name is valid until its value is looked at; a value left unread is skipped.
// A break leaves the scanner inside the object, and so ends the scan.
func (s *Scanner) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := s.enter(Object); more && s.next('}'); {
			name := unquote(s.Raw(), &s.name)
			s.unread = true
			if s.err != nil || !yield(name) {
				return
			}
		}
	}
}

// Member is Members for one name.
func (s *Scanner) Member(name string) iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		for found := range s.Members() {
			if string(found) == name && !yield(struct{}{}) {
				return
			}
		}
	}
}

// Elements visits an array's elements, as Members does an object's members.
func (s *Scanner) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, more := 0, s.enter(Array); more && s.next(']'); i++ {
			s.unread = true
			if !yield(i) {
				return
			}
		}
	}
}

// Values visits the top-level values of a text that has one after another, as JSON Lines does.
func (s *Scanner) Values() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; s.HasValue(); i++ {
			s.unread = true
			if !yield(i) {
				return
			}
			if s.unread {
				s.skip()
			}
		}
	}
}

// HasValue reports whether another top-level value follows. Text that is no value is an error.
func (s *Scanner) HasValue() bool {
	if s.err == nil && s.decoder.PeekKind() == 0 {
		_ = s.End()
		return false
	}
	return s.err == nil
}

func (s *Scanner) enter(kind Kind) bool {
	if s.Kind() != kind {
		s.skip()
		return false
	}
	s.passToken()
	return true
}

// next finishes an item, and reports whether another follows.
func (s *Scanner) next(closing jsontext.Kind) bool {
	if s.unread {
		s.skip()
	}
	if s.err == nil && s.decoder.PeekKind() == closing {
		s.passToken()
		return false
	}
	return s.err == nil
}

func (s *Scanner) skip() {
	s.unread = false
	if s.err == nil {
		s.Fail(s.decoder.SkipValue())
	}
}

func (s *Scanner) passToken() {
	_, err := s.decoder.ReadToken()
	s.unread = false
	s.Fail(err)
}
