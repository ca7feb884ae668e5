package ci

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/results"
)

// What the CI service keeps between nights. The runs of failed nights are counted apart, so that no number of them
// pushes out the sound runs that they are compared with.
const (
	passedRuns = "runs"
	failedRuns = "failed"
	keptChecks = "history.jsonl"
	keptCache  = "cache.tar" // the judge's verdicts expire by their files' times, which an archive keeps

	runsKept = 30
)

func (j *Job) kept(names ...string) string {
	return filepath.Join(j.temp, "history", filepath.Join(names...))
}

// Restore puts the earlier nights' runs, Doctor's history and the judge's cache into the workspace.
func (j *Job) Restore() error {
	for _, folder := range []string{passedRuns, failedRuns} {
		if err := os.MkdirAll(j.kept(folder), 0o777); err != nil {
			return err
		}
		if err := os.CopyFS(resultsFolder, os.DirFS(j.kept(folder))); err != nil {
			return err
		}
	}
	return errors.Join(copyIfPresent(j.kept(keptChecks), history.File), unpackCache(j.kept(keptCache)))
}

// Save adds tonight to what Restore read.
func (j *Job) Save() error {
	folder := failedRuns
	if j.readReport().Verdict == "pass" {
		folder = passedRuns
	}
	// The runner's own files are all in the run that --eval stored.
	stored, err := fs.Glob(os.DirFS(resultsFolder), results.StoredNames)
	if err != nil {
		return err
	}
	kept := os.DirFS(j.kept())
	for _, name := range stored {
		if files.Exists(kept, path.Join(passedRuns, name)) || files.Exists(kept, path.Join(failedRuns, name)) {
			continue
		}
		if err := copyIfPresent(filepath.Join(resultsFolder, name), j.kept(folder, name)); err != nil {
			return err
		}
	}
	return errors.Join(
		dropOldest(j.kept(folder)), copyIfPresent(history.File, j.kept(keptChecks)), packCache(j.kept(keptCache)))
}

// dropOldest goes by the names, which start with the time.
func dropOldest(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries[:max(0, len(entries)-runsKept)] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
	}
	return err
}

func copyIfPresent(from, to string) error {
	source, err := os.Open(from)
	if files.Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func packCache(archive string) error {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	if err := writer.AddFS(os.DirFS(cacheFolder)); err != nil && !files.Absent(err) {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return os.WriteFile(archive, packed.Bytes(), 0o666)
}

func unpackCache(archive string) error {
	if err := os.MkdirAll(cacheFolder, 0o777); err != nil {
		return err
	}
	cache, err := os.OpenRoot(cacheFolder)
	if err != nil {
		return err
	}
	defer cache.Close()
	reader := tar.NewReader(bytes.NewBufferString(readOptional(archive)))
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		name := strings.TrimPrefix(header.Name, "cache/") // as the first pipelines stored it
		data, err := io.ReadAll(reader)
		err = errors.Join(err, cache.MkdirAll(path.Dir(name), 0o777), cache.WriteFile(name, data, 0o666),
			cache.Chtimes(name, header.ModTime, header.ModTime))
		if err != nil {
			return err
		}
	}
}
