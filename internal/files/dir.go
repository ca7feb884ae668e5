package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Dir is a folder that links cannot lead out of. Only a name that is plainly outside it, as a user may give in a
// flag, reaches other places.
type Dir struct {
	Path string // absolute, links resolved
	root *os.Root
}

// OpenDir opens an existing folder.
func OpenDir(path string) (*Dir, error) {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return nil, named(path, err)
	}
	root, err := os.OpenRoot(resolved)
	if err != nil {
		return nil, named(path, err)
	}
	return &Dir{Path: resolved, root: root}, nil
}

// OpenWorkspace opens the folder that --workspace names.
func OpenWorkspace(path string) (*Dir, error) {
	dir, err := OpenDir(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the workspace %w; pass an existing folder to --workspace", err)
	}
	return dir, nil
}

// Close releases the folder.
func (d *Dir) Close() error { return d.root.Close() }

// Abs returns the absolute path of a name.
func (d *Dir) Abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(d.Path, name)
}

// Rel returns a name as a slash path inside the folder, and false if it is outside.
func (d *Dir) Rel(name string) (string, bool) {
	rel, err := filepath.Rel(d.Path, d.Abs(name))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Write replaces a file atomically, and creates its folders.
func (d *Dir) Write(name string, data []byte) error {
	return d.write(name, data, synced(writing(data)))
}

// WriteUnsynced is Write without the wait for the disk, for a file that can be made again.
func (d *Dir) WriteUnsynced(name string, data []byte) error {
	return d.write(name, data, func(file *os.File) error { return writing(data)(file) })
}

func (d *Dir) write(name string, data []byte, fill func(*os.File) error) error {
	if rel, inside := d.Rel(name); inside {
		return wrap(name, replace(d.root, rel, filepath.Dir(rel), fill))
	}
	return wrap(name, writeOutside(d.Abs(name), data, fill))
}

// Stream is Write for a file inside the folder that is too large to hold in memory. Until it is whole the file is in
// the staging folder, so that a kill leaves nothing beside its name. It may call write twice.
func (d *Dir) Stream(name, staging string, write func(io.Writer) error) error {
	if d.root.MkdirAll(staging, 0o777) != nil {
		staging = filepath.Dir(name)
	}
	err := replace(d.root, name, staging, synced(write))
	if _, renaming := errors.AsType[*os.LinkError](err); renaming { // the two may be on different disks
		err = replace(d.root, name, filepath.Dir(name), synced(write))
	}
	return wrap(name, err)
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func synced(write func(io.Writer) error) func(*os.File) error {
	return func(file *os.File) error {
		if err := write(file); err != nil {
			return err
		}
		return file.Sync()
	}
}

// MakeFolder creates a folder and those above it.
func (d *Dir) MakeFolder(name string) error {
	if filepath.IsAbs(name) {
		return wrap(name, os.MkdirAll(name, 0o777))
	}
	return wrap(name, d.root.MkdirAll(name, 0o777))
}

// Remove deletes a file if it is there.
func (d *Dir) Remove(name string) error {
	remove := os.Remove
	target := d.Abs(name)
	if rel, inside := d.Rel(name); inside {
		remove, target = d.root.Remove, rel
	}
	if err := remove(target); err != nil && !Absent(err) {
		return fmt.Errorf("cannot remove %w", named(name, err))
	}
	return nil
}

// AppendLine adds a line, which ends in a newline, to a log inside the folder. It is one write in append mode, so
// parallel runs do not interleave, and it starts a new line after one that a crash tore.
func (d *Dir) AppendLine(name string, line []byte) error {
	if err := d.root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return wrap(name, err)
	}
	if info, err := d.root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return wrap(name, errors.New("not a regular file"))
	}
	file, err := d.root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return wrap(name, err)
	}
	// A line that another run is still writing looks torn. Where a folder cannot be locked, that costs a blank line.
	lock := flock.New(d.Abs(filepath.Dir(name)), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	patience, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_, _ = lock.TryLockContext(patience, time.Millisecond)
	if isTorn(file) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(line)
	return wrap(name, errors.Join(err, file.Close()))
}

func isTorn(file *os.File) bool {
	var last [1]byte
	if _, err := file.Seek(-1, io.SeekEnd); err != nil {
		return false
	}
	_, err := file.Read(last[:])
	return err == nil && last[0] != '\n'
}

func replace(root *os.Root, name, staging string, fill func(*os.File) error) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	old, statErr := root.Lstat(name)
	if statErr == nil && old.IsDir() {
		return errors.New("that is a folder; name a file")
	}
	temporary := filepath.Join(staging, "."+rand.Text()[:10]+".tmp")
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if statErr == nil && old.Mode().IsRegular() {
		// A private file stays private. Some file systems have no modes, which is no reason to fail.
		_ = file.Chmod(old.Mode().Perm())
	}
	err = fill(file)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary)
	}
	return err
}

func writeOutside(path string, data []byte, fill func(*os.File) error) error {
	// Renaming would replace a device, a pipe or a link such as /dev/stdout instead of writing to it.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	return replace(root, filepath.Base(path), ".", fill)
}

func wrap(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %w", named(name, err))
}
