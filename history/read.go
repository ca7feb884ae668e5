package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
)

const notARecord = "not the record of a Doctor run"

// shape is Record, or a struct that embeds Head and picks the keys it needs, which reads faster.
type shape interface{ head() Head }

func (h Head) head() Head { return h }

// Line is a line of a history that is not blank. Bytes is valid until the next one is read.
type Line struct {
	Number int
	Bytes  []byte
}

// LinesOf streams a workspace's history, oldest first. It is empty if there is none.
func LinesOf(workspace fs.FS) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		file, err := files.Open(workspace, File, math.MaxInt64)
		if err == nil {
			defer file.Close()
			lines(file)(yield)
		} else if !files.Absent(err) {
			yield(Line{}, err)
		}
	}
}

// lines gives a line that is too long an error of its own. Any other error ends the stream.
func lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		const chunk = 64 << 10
		reader := bufio.NewReaderSize(files.Text(bufio.NewReaderSize(r, chunk)), chunk)
		var buffer []byte
		var err error
		for number, wanted := 1, true; wanted && err == nil; number++ {
			buffer, err = appendLine(buffer[:0], reader)
			switch line := bytes.TrimSpace(buffer); {
			case err != nil && !errors.Is(err, io.EOF):
				yield(Line{}, fmt.Errorf("%s:%d: %w", File, number, err))
			case len(buffer) > files.MaxWhole:
				const tooLong = "%s:%d: the line is longer than the limit of %d MiB"
				wanted = yield(Line{}, fmt.Errorf(tooLong, File, number, files.MaxWhole>>20))
			case len(line) > 0:
				wanted = yield(Line{number, standard(line)}, nil)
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
func decode[T shape](line Line) (T, error) {
	var record, none T
	err := json.Unmarshal(line.Bytes, &record, jsonscan.Lenient())
	problem := notARecord
	switch head := record.head(); {
	case head.Version > Version:
		problem = "written by a newer agentops; upgrade to read it"
	case errors.Is(err, io.ErrUnexpectedEOF):
		problem = "the line is cut short"
	case err == nil && !head.Timestamp.IsZero():
		return record, nil
	}
	return none, fmt.Errorf("%s:%d: %s", File, line.Number, problem)
}
