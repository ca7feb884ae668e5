package history

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"math"

	"github.com/agentops/agentops/internal/files"
)

// tailSize is how much of the end of a history is read first: some hundreds of checks.
const tailSize = 2 << 20

// logFile is an open history. It grows for ever and only its end is news, so it is read in stretches from the end.
type logFile struct {
	io.Closer
	content io.ReaderAt
	size    int64
}

// stretch is the offsets of some whole lines.
type stretch struct{ start, end int64 }

func openLog(workspace fs.FS) (logFile, error) {
	file, err := files.Open(workspace, File, math.MaxInt64)
	if err != nil {
		return logFile{}, err
	}
	info, err := file.Stat()
	content, canSeek := file.(io.ReaderAt)
	if err == nil && !canSeek {
		err = &fs.PathError{Op: "seek", Path: File, Err: errors.ErrUnsupported}
	}
	if err != nil {
		file.Close()
		return logFile{}, err
	}
	return logFile{file, content, info.Size()}, nil
}

// backFrom yields the stretches before an offset, newest first.
func (f logFile) backFrom(end int64) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		for end > 0 {
			s := f.stretchBefore(end)
			if !yield(s) {
				return
			}
			end = s.start
		}
	}
}

// stretchBefore is of about tailSize, and longer only for a line that is.
func (f logFile) stretchBefore(end int64) stretch {
	start := end
	for size := int64(tailSize); start == end && end > 0; size *= 2 {
		start = f.lineStart(stretch{end - size, end})
	}
	return stretch{start, end}
}

// lineStart is the first place between two offsets at which a line begins, or else the second of them.
func (f logFile) lineStart(between stretch) int64 {
	if between.start <= 0 {
		return 0
	}
	reader, offset := bufio.NewReader(f.section(between)), between.start
	for {
		part, err := reader.ReadSlice('\n')
		offset += int64(len(part))
		if !errors.Is(err, bufio.ErrBufferFull) {
			return offset
		}
	}
}

func (f logFile) section(s stretch) io.Reader {
	return io.NewSectionReader(f.content, s.start, s.end-s.start)
}

// lines counts from a number. Only the start of the file can have a byte order mark.
func (f logFile) lines(s stretch, firstNumber int) iter.Seq2[line, error] {
	if s.start == 0 {
		return lines(files.Text(f.section(s)), firstNumber)
	}
	return lines(f.section(s), firstNumber)
}

// linesBefore counts those before an offset. It reads them all, so it is only for naming a fault.
func (f logFile) linesBefore(offset int64) (count int) {
	before, chunk := f.section(stretch{0, offset}), make([]byte, 64<<10)
	for {
		n, err := before.Read(chunk)
		count += bytes.Count(chunk[:n], []byte("\n"))
		if err != nil {
			return count
		}
	}
}

// Records streams the newest checks of a workspace as JSON, oldest first. Each is valid until the next is read.
func Records(workspace fs.FS, most int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, err := openLog(workspace)
		if err != nil {
			return
		}
		defer file.Close()
		checks := func(s stretch) iter.Seq[[]byte] {
			return func(yield func([]byte) bool) {
				for line, err := range file.lines(s, 1) {
					if err == nil && isRecord(line) && !yield(standard(line.bytes)) {
						return
					}
				}
			}
		}
		tail, count := stretch{0, file.size}, 0
		for s := range file.backFrom(file.size) {
			for range checks(s) {
				count++
			}
			if count >= most {
				tail.start = s.start
				break
			}
		}
		for record := range checks(tail) {
			count--
			if count < most && !yield(record) {
				return
			}
		}
	}
}

func isRecord(l line) bool {
	_, err := decode[Head](l)
	return err == nil
}
