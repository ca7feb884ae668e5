package reporters

import (
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/internal/text"
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// commentMarker is how a workflow finds its earlier comment, to update it in place.
const commentMarker = "<!-- agentops-doctor -->"

// GitHub takes 65,536 characters. Lists stop at commentBudget, which leaves room for one more item in which escaping
// has made every character nine, and for the closing lines. Diagnoses get shorter well before that, so that the
// findings and suites after them have room.
const (
	fullUntil      = 12000
	briefUntil     = 22000
	leadsUntil     = 28000
	commentBudget  = 40000
	commentExcerpt = 400
	commentItems   = 10
)

// comment writes the pull request's comment.
type comment struct {
	md.Document
	heading md.Inline // the marks before a suite's name
}

func renderComment(in Input) ([]byte, error) {
	c := comment{heading: "###"}
	c.Line(commentMarker)
	if in.Recursive {
		c.heading += "#"
		c.workspaces(in.Workspaces)
	} else {
		c.Line("## AgentOps Doctor: %s", verdictLabel(in.Workspaces[0].Result))
		c.workspace(in.Workspaces[0])
	}
	if slices.ContainsFunc(in.Workspaces, mayNeedAcceptance) {
		c.Line("A pull request is judged by its base's settings, waivers, thresholds and baselines. " +
			"**If the change is intended,** and holds the new ones, " +
			"ask a maintainer to accept them: add the label `accept-gate-changes` on GitHub, " +
			"or queue the run with `AGENTOPS_ACCEPT_GATE_CHANGES=true` on Azure Pipelines. " +
			"Either passes `--accept-gate-changes`, until the next push.")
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
			c.Line("### %s: %s", name, verdictLabel(w.Result))
			c.passed(w)
		}
	}
}

// passed folds a workspace away, and has only its reason once the comment is long.
func (c *comment) passed(w analyzer.WorkspaceResult) {
	c.Line("%s", short(summary.Reason(w.Result)))
	if c.Len() < briefUntil && len(w.Result.Signals.Evals.Suites) > 0 {
		c.Fold("Scores and findings", func() { c.outcome(w.Result) })
	}
}

func (c *comment) workspace(w analyzer.WorkspaceResult) {
	c.Line("%s", short(summary.Reason(w.Result)))
	list(c, faults(w), commentItems, c.item)
	c.outcome(w.Result)
}

// outcome starts with what blocks, whether that is a regression or another finding.
func (c *comment) outcome(r *analyzer.Result) {
	isBlocked := func(d *diagnosis.Diagnosis) bool { return d.Status == diagnosis.Blocked }
	advised := c.diagnoses(diagnosesWhere(r, isBlocked))
	isTold := func(f analyzer.Finding) bool { return advised && isExplained(f) && isAdvised(r, f) }
	blocking := analyzer.Where(r.Findings, r.Blocks)
	if len(blocking) > 0 {
		c.Line("**Blocking**")
	}
	c.ids(analyzer.Where(blocking, isTold))
	c.findings("", slices.DeleteFunc(blocking, isTold), func(f analyzer.Finding) {
		if !isExplained(f) {
			c.Item("  - %s", short(f.Summary))
		}
		if !advised || !isAdvised(r, f) {
			c.Item("  - Next: %s", short(f.Recommendation))
		}
	})
	c.diagnoses(diagnosesWhere(r, func(d *diagnosis.Diagnosis) bool { return !isBlocked(d) }))

	others := analyzer.Where(r.Findings, func(f analyzer.Finding) bool {
		return !r.Blocks(f) && !isExisting(f) && !isReleaseGap(f)
	})
	c.findings("**Not blocking**", others, func(f analyzer.Finding) {
		// How the agent did, and changes to the gate, are what a reviewer came for.
		if f.Origin == rules.FromRuns && !isExplained(f) {
			c.Item("  - %s", short(f.Summary))
		}
	})
	c.findings("**Waived**", r.Waived, func(f analyzer.Finding) {
		c.Item("  - Until %s: %s", summary.Day(f.Waiver.Expires), short(f.Waiver.Reason))
	})
	c.suites(summary.SuitesOf(r))
	c.leftToReport(r)
}

