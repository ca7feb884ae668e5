package checkout

import (
	"context"
	"strings"
)

// ListFiles returns the files that Git tracks in the repository at root (true) and those that it would add (false), and
// apart from them the folders that are submodules or other repositories.
func ListFiles(ctx context.Context, root string) (tracked map[string]bool, repositories []string, err error) {
	const submoduleMode = "160000 "
	repository, err := OpenRepository(ctx, root)
	if err != nil {
		return nil, nil, err
	}
	defer repository.Close()
	listed, err := repository.git(ctx, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
	tracked = make(map[string]bool, strings.Count(listed, "\x00"))
	for entry := range strings.SplitSeq(listed, "\x00") {
		status, rest, _ := strings.Cut(entry, " ")
		_, name, _ := strings.Cut(rest, "\t") // after the mode, the object and the stage
		switch {
		case entry == "":
		case status == "?" && strings.HasSuffix(rest, "/"):
			repositories = append(repositories, strings.TrimSuffix(rest, "/"))
		case status == "?":
			tracked[rest] = false
		case strings.HasPrefix(rest, submoduleMode):
			repositories = append(repositories, name)
		default:
			tracked[name] = true
		}
	}
	return tracked, repositories, err
}

// Edited returns the tracked files, from the repository's root, that are not as they were committed. It is empty
// outside Git, and where Git cannot tell the commit either.
func (t *Tree) Edited() []string {
	if t.repository == nil {
		return nil
	}
	return t.repository.edited()
}

func (r *Repository) listEdited(ctx context.Context) (names []string) {
	status, _ := r.git(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) > len("XY ") {
			names = append(names, entry[len("XY "):])
		}
	}
	return names
}
