package checkout

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// revision is a commit's tree as an fs.FS.
type revision struct {
	commit    string
	root      entry
	objects   *objects
	forkPoint func() *revision // nil if HEAD has this commit, or the clone cannot tell
}

// Open implements fs.FS. Files can seek and read at an offset, as those on disk can.
func (r *revision) Open(name string) (fs.File, error) {
	e, _, err := r.find(name)
	var o *object
	if err == nil {
		o, err = r.objects.load(e)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &opened{io.NewSectionReader(o.content, 0, o.size), info{e, o.size, r.objects}, o.entries}, nil
}

// find returns the entry at name and its real path, following links that stay in the repository.
func (r *revision) find(name string) (entry, string, error) {
	if !fs.ValidPath(name) {
		return entry{}, "", fs.ErrInvalid
	}
	const mostLinks = 8
	for range mostLinks {
		e, rest, err := r.descend(name)
		if err != nil || e.mode != fs.ModeSymlink {
			return e, name, err
		}
		link, err := r.objects.load(e)
		if err != nil {
			return e, name, err
		}
		target, err := io.ReadAll(io.NewSectionReader(link.content, 0, link.size))
		name = path.Join(strings.TrimSuffix(name, rest), "..", string(target), rest)
		if err != nil || path.IsAbs(string(target)) || !fs.ValidPath(name) {
			break
		}
	}
	return entry{}, "", errors.New("a link leads out of the repository or in a circle")
}

// descend goes down a path to its end or to the first link, and returns what is left of it.
func (r *revision) descend(name string) (e entry, rest string, err error) {
	if name == "." {
		return r.root, "", nil
	}
	for e, rest = r.root, name; rest != "" && e.mode != fs.ModeSymlink; {
		folder, err := r.objects.load(e)
		if err != nil {
			return e, "", err
		}
		name, rest, _ = strings.Cut(rest, "/")
		i, found := slices.BinarySearchFunc(folder.entries, name, func(e entry, name string) int {
			return cmp.Compare(e.name, name)
		})
		if !found {
			return e, "", fs.ErrNotExist
		}
		e = folder.entries[i]
	}
	return e, rest, nil
}

// info is an entry as fs.DirEntry and, once it has its size, as fs.FileInfo.
type info struct {
	entry
	size    int64
	objects *objects
}

func (i info) Name() string       { return i.name }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Type() fs.FileMode  { return i.mode }
func (i info) Mode() fs.FileMode  { return i.mode | 0o444 }
func (i info) Size() int64        { return i.size }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }

func (i info) Info() (fs.FileInfo, error) {
	o, err := i.objects.load(i.entry)
	if err != nil {
		return nil, err
	}
	i.size = o.size
	return i, nil
}

type opened struct {
	*io.SectionReader
	info     info
	unlisted []entry
}

func (o *opened) Stat() (fs.FileInfo, error) { return o.info, nil }
func (o *opened) Close() error               { return nil }

func (o *opened) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(o.unlisted) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(o.unlisted) {
		n = len(o.unlisted)
	}
	batch := make([]fs.DirEntry, n)
	for i, e := range o.unlisted[:n] {
		batch[i] = info{entry: e, objects: o.info.objects}
	}
	o.unlisted = o.unlisted[n:]
	return batch, nil
}
