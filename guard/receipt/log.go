package receipt

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/sshsign"
)

// File is the log, inside guard's own folder.
const File = "receipts/log.jsonl"

// maxLine has room for the largest states that a target may return.
const maxLine = 64 << 20

// Damage is a log that cannot be trusted from one line on.
type Damage struct {
	Line    int
	Problem string
}

func (d *Damage) Error() string { return fmt.Sprintf("%s:%d: %s", File, d.Line, d.Problem) }

// Head names the newest receipt. An empty log has seq 0 and a hash of zeros.
type Head struct {
	Seq  int    `json:"seq"`
	Hash string `json:"hash"`
}

func (h Head) String() string { return fmt.Sprintf("%d:%s", h.Seq, h.Hash) }

// Options say how to read a log.
type Options struct {
	Signers        approval.Signers
	EverySignature bool             // and not only the newest, which covers the rest through the chain
	Observe        func(*Row) error // sees each row once; the row is reused
}

// Log is a log as far as it has been read. It keeps a small index, and reads a row again when that is asked for.
type Log struct {
	Ledger
	Signed bool // some row is signed, so every later one must be

	fsys     fs.FS
	options  Options
	buffer   []byte
	index    []entry     // by seq; the first stands for the empty log
	checksum hash.Hash32 // of all that was read, to notice a later edit without parsing it again
}

type entry struct {
	end  int64 // of the line, after its newline
	hash [sha256.Size]byte
}

// Read checks the chain of the log in guard's folder. With a *Damage error it also returns what came before that.
func Read(fsys fs.FS, options Options) (*Log, error) {
	l := &Log{
		Ledger: newLedger(), fsys: fsys, options: options,
		index: make([]entry, 1), buffer: make([]byte, 1<<20), checksum: crc32.NewIEEE(),
	}
	return l, l.Refresh()
}

// Head returns the newest receipt's place and hash.
func (l *Log) Head() Head { return l.At(len(l.index) - 1) }

// At returns the Head that the log had at a seq, with no hash if it never got that far.
func (l *Log) At(seq int) Head {
	if seq < 0 || seq >= len(l.index) {
		return Head{Seq: seq}
	}
	return Head{Seq: seq, Hash: document.FormatHash(l.index[seq].hash)}
}

// Find returns the seq of the receipt with a hash, or -1.
func (l *Log) Find(spelt string) int {
	sum, ok := document.ParseHash(spelt)
	if !ok {
		return -1
	}
	return slices.IndexFunc(l.index, func(e entry) bool { return e.hash == sum })
}

func (l *Log) end() int64 { return l.index[len(l.index)-1].end }

// from hands over the file from an offset on. An absent file is an empty one.
func (l *Log) from(offset int64, read func(io.Reader) error) error {
	file, err := files.Open(l.fsys, File, math.MaxInt64)
	if files.Absent(err) {
		return read(bytes.NewReader(nil))
	} else if err != nil {
		return err
	}
	defer file.Close()
	if seeker, ok := file.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, file, offset)
	}
	if err != nil {
		return err
	}
	return read(file)
}

// Refresh reads what has been appended since.
func (l *Log) Refresh() error {
	known := len(l.index)
	if err := l.from(l.end(), l.scan); err != nil || len(l.index) == known || !l.Signed {
		return err
	}
	newest, err := l.Line(len(l.index) - 1)
	if err != nil {
		return err
	}
	return l.checkSignature(len(l.index)-1, newest)
}

func (l *Log) checkSignature(seq int, line []byte) error {
	var row document.Value
	if err := json.Unmarshal(line, &row); err != nil {
		return &Damage{Line: seq, Problem: "not a receipt"}
	}
	signature, _ := row.At("/sig").AsText()
	rest := document.Canonical(row.Without([]document.Pointer{"/sig"}))
	key, err := sshsign.Signatory(rest, signature, approval.ReceiptNamespace)
	if err != nil {
		return &Damage{Line: seq, Problem: err.Error()}
	}
	if !l.options.Signers.SignsReceipts(key) {
		return &Damage{Line: seq, Problem: "the receipt's key is not listed for receipts in " + approval.SignersFile}
	}
	return nil
}

// Unchanged returns an error if what was read has since been edited, or if what follows it is damaged.
func (l *Log) Unchanged() error {
	now := crc32.NewIEEE()
	err := l.from(0, func(in io.Reader) error {
		_, err := io.CopyBuffer(now, io.LimitReader(in, l.end()), l.buffer)
		return err
	})
	if err != nil {
		return err
	}
	if now.Sum32() != l.checksum.Sum32() {
		return errors.New("earlier receipts in " + File + " have changed")
	}
	return l.Refresh()
}
