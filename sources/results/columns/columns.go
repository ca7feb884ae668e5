// Package columns works out what the columns and cells of a home-made table of scores mean.
package columns

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentops/agentops/internal/text"
)

// Role is what a column holds.
type Role string

// The roles. Those that a setting can give are named as its keys are.
const (
	Input          Role = "input"
	ID             Role = "id"
	Answer         Role = "answer"
	Expected       Role = "expected"
	Reason         Role = "reason"
	Error          Role = "error"
	EvaluatorError Role = "evaluator_error"
	Latency        Role = "latency"
	Tokens         Role = "tokens"
	Cost           Role = "cost"
	Trial          Role = "trial"
	ToolCalls      Role = "tool_calls"
	Messages       Role = "messages"
	Model          Role = "model"
	Score          Role = "scores"
	Tag            Role = "tags"
	Ignored        Role = "ignore"
	// ScoreOrTag is for a name that says nothing, so that the cells decide.
	ScoreOrTag Role = ""
)

// Config is sources.results_history.columns in agent.yaml: the columns whose names Doctor cannot know.
type Config struct {
	Input     string   `yaml:"input"`
	ID        string   `yaml:"id"`
	Answer    string   `yaml:"answer"`
	Expected  string   `yaml:"expected"`
	Reason    string   `yaml:"reason"`
	Error     string   `yaml:"error"`
	Latency   string   `yaml:"latency"`
	Tokens    string   `yaml:"tokens"`
	Cost      string   `yaml:"cost"`
	Trial     string   `yaml:"trial"`
	ToolCalls string   `yaml:"tool_calls"`
	Messages  string   `yaml:"messages"`
	Model     string   `yaml:"model"`
	Scores    []string `yaml:"scores"`
	Tags      []string `yaml:"tags"`
	Ignore    []string `yaml:"ignore"`
}

// Column is what one column means.
type Column struct {
	Name  string // as the file has it, with a dot for each level of nesting
	Role  Role
	Rank  int    // among the columns of a role, the lowest is taken
	Label string // the name of its metric or tag
	IsSet bool   // by the settings

	words string // the name in snake case
}

// Describe tells a column's meaning from the settings, or else from its name.
func (c Config) Describe(name string) Column {
	words := wordsOf(name)
	column := Column{Name: name, Label: labelOf(name), words: words}
	isThis := func(given string) bool { return given != "" && wordsOf(given) == words }
	for _, setting := range c.settings() {
		if slices.ContainsFunc(setting.names, isThis) {
			column.Role, column.Rank, column.IsSet = setting.role, -1, true
			return column
		}
	}
	column.Role, column.Rank = roleOf(words)
	return column
}

// Knows reports whether a name is one that a header is likely to have.
func (c Config) Knows(name string) bool {
	column := c.Describe(name)
	return column.IsSet || column.Role != ScoreOrTag && column.Role != Ignored
}

// Unfold reports whether the members of a column that holds objects are columns of their own.
func (c Column) Unfold() bool {
	const deepest = 2
	isGroup := slices.Contains(caseGroups(), c.words) && !c.IsSet
	mayHoldColumns := isGroup || slices.Contains([]Role{ScoreOrTag, Score, Tokens}, c.Role)
	return mayHoldColumns && strings.Count(c.Name, ".") < deepest
}

// HoldsScores reports whether a list in this column is one of scores.
func (c Column) HoldsScores() bool { return slices.Contains(scoreGroups(), c.words) }

// lastLevel is the name without the objects that hold it.
func (c Column) lastLevel() string { return c.words[strings.LastIndexByte(c.words, '.')+1:] }

type setting struct {
	role  Role
	names []string
}

func (c Config) settings() []setting {
	return []setting{
		{Input, []string{c.Input}}, {ID, []string{c.ID}}, {Answer, []string{c.Answer}},
		{Expected, []string{c.Expected}}, {Reason, []string{c.Reason}}, {Error, []string{c.Error}},
		{Latency, []string{c.Latency}}, {Tokens, []string{c.Tokens}}, {Cost, []string{c.Cost}},
		{Trial, []string{c.Trial}}, {ToolCalls, []string{c.ToolCalls}}, {Messages, []string{c.Messages}},
		{Model, []string{c.Model}}, {Score, c.Scores}, {Tag, c.Tags}, {Ignored, c.Ignore},
	}
}

// levelsOf splits a nested name. MLflow parts the levels with a slash.
func levelsOf(name string) []string { return strings.Split(strings.ReplaceAll(name, "/", "."), ".") }

// wordsOf gives a name in snake case, level by level.
func wordsOf(name string) string {
	levels := levelsOf(name)
	for i, level := range levels {
		levels[i] = text.SnakeCase(level)
	}
	return strings.Join(levels, ".")
}

// labelOf drops the levels that only group columns, as in "scores.accuracy" and "accuracy.value". A heading such as
// "Pass Rate" becomes pass_rate, and a name from code, such as rougeL, stays as it is.
func labelOf(name string) string {
	if first, _ := utf8.DecodeRuneInString(name); unicode.IsUpper(first) || strings.Contains(name, " ") {
		name = wordsOf(name)
	}
	levels := levelsOf(name)
	if len(levels) > 1 && has("score value", levels[len(levels)-1]) {
		levels = levels[:len(levels)-1]
	}
	if len(levels) > 1 && slices.Contains(slices.Concat(scoreGroups(), caseGroups()), levels[0]) {
		levels = levels[1:]
	}
	return strings.Join(levels, ".")
}
