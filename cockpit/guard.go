package cockpit

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"slices"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/text"
)

// guardFolder is guard's folder as it was read. Nothing changes it afterwards, so requests can share it.
type guardFolder struct {
	*guard.Inspection // nil without a folder that can be read
	stops             []guard.Stop
	notices           []item
}

func readGuard(workspace fs.FS) *guardFolder {
	in, err := guard.Inspect(workspace, nil)
	g := &guardFolder{Inspection: in}
	if err == nil && in != nil {
		g.stops, err = in.Stops()
	}
	if err != nil {
		return &guardFolder{notices: []item{{Tone: critical, Label: "Guard's folder could not be read", Detail: err.Error()}}}
	}
	if in == nil {
		return g
	}
	if in.Damage != nil {
		g.notices = append(g.notices, item{Tone: critical, Label: "The receipt log is corrupt", Detail: text.Sentence(in.Damage.Error()) + " Nothing from that line on is shown."})
	}
	for _, fault := range in.Faults {
		g.notices = append(g.notices, item{Tone: critical, Label: "A guard file is invalid", Detail: fault.Error()})
	}
	for _, stop := range g.stops {
		g.notices = append(g.notices, item{Tone: warning, Label: "Writes are stopped", Detail: stop.String()})
	}
	return g
}

// alarm is something that Doctor would block on, and the rule that reports it.
type alarm struct{ what, rule string }

func (g *guardFolder) alarms() []alarm {
	var alarms []alarm
	if g.Inspection != nil && g.Damage != nil {
		alarms = append(alarms, alarm{"Guard's receipt log is corrupt", "guard.receipts_tampered"})
	}
	if slices.ContainsFunc(g.stops, func(stop guard.Stop) bool { return stop.Escalation }) {
		alarms = append(alarms, alarm{"A guarded write has been escalated", "guard.escalation_open"})
	}
	return alarms
}

type candidateRow struct {
	*receipt.Candidate
	Href  string
	Badge item
}

func rowOf(c *receipt.Candidate) candidateRow {
	return candidateRow{c, "/guard/" + url.PathEscape(c.ID), resultBadge(c.State())}
}

func resultBadge(result verdict.Result) item {
	badge := item{Tone: unknown, Label: capital(string(result))}
	switch result {
	case verdict.Verified, verdict.AlreadyApplied, verdict.Publish, verdict.Planned:
		badge.Tone = good
	case verdict.Draft, verdict.Pending:
		badge.Tone = info
	case verdict.Compensated, verdict.NotApplied, verdict.Recompute:
		badge.Tone = warning
	case verdict.Block, verdict.Escalated:
		badge.Tone = critical
	}
	return badge
}

// panel is guard on the first page.
func (g *guardFolder) panel() panel {
	const most = 3
	p := panel{Title: "Guard", Items: atMost(most, g.notices)}
	if g.Inspection == nil {
		return p
	}
	p.Note = text.Count(len(g.Candidates), "candidate") + ", " + text.Count(g.Head().Seq, "receipt") + "."
	for _, c := range slices.Backward(g.Candidates[max(0, len(g.Candidates)-most):]) {
		row := rowOf(c)
		p.Items = append(p.Items, item{row.Badge.Tone, c.ID, row.Badge.Label + ": " + c.Target, row.Href})
	}
	return p
}

type guardView struct {
	Notices    []item
	Commands   []item   // without a folder
	Facts      []figure // none without a folder
	Pager      pager
	Candidates []candidateRow
	Newest     []step
}

func (g *guardFolder) page(number int) (guardView, error) {
	const newestShown = 10
	view := guardView{Notices: g.notices}
	if g.Inspection == nil {
		view.Commands = []item{
			{Label: "agentops guard init", Detail: "Create its folder and a first policy."},
			{Label: "agentops guard init --demo", Detail: "Or watch it undo a write that did not land."},
		}
		return view, nil
	}
	head, chain := g.Head(), "Intact, not signed"
	if g.Damage != nil {
		chain = fmt.Sprint("Broken at line ", g.Damage.Line)
	} else if g.Signed {
		chain = "Intact and signed"
	}
	var targets []string
	for _, p := range g.Policies {
		targets = append(targets, p.Target.Resource)
	}
	view.Facts = []figure{{"Targets", cmp.Or(text.List(targets), "None")}, {"Candidates", len(g.Candidates)}, {"Receipts", head.Seq}, {"Chain", chain}}
	view.Pager = paginate(len(g.Candidates), number)
	for i := view.Pager.first; i < view.Pager.end; i++ {
		view.Candidates = append(view.Candidates, rowOf(g.Candidates[len(g.Candidates)-1-i]))
	}
	for seq := head.Seq; seq > max(0, head.Seq-newestShown); seq-- {
		row, err := g.Row(seq)
		if err != nil {
			return view, err
		}
		view.Newest = append(view.Newest, stepOf(row))
	}
	return view, nil
}
