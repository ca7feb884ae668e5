package jsonscan

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// maxValue bounds the decoder's buffer, which grows to hold one string, or one stretch of white space.
const maxValue = 64 << 20

var errTooLong = errors.New("one value is longer than the limit of 64 MiB")

// meter gives the decoder its text, with the numbers that are not finite replaced, and counts it.
type meter struct {
	source   *bufio.Reader
	words    nonFinite
	decoder  *jsontext.Decoder
	bytes    int64
	newlines int
}

// Read filters straight from the source's buffer into the decoder's, which always has room for a replacement.
func (m *meter) Read(p []byte) (n int, err error) {
	// The decoder doubles its buffer, so one read could otherwise bring in as much again as the limit.
	if room := maxValue - (m.bytes - m.decoder.InputOffset()); room < int64(len(p)) {
		p = p[:max(room, 0)]
	}
	// Half of p at the least, so that a long value takes few reads: the decoder goes over its buffer after each.
	for err == nil && (n == 0 || n < len(p)/2-longestWord) {
		var more int
		more, err = m.filterInto(p[n:])
		n += more
	}
	m.bytes += int64(n)
	m.newlines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

func (m *meter) filterInto(p []byte) (int, error) {
	const lookahead = 2 * longestWord
	text, err := m.source.Peek(min(len(p)+lookahead, max(m.source.Buffered(), lookahead)))
	atEnd := errors.Is(err, io.EOF)
	if err != nil && !atEnd || len(text) == 0 {
		return 0, err
	}
	written, read := m.words.filter(p, text, atEnd)
	if read == 0 {
		return 0, errTooLong
	}
	_, _ = m.source.Discard(read)
	return written, nil
}