func isExisting(f analyzer.Finding) bool { return f.Standing == analyzer.Existing }

// diagnoses writes each as fully as there is room for, and reports whether all got as far as their next step.
func (c *comment) diagnoses(all []*diagnosis.Diagnosis) (whole bool) {
	whole = true
	for i, d := range all {
		if c.Len() > leadsUntil {
			c.Line("The report has the scores of %s.", text.Count(len(all)-i, "more suite"))
			return false
		}
		c.Line("%s %s", c.heading, short(d.Label))
		fits := c.Within(fullUntil, func() { writeDiagnosis(&c.Document, d, inComment) }) ||
			c.Within(briefUntil, func() { writeDiagnosis(&c.Document, d, inBrief) })
		if !fits {
			writeLead(&c.Document, d)
			whole = false
		}
	}
	return whole
}

func (c *comment) suites(suites summary.Suites) {
	if len(suites.NotJudged) > 0 {
		c.Line("**Not judged**")
	}
	list(c, suites.NotJudged, len(suites.NotJudged), c.item)
	if len(suites.Judged) == 0 {
		return
	}
	named := c.Within(commentBudget, func() { c.Line("**Judged:** %s", md.Codes(suites.Judged)) })
	if !named {
		c.Line("**Judged:** %s, named in the report", text.Count(len(suites.Judged), "suite"))
	}
	list(c, suites.Remarks, commentItems, c.item)
}

func (c *comment) leftToReport(r *analyzer.Result) {
	var rest []string
	count := func(n int, noun, what string) {
		if n > 0 {
			rest = append(rest, text.Count(n, noun)+what)
		}
	}
	count(len(analyzer.Where(r.Findings, isExisting)), "existing finding", "")
	count(len(analyzer.Where(r.Findings, isReleaseGap)), "gap", " in the release evidence")
	count(len(r.Excluded), "excluded finding", "")
	count(summary.RuleCount(summary.NotChecked(r)), "rule", " not checked")
	if len(rest) > 0 {
		c.Line("Also in the report: %s.", text.List(rest))
	}
}

// ids gives one line to the findings that a diagnosis has explained, however many metrics moved together.
func (c *comment) ids(findings []analyzer.Finding) {
	var ids []string
	for _, group := range analyzer.ByID(findings) {
		ids = append(ids, text.Excerpt(group[0].ID, inBrief.excerpt))
	}
	if shown := min(len(ids), commentItems); shown > 0 {
		icon := severityIcon(findings[0].Severity)
		c.Item("- %s %s%s: explained above", icon, md.Codes(ids[:shown]), andMore(len(ids)-shown))
	}
}

func (c *comment) findings(heading md.Inline, findings []analyzer.Finding, detail func(analyzer.Finding)) {
	if len(findings) > 0 && heading != "" {
		c.Line("%s", heading)
	}
	list(c, analyzer.ByID(findings), commentItems, func(group []analyzer.Finding) {
		f := group[0]
		f.At.File = short(f.At.File)
		words := withStanding(f.Title, f)
		if f.Waiver != nil { // the heading says so
			words = f.Title
		}
		title := summary.Located(short(words), f.At)
		c.Item("- %s %s: %s%s", severityIcon(f.Severity), md.Code(short(f.ID)), title, andMore(len(group)-1))
		detail(f)
	})
}

func (c *comment) item(words string) { c.Item("- %s", short(words)) }

// list writes items for as long as there is room.
func list[T any](c *comment, items []T, most int, write func(T)) {
	for i, item := range items {
		if i == most || c.Len() > commentBudget {
			c.Item("- and %d more in the report", len(items)-i)
			return
		}
		write(item)
	}
}

func short(s string) string { return text.Excerpt(s, commentExcerpt) }
