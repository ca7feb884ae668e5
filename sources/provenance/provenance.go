// Package provenance records which commit and files an analysis looked at, and later tells whether they have changed.
package provenance

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/version"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results"
)

const outside = "it is outside the repository"

// Record hashes the config files, which may be absent, and the other files behind the signals.
func Record(tree *checkout.Tree, configs []string, signals *sources.Signals, now time.Time) sources.Provenance {
	record := sources.Provenance{ToolVersion: version.Number()}
	seen := map[string]bool{"": true}
	add := func(role sources.FileRole, sum string, names ...string) {
		for _, name := range names {
			if filepath.IsAbs(name) {
				if inRepo, inside := tree.Place(name); inside {
					name = tree.FromRepo(inRepo)
				}
			}
			if !seen[name] {
				seen[name] = true
				record.Files = append(record.Files, sources.HashedFile{Path: name, Role: role, SHA256: sum})
			}
		}
	}
	add(sources.ConfigRole, "", configs...)
	add(sources.PromptRole, "", signals.Workspace.Project.PromptFile)
	add(sources.DatasetRole, "", datasets(signals)...)
	add(sources.BaselineRole, "", baselines(tree)...)
	governance := signals.Workspace.Governance
	for _, artifact := range []sources.Artifact{governance.Assert, governance.ACS, governance.RedTeam} {
		if artifact.SHA256 != nil {
			add(sources.GovernanceRole, *artifact.SHA256, *artifact.Path)
		}
	}
	for _, series := range signals.Evals.Current() {
		for _, run := range series.Runs {
			if run != series.Newest() && !run.Time.After(now) { // one from a fast clock would later look new
				continue
			}
			for _, part := range slices.Concat(run.Parts, []*evals.Run{run}) {
				add(sources.RunRole, part.SHA256, part.File)
			}
		}
	}

	var group errgroup.Group
	group.SetLimit(8)
	for i := range record.Files {
		if file := &record.Files[i]; file.SHA256 == "" {
			group.Go(func() error { fillIn(tree, file); return nil })
		}
	}
	_ = group.Wait() // a file that cannot be read is part of the record
	record.Commit = tree.Commit()
	if err := tree.CommitError(); err != nil {
		record.CommitUnread = err.Error()
	}
	return record
}

// datasets lists the configured dataset, and the workspace's files that other current runs name.
func datasets(signals *sources.Signals) []string {
	names, current := []string{signals.Workspace.Project.Dataset}, signals.Evals.Current()
	for _, name := range signals.Workspace.DataFiles.Value {
		if slices.ContainsFunc(current, func(s *evals.Series) bool { return s.Newest().Dataset == path.Base(name) }) {
			names = append(names, name)
		}
	}
	return names
}

func baselines(tree *checkout.Tree) []string {
	var names []string
	// A folder that cannot be listed is an unreadable baseline, which is a finding of its own.
	_ = fs.WalkDir(tree.FS, results.BaselineFolder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, name)
		}
		return err
	})
	return names
}

func fillIn(tree *checkout.Tree, file *sources.HashedFile) {
	fsys, name := locate(tree, file.Path)
	if fsys == nil && file.Role == sources.ConfigRole { // only --config can name such a file
		fsys, name = os.DirFS(filepath.Dir(file.Path)), filepath.Base(file.Path)
	}
	if fsys == nil {
		file.Unread = outside
		return
	}
	var err error
	file.SHA256, err = hash(fsys, name)
	if err != nil {
		file.Unread = err.Error()
	}
}

// locate finds a path from the workspace, and returns nil for one that leaves the repository.
func locate(tree *checkout.Tree, name string) (fs.FS, string) {
	switch inRepo := path.Join(tree.Prefix, name); {
	case path.IsAbs(name), filepath.IsAbs(name), strings.Contains(name, "://"), !fs.ValidPath(inRepo):
		return nil, ""
	case fs.ValidPath(name):
		return tree.FS, name
	default:
		return tree.Repo, inRepo
	}
}

// hash is a file's SHA-256, or empty if it is absent.
func hash(fsys fs.FS, name string) (string, error) {
	file, err := files.Open(fsys, name, files.MaxStreamed)
	if files.Absent(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
