package analyzer

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/sources/results"
)

const (
	firstBaseline = results.BaselineFolder + "/results.json"
	// stagingFolder holds a file until it is whole. Git ignores it.
	stagingFolder = ".agentops/cache"
)

// baselineFiles hands out the files of the baseline folder.
type baselineFiles struct {
	fsys    fs.FS
	present committed
	series  map[string]int // how many each file holds
	picked  map[string]bool
}

func newBaselineFiles(dir *files.Dir, present committed) *baselineFiles {
	b := &baselineFiles{fsys: dir.FS(), present: present, series: map[string]int{}, picked: map[string]bool{}}
	for _, run := range present.runs {
		b.series[run.File]++
	}
	return b
}

// pick says where a run goes.
func (b *baselineFiles) pick(s *evals.Series, run *evals.Run) (string, error) {
	own := s.Committed
	if s.Borrowed { // it may be all that a suite which has not run here has
		own = nil
	}
	file, err := b.replaceable(own, run)
	if err != nil {
		return "", err
	}
	if file == "" {
		file = b.unused(s.Name)
	}
	b.picked[file] = true
	return file, nil
}

// replaceable returns a file that is this series' alone, or "".
func (b *baselineFiles) replaceable(old, run *evals.Run) (string, error) {
	if old != nil && evals.Key(old) == evals.Key(run) {
		if b.series[old.File] == 1 && path.Ext(old.File) == ".json" && !b.picked[old.File] {
			return old.File, nil
		}
		if !run.Time.After(old.Time) {
			return "", fmt.Errorf("%s is no older and would stay in force; delete it first", old.File)
		}
	}
	// A broken file that is all there is can only be fixed by replacing it.
	broken := b.present.unreadable
	if len(b.series)+len(b.picked) == 0 && len(broken) == 1 && broken[0].At.File == firstBaseline {
		return firstBaseline, nil
	}
	return "", nil
}

func (b *baselineFiles) unused(series string) string {
	file, stem := firstBaseline, results.BaselineFolder+"/"+fileStem(series)
	for n := 1; b.picked[file] || files.Exists(b.fsys, file); n++ {
		file = stem + ".json"
		if n > 1 {
			file = fmt.Sprintf("%s-%d.json", stem, n)
		}
	}
	return file
}

// fileStem makes a file name, valid on every system, of a series' name.
func fileStem(name string) string {
	const longest = 80
	words := strings.FieldsFunc(strings.ToLower(redact.String(name)), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	stem := strings.Join(append([]string{"results"}, words...), "-")
	return stem[:min(len(stem), longest)]
}

// writeWhole writes a file, or none of it if the context ends first.
func writeWhole(ctx context.Context, dir *files.Dir, name, staging string, write func(io.Writer) error) error {
	return dir.Stream(name, staging, func(w io.Writer) error { return write(interruptible{ctx, w}) })
}

type interruptible struct {
	ctx context.Context
	io.Writer
}

func (w interruptible) Write(data []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, context.Cause(w.ctx)
	}
	return w.Writer.Write(data)
}
