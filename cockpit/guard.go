package cockpit

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"time"

	"github.com/agentops/agentops/guard/inspect"
	"github.com/agentops/agentops/internal/text"
)

// guardFolder is guard's folder as it was read. Nothing changes it afterwards, so requests can share it.
type guardFolder struct {
	*inspect.Folder // nil without a folder that can be read
	notices         []item
}

func readGuard(workspace fs.FS) *guardFolder {
	folder, err := inspect.Open(workspace)
	g := &guardFolder{Folder: folder}
	if err != nil {
		g.notices = []item{{Tone: critical, Label: "Guard's folder could not be read", Detail: err.Error()}}
	}
	if folder == nil {
		return g
	}
	if folder.Damage != nil {
		detail := describeGuardProblem(*folder.Damage) + " Nothing from that line on is shown."
		g.notices = append(g.notices, item{Tone: critical, Label: "The receipt log is corrupt", Detail: detail})
	}
	for _, fault := range folder.Faults {
		detail := describeGuardProblem(fault)
		g.notices = append(g.notices, item{Tone: critical, Label: "A guard file is invalid", Detail: detail})
	}
	return g
}

func describeGuardProblem(problem inspect.Problem) string {
	return fmt.Sprintf("%s:%d: %s.", problem.At.File, max(problem.At.Line, 1), problem.Text)
}

// alarm is something that Doctor would block on, and the rule that reports it.
type alarm struct{ what, rule string }

func (g *guardFolder) alarms() (alarms []alarm) {
	if g.Folder == nil {
		return nil
	}
	if g.Damage != nil {
		alarms = append(alarms, alarm{"Guard's receipt log is corrupt", "guard.receipts_tampered"})
	}
	if slices.ContainsFunc(g.Stops, func(stop inspect.Stop) bool { return stop.Escalation }) {
		alarms = append(alarms, alarm{"A guarded write has been escalated", "guard.escalation_open"})
	}
	return alarms
}

func toneOfLevel(level inspect.Level) tone {
	switch level {
	case inspect.Progress:
		return info
	case inspect.Good:
		return good
	case inspect.Attention:
		return warning
	case inspect.Bad:
		return critical
	}
	return unknown
}

func candidateHref(id string) string {
	if id == "" {
		return "/guard"
	}
	return "/guard/" + url.PathEscape(id)
}

type candidateRow struct {
	inspect.Summary
	Href  string
	Badge item
}

func candidateRowOf(c inspect.Summary) candidateRow {
	return candidateRow{c, candidateHref(c.ID), item{Tone: toneOfLevel(c.Level), Label: capital(c.State)}}
}

// waitingRow is something that waits, with the command that moves it on.
type waitingRow struct {
	inspect.Waiting
	Tone tone
	Href string
}

func waitingRowOf(waiting inspect.Waiting) waitingRow {
	row := waitingRow{Waiting: waiting, Tone: warning, Href: candidateHref(waiting.CandidateID)}
	if waiting.Urgent {
		row.Tone = critical
	}
	return row
}

// panel is guard on the first page: what waits or, if nothing does, the newest candidates.
func (g *guardFolder) panel(now time.Time) panel {
	const most = 3
	p := panel{Title: "Guard", Items: atMost(most, g.notices)}
	if g.Folder == nil {
		return p
	}
	p.Note = text.Count(g.CandidateCount(), "candidate") + ", " + text.Count(g.Head.Seq, "receipt") + "."
	waiting, waitingErr := g.Waiting(now)
	newest, newestErr := g.Candidates(0, most, now)
	if err := cmp.Or(waitingErr, newestErr); err != nil {
		p.Items = append(p.Items, item{Tone: critical, Label: "A receipt is corrupt", Detail: err.Error()})
		return p
	}
	var items []item
	for _, w := range waiting {
		row := waitingRowOf(w)
		items = append(items, item{Tone: row.Tone, Label: "Waiting for " + w.For, Detail: w.What, Href: row.Href})
	}
	if len(items) == 0 {
		for _, c := range newest {
			row := candidateRowOf(c)
			detail := row.Badge.Label + ": " + c.Target
			items = append(items, item{Tone: row.Badge.Tone, Label: c.ID, Detail: detail, Href: row.Href})
		}
	}
	p.Items = append(p.Items, atMost(most, items)...)
	return p
}

type guardView struct {
	Notices    []item
	Commands   []item // without a folder
	Waiting    []waitingRow
	Facts      []figure // none without a folder
	Pager      pager
	Candidates []candidateRow
	Newest     []step
}

func (g *guardFolder) page(number int, now time.Time) (guardView, error) {
	const newestShown = 10
	view := guardView{Notices: g.notices}
	if g.Folder == nil {
		view.Commands = []item{
			{Label: "agentops guard init", Detail: "Create its folder and a first policy."},
			{Label: "agentops guard init --demo", Detail: "Or watch it undo a write that did not land."},
		}
		return view, nil
	}
	view.Facts = []figure{
		{Label: "Targets", Value: cmp.Or(text.List(g.Targets), "None")},
		{Label: "Candidates", Value: g.CandidateCount()},
		{Label: "Receipts", Value: g.Head.Seq},
		{Label: "Chain", Value: g.chain()},
	}
	view.Pager = paginate(g.CandidateCount(), number)
	waiting, waitingErr := g.Waiting(now)
	candidates, candidatesErr := g.Candidates(view.Pager.first, view.Pager.end, now)
	newest, newestErr := g.Newest(newestShown)
	for _, w := range waiting {
		view.Waiting = append(view.Waiting, waitingRowOf(w))
	}
	for _, c := range candidates {
		view.Candidates = append(view.Candidates, candidateRowOf(c))
	}
	for _, receipt := range newest {
		view.Newest = append(view.Newest, stepOf(receipt))
	}
	return view, cmp.Or(waitingErr, candidatesErr, newestErr)
}

func (g *guardFolder) chain() string {
	switch {
	case g.Damage != nil:
		return fmt.Sprint("Broken at line ", g.Damage.At.Line)
	case g.Signed:
		return "Intact and signed"
	}
	return "Intact, not signed"
}
