package receipt

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/internal/sshsign"
)

// KeyVariable names the file of the key that signs receipts.
const KeyVariable = "AGENTOPS_GUARD_KEY"

// lockWait is far longer than any append, but ends the wait for a process that was suspended in one.
const lockWait = time.Minute

// Writer appends to a log that other processes append to as well.
type Writer struct {
	*Log
	path string
	lock *flock.Flock
	key  *sshsign.Key // nil leaves receipts unsigned
	now  func() time.Time
}

// NewWriter prepares to append to the log of guard's folder, and repairs a torn last line. The key file may be "".
func NewWriter(log *Log, dir, keyFile string, now func() time.Time) (*Writer, error) {
	lock := flock.New(filepath.Join(dir, "control", "log.lock"))
	w := &Writer{Log: log, now: now, path: filepath.Join(dir, File), lock: lock}
	if keyFile != "" {
		key, err := sshsign.LoadKey(keyFile)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", KeyVariable, err)
		case !key.Unattended():
			return nil, errors.New(KeyVariable + " must name a private key with no passphrase")
		case !log.options.Signers.SignsReceipts(key.Public):
			return nil, fmt.Errorf("%s: list its public key in %s with namespaces=%q",
				KeyVariable, approval.SignersFile, approval.ReceiptNamespace)
		}
		w.key = key
	}
	return w, w.Locked(func() error { return nil })
}

// Locked brings the log up to date and keeps other writers out, so that act decides and appends on the same facts.
func (w *Writer) Locked(act func() error) error {
	if w.lock.Locked() {
		return act()
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	if _, err := w.lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock the receipts: %w", err)
	}
	defer w.lock.Close()
	if err := w.Refresh(); err != nil {
		return err
	}
	if w.Signed && w.key == nil {
		return errors.New("the receipts are signed, so set " + KeyVariable + " to the key that signs them")
	}
	if err := w.repair(); err != nil {
		return err
	}
	return act()
}

// Append links a row into the chain, signs it, and returns once it is on disk.
func (w *Writer) Append(row Row) (*Row, error) {
	err := w.Locked(func() (err error) {
		head := w.Head()
		row.Seq, row.Prev, row.Time = head.Seq+1, head.Hash, w.now().UTC().Truncate(time.Millisecond)
		if w.key != nil {
			row.Signature, err = w.key.Sign(document.Canonical(row), approval.ReceiptNamespace)
			if err != nil {
				return err
			}
		}
		line := append(document.Canonical(row), '\n')
		if len(line) > maxLine {
			return fmt.Errorf("the receipt is larger than the limit of %d MiB", maxLine>>20)
		}
		if err := w.replaceTail(w.end(), line); err != nil {
			return err
		}
		return w.accept(&storedLine{text: line, hash: sha256.Sum256(content(line)), row: row})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot record %s: %w", row.Event, err)
	}
	return &row, nil
}

func (w *Writer) repair() error {
	var size int64
	if info, err := os.Stat(w.path); err == nil {
		size = info.Size()
	}
	var note string
	var err error
	switch extra := size - w.end(); {
	case extra == 0:
		return nil
	case extra > 0:
		note, err = fmt.Sprintf("cut off a torn last line of %d bytes", extra), w.replaceTail(w.end(), nil)
	case extra == -1:
		note, err = "ended the last line", w.replaceTail(size, []byte("\n"))
	default:
		err = &Damage{Line: w.Head().Seq, Problem: "the log has become shorter since it was read"}
	}
	if err == nil {
		_, err = w.Append(Row{Stamp: policy.StampOf(nil)}.With(LogRepaired, Note{note}))
	}
	return err
}

// replaceTail makes data the file's end from an offset on, durably. If that fails, none of data stays.
func (w *Writer) replaceTail(offset int64, data []byte) error {
	file, err := os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	makePrivate(file)
	if len(data) == 0 {
		err = file.Truncate(offset)
	} else {
		_, err = file.WriteAt(data, offset)
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		return errors.Join(err, file.Truncate(offset))
	}
	if offset == 0 {
		syncFolder(filepath.Dir(w.path))
	}
	return nil
}

// makePrivate closes a log that anyone can read, since it holds the targets' states. A mode such as 0640 is the
// operator's choice, and stays. So does the mode of another account's file, which this one cannot change.
func makePrivate(file *os.File) {
	if info, err := file.Stat(); err == nil && info.Mode().Perm()&0o004 != 0 {
		_ = file.Chmod(0o600)
	}
}

// syncFolder makes a new file's name durable, where the system can: Windows cannot.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}
