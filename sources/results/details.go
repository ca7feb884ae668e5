package results

import (
	"errors"
	"iter"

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

func detailReader(again func(*detailPass), numbers []int32) evals.DetailReader {
	return func(positions []int) iter.Seq2[int, evals.Detail] {
		return func(yield func(int, evals.Detail) bool) {
			again(&detailPass{numbers: numbers, positions: positions, yield: yield})
		}
	}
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
