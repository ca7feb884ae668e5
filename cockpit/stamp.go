package cockpit

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/internal/checkout"
)

// mostStamped bounds the files that one request looks at.
const mostStamped = 20_000

// stampOf changes when a file, or any in a folder, is added, removed or written.
func stampOf(fsys fs.FS, root string) string {
	hash := xxhash.New()
	_ = fs.WalkDir(fsys, root, func(name string, _ fs.DirEntry, _ error) error { // what cannot be read has no stamp
		addFile(hash, fsys, name)
		return nil
	})
	return fmt.Sprintf("%x-", hash.Sum64())
}

func addFile(hash *xxhash.Digest, fsys fs.FS, name string) {
	if info, err := fs.Stat(fsys, name); err == nil {
		fmt.Fprintln(hash, name, info.Size(), info.Mode(), info.ModTime().UnixNano())
	}
}

// projectStamp changes with any file that a rule could be about, and with the hour, since waivers and runs age. In a
// repository too large to walk, it changes every few seconds.
func projectStamp(workspace string, now time.Time) string {
	hash, left := xxhash.New(), mostStamped
	for _, folder := range slices.Compact([]string{workspace, cmp.Or(checkout.Root(workspace), workspace)}) {
		fsys := os.DirFS(folder)
		_ = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
			left--
			switch {
			case left < 0:
				return fs.SkipAll
			case err == nil && entry.IsDir() && checkout.IsBulk(name):
				return fs.SkipDir
			}
			addFile(hash, fsys, name)
			return nil
		})
	}
	period := time.Hour
	if left < 0 {
		period = 5 * time.Second
	}
	return fmt.Sprintf("%x-%d", hash.Sum64(), now.Truncate(period).Unix())
}

// stamp changes when a page would say something new. Most edits of a project change no finding.
func (s snapshot) stamp() string {
	hash := xxhash.New()
	analysis := s.analysis()
	fmt.Fprintln(hash, s.shownFiles, analysis.err)
	if analysis.err == nil {
		fmt.Fprintln(hash, analysis.Readiness.Status, analysis.Signals.Gate.Thresholds)
		for _, f := range analysis.Findings {
			fmt.Fprintln(hash, f.Fingerprint, f.Severity)
		}
	}
	return fmt.Sprintf("%x", hash.Sum64())
}
