package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// How much of a case is kept, in characters and in items.
const (
	longestText   = 2000
	longestRemark = 600 // a reason, or the arguments of a call
	longestName   = 120
	nameFromInput = 60
	mostReasons   = 8
	mostCalls     = 20

	longestInBrief = 200 // any text of a case in MoreBroken
)

// bounded redacts before it cuts, since half of a secret is no longer recognised.
func bounded(s string, limit int) string {
	return text.Cut(redact.Start(strings.TrimSpace(s), limit), limit)
}

func answerOf(run *evals.Run, position int, detail evals.Detail) Answer {
	answer := Answer{Text: bounded(detail.Answer, longestText), Error: bounded(detail.Error, longestText)}
	answer.Reasons = reasonsOf(run, detail)
	if run.Rows.Tools.At(position) != 0 {
		answer.ToolCalls = []ToolCall{}
	}
	for i, call := range detail.ToolCalls {
		name := bounded(call.Name, longestName)
		answer.toolNames = append(answer.toolNames, name)
		if i < mostCalls {
			answer.ToolCalls = append(answer.ToolCalls, ToolCall{name, bounded(call.Arguments, longestRemark)})
		}
	}
	return answer
}

// reasonsOf puts those of failed checks first.
func reasonsOf(run *evals.Run, detail evals.Detail) (reasons []Reason) {
	for _, failed := range []bool{true, false} {
		for _, reason := range detail.Reasons {
			isEcho := reason.Text == detail.Answer // as the explanation of a plain match is
			if reason.Failed == failed && reason.Text != "" && !isEcho && len(reasons) < mostReasons {
				metric, words := bounded(reason.Metric, longestName), bounded(reason.Text, longestRemark)
				isOfScore := run.Rows.Scores[evals.MetricName(reason.Metric)] != nil
				reasons = append(reasons, Reason{metric, words, failed, isOfScore})
			}
		}
	}
	return reasons
}

// finish draws the conclusions that need a case's text.
func (c *Case) finish() {
	c.Name = cmp.Or(c.ID, text.Excerpt(c.Input, nameFromInput), fmt.Sprintf("case %d", c.Position+1))
	c.MustPass = slices.Contains(c.Findings, rules.MustPassID)
	c.Why = cmp.Or(c.After.Error, c.Why, c.mainReason())
	if c.oldAnswer != nil && c.oldAnswer.isKept() {
		c.Before = c.oldAnswer
	}
	if c.Before != nil && c.Before.ToolCalls != nil && c.After.ToolCalls != nil && c.After.Error == "" {
		c.ToolChange = toolChange(*c.Before, c.After)
	}
}

// mainReason is that of a metric that fell, else of the checks that failed. The praise of another metric is no reason.
func (c *Case) mainReason() string {
	reasons := c.After.Reasons
	for _, score := range c.Scores {
		isOwn := func(r Reason) bool { return evals.MetricName(r.Metric) == score.Metric }
		if i := slices.IndexFunc(reasons, isOwn); i >= 0 {
			return reasons[i].Text
		}
	}
	isOfQuality := func(s CaseScore) bool { return !evals.IsUsage(s.Metric) }
	if len(c.Scores) > 0 && !slices.ContainsFunc(c.Scores, isOfQuality) && !c.MustPass {
		return "" // no evaluator says why an answer cost more
	}
	chosen := slices.DeleteFunc(slices.Clone(reasons), func(r Reason) bool { return !r.Failed })
	if len(chosen) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(reasons), func(r Reason) bool { return r.isOfScore })
	}
	var texts []string
	for _, reason := range chosen {
		texts = append(texts, reason.Text)
	}
	return text.Cut(strings.Join(distinct(texts), " / "), longestText)
}

// toolChange is empty if the agent made the same calls.
func toolChange(before, after Answer) string {
	then, now := countNames(before.toolNames), countNames(after.toolNames)
	var dropped, added, changes []string
	for _, name := range distinct(slices.Concat(before.toolNames, after.toolNames)) {
		switch {
		case now[name] == 0:
			dropped = append(dropped, name)
		case then[name] == 0:
			added = append(added, name)
		case then[name] != now[name]:
			times := text.Count(now[name], "time")
			changes = append(changes, fmt.Sprintf("calls %s %s, not %d", name, times, then[name]))
		}
	}
	switch {
	case len(added) > 0 && len(dropped) > 0:
		changes = slices.Insert(changes, 0, "calls "+text.List(added)+" instead of "+text.List(dropped))
	case len(added) > 0:
		changes = slices.Insert(changes, 0, "now calls "+text.List(added))
	case len(dropped) > 0:
		changes = slices.Insert(changes, 0, "no longer calls "+text.List(dropped))
	case len(changes) == 0 && !slices.Equal(before.toolNames, after.toolNames):
		changes = []string{"calls them in another order: " + strings.Join(after.toolNames, " -> ")}
	}
	if len(changes) > 0 {
		return text.Cut(strings.Join(changes, "; "), longestRemark)
	}
	return argumentChange(before.ToolCalls, after.ToolCalls)
}

// argumentChange is for calls of the same tools. A committed baseline keeps no arguments.
func argumentChange(before, after []ToolCall) string {
	const shown = 80
	for i, call := range after {
		if old := before[i].Arguments; old != "" && call.Arguments != "" && old != call.Arguments {
			old, now := text.ExcerptPair(old, call.Arguments, shown)
			return fmt.Sprintf("calls %s with %s, not %s", call.Name, now, old)
		}
	}
	return ""
}

func countNames(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return counts
}

// distinct keeps the order in which names first appear.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeats := seen[name]
		seen[name] = true
		return repeats
	})
}
