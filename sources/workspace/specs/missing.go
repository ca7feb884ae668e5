package specs

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace/gitfiles"
)

// keepMissing leaves of the paths and datasets that specs name only those that the workspace lacks.
func keepMissing(request Request, documents []sources.Spec) {
	missing := map[string]bool{}
	for _, spec := range documents {
		for _, file := range spec.Orphans.Value {
			missing[file.Text] = true
		}
		for _, dataset := range spec.MissingDatasets.Value {
			name := path.Base(dataset.Text)
			if len(request.Datasets.Value) > 0 && !slices.Contains(request.Datasets.Value, name) {
				missing[name] = true
			}
		}
	}
	unlisted := dropExisting(request.Tree, missing)
	dropUntracked(request, missing)

	keep := func(
		named []sources.Mention, name func(string) string, unread string,
	) (kept sources.Read[[]sources.Mention]) {
		for _, mention := range named {
			if missing[name(mention.Text)] {
				kept.Value = append(kept.Value, mention)
				unread = cmp.Or(unread, unlisted) // the folder that could not be read may hold it
			}
		}
		if unread != "" {
			return sources.Read[[]sources.Mention]{Unread: unread}
		}
		return kept
	}
	for i, spec := range documents {
		documents[i].Orphans = keep(spec.Orphans.Value, path.Clean, "")
		documents[i].MissingDatasets = keep(spec.MissingDatasets.Value, path.Base, request.Datasets.Unread)
	}
}

// dropExisting takes out the names that are a file's path, or the end of one. It lists the workspace only when a file
// is not where its spec says, and returns why a folder could not be listed.
func dropExisting(tree *checkout.Tree, names map[string]bool) (unlisted string) {
	maps.DeleteFunc(names, func(name string, _ bool) bool {
		return files.Exists(tree.FS, name) || tree.Prefix != "." && files.Exists(tree.Repo, name)
	})
	if len(names) == 0 {
		return ""
	}
	err := tree.Walk(func(file string) {
		for more := true; more; _, file, more = strings.Cut(file, "/") {
			delete(names, file)
		}
	})
	if err != nil {
		return err.Error()
	}
	return ""
}

// dropUntracked takes out the paths that no fresh checkout has: built, installed, written by a run, or in a submodule.
// Where Git's own files cannot be read, the path is missing all the same.
func dropUntracked(request Request, names map[string]bool) {
	if len(names) == 0 {
		return
	}
	submodules, _, _ := gitfiles.Submodules(request.Tree.Repo)
	maps.DeleteFunc(names, func(name string, _ bool) bool {
		if path.Dir(name) == "." { // a dataset, whose folder is not known
			return false
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if checkout.IsBulk(folder) || slices.Contains(submodules, path.Join(request.Tree.Prefix, folder)) {
				return true
			}
		}
		ignored, _ := request.Ignore.Ignored(name)
		return ignored
	})
}
