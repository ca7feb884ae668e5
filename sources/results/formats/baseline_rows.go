package formats

import (
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// longestAnswer is how many characters of an answer a baseline keeps.
const longestAnswer = 1000

// writeCases writes a case on each line, so that a new baseline's diff shows the cases that moved. A case's text is
// that of its first draw, and is read as it is written: all of it may not fit in memory.
func writeCases(out io.Writer, run *evals.Run) error {
	cases := drawsByCase(&run.Rows)
	firsts := make([]int, len(cases))
	for i, draws := range cases {
		firsts[i] = draws[0]
	}
	toolNames := toolNamesByHash(run)
	details, stop := newDetailCursor(run, firsts)
	defer stop()
	lines := newSavedWriter(out, &run.Rows)
	for _, draws := range cases {
		detail, err := details.at(draws[0])
		if err != nil {
			return err
		}
		line := lines.start(draws, detail)
		// From the hash of a text and the text itself, masked, a short password could be guessed.
		if strings.Contains(line.Input, redact.Mask) {
			line.InputHash = ""
		}
		if strings.Contains(line.ID, redact.Mask) {
			line.IDHash = ""
		}
		line.Tools = toolsOfDraws(&run.Rows, draws, toolNames)
		if run.KeepsAnswers {
			line.Answer = cutShort(redact.Start(strings.ToValidUTF8(detail.Answer, "\uFFFD"), longestAnswer))
		}
		if err := lines.write(); err != nil {
			return err
		}
	}
	return nil
}

// drawsByCase returns the positions of each case's rows, in the order in which the cases first appear.
func drawsByCase(rows *evals.Rows) (cases [][]int) {
	type identity struct{ input, id uint64 }
	known := map[identity]int{}
	for position, input := range rows.Input {
		key := identity{input, rows.ID.At(position)}
		if i, seen := known[key]; seen && key != (identity{}) {
			cases[i] = append(cases[i], position)
			continue
		}
		known[key] = len(cases)
		cases = append(cases, []int{position})
	}
	return cases
}

// toolNamesByHash reads one row for each sequence of calls.
func toolNamesByHash(run *evals.Run) map[uint64][]string {
	firsts := map[uint64]int{}
	for position, hash := range slices.Backward(run.Rows.Tools) {
		firsts[hash] = position
	}
	delete(firsts, 0)
	byHash := map[uint64][]string{}
	for position, detail := range run.Details(slices.Collect(maps.Values(firsts))) {
		names := make([]string, len(detail.ToolCalls))
		for i, call := range detail.ToolCalls {
			names[i] = publicText(call.Name)
		}
		byHash[run.Rows.Tools[position]] = names
	}
	return byHash
}

func toolsOfDraws(rows *evals.Rows, draws []int, names map[uint64][]string) (tools []*[]string) {
	first := rows.Tools.At(draws[0])
	if !slices.ContainsFunc(draws, func(position int) bool { return rows.Tools.At(position) != first }) {
		if first == 0 {
			return nil
		}
		draws = draws[:1]
	}
	tools = make([]*[]string, len(draws))
	for i, position := range draws {
		if sequence, recorded := names[rows.Tools.At(position)]; recorded {
			tools[i] = &sequence
		}
	}
	return tools
}

func cutShort(answer string) string {
	characters := 0
	for offset := range answer {
		if characters == longestAnswer {
			return answer[:offset] + "…"
		}
		characters++
	}
	return answer
}

// detailCursor walks the details of some rows, and notices one that its file no longer gives.
type detailCursor struct {
	run      *evals.Run
	next     func() (int, evals.Detail, bool)
	position int
	detail   evals.Detail
}

func newDetailCursor(run *evals.Run, positions []int) (cursor *detailCursor, stop func()) {
	next, stop := iter.Pull2(run.Details(positions))
	return &detailCursor{run: run, next: next, position: -1}, stop
}

func (c *detailCursor) at(position int) (evals.Detail, error) {
	for more := true; more && c.position < position; {
		c.position, c.detail, more = c.next()
		if !more {
			c.position = c.run.Rows.Len()
		}
	}
	switch {
	case c.position == position:
		return c.detail, nil
	case c.run.Rows.Input[position] == 0: // such as a row that its file only counts
		return evals.Detail{}, nil
	}
	return evals.Detail{}, errChangedMeanwhile
}
