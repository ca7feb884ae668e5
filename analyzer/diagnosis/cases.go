package diagnosis

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

const (
	mostCases = 200 // at fault, and as many that were fixed
	// Old answers take a read of another file. Where nothing is wrong, only the few that people see get one.
	mostComparedInPass = 5
)

// candidate is a case that may be shown, by one row on each side.
type candidate struct {
	firstRow, position int
	earlier            *evals.Run // nil if the baseline lacks the case
	earlierPosition    int
}

func candidateOf(c evals.CaseChange) candidate {
	return candidate{c.FirstRow, c.Position, c.Earlier, c.EarlierPosition}
}

// caseList gathers cases, each once however many metrics it moved on.
type caseList struct {
	cases []*Case
	rows  []candidate // of each case
	known map[int]*Case
}

// add returns nil if the list is full.
func (l *caseList) add(c candidate) *Case {
	if known := l.known[c.firstRow]; known != nil || len(l.cases) == mostCases {
		return known
	}
	added := &Case{Position: c.position}
	l.cases, l.rows, l.known[c.firstRow] = append(l.cases, added), append(l.rows, c), added
	return added
}

func (d *Draft) chooseCases() {
	atFault, fixed := caseList{known: map[int]*Case{}}, caseList{known: map[int]*Case{}}
	broke, mended := map[int]bool{}, map[int]bool{}
	for _, change := range d.changes {
		for _, firstRow := range change.AllBroken {
			broke[int(firstRow)] = true
		}
	}
	d.addCasesOfLosses(&atFault)
	for _, change := range d.changes {
		for _, c := range change.Broken {
			atFault.add(candidateOf(c))
		}
		// A case that broke on one metric is not fixed, whatever it gained on another.
		for _, firstRow := range change.AllFixed {
			if !broke[int(firstRow)] {
				mended[int(firstRow)] = true
			}
		}
		for _, c := range change.Fixed {
			if mended[c.FirstRow] {
				fixed.add(candidateOf(c)).addScore(change.Metric, c)
			}
		}
	}
	for firstRow, c := range atFault.known {
		c.Broke = broke[firstRow]
	}
	d.addScores(&atFault)
	d.listed = atFault.known
	out := d.diagnosis
	out.Cases, out.BrokenCount = atFault.cases, len(broke)
	out.Fixed, out.FixedCount = fixed.cases, len(mended)
	compared := mostCases
	if len(d.losses) == 0 {
		compared = mostComparedInPass
	}
	d.requestText(&atFault, compared)
	d.requestText(&fixed, 0)
}

// addCasesOfLosses takes a case of each loss in turn, so that the first few stand for them all.
func (d *Draft) addCasesOfLosses(list *caseList) {
	paired := d.pairRowsAtFault()
	queues := make([][]candidate, len(d.losses))
	for i, l := range d.losses {
		if l.change != nil {
			queues[i] = d.candidatesOf(*l.change)
		}
		for _, position := range l.rows {
			queues[i] = append(queues[i], paired[position])
		}
	}
	for turn := range mostCases {
		for i, queue := range queues {
			if turn >= len(queue) {
				continue
			}
			c, id := list.add(queue[turn]), d.losses[i].id
			if c != nil && id != "" && !slices.Contains(c.Findings, id) {
				c.Findings = append(c.Findings, id)
			}
		}
	}
}

// candidatesOf has the cases that broke or else those that fell most, and first those of the headline's slice.
func (d *Draft) candidatesOf(change evals.MetricChange) []candidate {
	cases := change.Broken
	if len(cases) == 0 {
		cases = fallenRows(change)
	}
	slice, _ := mainSlice(change)
	var inside, outside []candidate
	for _, c := range cases {
		if d.hasTag(c.Position, slice.Tag) {
			inside = append(inside, candidateOf(c))
		} else {
			outside = append(outside, candidateOf(c))
		}
	}
	return append(inside, outside...)
}

// fallenRows is needed since a comparison of two runs lists the rows that rose as well.
func fallenRows(change evals.MetricChange) []evals.CaseChange {
	return slices.DeleteFunc(slices.Clone(change.Rows), func(c evals.CaseChange) bool {
		return c.After > c.Before != change.LowerIsBetter
	})
}

func (d *Draft) hasTag(position int, tag evals.Tag) bool {
	_, found := slices.BinarySearch(d.run.Rows.Tags[tag], int32(position))
	return found
}

