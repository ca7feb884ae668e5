package formats

import (
	"errors"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/agentops/agentops/evals"
)

// errEnough ends a second read once it has found all that it came for.
var errEnough = errors.New("no more rows are wanted")

// detailPass is a second read of a file, by the same reader, for the text of some rows. The others are skipped.
type detailPass struct {
	numbers   []int32 // in the file, of each of the run's rows
	positions []int   // in the run, of the rows that are still wanted
	yield     func(int, evals.Detail) bool
}

// rereader gives the runs of one file their details.
type rereader struct {
	again  func(*detailPass) // reads the file once more, at any later time
	runs   [][]int32         // the numbers of each one's rows
	passes atomic.Int32
	all    func() map[int32]evals.Detail
}

func newRereader(again func(*detailPass)) *rereader {
	r := &rereader{again: again}
	r.all = sync.OnceValue(r.readAll)
	return r
}

// add returns the reader for a run that has these rows.
func (r *rereader) add(numbers []int32) evals.DetailReader {
	r.runs = append(r.runs, numbers)
	return func(positions []int) iter.Seq2[int, evals.Detail] {
		// With a pass for each run, a matrix of hundreds would take quadratic time.
		const mostPasses = 32
		if len(r.runs) > mostPasses && r.passes.Add(1) > mostPasses {
			return r.fromMemory(numbers, positions)
		}
		return func(yield func(int, evals.Detail) bool) {
			r.again(&detailPass{numbers: numbers, positions: positions, yield: yield})
		}
	}
}

func (r *rereader) fromMemory(numbers []int32, positions []int) iter.Seq2[int, evals.Detail] {
	return func(yield func(int, evals.Detail) bool) {
		for _, position := range positions {
			if detail, found := r.all()[numbers[position]]; found && !yield(position, detail) {
				return
			}
		}
	}
}

func (r *rereader) readAll() map[int32]evals.Detail {
	numbers := slices.Concat(r.runs...)
	slices.Sort(numbers)
	var positions []int
	for position, number := range numbers {
		if number > 0 {
			positions = append(positions, position)
		}
	}
	all := make(map[int32]evals.Detail, len(numbers))
	r.again(&detailPass{numbers: numbers, positions: positions, yield: func(position int, detail evals.Detail) bool {
		all[numbers[position]] = detail
		return true
	}})
	return all
}

func (p *detailPass) wants(number int32) bool {
	return len(p.positions) > 0 && p.numbers[p.positions[0]] == number
}

// wantsAny is wants for some rows in a row.
func (p *detailPass) wantsAny(first int32, count int) bool {
	return len(p.positions) > 0 && int(p.numbers[p.positions[0]]-first) < count
}

// deliver hands over a detail for each wanted row that came from this place in the file.
func (p *detailPass) deliver(r *row) error {
	for r.detail != nil && p.wants(r.number) {
		position := p.positions[0]
		p.positions = p.positions[1:]
		if !p.yield(position, *r.detail) {
			p.positions = nil
		}
	}
	if len(p.positions) == 0 {
		return errEnough
	}
	return nil
}
