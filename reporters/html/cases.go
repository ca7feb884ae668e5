package html

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentops/agentops/analyzer/caselist"
	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
)

const (
	casesAnchor = "cases"
	// How much of a case a list shows, in characters and in items.
	listedText    = 280
	listedReasons = 4
	listedScores  = 3
	listedTags    = 4
)

// CasePage is one page of a list of cases, as the caller has read it.
type CasePage struct {
	caselist.Selection
	Summaries []caselist.Summary
	Pager     Pager // its Address has the filters

	// The pages of the two runs. The first has what its cases' pages need in its query.
	Run, Earlier Address
}

type casesView struct {
	Address     Address
	Kept        []Figure // the parameters that the form does not set
	States      []choice
	Tags        []string
	Rows        []caseRow
	Pager       Pager
	From, Total int
	Clear       string // the address with no filter; empty if there is none
	HasCases    bool
}

// caseRow is a case in a few lines.
type caseRow struct {
	Name, Href, Input string
	Badges            []Item
	Scores, Tags      []string

	Was, Now        []piece
	SameAnswer      bool
	Expected, Tools string
	Error           string
	Reasons         []diagnosis.Reason
}

func newCasesView(list *caselist.List, page CasePage) casesView {
	address := page.Pager.Address
	view := casesView{
		Address: address, Tags: list.TagNames(), Pager: page.Pager, From: page.Pager.First + 1, Total: page.Len(),
		HasCases: list.Len() > 0, States: stateChoices(page.Selection, address),
	}
	for _, name := range []string{"before", "after", "show", "metric"} {
		if value := address.Get(name); value != "" {
			view.Kept = append(view.Kept, Figure{name, value})
		}
	}
	if tag := address.Get("tag"); tag != "" && !slices.Contains(view.Tags, tag) {
		view.Tags = append(view.Tags, tag)
	}
	if address.Get("show")+address.Get("tag")+address.Get("q") != "" {
		view.Clear = address.With("show", "").With("tag", "").With("q", "").String()
	}
	const atFault = caselist.Broken | caselist.Failed | caselist.Errored | caselist.Fell
	for _, c := range page.Summaries {
		row, run := newCaseRow(c.Text, c.Is(atFault)), page.Run
		if c.Is(caselist.Missing) {
			run = page.Earlier
		}
		row.Badges, row.Href = stateBadges(c.Case), caseAddress(run, c.Number()).String()
		view.Rows = append(view.Rows, row)
	}
	return view
}

func caseAddress(run Address, number int) Address {
	return Address{Path: run.Path + "/cases/" + strconv.Itoa(number), Query: run.Query}
}

// stateChoices always offers the main states, so that a count of none can be read too.
func stateChoices(selection caselist.Selection, address Address) []choice {
	const always = caselist.Broken | caselist.Fixed | caselist.Failed | caselist.Errored | caselist.Flaky
	chosen := caselist.StateNamed(address.Get("show"))
	all := []choice{{Item{Label: "All", Href: address.With("show", "").String()}, chosen == 0, selection.Total}}
	for _, state := range caselist.States() {
		if count := selection.Counts[state]; count > 0 || state&(always|chosen) != 0 {
			link := stateBadge(state)
			link.Href = address.With("show", state.String()).String()
			all = append(all, choice{link, state == chosen, count})
		}
	}
	return all
}

func stateBadge(state caselist.State) Item {
	tone := map[caselist.State]Tone{
		caselist.Broken: Critical, caselist.Errored: Critical, caselist.Failed: Critical, caselist.Fell: Warning,
		caselist.Flaky: Warning, caselist.Fixed: Good, caselist.Rose: Good, caselist.Passed: Good, caselist.Added: Info,
	}[state]
	return Item{Tone: cmp.Or(tone, Unknown), Label: Capital(state.String())}
}

// stateBadges leaves out what another badge implies.
func stateBadges(c caselist.Case) (badges []Item) {
	impliedBy := map[caselist.State]caselist.State{
		caselist.Fell: caselist.Broken | caselist.Errored, caselist.Failed: caselist.Broken | caselist.Errored,
		caselist.Rose: caselist.Fixed, caselist.Passed: caselist.Fixed | caselist.Fell | caselist.Rose,
	}
	for _, state := range caselist.States() {
		if c.Is(state) && !c.Is(impliedBy[state]) {
			badges = append(badges, stateBadge(state))
		}
	}
	return badges
}

// newCaseRow gives reasons only for a case that is at fault. Those of the others are praise.
func newCaseRow(c *diagnosis.Case, atFault bool) caseRow {
	row := caseRow{Name: c.ID, Input: text.Excerpt(c.Input, listedText), Error: text.Excerpt(c.After.Error, listedText)}
	if c.ID == "" || c.ID == c.Input {
		row.Name, row.Input = cmp.Or(row.Input, c.Name), ""
	}
	row.Tags, row.Scores = c.Tags[:min(len(c.Tags), listedTags)], caseScores(c)
	before := cmp.Or(c.Before, &diagnosis.Answer{})
	was, now := text.ExcerptPair(before.Text, c.After.Text, listedText)
	if was != "" && was == now {
		was, row.SameAnswer = "", true
	}
	row.Was, row.Now = markDifference(was, now)
	calls := strings.ReplaceAll(summary.Calls(c.After), " -> ", " → ")
	if c.ToolChange != "" {
		row.Tools = text.Excerpt(c.ToolChange+" (now: "+calls+")", listedText)
	} else if len(c.After.ToolCalls) > 0 {
		row.Tools = text.Excerpt(calls, listedText)
	}
	if !atFault {
		return row
	}
	if was == "" {
		row.Expected = text.Excerpt(c.Expected, listedText)
	}
	row.Reasons = listReasons(c)
	return row
}

func caseScores(c *diagnosis.Case) (scores []string) {
	for _, s := range c.Scores {
		isInBadge := (s.Metric == evals.PassRate || s.Metric == evals.Answered) && (s.After == 0 || s.After == 1)
		switch {
		case isInBadge || len(scores) == listedScores:
		case s.Before != nil:
			scores = append(scores, s.Metric+" "+text.Number(*s.Before)+" → "+text.Number(s.After))
		default:
			scores = append(scores, s.Metric+" "+text.Number(s.After))
		}
	}
	return scores
}

// listReasons has the checks that failed or, if the file marks none, the reason that bears most on the scores.
func listReasons(c *diagnosis.Case) (reasons []diagnosis.Reason) {
	for _, reason := range c.After.Reasons {
		repeats := slices.ContainsFunc(reasons, func(other diagnosis.Reason) bool {
			return other.Text == text.Excerpt(reason.Text, listedText)
		})
		if reason.Failed && !repeats && len(reasons) < listedReasons {
			reason.Text = text.Excerpt(reason.Text, listedText)
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 && c.Why != "" && c.After.Error == "" {
		reasons = []diagnosis.Reason{{Text: text.Excerpt(c.Why, listedText)}}
	}
	return reasons
}
