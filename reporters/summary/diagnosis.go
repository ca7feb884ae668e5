package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// Lead is the first sentence of a diagnosis, such as "Blocked: pass_rate fell from 1 to 0.8 (sure after 1 attempt)."
func Lead(d *diagnosis.Diagnosis) string {
	lead := map[diagnosis.Status]string{
		diagnosis.Blocked: "Blocked: ", diagnosis.Unsettled: "Unsettled: ", diagnosis.SetAside: "Set aside: ",
	}[d.Status]
	if d.Status == diagnosis.AtFault && len(d.Findings) > 0 { // two runs side by side have none, and block nothing
		lead = "Not blocking: "
	}
	lead += d.Headline
	if d.Certainty != "" {
		lead += " (" + d.Certainty + ")"
	}
	return text.Sentence(lead)
}

// Tally counts the cases that broke and were fixed. It is empty if there is nothing to add to the Lead.
func Tally(d *diagnosis.Diagnosis) string {
	var facts []string
	if d.BrokenCount > 0 {
		facts = append(facts, text.Count(d.BrokenCount, "case")+" broke")
	}
	switch {
	case d.FixedCount == 1:
		facts = append(facts, "1 case was fixed")
	case d.FixedCount > 1:
		facts = append(facts, fmt.Sprintf("%d cases were fixed", d.FixedCount))
	}
	isOfSlice := slices.ContainsFunc(d.Slices, func(s diagnosis.Slice) bool { return s.InHeadline })
	if isOfSlice && d.Scores[0].Change != "" {
		overall := d.Scores[0] // the table starts with the metric of the headline
		facts = append(facts, fmt.Sprintf("overall %s %s", overall.Metric, rules.Move(*overall.Before, overall.After)))
	}
	switch {
	case d.Baseline == nil, !d.HasLoss() && len(facts) == 0:
		return ""
	case !d.HasLoss():
		return text.Sentence(text.List(facts))
	case len(facts) == 0:
		return "Compared with " + d.Baseline.Name + "."
	}
	return "Against " + d.Baseline.Name + ", " + text.List(facts) + "."
}

// OtherSlices names the slices that fell, apart from one that the headline has.
func OtherSlices(d *diagnosis.Diagnosis) string {
	var named []string
	for _, s := range d.Slices {
		if !s.InHeadline {
			named = append(named, fmt.Sprintf("%s (%s %s on %s)",
				s.Name, s.Metric, arrow(&s.Before, s.After), text.Count(s.Cases, "case")))
		}
	}
	switch {
	case len(named) == 0:
		return ""
	case len(named) < len(d.Slices):
		return "Also fell: " + text.List(named) + "."
	}
	return "Fell most: " + text.List(named) + "."
}

func arrow(before *float64, after float64) string {
	if before == nil {
		return text.Number(after)
	}
	return text.Number(*before) + " -> " + text.Number(after)
}

// OnsetOf says at which run the drop began. It is empty where that goes without saying.
func OnsetOf(d *diagnosis.Diagnosis) string {
	name := func(run diagnosis.RunRef) string { return cmp.Or(run.File, run.ID) + " (" + Clock(run.Time) + ")" }
	switch onset := d.Onset; {
	case onset == nil, onset.BadRuns == 1 && (onset.LastGood == nil || d.Baseline.Kind != evals.RollingBaseline):
		return ""
	case onset.LastGood == nil:
		return fmt.Sprintf("The last %d runs are all bad. The first of them is %s.",
			onset.BadRuns, name(onset.FirstBad))
	case onset.BadRuns == 1:
		return "This is the first bad run. The last good one was " + name(*onset.LastGood) + "."
	default:
		return fmt.Sprintf("The first bad run was %s, %s ago.",
			name(onset.FirstBad), text.Count(onset.BadRuns-1, "run"))
	}
}

// Differences lists what is not the same on the two sides, with the prompt last, so that its diff can follow.
func Differences(d *diagnosis.Diagnosis) (sentence string, prompt diagnosis.Difference) {
	var parts []string
	for _, difference := range d.Differences {
		if difference.Kind == diagnosis.Prompt {
			prompt = difference
		} else {
			parts = append(parts, difference.Summary)
		}
	}
	if prompt.Summary != "" {
		parts = append(parts, prompt.Summary)
	}
	if len(parts) == 0 {
		return "", prompt
	}
	return "What changed: " + strings.Join(parts, "; "), prompt
}

// DiffLines returns the first lines of a prompt's diff, each with its sign, and how many are left out. Of a long
// rewrite it has some of either sign.
func DiffLines(prompt diagnosis.Difference, most int) (lines []string, more int) {
	counts := map[string]int{}
	for _, line := range prompt.Diff {
		counts[line.Sign]++
	}
	room := map[string]int{"-": min(counts["-"], max(most/2, most-counts["+"]))}
	room["+"] = most - room["-"]
	for _, line := range prompt.Diff {
		if room[line.Sign] > 0 {
			room[line.Sign]--
			lines = append(lines, line.Sign+" "+line.Text)
		}
	}
	return lines, len(prompt.Diff) - len(lines) + prompt.MoreLines
}

// CaseTitle is a case's id, which is empty if it has none of its own, and its input in quotes.
func CaseTitle(c *diagnosis.Case, limit int) (id, input string) {
	switch {
	case c.Input == "":
		return c.Name, ""
	case c.ID == "" || c.ID == c.Input:
		return "", quoted(text.Excerpt(c.Input, limit))
	}
	return c.ID, quoted(text.Excerpt(c.Input, limit))
}

