package reporters

import (
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// commentMarker is how a workflow finds its earlier comment, to update it in place.
const commentMarker = "<!-- agentops-doctor -->"

// GitHub takes 65,536 characters. Lists stop at commentBudget, which leaves room for one more item in which escaping
// has made every character ten, and for the closing lines.
const (
	commentBudget  = 32000
	commentExcerpt = 400
	commentItems   = 10
)

// comment writes the pull request's comment.
type comment struct{ md.Document }

func renderComment(in Input) ([]byte, error) {
	var c comment
	c.Line(commentMarker)
	if in.Recursive {
		c.workspaces(in.Workspaces)
	} else {
		c.Line("## AgentOps Doctor: %s", verdictLabel(in.Workspaces[0].Result))
		c.workspace(in.Workspaces[0])
	}
	if slices.ContainsFunc(in.Workspaces, mayNeedAcceptance) {
		c.Line("A pull request is judged by its base's settings, waivers, thresholds and baselines. " +
			"**If the change is intended,** commit the new ones (`agentops baseline accept` writes a baseline), " +
			"and ask a maintainer to accept them: add the label `accept-gate-changes` on GitHub, or queue the run with " +
			"`AGENTOPS_ACCEPT_GATE_CHANGES=true` on Azure Pipelines. Either passes `--accept-gate-changes`, until the next push.")
	}
	return c.Bytes(), nil
}

func mayNeedAcceptance(w analyzer.WorkspaceResult) bool {
	if w.Result == nil {
		return false
	}
	base := w.Result.Signals.Gate.Base
	return base != nil && !base.Accepted && slices.ContainsFunc(w.Result.Findings, w.Result.Blocks)
}

func (c *comment) workspaces(workspaces []analyzer.WorkspaceResult) {
	c.Line("## AgentOps Doctor: %s", summary.Overall(workspaces))
	workspaces = summary.WorstFirst(workspaces)
	for i, w := range workspaces {
		if c.Len() > commentBudget {
			c.Line("%s did not fit here.", text.Count(len(workspaces)-i, "more workspace"))
			return
		}
		switch name := md.Code(short(w.Path)); {
		case w.Err != nil:
			c.Line("### %s: Incomplete", name)
			c.Line("%s", short(w.Err.Error()))
		case w.Verdict() != analyzer.Pass:
			c.Line("### %s: %s", name, verdictLabel(w.Result))
			c.workspace(w)
		default:
			if i == 0 || workspaces[i-1].Verdict() != analyzer.Pass {
				c.Line("### Passed")
			}
			c.Item("- %s: %s. %s", name, verdictLabel(w.Result), summary.Reason(w.Result))
		}
	}
}

func (c *comment) workspace(w analyzer.WorkspaceResult) {
	r := w.Result
	c.Line("%s", summary.Reason(r))
	list(c, faults(w), func(fault string) { c.Item("- %s", short(fault)) })
	c.findings("**Blocking**", analyzer.Where(r.Findings, r.Blocks), func(f analyzer.Finding) {
		c.Item("  - %s", short(f.Summary))
		c.Item("  - Next: %s", short(f.Recommendation))
	})
	isOld := func(f analyzer.Finding) bool { return f.Standing == analyzer.Existing }
	others := analyzer.Where(r.Findings, func(f analyzer.Finding) bool {
		return !r.Blocks(f) && !isOld(f) && !isReleaseGap(f)
	})
	c.findings("**Not blocking**", others, func(f analyzer.Finding) {
		if f.Origin == rules.FromRuns { // how the agent did, and changes to the gate, are what a reviewer came for
			c.Item("  - %s", short(f.Summary))
		}
	})
	c.findings("**Waived**", r.Waived, func(f analyzer.Finding) {
		c.Item("  - Until %s: %s", summary.Day(f.Waiver.Expires), short(f.Waiver.Reason))
	})
	var rest []string
	count := func(n int, noun, what string) {
		if n > 0 {
			rest = append(rest, text.Count(n, noun)+what)
		}
	}
	count(len(analyzer.Where(r.Findings, isOld)), "existing finding", "")
	count(len(analyzer.Where(r.Findings, isReleaseGap)), "gap", " in the release evidence")
	count(len(r.Excluded), "excluded finding", "")
	count(summary.RuleCount(summary.NotChecked(r)), "rule", " not checked")
	if len(rest) > 0 {
		c.Line("Also in the report: %s.", text.List(rest))
	}
}

func (c *comment) findings(heading md.Inline, findings []analyzer.Finding, detail func(analyzer.Finding)) {
	if len(findings) > 0 {
		c.Line("%s", heading)
	}
	list(c, analyzer.ByID(findings), func(group []analyzer.Finding) {
		f := group[0]
		f.At.File = short(f.At.File)
		title := summary.Located(short(withStanding(f.Title, f)), f.At)
		c.Item("- %s %s: %s%s", severityIcon(f.Severity), md.Code(short(f.ID)), title, andMore(len(group)-1))
		detail(f)
	})
}

// list writes items for as long as there is room.
func list[T any](c *comment, items []T, write func(T)) {
	for i, item := range items {
		if i == commentItems || c.Len() > commentBudget {
			c.Item("- and %d more in the report", len(items)-i)
			return
		}
		write(item)
	}
}

func short(s string) string { return text.Excerpt(s, commentExcerpt) }
