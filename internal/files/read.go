// Package files reads and writes inside one folder, within limits and without leaving half a file behind.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The size limits of a file that is read whole, and of one that is read as a stream.
const (
	MaxWhole    = 16 << 20
	MaxStreamed = 2 << 30
)

// Open opens a regular file of at most limit bytes. Its errors name the file.
func Open(fsys fs.FS, name string, limit int64) (fs.File, error) {
	// Stat comes first, since opening a named pipe would block.
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, named(name, err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", name)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: larger than the limit of %s", name, size(limit))
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, named(name, err)
	}
	return file, nil
}

func size(bytes int64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%d GiB", bytes>>30)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}

// Read returns the bytes of a file of at most MaxWhole.
func Read(fsys fs.FS, name string) ([]byte, error) {
	file, err := Open(fsys, name, MaxWhole)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxWhole))
	if err != nil {
		return nil, named(name, err)
	}
	return data, nil
}

// ReadText is Read for text: the result is UTF-8 with no byte order mark.
func ReadText(fsys fs.FS, name string) ([]byte, error) {
	data, err := Read(fsys, name)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(toUTF8(), data)
	if err != nil {
		return nil, named(name, err)
	}
	return data, nil
}

// Text is ReadText for a stream.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, toUTF8()) }

func toUTF8() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Absent reports whether err says that nothing is at a path.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// Exists reports whether a file or folder is at name.
func Exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

// named puts the name that users know in place of the system call and its argument.
func named(name string, err error) error {
	for pathErr := new(fs.PathError); errors.As(err, &pathErr); {
		err = pathErr.Err
	}
	switch {
	case errors.Is(err, fs.ErrInvalid) && !fs.ValidPath(name):
		err = errors.New("outside the workspace")
	case strings.HasSuffix(err.Error(), "path escapes from parent"): // os.Root has no error value for this
		err = errors.New("the path has a link that leads out of the project or cannot be followed; " +
			"put a real file or folder there")
	}
	return fmt.Errorf("%s: %w", name, err)
}
