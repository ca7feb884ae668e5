package receipts

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agentops/agentops/guard/inspect"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
)

// workspaceFile returns the first of a command's words that names a file of the workspace, or "". A script
// beside the policy is none: it is as well protected as the policy is.
func workspaceFile(argv []string, request Request) string {
	for i, word := range argv {
		isBare := filepath.Base(word) == word
		if i == 0 && isBare {
			continue // it is looked up in PATH
		}
		// The workspace's own path has its links resolved.
		if folder, err := filepath.EvalSymlinks(filepath.Dir(word)); err == nil && filepath.IsAbs(word) {
			word = filepath.Join(folder, filepath.Base(word))
		}
		if name, inside := request.Dir.Rel(word); inside && !isProtected(name) {
			if info, err := fs.Stat(request.Workspace, name); i == 0 || err == nil && !info.IsDir() {
				return name
			}
		}
	}
	return ""
}

func isProtected(name string) bool {
	return slices.ContainsFunc(inspect.ProtectedFolders(), func(folder string) bool {
		return strings.HasPrefix(name, path.Join(inspect.Dir, folder)+"/")
	})
}

// worldWritable lists what decides guard's verdicts and yet can be written by every account.
func worldWritable(folder fs.FS, policies []sources.GuardPolicy, dir *files.Dir) (found sources.Read[[]string]) {
	if runtime.GOOS == "windows" {
		return sources.Read[[]string]{Unread: "Windows keeps permissions in access lists, which Doctor does not read"}
	}
	note := func(name string, info fs.FileInfo, err error) {
		if err == nil && info.Mode().Perm()&0o002 != 0 && !slices.Contains(found.Value, name) {
			found.Value = append(found.Value, name)
		}
	}
	// Whoever can write guard's folder can swap the protected ones inside it.
	err := fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(name, "/")
		if name != "." && !slices.Contains(inspect.ProtectedFolders(), top) {
			return nil
		}
		info, statErr := fs.Stat(folder, name)
		note(path.Join(inspect.Dir, name), info, statErr)
		return err
	})
	if err != nil {
		found.Unread = err.Error()
	}
	for _, p := range policies {
		for _, call := range p.Calls {
			for _, program := range programs(call.Argv, dir) {
				if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() {
					note(program, info, nil)
				}
			}
		}
	}
	return found
}

// programs returns where a command's program is, and the script if its first argument is one.
func programs(argv []string, dir *files.Dir) []string {
	program := dir.Abs(argv[0])
	if filepath.Base(argv[0]) == argv[0] {
		program, _ = exec.LookPath(argv[0])
	}
	if i := slices.IndexFunc(argv[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }); i >= 0 {
		return []string{program, dir.Abs(argv[1+i])}
	}
	return []string{program}
}
