package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// baseline is the file that `baseline accept` writes: a savedHead and a savedCase for each case. Those of format 1 are
// read as the Python tool's runs are.
var baseline = Format{marks: []string{"config.doctor"}, read: readBaseline}

// errIsBaseline ends the read of what looked like the Python tool's run, as a baseline may once its keys are reordered.
var errIsBaseline = errors.New("this is a baseline")

// WriteBaseline writes a run of any runner as a file to commit, with no secrets, and with answers only if the run
// KeepsAnswers. It reads back as the same series, and its cases pair with those of the runner's own files.
func WriteBaseline(w io.Writer, run *evals.Run) error {
	head := newSavedHead(run)
	head.Config.Doctor.Answers = run.KeepsAnswers
	head.Config.Doctor.Stamp.Written = nil
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	if err := openRows(out, head); err != nil {
		return err
	}
	if err := writeCases(out, run); err != nil {
		return err
	}
	fmt.Fprint(out, "\n  ]\n}\n")
	return out.Flush()
}

// openRows writes the members of an object, and starts a last one: "rows".
func openRows(out io.Writer, members any) error {
	object, err := redact.JSON(members, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s,\n  \"rows\": [", bytes.TrimSuffix(object, []byte("\n}\n")))
	return nil
}

func readBaseline(d *document) []*evals.Run {
	var head savedHead
	rows := newSavedReader(d)
	members := head.members()
	for name := range d.Members() {
		key := string(name)
		if key == "rows" {
			rows.readAll()
		} else if member := members[key]; member != nil {
			d.Decode(member)
			d.Fail(head.checkFormat())
		}
	}
	run := rows.attach(head.run())
	run.Masked = rows.masked
	return []*evals.Run{run}
}

// origin is what a baseline of format 1 has beside the Python tool's keys.
type origin struct {
	Runner         string          `json:"runner"`
	Dataset        string          `json:"dataset"`
	SomeRowsFailed bool            `json:"some_rows_failed"`
	LowerIsBetter  map[string]bool `json:"lower_is_better"`
}

func (o *origin) restore(run *evals.Run) {
	run.Runner, run.Dataset, run.LowerIsBetter = o.Runner, o.Dataset, o.LowerIsBetter
	if o.SomeRowsFailed && run.Verdict == evals.VerdictPassed {
		run.Verdict = evals.VerdictSomeRowsFailed
	}
}
