package templates

import (
	"cmp"
	"errors"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/workspace/detect"
)

// project is a workspace and the root of its repository, which outside Git is the workspace itself.
type project struct {
	dir, root *files.Dir
	folder    string // of dir, from root; empty if they are the same
}

func openProject(folder string) (project, error) {
	dir, err := files.OpenDir(folder)
	if err != nil {
		return project{}, err
	}
	root, err := files.OpenDir(cmp.Or(checkout.Root(dir.Path), dir.Path))
	if err != nil {
		return project{}, errors.Join(err, dir.Close())
	}
	p := project{dir: dir, root: root}
	if root.Path != dir.Path {
		p.folder, _ = root.Rel(dir.Path)
	}
	return p, nil
}

func (p project) close() {
	p.dir.Close()
	p.root.Close()
}

func (p project) stack(evalCommand string) detect.Stack {
	tree := checkout.FromFS(p.dir.FS())
	tree.Repo, tree.Prefix = p.root.FS(), cmp.Or(p.folder, ".")
	return detect.Read(tree, evalCommand)
}

// usesAzure leaves the process's variables out: what is written must not depend on whose shell wrote it.
func (p project) usesAzure(agent evals.Target) bool {
	settings := env.Load(p.dir.FS(), func(string) (string, bool) { return "", false })
	return detect.UsesAzure(p.dir.FS(), agent, func(name string) string { return settings.Get(name).Value })
}
