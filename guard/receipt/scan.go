package receipt

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/guard/policy"
)

// storedLine is one line of the file, and what can be known of it without the others.
type storedLine struct {
	text []byte
	hash [sha256.Size]byte
	row  Row
	err  error
}

// content is what is hashed and signed of a line. Git may have changed its ending in a checkout.
func content(line []byte) []byte { return bytes.TrimRight(line, "\r\n") }

func (l *Log) scan(in io.Reader) error {
	batches := bufio.NewScanner(in)
	batches.Buffer(l.buffer, maxLine)
	batches.Split(wholeLines)
	var lines []storedLine
	for batches.Scan() {
		lines = decode(lines[:0], batches.Bytes())
		for i := range lines {
			line := &lines[i]
			if !bytes.HasSuffix(line.text, []byte("\n")) && !jsontext.Value(line.text).IsValid() {
				return batches.Err() // torn or being written right now, unless the read failed
			}
			if problem := l.link(line); problem != "" {
				return &Damage{Line: len(l.index), Problem: problem}
			}
			if err := l.accept(line); err != nil {
				return err
			}
		}
	}
	if errors.Is(batches.Err(), bufio.ErrTooLong) {
		problem := fmt.Sprintf("the line is longer than the limit of %d MiB", maxLine>>20)
		return &Damage{Line: len(l.index), Problem: problem}
	}
	return batches.Err()
}

// wholeLines takes a batch of lines from what has been read.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	const most = 512
	end, count := 0, 0
	for line := range bytes.Lines(data) {
		count++
		if count > most || !atEOF && !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		end += len(line)
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// decode is nearly all the work of reading a long log, so it uses every core.
func decode(lines []storedLine, batch []byte) []storedLine {
	for text := range bytes.Lines(batch) {
		lines = append(lines, storedLine{text: text})
	}
	var workers sync.WaitGroup
	for share := range slices.Chunk(lines, len(lines)/runtime.GOMAXPROCS(0)+1) {
		workers.Go(func() {
			for i := range share {
				line := &share[i]
				line.hash = sha256.Sum256(content(line.text))
				// Not looking for repeated names is a fifth faster, and the chain guards the bytes.
				line.err = json.Unmarshal(line.text, &line.row, jsontext.AllowDuplicateNames(true))
			}
		})
	}
	workers.Wait()
	return lines
}

// link says why a line cannot be the next receipt, or "".
func (l *Log) link(line *storedLine) (problem string) {
	switch head, row := l.Head(), &line.row; {
	case line.err != nil:
		return "not a receipt"
	case row.Seq != head.Seq+1:
		return fmt.Sprintf("seq is %d, so receipts were removed, added or reordered", row.Seq)
	case row.Prev != head.Hash:
		return "prev is not the hash of the line before, so one of the two was edited"
	case row.PolicyID == "" || row.PolicyHash == "" || row.PolicyVersion < 1 && row.PolicyID != policy.DenyID:
		return "the receipt lacks its policy's id, version or hash"
	case l.Signed && row.Signature == "":
		return "the receipt is not signed, though an earlier one is"
	}
	return ""
}

func (l *Log) accept(line *storedLine) error {
	row := &line.row
	if l.options.EverySignature && row.Signature != "" {
		if err := l.checkSignature(row.Seq, content(line.text)); err != nil {
			return err
		}
	}
	if err := l.add(row); err != nil {
		return err
	}
	// A whole receipt that lacks only its newline is kept, and counted as if it had one: the next writer adds it.
	text := bytes.TrimSuffix(line.text, []byte("\n"))
	l.checksum.Write(text)
	l.checksum.Write([]byte("\n"))
	l.index = append(l.index, entry{end: l.end() + int64(len(text)) + 1, hash: line.hash})
	l.Signed = row.Signature != ""
	if l.options.Observe == nil {
		return nil
	}
	return l.options.Observe(row)
}
