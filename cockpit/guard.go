package cockpit

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"time"

	"github.com/agentops/agentops/guard/inspect"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/html"
)

// guardFolder is guard's folder as it was read. Nothing changes it afterwards, so requests can share it.
type guardFolder struct {
	*inspect.Folder // nil without a folder that can be read
	notices         []html.Item
}

func readGuard(workspace fs.FS) *guardFolder {
	folder, err := inspect.Open(workspace)
	g := &guardFolder{Folder: folder}
	if err != nil {
		g.notices = []html.Item{{Tone: html.Critical, Label: "Guard's folder could not be read", Detail: err.Error()}}
	}
	if folder == nil {
		return g
	}
	if folder.Damage != nil {
		detail := describeGuardProblem(*folder.Damage) + " Nothing from that line on is shown."
		notice := html.Item{Tone: html.Critical, Label: "The receipt log is corrupt", Detail: detail}
		g.notices = append(g.notices, notice)
	}
	for _, fault := range folder.Faults {
		detail := describeGuardProblem(fault)
		g.notices = append(g.notices, html.Item{Tone: html.Critical, Label: "A guard file is invalid", Detail: detail})
	}
	return g
}

func describeGuardProblem(problem inspect.Problem) string {
	return fmt.Sprintf("%s:%d: %s.", problem.At.File, max(problem.At.Line, 1), problem.Text)
}

//go:embed web/guard.html
var guardTemplate embed.FS

var guardPages = html.Extend(guardTemplate)

func toneOfLevel(level inspect.Level) html.Tone {
	switch level {
	case inspect.Progress:
		return html.Info
	case inspect.Good:
		return html.Good
	case inspect.Attention:
		return html.Warning
	case inspect.Bad:
		return html.Critical
	}
	return html.Unknown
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
	Badge html.Item
}

func candidateRowOf(c inspect.Summary) candidateRow {
	return candidateRow{c, candidateHref(c.ID), html.Item{Tone: toneOfLevel(c.Level), Label: html.Capital(c.State)}}
}

// waitingRow is something that waits, with the command that moves it on.
type waitingRow struct {
	inspect.Waiting
	Tone html.Tone
	Href string
}

func waitingRowOf(waiting inspect.Waiting) waitingRow {
	row := waitingRow{Waiting: waiting, Tone: html.Warning, Href: candidateHref(waiting.CandidateID)}
	if waiting.Urgent {
		row.Tone = html.Critical
	}
	return row
}

// panel is guard on the first page: what waits or, if nothing does, the newest candidates.
func (g *guardFolder) panel(now time.Time) html.Panel {
	const most = 3
	p := html.Panel{Title: "Guard", Items: html.AtMost(most, g.notices)}
	if g.Folder == nil {
		return p
	}
	p.Note = text.Count(g.CandidateCount(), "candidate") + ", " + text.Count(g.Head.Seq, "receipt") + "."
	waiting, waitingErr := g.Waiting(now)
	newest, newestErr := g.Candidates(0, most, now)
	if err := cmp.Or(waitingErr, newestErr); err != nil {
		p.Items = append(p.Items, html.Item{Tone: html.Critical, Label: "A receipt is corrupt", Detail: err.Error()})
		return p
	}
	var items []html.Item
	for _, w := range waiting {
		row := waitingRowOf(w)
		items = append(items, html.Item{Tone: row.Tone, Label: "Waiting for " + w.For, Detail: w.What, Href: row.Href})
	}
	if len(items) == 0 {
		for _, c := range newest {
			row := candidateRowOf(c)
			detail := row.Badge.Label + ": " + c.Target
			items = append(items, html.Item{Tone: row.Badge.Tone, Label: c.ID, Detail: detail, Href: row.Href})
		}
	}
	p.Items = append(p.Items, html.AtMost(most, items)...)
	return p
}

type guardView struct {
	Notices    []html.Item
	Commands   []html.Item // without a folder
	Waiting    []waitingRow
	Facts      []html.Figure // none without a folder
	Pager      html.Pager
	Candidates []candidateRow
	Newest     []step
}

func (g *guardFolder) page(number int, now time.Time) (guardView, error) {
	const newestShown = 10
	view := guardView{Notices: g.notices}
	if g.Folder == nil {
		view.Commands = []html.Item{
			{Label: "agentops guard init", Detail: "Create its folder and a first policy."},
			{Label: "agentops guard init --demo", Detail: "Or watch it undo a write that did not land."},
		}
		return view, nil
	}
	view.Facts = []html.Figure{
		{Label: "Targets", Value: cmp.Or(text.List(g.Targets), "None")},
		{Label: "Candidates", Value: g.CandidateCount()},
		{Label: "Receipts", Value: g.Head.Seq},
		{Label: "Chain", Value: g.chain()},
	}
	view.Pager = html.Paginate(g.CandidateCount(), number)
	waiting, waitingErr := g.Waiting(now)
	candidates, candidatesErr := g.Candidates(view.Pager.First, view.Pager.End, now)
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
