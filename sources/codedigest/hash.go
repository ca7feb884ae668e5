package codedigest

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/internal/files"
)

// hashAll takes the hashes that it can from c, and leaves out what is no file, such as a tracked one that was deleted.
func (c *Code) hashAll(ctx context.Context, names []string) ([]file, error) {
	hashed := make([]file, len(names))
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() (err error) {
			buffer := bufio.NewReaderSize(nil, 64<<10)
			for i := int(next.Add(1)) - 1; i < len(names) && err == nil && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				hashed[i], err = c.hashFile(names[i], buffer)
			}
			return errors.Join(err, ctx.Err())
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(hashed, func(f file) bool { return f.hash == "" }), err
}

func (c *Code) hashFile(name string, buffer *bufio.Reader) (file, error) {
	full := filepath.Join(c.root, name)
	info, err := os.Lstat(full)
	if files.Absent(err) || err == nil && info.Mode().Type()&^fs.ModeSymlink != 0 {
		return file{}, nil
	}
	if err != nil {
		return file{}, err
	}
	version := files.VersionOf(info)
	if known := c.find(name); known.version == version {
		return known, nil
	}
	sum := sha256.New()
	if info.Mode().IsRegular() {
		err = copyWithLF(sum, full, buffer)
	} else {
		err = copyLink(sum, full)
	}
	switch {
	case files.Absent(err):
		return file{}, nil
	case errors.Is(err, fs.ErrPermission): // nor can the eval read it
		return file{name, "unreadable", version}, nil
	}
	return file{name, hex.EncodeToString(sum.Sum(nil)), version}, err
}

// copyLink writes where a link leads, which is also what Git checks out on a system without links.
func copyLink(to io.Writer, name string) error {
	target, err := os.Readlink(name)
	_, _ = io.WriteString(to, filepath.ToSlash(target))
	return err
}

// copyWithLF writes a file with each CRLF as LF.
func copyWithLF(to io.Writer, name string, from *bufio.Reader) error {
	// Without this flag, Go spends four system calls on each file to set it and to clear it again.
	opened, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer opened.Close()
	from.Reset(opened)
	for {
		piece, err := from.ReadSlice('\r')
		if err == nil {
			_, _ = to.Write(piece[:len(piece)-1])
			if next, _ := from.Peek(1); string(next) != "\n" {
				_, _ = to.Write([]byte{'\r'})
			}
			continue
		}
		_, _ = to.Write(piece)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
