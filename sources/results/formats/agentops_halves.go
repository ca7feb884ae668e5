package formats

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// hugeFile is the size from which a run of the Python tool is read on two cores.
const hugeFile = 32 << 20

// readInHalves cuts a file between two rows, makes a JSON text of each half, and reads them side by side. It returns
// nil if either half has a fault, as one has if the cut was not between rows: a plain read then says what is wrong.
func readInHalves(content *io.SectionReader, p *pass) *evals.Run {
	comma, found := commaBetweenRows(content)
	if !found {
		return nil
	}
	before := io.NewSectionReader(content, 0, comma)
	after := io.NewSectionReader(content, comma+1, content.Size())
	first, releaseFirst := newHalfReader(p, before, strings.NewReader("]}"))
	defer releaseFirst()
	second, releaseSecond := newHalfReader(&pass{}, strings.NewReader(`{"rows": [`), after)
	defer releaseSecond()

	firstIsSound := sync.OnceValue(func() bool {
		first.readMembers()
		return first.End() == nil && first.lastKey == "rows" && first.Rows.Len() == int(p.rowsSeen)
	})
	go firstIsSound()
	defer firstIsSound() // its scanner is in use until then
	joined := false
	for name := range second.Members() {
		if joined {
			first.readMember(string(name))
			continue
		}
		second.readRowList()
		if !firstIsSound() {
			return nil
		}
		first.takeOver(second)
		joined = true
	}
	if second.End() != nil || !joined {
		return nil
	}
	return first.result()
}

func newHalfReader(p *pass, parts ...io.Reader) (r *agentOpsReader, release func()) {
	d := newDocument(p)
	d.Scanner, release = jsonscan.NewLarge(io.MultiReader(parts...))
	return newAgentOpsReader(d), release
}

// takeOver adds the rows of the second half, and goes on with the members that follow them.
func (r *agentOpsReader) takeOver(second *agentOpsReader) {
	r.Rows.Append(&second.Rows)
	for _, number := range second.numbers {
		r.numbers = append(r.numbers, r.rowsSeen+number)
	}
	r.rowsSeen += second.rowsSeen
	r.listsCalls = r.listsCalls || second.listsCalls
	second.Follow(r.Scanner)
	r.Scanner = second.Scanner
}

// commaBetweenRows finds the first one past the middle of a file.
func commaBetweenRows(content *io.SectionReader) (offset int64, found bool) {
	const space = " \t\r\n"
	middle := content.Size() / 2
	text := make([]byte, 256<<10)
	n, _ := content.ReadAt(text, middle)
	before, _, hasRow := bytes.Cut(text[:n], []byte(`"row_index"`))
	before, opens := bytes.CutSuffix(bytes.TrimRight(before, space), []byte("{"))
	before, follows := bytes.CutSuffix(bytes.TrimRight(before, space), []byte(","))
	return middle + int64(len(before)), hasRow && opens && follows
}
