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
	"regexp"
	"strings"

	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/files"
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
	entries, err := os.ReadDir(resultsFolder)
	if err != nil && !files.Absent(err) {
		return err
	}
	// The runner's own files are all in the run that --eval stored.
	stored := regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d-]+Z-[0-9a-f]+\.json$`)
	kept := os.DirFS(j.kept())
	for _, entry := range entries {
		name := entry.Name()
		isKept := files.Exists(kept, path.Join(passedRuns, name)) || files.Exists(kept, path.Join(failedRuns, name))
		if stored.MatchString(name) && !isKept {
			if err := copyIfPresent(filepath.Join(resultsFolder, name), j.kept(folder, name)); err != nil {
				return err
			}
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

// packCache names the files as they are in .agentops.
func packCache(archive string) error {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	state := os.DirFS(path.Dir(cacheFolder))
	err := fs.WalkDir(state, path.Base(cacheFolder), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := files.Read(state, name)
		if err != nil {
			return err
		}
		header := tar.Header{Name: name, Mode: 0o644, Size: int64(len(data)), ModTime: info.ModTime()}
		if err := writer.WriteHeader(&header); err != nil {
			return err
		}
		_, err = writer.Write(data)
		return err
	})
	if err != nil && !files.Absent(err) {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return os.WriteFile(archive, packed.Bytes(), 0o666)
}

func unpackCache(archive string) error {
	state, err := os.OpenRoot(path.Dir(cacheFolder))
	if err != nil {
		return err
	}
	defer state.Close()
	reader := tar.NewReader(bytes.NewBufferString(readOptional(archive)))
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		name := path.Clean(header.Name)
		if header.Typeflag != tar.TypeReg || !strings.HasPrefix(name, path.Base(cacheFolder)+"/") {
			continue
		}
		data, err := io.ReadAll(reader)
		err = errors.Join(err, state.MkdirAll(path.Dir(name), 0o777), state.WriteFile(name, data, 0o666),
			state.Chtimes(name, header.ModTime, header.ModTime))
		if err != nil {
			return err
		}
	}
}
