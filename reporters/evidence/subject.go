package evidence

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// Doubts says why the runs are not known to be of the code and the commit that the pack names.
func (doctor *Doctor) Doubts() (doubts []string) {
	if doctor.Provenance.Code == nil {
		return nil
	}
	if len(doctor.Runs) == 0 {
		return []string{"No run was judged, so nothing shows that this code was evaluated."}
	}
	var unknown []string
	for _, run := range doctor.Runs {
		switch {
		case run.Code == sources.UnknownCode:
			unknown = append(unknown, run.Label)
		case run.Code == sources.OtherCode && run.Commit != "" && run.Commit != doctor.Provenance.Commit:
			doubts = append(doubts, fmt.Sprintf("%s evaluated other code, at commit %.12s.", run.Label, run.Commit))
		case run.Code == sources.OtherCode:
			doubts = append(doubts, run.Label+" evaluated other code: files have changed since.")
		}
	}
	if len(unknown) > 0 {
		doubts = append(doubts, fmt.Sprintf("Nothing shows which code %s evaluated: only a run made with --eval says.",
			text.List(unknown)))
	}
	if code := doctor.Provenance.Code; code.UncommittedTotal > 0 {
		doubts = append(doubts, fmt.Sprintf("The code is not that of the commit: it differs in %s.",
			code.ListUncommitted()))
	}
	return doubts
}

// subject says which code the pack is about, and where it was made.
func (doctor *Doctor) subject(d *md.Document) {
	record := doctor.Provenance
	if record.Commit != "" {
		d.Item("- **Commit:** %s", md.Code(record.Commit))
	} else if record.CommitUnread != "" {
		d.Item("- **Commit:** unknown: %s", record.CommitUnread)
	}
	if record.Code != nil {
		d.Item("- **Code digest:** %s", md.Code(record.Code.Digest))
		answer := cmp.Or(strings.Join(doctor.Doubts(), " "), "Yes, by every judged run.")
		d.Item("- **Was this code evaluated?** %s", answer)
	}
	switch ci := record.CI; {
	case ci == nil:
		d.Item("- **CI run:** none found")
	case ci.URL == "":
		d.Item("- **CI run:** %s %s", ci.System, ci.ID)
	default:
		d.Item("- **CI run:** %s", md.Link(ci.System+" "+ci.ID, ci.URL))
	}
}

func (doctor *Doctor) suites(d *md.Document) {
	if len(doctor.Suites) == 0 {
		return
	}
	d.Line("## Suites")
	if len(doctor.Runs) > 0 {
		d.Table("Judged", "Model", "Ran", "Rows", "Failing cases", "Code")
	}
	code := map[sources.EvaluatedCode]string{
		sources.ThisCode: "this code", sources.OtherCode: "other code", sources.UnknownCode: "not recorded",
	}
	for _, run := range doctor.Runs {
		rows, failing := fmt.Sprint(run.Rows), fmt.Sprint(run.FailingTotal)
		if run.Attempts > 1 {
			rows += " in " + text.Count(run.Attempts, "attempt")
		}
		if run.Rows == 0 {
			rows, failing = "not recorded", "not recorded"
		}
		model := cmp.Or(md.Code(run.Model), "not recorded")
		d.Row(run.Label, model, summary.Clock(run.RanAt), rows, failing, code[run.Code])
	}
	var others []string
	for _, suite := range doctor.Suites {
		if suite.Status != evals.SuiteJudged {
			others = append(others, suite.Label+": "+text.Sentence(suite.Reason))
		}
	}
	d.Section("### Not judged", others)
	for _, run := range doctor.Runs {
		failingCases(d, run)
	}
}

func failingCases(d *md.Document, run sources.CurrentRun) {
	if run.FailingTotal == 0 {
		return
	}
	d.Line("### Failing in %s", run.Label)
	for _, c := range run.Failing {
		name := cmp.Or(c.Input, c.ID, fmt.Sprintf("row %d", c.Row))
		if c.ID != "" && c.ID != name {
			name = c.ID + ": " + name
		}
		if c.Errored {
			name += " (an error, and no answer)"
		}
		d.Item("- %s", name)
	}
	if more := run.FailingTotal - len(run.Failing); more > 0 {
		d.Item("- and %d more", more)
	}
}
