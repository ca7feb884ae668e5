package formats

import (
	"archive/zip"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
)

// Format is one way of saving runs: as JSON, JSON Lines, JSON in a zip, or other text.
type Format struct {
	// marks are JSON paths that only this format has: "key", "key.member" or "key[].member". A final * matches any
	// ending. In JSON Lines they are those of the first line.
	marks []string
	// hasHead is set if what places a run comes before its rows, so that read may stop there.
	hasHead bool
	// read returns the runs of a JSON text. After an error they hold what came before it.
	read func(*document) []*evals.Run
	// inZip picks the members that read is given, for a format that is also saved as a zip. Main is nil for another's.
	inZip func(members map[string]*zip.File) (main, rows *zip.File)

	// A format that is not JSON has these two in place of the above. Each call of open starts the text anew.
	matches  func(fileName string, start []byte) bool
	readText func(p *pass, open func() io.Reader) []*evals.Run
}

// The runners that stand for whatever wrote a table or a JUnit report.
const (
	TableRunner = "table"
	JUnitRunner = "junit"
)

// allFormats lists every reader. The first mark that a file shows decides.
func allFormats() []*Format {
	return []*Format{
		&baseline, &storedRun, &agentOps, &azureEvaluation, &promptfoo, &promptfooLines, &promptfooYAML,
		&inspect, &deepEval, &adk, &junit, &scoreSheet,
	}
}

// Known completes "expected ...".
const Known = "a table of scores (.csv, .tsv or JSON rows), JUnit XML, or the results of " +
	"agentops eval run, azure-ai-evaluation, promptfoo, Inspect AI, DeepEval or Google ADK"

// ErrNotRun is about a sound file that holds something else.
var ErrNotRun = errors.New("this is not an eval run; expected " + Known)

// textFormat returns the format of a file that is not JSON, or nil.
func textFormat(fileName string, start []byte) *Format {
	for _, f := range allFormats() {
		if f.matches != nil && f.matches(fileName, start) {
			return f
		}
	}
	return nil
}

func (f *Format) hasMark(path string) bool {
	return slices.ContainsFunc(f.marks, func(mark string) bool {
		start, open := strings.CutSuffix(mark, "*")
		return path == mark || open && strings.HasPrefix(path, start)
	})
}
