package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
)

const notARecord = "not the record of a Doctor run"

// shape is Record, or a struct that embeds Head and picks the keys it needs, which reads faster.
type shape interface{ head() Head }

func (h Head) head() Head { return h }

// line is a line of a history that is not blank. Its bytes are valid until the next one is read.
type line struct {
	number int
	bytes  []byte
}

// lines gives a line that is too long an error of its own. Any other error ends the stream.
func lines(r io.Reader, firstNumber int) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		const chunk = 64 << 10
		reader := bufio.NewReaderSize(r, chunk)
		var buffer []byte
		var err error
		for number, wanted := firstNumber, true; wanted && err == nil; number++ {
			buffer, err = appendLine(buffer[:0], reader)
			switch content := bytes.TrimSpace(buffer); {
			case err != nil && !errors.Is(err, io.EOF):
				yield(line{}, fmt.Errorf("%s:%d: %w", File, number, err))
			case len(buffer) > files.MaxWhole:
				const tooLong = "%s:%d: the line is longer than the limit of %d MiB"
				wanted = yield(line{}, fmt.Errorf(tooLong, File, number, files.MaxWhole>>20))
			case len(content) > 0:
				wanted = yield(line{number, content}, nil)
			}
		}
	}
}

// appendLine reads to the end of a line, but stops keeping it once it is past the limit.
func appendLine(line []byte, reader *bufio.Reader) ([]byte, error) {
	for {
		part, err := reader.ReadSlice('\n')
		if len(line) <= files.MaxWhole {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// standard quotes the bare NaN and Infinity that Python writes. A line that is corrupt stays as it is.
func standard(line []byte) []byte {
	if !bytes.Contains(line, []byte("NaN")) && !bytes.Contains(line, []byte("Infinity")) {
		return line
	}
	scanner := jsonscan.New(bytes.NewReader(line))
	if value := scanner.Raw().Clone(); scanner.End() == nil {
		return value
	}
	return line
}

// decode reads a line, ours or the Python tool's. Its error names a corrupt line, which spoils no other.
func decode[T shape](from line) (T, error) {
	var record, none T
	err := json.Unmarshal(standard(from.bytes), &record, jsonscan.Lenient())
	problem := notARecord
	switch head := record.head(); {
	case head.Version > Version:
		problem = "written by a newer agentops; upgrade to read it"
	case errors.Is(err, io.ErrUnexpectedEOF):
		problem = "the line is cut short"
	case err == nil && !head.Timestamp.IsZero():
		return record, nil
	}
	return none, fmt.Errorf("%s:%d: %s", File, from.number, problem)
}
