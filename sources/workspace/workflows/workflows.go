// Package workflows reads GitHub workflows and Azure pipelines, and knows them by their triggers and what they run.
package workflows

import (
	"cmp"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
)

// Read finds the workflows of the workspace and of the repository's root.
func Read(tree *checkout.Tree) sources.CI {
	f := finder{tree: tree, packages: sync.OnceValue(func() []string { return findPackages(tree.Repo) })}
	for _, root := range slices.Compact([]string{tree.Prefix, "."}) {
		f.search(root)
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range f.candidates {
		readers.Go(func() error {
			r.read()
			return nil
		})
	}
	_ = readers.Wait() // each keeps its own error

	// A template has no triggers of its own, which in a pipeline would mean all of them.
	templates := map[string]bool{}
	for _, r := range f.candidates {
		for name, isAnother := range r.included {
			templates[name] = templates[name] || isAnother
		}
	}
	for _, r := range f.candidates {
		f.note(r.err)
		if r.isWorkflow && (r.workflow.GitHub || !templates[r.file]) {
			f.ci.Workflows = append(f.ci.Workflows, r.workflow)
		}
	}
	return f.ci
}

type finder struct {
	tree       *checkout.Tree
	packages   func() []string
	ci         sources.CI
	candidates []*reader
}

func (f *finder) note(err error) {
	if err != nil && !files.Absent(err) {
		f.ci.Unread = cmp.Or(f.ci.Unread, err.Error())
	}
}

// search looks where GitHub wants its workflows. An Azure pipeline can be anywhere, so it looks where people put them.
func (f *finder) search(root string) {
	const folderDepth = 3
	for _, entry := range f.list(root, root, place{}) {
		name, folder := strings.ToLower(strings.TrimPrefix(entry.Name(), ".")), path.Join(root, entry.Name())
		switch {
		case entry.Name() == ".github":
			folder = path.Join(folder, "workflows")
			if files.Exists(f.tree.Repo, folder) {
				f.ci.GitHubFolder = true
				f.list(root, folder, place{gitHub: true, certain: true})
			}
		case slices.Contains([]string{
			"azuredevops", "azure-devops", "azdo", "ado", "azure-pipelines", "azurepipelines",
		}, name):
			isUsual := name == "azuredevops" && files.Exists(f.tree.Repo, path.Join(folder, "pipelines"))
			f.ci.AzureFolder = f.ci.AzureFolder || isUsual
			f.walk(root, folder, place{certain: true}, folderDepth)
		case slices.Contains([]string{"pipelines", "pipeline", "ci", "cicd", "devops", "eng"}, name):
			f.walk(root, folder, place{}, folderDepth)
		}
	}
}

// place is what a file's folder says about it.
type place struct {
	gitHub  bool
	certain bool // its YAML files are workflows, so a broken one is a workflow that could not be read
}

func (f *finder) walk(root, folder string, where place, depth int) {
	for _, entry := range f.list(root, folder, where) {
		if inner := path.Join(folder, entry.Name()); depth > 1 && entry.IsDir() && !checkout.IsBulk(inner) {
			f.walk(root, inner, where, depth-1)
		}
	}
}

// list makes candidates of a folder's YAML files, and returns what may be its subfolders.
func (f *finder) list(root, folder string, where place) []fs.DirEntry {
	entries, err := fs.ReadDir(f.tree.Repo, folder)
	f.note(err)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		name := strings.ToLower(entry.Name())
		if extension := path.Ext(name); entry.IsDir() || extension != ".yml" && extension != ".yaml" {
			return entry.Type().IsRegular()
		}
		others := []string{
			"agentops.yaml", "azure.yaml", "pnpm-lock.yaml", ".gitlab-ci.yml", ".travis.yml", ".drone.yml",
		}
		if !slices.Contains(others, name) {
			own := place{where.gitHub, where.certain || strings.Contains(name, "azure-pipeline")}
			file := path.Join(folder, entry.Name())
			candidate := &reader{tree: f.tree, packages: f.packages, root: root, file: file, place: own}
			f.candidates = append(f.candidates, candidate)
		}
		return true
	})
}
