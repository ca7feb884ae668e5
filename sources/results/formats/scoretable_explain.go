package formats

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources/results/columns"
)

const mostListed = 12

// readAs says how the columns were taken.
func (t *scoreTable) readAs() string {
	var parts []string
	for _, role := range []columns.Role{
		columns.Input, columns.ID, columns.Answer, columns.Score, columns.Tag, columns.Expected, columns.Reason,
		columns.Error, columns.EvaluatorError, columns.Latency, columns.Tokens, columns.Cost, columns.ToolCalls,
		columns.Messages, columns.Model,
	} {
		if names := namesOf(t.withRole(role)); len(names) > 0 {
			parts = append(parts, fmt.Sprintf("%s: %s", role, listOf(names, mostListed)))
		}
	}
	if latency := t.best[columns.Latency]; latency != nil && latency.unitGuessed && latency.seconds < 1 {
		parts = append(parts, "times in milliseconds")
	}
	hasOnlyScores := func(c *tableColumn) bool { return c.texts == 0 }
	if names := namesOf(slices.DeleteFunc(t.withRole(columns.Score), hasOnlyScores)); len(names) > 0 {
		parts = append(parts, "with words that are no score: "+listOf(names, mostListed))
	}
	if names := namesOf(t.withRole(columns.Ignored)); len(names) > 0 {
		parts = append(parts, "left out: "+listOf(names, mostListed))
	}
	return strings.Join(parts, "; ")
}

// UnplacedError is about a table as a whole, and so has no line.
type UnplacedError string

func (e UnplacedError) Error() string { return string(e) }

// unplaced says what to set if a table lacks what a comparison needs.
func (t *scoreTable) unplaced() error {
	scores := t.withRole(columns.Score)
	hasKeyColumn := t.best[columns.Input] != nil || t.best[columns.ID] != nil
	lacksKey := !hasKeyColumn && !t.identified
	lacksScore := len(scores) == 0 && t.hasAnsweredRow() && !t.hasVerdicts
	if !lacksKey && !lacksScore {
		return nil
	}
	if lacksScore && t.best[columns.Expected] != nil && t.best[columns.Answer] == nil { // a dataset
		return ErrNotRun
	}
	var gaps, settings []string
	step := "Name them"
	if lacksKey {
		gaps = append(gaps, "its input or id")
		setting, found := t.likeliestKey()
		settings = append(settings, setting)
		if !found {
			step = "Add a column id that names each case or, if it has one, name it"
		}
	}
	if lacksScore {
		gaps = append(gaps, "a score (a number, true or false, or pass or fail)")
	}
	if len(scores) <= mostListed {
		var names []string
		for _, column := range scores {
			names = append(names, asSetting(column))
		}
		settings = append(settings, "scores: ["+cmp.Or(strings.Join(names, ", "), "COLUMN")+"]")
	}
	return UnplacedError(fmt.Sprintf(
		"no column of this table is known as %s. Its columns are %s. %s in .agentops/agent.yaml, "+
			"under sources.results_history.columns: {%s}",
		strings.Join(gaps, ", nor as "), listOf(namesOf(t.columns), 40), step, strings.Join(settings, ", ")))
}

// hasAnsweredRow is false where the agent failed on every row, which is no fault of the columns.
func (t *scoreTable) hasAnsweredRow() bool {
	for _, rows := range t.byModel {
		if slices.Contains(rows.Rows.Errored, false) {
			return true
		}
	}
	return len(t.byModel) == 0 && t.rowsSeen > 0
}

// likeliestKey proposes a column that is named like an id, or else the first of those whose texts differ most.
func (t *scoreTable) likeliestKey() (setting string, found bool) {
	if i := slices.IndexFunc(t.columns, (*tableColumn).MayBeID); i >= 0 {
		return "id: " + asSetting(t.columns[i]), true
	}
	variety := func(c *tableColumn) int {
		switch {
		case c.Name == "" || c.texts <= c.numbers:
			return 0
		case !c.mayBeTag(): // its values are too long or too many to have been counted
			return c.texts
		}
		return len(c.labels)
	}
	best := slices.MaxFunc(append([]*tableColumn{{}}, t.columns...), func(a, b *tableColumn) int {
		return cmp.Compare(variety(a), variety(b))
	})
	if variety(best) < min(2, max(best.texts, 1)) {
		return "id: COLUMN", false
	}
	return "input: " + asSetting(best), true
}

// asSetting quotes a name that YAML would take apart.
func asSetting(column *tableColumn) string {
	name := text.Excerpt(column.Name, longestLabel)
	isSpecial := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' }
	if strings.ContainsFunc(name, isSpecial) {
		return strconv.Quote(name)
	}
	return name
}

func namesOf(all []*tableColumn) (names []string) {
	for _, column := range all {
		if column.Name != "" && column.members == nil {
			names = append(names, text.Excerpt(column.Name, longestLabel))
		}
	}
	return names
}

func listOf(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
