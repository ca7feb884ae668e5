package results

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/results/formats"
)

const latestFolder = "latest"

// folder is a place that is being searched for runs.
type folder struct {
	place
	below   string // its path from where the search began; empty for that folder itself
	isAside bool   // it is hidden, or inside a run's own folder, so only what turns out to be a run is reported
}

// find lists what may be runs at any depth of a results folder, or the one file that the place is.
func (p place) find() (found []*file, runFolders int, err error) {
	info, err := fs.Stat(p.confined, p.name)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", p.shown, cause(err))
	}
	if !info.IsDir() {
		f := newFile(p, asRunFolder(path.Base(path.Dir(p.shown))))
		f.isNamed, f.optional = true, false
		return []*file{f}, 0, nil
	}
	own, inner, err := p.list()
	if err != nil {
		return nil, 0, err
	}
	runFolders = len(inner)
	if hasName(inner, latestFolder) {
		runFolders--
	}
	found = candidates(own, asRunFolder(p.base()))
	var linked []fs.FileInfo
	for level := (folder{place: p}).children(inner, false); len(level) > 0; {
		level = slices.DeleteFunc(level, func(f folder) bool { return f.isLink && f.leadsBack(&linked) })
		files, next := make([][]*file, len(level)), make([][]folder, len(level))
		inParallel(len(level), func(i int) { files[i], next[i] = level[i].search() })
		found, level = append(found, slices.Concat(files...)...), slices.Concat(next...)
	}
	return found, runFolders, nil
}

// children leaves out the folders that --results may well hold, and that have no run of today's agent.
func (f folder) children(inner []place, hasOwnRun bool) (children []folder) {
	for _, p := range inner {
		name := p.base()
		isDoctors := f.base() == path.Dir(BaselineFolder) &&
			slices.Contains([]string{path.Base(BaselineFolder), "agent", "cache", "data", "release"}, name)
		if isDoctors || slices.Contains([]string{".git", ".venv", "node_modules"}, name) {
			continue
		}
		isAside := f.isAside || hasOwnRun || strings.HasPrefix(name, ".")
		children = append(children, folder{p, path.Join(f.below, name), isAside})
	}
	return children
}

// leadsBack reports whether a link leads to a folder above itself, or to one that another link has led to.
func (f folder) leadsBack(linked *[]fs.FileInfo) bool {
	target, err := fs.Stat(f.fsys, f.name)
	if err != nil {
		return false
	}
	isTarget := func(other fs.FileInfo) bool { return os.SameFile(target, other) }
	if slices.ContainsFunc(*linked, isTarget) {
		return true
	}
	*linked = append(*linked, target)
	for name := f.name; name != "."; {
		name = path.Dir(name)
		if above, err := fs.Stat(f.fsys, name); err == nil && isTarget(above) {
			return true
		}
	}
	return false
}

// search stands the missing results.json in for a folder that cannot be read, or is named like a run and has none.
func (f folder) search() (found []*file, next []folder) {
	own, inner, err := f.list()
	found = candidates(own, f.below)
	for _, candidate := range found {
		candidate.optional = candidate.optional || f.isAside
	}
	hasRun := slices.ContainsFunc(found, func(candidate *file) bool { return !candidate.optional })
	if !hasRun && (err != nil || isRunFolder(f.base()) || hasName(inner, formats.RunFile)) {
		missing := newFile(f.join(formats.RunFile), f.below)
		missing.fsys, missing.isStandIn, missing.optional = f.confined, true, f.isAside
		found = append(found, missing)
	}
	return found, f.children(inner, hasName(own, formats.RunFile))
}

func isRunFolder(name string) bool { return name == latestFolder || !dateInName(name).IsZero() }

// asRunFolder is empty for a folder that is not named like a run.
func asRunFolder(name string) string {
	if isRunFolder(name) {
		return name
	}
	return ""
}

// isSideFile knows the indexes, caches and reports that runners write beside their runs, and what editors leave behind.
func isSideFile(name string) bool {
	return text.EndsWithAny(name, ".md", ".bak", ".orig", ".tmp", "~") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{
			"cloud_evaluation.json", "cloud_output_items.json", "logs.json", "listing.json", "eval-set.json",
			".deepeval-cache.json",
		}, name)
}

// candidates picks the files that may be runs. The run folder is empty for a results folder's own files.
func candidates(places []place, runFolder string) (found []*file) {
	hasResults := runFolder != "" && hasName(places, formats.RunFile)
	for _, p := range places {
		if !isSideFile(p.base()) {
			f := newFile(p, runFolder)
			f.besideResults = hasResults && p.base() != formats.RunFile
			f.optional = f.optional || f.besideResults
			found = append(found, f)
		}
	}
	return found
}

func newFile(p place, runFolder string) *file {
	name := p.base()
	f := &file{place: p, runFolder: runFolder, id: path.Join(runFolder, name)}
	if name == formats.RunFile && runFolder != "" {
		f.id = runFolder
	}
	f.isLatest = slices.Contains(strings.Split(runFolder, "/"), latestFolder) ||
		strings.HasPrefix(strings.TrimPrefix(name, "."), latestFolder)
	f.optional = strings.HasPrefix(name, ".") ||
		!text.EndsWithAny(strings.ToLower(name), ".json", ".jsonl", ".ndjson", ".eval", ".csv", ".tsv", ".xml")
	// DeepEval hides its last run, and names its old exports by their time alone.
	f.watched = name == ".latest_test_run.json" || name == ".latest_run_full.json" ||
		path.Ext(name) == "" && !dateInName(name).IsZero()
	return f
}

func hasName(places []place, name string) bool {
	return slices.ContainsFunc(places, func(p place) bool { return p.base() == name })
}
