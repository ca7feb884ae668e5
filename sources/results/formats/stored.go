package formats

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/agentops/agentops/evals"
)

// storedRun is the file in which Doctor keeps the attempts of --eval or --pool: a run for each series.
var storedRun = Format{marks: []string{"doctor_run"}, hasHead: true, read: readStoredRuns}

type storedHead struct {
	Replaces []evals.FileMark `json:"replaces"`
	Runs     []savedHead      `json:"runs"` // the rows have a list for each
}

// WriteStoredRuns writes runs with every draw and all its text, less secrets. Beside that file, those that the runs
// were made of no longer count.
func WriteStoredRuns(w io.Writer, runs []*evals.Run, madeOf []evals.FileMark) error {
	head := storedHead{Replaces: madeOf}
	for _, run := range runs {
		saved := newSavedHead(run)
		facts := &saved.Config.Doctor
		facts.Comparison, facts.ComparedWith, facts.ReadAs = run.Comparison, run.ComparedWith, run.ReadAs
		facts.CloudEvaluation, facts.AzdEvaluation = run.CloudEvaluation, run.AzdEvaluation
		head.Runs = append(head.Runs, saved)
	}
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	if err := openRows(out, map[string]storedHead{"doctor_run": head}); err != nil {
		return err
	}
	for i, run := range runs {
		if i > 0 {
			fmt.Fprint(out, ", ")
		}
		fmt.Fprint(out, "[")
		if err := writeDraws(out, run); err != nil {
			return err
		}
		fmt.Fprint(out, "\n  ]")
	}
	fmt.Fprint(out, "]\n}\n")
	return out.Flush()
}

func writeDraws(out io.Writer, run *evals.Run) error {
	positions := make([]int, run.Rows.Len())
	for i := range positions {
		positions[i] = i
	}
	details, stop := newDetailCursor(run, positions)
	defer stop()
	lines := newSavedWriter(out, &run.Rows)
	for position := range positions {
		detail, err := details.at(position)
		if err != nil {
			return err
		}
		line := lines.start(positions[position:position+1], detail)
		line.Error, line.Answer = publicText(detail.Error), publicText(detail.Answer)
		line.Expected = publicText(detail.Expected)
		for _, reason := range detail.Reasons {
			line.Reasons = append(line.Reasons,
				savedReason{publicText(reason.Metric), publicText(reason.Text), reason.Failed})
		}
		var names []string
		for _, call := range detail.ToolCalls {
			names = append(names, publicText(call.Name))
			line.Calls = append(line.Calls, savedCall{publicText(call.Name), publicText(call.Arguments)})
		}
		if run.Rows.Tools.At(position) != 0 {
			line.Tools = []*[]string{&names}
		}
		if err := lines.write(); err != nil {
			return err
		}
	}
	return nil
}

func readStoredRuns(d *document) (runs []*evals.Run) {
	lists := 0
	for name := range d.Members() {
		switch string(name) {
		case "doctor_run":
			runs = readStoredHeads(d)
		case "rows":
			if d.stopAtHead(len(runs) > 0) {
				return runs
			}
			for range d.Elements() {
				if lists < len(runs) {
					rows := newSavedReader(d)
					rows.readAll()
					rows.attach(runs[lists])
				}
				lists++
			}
		}
	}
	if lists != len(runs) || lists == 0 {
		d.Fail(errors.New("its runs and their rows do not match; run the eval again"))
	}
	return runs
}

func readStoredHeads(d *document) (runs []*evals.Run) {
	var head storedHead
	d.Decode(&head)
	for _, saved := range head.Runs {
		d.Fail(saved.checkFormat())
		run := saved.run()
		run.Replaces = head.Replaces
		runs = append(runs, run)
	}
	return runs
}
