package formats

import (
	"errors"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/results/columns"
)

// A file's rows, in cells of about 8 bytes, may take no more memory than the text read so far, after a free start.
// Rows that each name a new metric would otherwise take memory that grows with the square of the file's size.
const freeCells = 5_000_000

// input is the text that a pass is reading. It keeps its first error, and gives nothing more after one.
type input interface {
	Err() error
	Fail(error)
	Offset() int64
	Line() int
}

// pass is one read of a file, whatever its format.
type pass struct {
	input  input
	config *columns.Config

	headOnly bool // the time, target and dataset are enough
	stopped  bool // the reader took up that offer

	details *detailPass // nil unless the file is being read again, for the text of some rows
	again   *rereader   // nil while it is

	rowsSeen int32
	cells    int64
}

// row is what a reader found in one row of a file. A reader uses the same one for all its rows.
type row struct {
	evals.Row
	// detail is nil unless the row's text is wanted. Only then does a reader decode that text.
	detail *evals.Detail
	number int32 // among all the rows of the file, from 1; 0 for a row that the file only counts
}

// stopAtHead tells a reader that has come to the rows whether to stop. It knows if it has all that places its run.
func (p *pass) stopAtHead(placed bool) bool {
	p.stopped = p.headOnly && placed
	return p.stopped
}

// startRow readies a row for the next one in the file, and reports whether it is to be read.
func (p *pass) startRow(r *row, index int) bool {
	p.rowsSeen++
	r.Reset(index)
	r.number, r.detail = p.rowsSeen, nil
	if p.details == nil {
		return true
	}
	if !p.details.wants(r.number) {
		return false
	}
	r.detail = &evals.Detail{}
	return true
}

// claim reports whether there is room for more cells.
func (p *pass) claim(cells int) bool {
	p.cells += int64(cells)
	if p.cells > freeCells+p.input.Offset()/8 {
		p.input.Fail(errors.New("it has more rows and metrics than the limit for a file of its size"))
	}
	return p.input.Err() == nil
}

// collector gathers the rows of one run of a file.
type collector struct {
	*evals.Builder
	from    *pass
	numbers []int32 // of its rows
}

func newCollector(p *pass) *collector { return &collector{Builder: evals.NewBuilder(p.claim), from: p} }

// add keeps a row or, when the file is being read again, hands over its detail.
func (c *collector) add(r *row) {
	if c.from.details != nil {
		c.from.input.Fail(c.from.details.deliver(r))
		return
	}
	c.Add(&r.Row)
	c.numbers = append(c.numbers, r.number)
}

// attach gives the rows to a run that has its own verdict.
func (c *collector) attach(run *evals.Run) *evals.Run { return c.complete(run, c.Attach) }

// finish gives the rows to a run, and derives its verdict from them.
func (c *collector) finish(run *evals.Run) *evals.Run { return c.complete(run, c.Finish) }

func (c *collector) complete(run *evals.Run, build func(*evals.Run)) *evals.Run {
	if c.from.input.Err() == nil {
		build(run)
	}
	if c.from.input.Err() == nil && c.from.again != nil {
		run.SetDetails(c.from.again.add(c.numbers))
	}
	return run
}
