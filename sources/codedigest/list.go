package codedigest

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/workspace/gitfiles"
)

const stateFolder = ".agentops"

// list returns the files under root that Git tracks (true) or would add (false), those of submodules included.
func list(ctx context.Context, root string) (map[string]bool, error) {
	if checkout.Root(root) != root {
		return walk(root)
	}
	listed, repositories, err := checkout.ListFiles(ctx, root)
	if err != nil { // Git is not installed, or refuses a checkout that another user owns
		return walk(root)
	}
	for _, folder := range repositories {
		inner, err := list(ctx, filepath.Join(root, folder))
		if err != nil && !files.Absent(err) {
			return nil, err
		}
		for name, tracked := range inner {
			listed[path.Join(folder, name)] = tracked
		}
	}
	return listed, nil
}

// walk lists what Git would add, less the folders of dependencies, which a project without Git has no reason to ignore.
func walk(root string) (map[string]bool, error) {
	fsys := os.DirFS(root)
	ignore := gitfiles.NewIgnore(fsys, ".")
	listed := map[string]bool{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." {
			return err
		}
		if entry.IsDir() {
			ignored, _ := ignore.IgnoredFolder(name)
			if err != nil || ignored || checkout.IsBulk(name) { // Git too goes on past a folder that it cannot open
				return fs.SkipDir
			}
			return nil
		}
		if ignored, _ := ignore.Ignored(name); !ignored && entry.Name() != ".git" {
			listed[name] = false
		}
		return nil
	})
	return listed, err
}

// splitState cuts a path at the .agentops folder that it is in.
func splitState(name string) (workspace, rest string, inside bool) {
	if !strings.Contains(name, stateFolder) {
		return "", "", false
	}
	workspace, rest, inside = strings.Cut("./"+name, "/"+stateFolder+"/")
	return path.Clean(workspace), rest, inside
}

// isState reports whether a file is in a .agentops folder, and is no dataset.
func isState(name string) bool {
	_, rest, inside := splitState(name)
	return inside && !strings.HasPrefix(rest, "data/") && !strings.HasPrefix(rest, "datasets/")
}
