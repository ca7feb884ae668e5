package guard

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// protectedPaths returns a test of whether a text, taken as a file path, lands in one of guard's own folders.
func (g Guard) protectedPaths() func(string) bool {
	here, _ := os.Getwd()
	here = follow("", here)
	var folders []string
	for _, folder := range ProtectedFolders() {
		folders = append(folders, folded(follow(here, filepath.Join(g.Dir, folder))))
	}
	return func(value string) bool {
		value = strings.TrimPrefix(value, "file://")
		if rest, ok := strings.CutPrefix(value, "~/"); ok {
			value = g.Getenv("HOME") + "/" + rest
		}
		lands := folded(follow(here, value))
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(lands, folder) })
	}
}

// folded lets paths be compared by prefix, also where the file system ignores case.
func folded(path string) string { return strings.ToLower(path) + string(filepath.Separator) }

// follow resolves a path from a folder as the system would on creating it. EvalSymlinks will not do: it fails for a
// file that does not exist yet, such as a stop file, and for a link to one.
func follow(at, path string) string {
	const mostLinks, longest = 255, 4096
	if len(path) > longest {
		return at
	}
	at, rest := split(at, path)
	for links := 0; len(rest) > 0; {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		if target, err := os.Readlink(next); err == nil && links < mostLinks {
			var inLink []string
			at, inLink = split(at, target)
			rest, links = append(inLink, rest...), links+1
		} else if errors.Is(err, fs.ErrNotExist) && !slices.Contains(rest, "..") {
			return filepath.Join(append([]string{next}, rest...)...)
		} else {
			at = next
		}
	}
	return at
}

// split returns the folder from which a path starts, and its segments.
func split(at, path string) (string, []string) {
	volume := filepath.VolumeName(path)
	path = filepath.ToSlash(path[len(volume):])
	if strings.HasPrefix(path, "/") {
		at = cmp.Or(volume, filepath.VolumeName(at)) + string(filepath.Separator)
	}
	return at, strings.Split(path, "/")
}
