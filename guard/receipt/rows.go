package receipt

import (
	"crypto/sha256"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/guard/approval"
)

// Line reads one receipt again, as it is stored.
func (l *Log) Line(seq int) ([]byte, error) {
	start := l.index[seq-1].end
	line := make([]byte, l.index[seq].end-start-1)
	err := l.from(start, func(in io.Reader) error {
		_, err := io.ReadFull(in, line)
		return err
	})
	line = content(line)
	if err != nil || sha256.Sum256(line) != l.index[seq].hash {
		return nil, &Damage{Line: seq, Problem: "the receipt has changed since it was read"}
	}
	return line, nil
}

// Row reads one receipt again.
func (l *Log) Row(seq int) (*Row, error) {
	line, err := l.Line(seq)
	if err != nil {
		return nil, err
	}
	row := new(Row)
	if json.Unmarshal(line, row) != nil {
		return nil, &Damage{Line: seq, Problem: "not a receipt"}
	}
	return row, nil
}

// Rows are the receipts of one candidate, oldest first. The first is its output_generated. Of decisions that follow
// each other it has the first and the last, since an agent that waits for approval may ask thousands of times.
type Rows []*Row

// RowsOf reads a candidate's receipts again.
func (l *Log) RowsOf(c *Candidate) (Rows, error) {
	rows := make(Rows, len(c.rows))
	for i, seq := range c.rows {
		row, err := l.Row(seq)
		if err != nil {
			return nil, err
		}
		rows[i] = row
	}
	return rows, nil
}

// Of returns the rows of some events.
func (r Rows) Of(events ...Event) Rows {
	return slices.DeleteFunc(slices.Clone(r), func(row *Row) bool { return !slices.Contains(events, row.Event) })
}

// Since returns the rows after the newest of an event, or all if there is none.
func (r Rows) Since(event Event) Rows { return r[slices.Index(r, r.Last(event))+1:] }

// Last returns the newest row of some events, or nil.
func (r Rows) Last(events ...Event) *Row {
	if rows := r.Of(events...); len(rows) > 0 {
		return rows[len(rows)-1]
	}
	return nil
}

// Last decodes the detail of the newest row of an event, which the rows must have.
func Last[T any](r Rows, event Event) (detail T, err error) {
	row := r.Last(event)
	if row == nil {
		return detail, &Damage{Line: r[len(r)-1].Seq, Problem: "the run has no " + string(event) + " receipt"}
	}
	return Detail[T](row)
}

// Proposal reads a candidate's frozen content again.
func (l *Log) Proposal(c *Candidate) (Proposal, error) {
	row, err := l.Row(c.Seq())
	if err != nil {
		return Proposal{}, err
	}
	return Detail[Proposal](row)
}

// Answer is a signed statement with its place in the log.
type Answer struct {
	approval.Signed
	Entered time.Time
	HeadSeq int // of the receipt that its log_head names; -1 if this log has none such
}

// Place finds where in the log a statement was made.
func (l *Log) Place(signed approval.Signed, entered time.Time) Answer {
	statement, _ := signed.Statement() // one that cannot be read has no place, and fails when it is verified
	return Answer{Signed: signed, Entered: entered, HeadSeq: l.Find(statement.LogHead)}
}

// Answer reads the statement of a row again. Seq 0 gives nil.
func (l *Log) Answer(seq int) (*Answer, error) {
	if seq == 0 {
		return nil, nil
	}
	row, err := l.Row(seq)
	if err != nil {
		return nil, err
	}
	signed, err := Detail[approval.Signed](row)
	return new(l.Place(signed, row.Time)), err
}
