package jsonscan

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// maxValue bounds the decoder's buffer, which grows to hold one string, or one stretch of white space.
const maxValue = 64 << 20

var errTooLong = errors.New("one value is longer than the limit of 64 MiB")

// meter counts what the decoder has been given.
type meter struct {
	source   io.Reader
	decoder  *jsontext.Decoder
	bytes    int64
	newlines int
}

// Read fills p, which the filter does not.
func (m *meter) Read(p []byte) (n int, err error) {
	// The decoder doubles its buffer, so one read could otherwise bring in as much again as the limit.
	room := maxValue - (m.bytes - m.decoder.InputOffset())
	if room <= 0 {
		return 0, errTooLong
	}
	p = p[:min(int64(len(p)), room)]
	for n < len(p) && err == nil {
		var more int
		more, err = m.source.Read(p[n:])
		n += more
	}
	m.bytes += int64(n)
	m.newlines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}
