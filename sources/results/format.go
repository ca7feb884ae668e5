package results

import (
	"errors"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// format is one runner's way of saving runs.
type format struct {
	// marks are paths that only this format has: "key", "key.member" or "key[].member". A final * matches any ending.
	marks []string
	// hasHead is set if what places a run comes before its rows, so that read may stop there.
	hasHead bool
	// read returns a file's runs. After an error they hold what came before it.
	read func(*document) []*evals.Run
}

// formats lists every reader. The first mark that a file shows decides.
func formats() []*format {
	return []*format{&agentOps, &azureEvaluation, &promptfoo, &inspect, &deepEval}
}

const knownFormats = "the JSON results of agentops eval run, azure-ai-evaluation, promptfoo, Inspect AI or DeepEval"

var errNotRun = errors.New("this is not an eval run; expected " + knownFormats)

// source scans a JSON text from its start.
type source func(scan func(*jsonscan.Scanner) error) error

// document is JSON that a format is reading.
type document struct {
	*jsonscan.Scanner
	rowsApart source // the rows, if they are not in this text
	cells     int64  // in all its tables

	rowsSeen int32       // in all its lists of rows
	details  *detailPass // nil unless the file is being read again, for the text of some rows
	// again reads the file once more, at any later time.
	again func(*detailPass)

	headOnly bool // the time, target and dataset are enough
	stopped  bool // the reader took up that offer
}

// stopAtHead tells a reader that has come to the rows whether to stop. It knows if it has all that places its run.
func (d *document) stopAtHead(placed bool) bool {
	d.stopped = d.headOnly && placed
	return d.stopped
}

// continueIn lets read scan another text in place of the document's own.
func (d *document) continueIn(other source, read func()) {
	own := d.Scanner
	err := other(func(s *jsonscan.Scanner) error {
		d.Scanner = s
		read()
		return s.End()
	})
	if d.Scanner = own; err != nil {
		d.Fail(err)
	}
}

// recognise reads as far as the first mark of a format, and returns nil if there is none.
func recognise(s *jsonscan.Scanner, isRunFile bool) (found *format) {
	all := formats()
	var hasRows, hasColumns, hasMetrics bool
	marked := func(path string) bool {
		hasColumns = hasColumns || strings.HasPrefix(path, "rows[].")
		if i := slices.IndexFunc(all, func(f *format) bool { return f.hasMark(path) }); i >= 0 {
			found = all[i]
		}
		return found != nil
	}
	for name := range s.Members() {
		key := string(name)
		if marked(key) || anyInnerPath(s, key, marked) {
			return found
		}
		hasRows, hasMetrics = hasRows || key == "rows", hasMetrics || key == "metrics"
	}
	switch {
	case hasMetrics && isRunFile: // the oldest shape
		return &agentOps
	case hasMetrics && hasRows && !hasColumns: // nothing ran
		return &azureEvaluation
	}
	return nil
}

// anyInnerPath tries the members of an object, or of an array's first element.
func anyInnerPath(s *jsonscan.Scanner, path string, try func(string) bool) bool {
	if s.Kind() == jsonscan.Array && !strings.HasSuffix(path, "[]") {
		for i := range s.Elements() {
			if i == 0 && anyInnerPath(s, path+"[]", try) {
				return true
			}
		}
		return false
	}
	for name := range s.Members() {
		if try(path + "." + string(name)) {
			return true
		}
	}
	return false
}

func (f *format) hasMark(path string) bool {
	return slices.ContainsFunc(f.marks, func(mark string) bool {
		start, open := strings.CutSuffix(mark, "*")
		return path == mark || open && strings.HasPrefix(path, start)
	})
}