// pairRowsAtFault finds the cases of the rows that findings name, in the run and in its baseline.
func (d *Draft) pairRowsAtFault() map[int]candidate {
	paired := map[int]candidate{}
	for _, l := range d.losses {
		for _, position := range l.rows {
			paired[position] = candidate{}
		}
	}
	if len(paired) == 0 {
		return nil
	}
	for now, before := range evals.Pairs(d.run, cmp.Or(d.earlier, &evals.Run{})) {
		for _, position := range now {
			if _, wanted := paired[int(position)]; !wanted {
				continue
			}
			c := candidate{firstRow: int(now[0]), position: int(position)}
			if len(before) > 0 {
				c.earlier, c.earlierPosition = d.earlier, int(before[0])
			}
			paired[c.position] = c
		}
	}
	return paired
}

// addScores gives each case the scores that fell, those of the worst loss first.
func (d *Draft) addScores(list *caseList) {
	for _, l := range d.losses {
		if l.change != nil {
			for _, c := range slices.Concat(l.change.Broken, fallenRows(*l.change)) {
				list.known[c.FirstRow].addScore(l.metric, c)
			}
		}
	}
	for _, change := range d.changes {
		for _, c := range change.Broken {
			list.known[c.FirstRow].addScore(change.Metric, c)
		}
	}
	for _, l := range d.losses {
		column := d.run.Rows.Scores[l.metric]
		if len(l.rows) == 0 || column == nil {
			continue
		}
		for _, c := range list.cases {
			score := column.Values[c.Position]
			if slices.Contains(c.Findings, l.id) && !c.hasScore(l.metric) && !math.IsNaN(score) {
				c.Scores = append(c.Scores, CaseScore{Metric: l.metric, After: score})
			}
		}
	}
}

// addScore does nothing for a case that found no room in its list.
func (c *Case) addScore(metric string, change evals.CaseChange) {
	if c != nil && !c.hasScore(metric) {
		c.Scores = append(c.Scores, CaseScore{metric, &change.Before, change.After})
	}
}

func (c *Case) hasScore(metric string) bool {
	return slices.ContainsFunc(c.Scores, func(s CaseScore) bool { return s.Metric == metric })
}

// requestText asks for each case's row in the run, and for that in the baseline of the first few.
func (d *Draft) requestText(list *caseList, compared int) {
	if len(list.cases) == 0 {
		return
	}
	tags := d.run.Rows.SortedTags()
	for i, c := range list.cases {
		for _, tag := range tags {
			if d.hasTag(c.Position, tag) {
				c.Tags = append(c.Tags, tag.String())
			}
		}
		d.request(d.run, c.Position, func(detail evals.Detail, answer Answer) {
			c.ID, c.Input = bounded(detail.ID, longestName), bounded(detail.Input, longestText)
			c.Expected, c.After = bounded(detail.Expected, longestText), answer
		})
		if row := list.rows[i]; i < compared && row.earlier != nil {
			d.request(row.earlier, row.earlierPosition, func(_ evals.Detail, answer Answer) {
				if answer.isKept() {
					c.Before = &answer
				}
			})
		}
	}
}

func (d *Draft) request(run *evals.Run, position int, fill func(evals.Detail, Answer)) {
	d.Details = append(d.Details, rules.DetailRequest{Run: run, Position: position, Fill: func(detail evals.Detail) {
		fill(detail, answerOf(run, position, detail))
	}})
}

// ListAllBroken asks for the broken cases that found no room as well. There may be thousands, so each keeps only a
// line of its input, its answer and the reason.
func (d *Draft) ListAllBroken() {
	more := map[int]*Case{}
	for _, change := range d.changes {
		var findings []string
		for _, l := range d.losses {
			if l.change != nil && l.metric == change.Metric && l.id != "" {
				findings = append(findings, l.id)
			}
		}
		for _, firstRow := range change.AllBroken {
			position := int(firstRow)
			if d.listed[position] != nil {
				continue
			}
			if more[position] == nil {
				more[position] = d.addBrief(position)
			}
			c := more[position]
			c.Findings = append(c.Findings, findings...)
			if score := scoreAt(d.run, change.Metric, position); !math.IsNaN(score) {
				c.Scores = append(c.Scores, CaseScore{Metric: change.Metric, After: score})
			}
		}
	}
}

func (d *Draft) addBrief(position int) *Case {
	c := &Case{Position: position, Broke: true}
	fill := func(detail evals.Detail) {
		c.ID, c.Input = bounded(detail.ID, longestName), bounded(detail.Input, longestInBrief)
		c.After = Answer{Reasons: reasonsOf(d.run, detail)}
		c.Why = text.Cut(c.mainReason(), longestInBrief)
		c.After = Answer{Text: bounded(detail.Answer, longestInBrief), Error: bounded(detail.Error, longestInBrief)}
	}
	d.Details = append(d.Details, rules.DetailRequest{Run: d.run, Position: position, Fill: fill})
	d.diagnosis.MoreBroken = append(d.diagnosis.MoreBroken, c)
	return c
}
