package results

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentops/agentops/internal/files"
)

// place is a file or folder, and the tree through which it is read.
type place struct {
	fsys  fs.FS
	name  string // in fsys
	shown string // from the workspace, or absolute
	// confined is the same tree, but lets no link lead out of it. That costs system calls for every part of every
	// path, so it is used for the starting place and for links, and not for plain entries below those.
	confined fs.FS
	isLink   bool
}

// inWorkspace is a place that a file of the repository names.
func inWorkspace(dir *files.Dir, name string) (place, error) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(name) {
		return place{}, fmt.Errorf("%s is outside the workspace", name)
	}
	return place{fsys: os.DirFS(dir.Path), name: name, shown: name, confined: dir.FS()}, nil
}

// anywhere is a place that the user named. If it is in the workspace, links below it still cannot lead out.
func anywhere(dir *files.Dir, given string) (place, error) {
	resolved, err := filepath.Abs(given)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return place{}, fmt.Errorf("%s: %w", given, cause(err))
	}
	if dir != nil {
		if name, inside := dir.Rel(resolved); inside {
			return inWorkspace(dir, name)
		}
	}
	parent := os.DirFS(filepath.Dir(resolved))
	return place{fsys: parent, name: filepath.Base(resolved), shown: filepath.ToSlash(resolved), confined: parent}, nil
}

func (p place) base() string { return path.Base(p.shown) }

func (p place) join(name string) place {
	return place{fsys: p.fsys, name: path.Join(p.name, name), shown: path.Join(p.shown, name), confined: p.confined}
}

// list returns a folder's files and its subfolders.
func (p place) list() (own, folders []place, err error) {
	entries, err := fs.ReadDir(p.fsys, p.name)
	for _, entry := range entries {
		child, isFolder := p.join(entry.Name()), entry.IsDir()
		if entry.Type()&^fs.ModeDir != 0 { // a link, or a junction on Windows
			child.fsys, child.isLink = p.confined, true
			info, err := fs.Stat(child.fsys, child.name)
			isFolder = err == nil && info.IsDir() || err != nil && path.Ext(child.name) == ""
		}
		if isFolder {
			folders = append(folders, child)
		} else {
			own = append(own, child)
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", p.shown, cause(err))
	}
	return own, folders, err
}

// cause drops the system call and the path from an error.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