// CaseScores says how a case's scores moved, and whether it must pass.
func CaseScores(c *diagnosis.Case) string {
	const most = 2
	const overall = "score" // promptfoo's, which is 0 when all of a case fails
	var parts []string
	for _, score := range c.Scores {
		isPass := score.Metric == evals.PassRate || score.Metric == evals.Answered || score.Metric == overall
		goesWithoutSaying := isPass && score.After == 0
		if len(parts) < most && !goesWithoutSaying {
			parts = append(parts, score.Metric+" "+arrow(score.Before, score.After))
		}
	}
	if c.MustPass {
		parts = append(parts, "must pass")
	}
	return strings.Join(parts, ", ")
}

// CaseLine is one fact about a case.
type CaseLine struct {
	Label string // was, now, expected, tools, why or error
	Text  string
}

// CaseLines tells what became of a case, with each text cut to a limit.
func CaseLines(c *diagnosis.Case, limit int) (lines []CaseLine) {
	add := func(label, words string) {
		if words != "" {
			lines = append(lines, CaseLine{label, words})
		}
	}
	before := cmp.Or(c.Before, &diagnosis.Answer{})
	was, now := answers(before.Text, c.After.Text, limit)
	add("was", was)
	add("now", now)
	if (was == "" || c.Why == "") && c.Expected != c.After.Text {
		add("expected", quoted(text.Excerpt(c.Expected, limit)))
	}
	switch {
	case c.ToolChange != "":
		add("tools", text.Excerpt(c.ToolChange, limit))
	case before.ToolCalls == nil && len(c.After.ToolCalls) > 0:
		add("tools", text.Excerpt(Calls(c.After), limit))
	}
	if c.After.Error != "" {
		add("error", text.Excerpt(c.After.Error, limit))
	} else {
		add("why", text.Excerpt(c.Why, limit))
	}
	return lines
}

// answers quotes two answers from where they differ.
func answers(before, after string, limit int) (was, now string) {
	kept, wasCut := strings.CutSuffix(before, "…")
	switch {
	case before == "":
		now = text.Excerpt(after, limit)
	case wasCut && kept != "" && strings.HasPrefix(after, kept):
		return quoted(text.Excerpt(before, limit)), "the same, as far as the old answer was kept"
	case before == after:
		return quoted(text.Excerpt(before, limit)), "the same answer"
	default:
		was, now = text.ExcerptPair(before, after, limit)
	}
	if now == "" && was != "" {
		return quoted(was), "no answer"
	}
	return quoted(was), quoted(now)
}

func quoted(s string) string {
	if s == "" {
		return ""
	}
	return `"` + s + `"`
}

// Calls names the tools of an answer in order. It is empty if they were not recorded.
func Calls(answer diagnosis.Answer) string {
	if answer.ToolCalls != nil && len(answer.ToolCalls) == 0 {
		return "no tool calls"
	}
	names := make([]string, len(answer.ToolCalls))
	for i, call := range answer.ToolCalls {
		names[i] = call.Name
	}
	return strings.Join(names, " -> ")
}

// CaseList is the names of some cases under a label.
type CaseList struct {
	Label string
	Names []string
	More  int // those that are counted and not named
}

// OtherCases lists by name what follows the first few cases, which are shown in full.
func OtherCases(d *diagnosis.Diagnosis, shown, most int) (lists []CaseList) {
	add := func(label string, cases []*diagnosis.Case, count int) {
		list := CaseList{Label: label, More: count - min(len(cases), most)}
		for _, c := range cases[:min(len(cases), most)] {
			list.Names = append(list.Names, c.Name)
		}
		if len(list.Names) > 0 {
			lists = append(lists, list)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(d.Cases[min(shown, len(d.Cases)):]), func(c *diagnosis.Case) bool {
		return !c.Broke
	})
	label, brokenShown := "Broke", len(d.Broken())-len(rest)
	if brokenShown > 0 {
		label = "Also broke"
	}
	add(label, rest, d.BrokenCount-brokenShown)
	add("Fixed", d.Fixed, d.FixedCount)
	return lists
}

// ScoreTable is the heading and first rows of the table of scores, and how many rows are left out.
func ScoreTable(d *diagnosis.Diagnosis, most int) (table [][]string, more int) {
	shown := d.Scores[:min(len(d.Scores), most)]
	if d.Baseline == nil {
		table = [][]string{{"Metric", "Now"}}
		for _, s := range shown {
			table = append(table, []string{s.Metric, text.Number(s.After)})
		}
		return table, len(d.Scores) - len(shown)
	}
	table = [][]string{{"Metric", "Before", "Now", "Change", ""}}
	for _, s := range shown {
		before, reading := "none", string(s.Reading)
		if s.Before != nil {
			before = text.Number(*s.Before)
		}
		switch {
		case s.Reading == evals.Same:
			reading = ""
		case s.Baseline == evals.RollingBaseline && d.Baseline.Kind != s.Baseline:
			reading += ", against earlier runs"
		case s.Baseline == evals.CommittedBaseline && d.Baseline.Kind != s.Baseline:
			reading += ", against the committed baseline"
		}
		table = append(table, []string{s.Metric, before, text.Number(s.After), s.Change, reading})
	}
	return table, len(d.Scores) - len(shown)
}
