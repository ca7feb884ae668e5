package script

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Makefile is the plain part of one: rules and variables. Both sides of a conditional count, and functions are left
// alone.
type Makefile struct {
	Shell    string // as Read takes it
	Includes []string

	rules     map[string][]*makeRule // by target
	variables map[string]string
	first     string
	filledIn  int // bytes, since a variable that doubles itself must not grow without end
}

type makeRule struct {
	needs  []string
	recipe []RecipeLine
}

// RecipeLine is a command of a recipe, and where it starts.
type RecipeLine struct {
	Text   string
	Number int
}

// ParseMakefile takes any text.
func ParseMakefile(source string) *Makefile {
	m := &Makefile{rules: map[string][]*makeRule{}, variables: map[string]string{"MAKE": "make"}}
	rule := &makeRule{}
	lines := strings.Split(strings.ReplaceAll(source, "\r\n", "\n"), "\n")
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		for end < len(lines) && strings.HasSuffix(lines[end-1], `\`) {
			end++
		}
		line := strings.Join(lines[start:end], "\n")
		if strings.HasPrefix(line, "\t") {
			rule.recipe = append(rule.recipe, RecipeLine{line, start + 1})
		} else if next := m.statement(line, start+1); next != nil {
			rule = next
		}
	}
	m.Shell = m.Expand("sh $(SHELL) $(.SHELLFLAGS) {0}") // only their options matter
	return m
}

// statement reads a line that is not a recipe's, and returns the rule that it starts, if any.
func (m *Makefile) statement(line string, number int) *makeRule {
	line, _, _ = strings.Cut(strings.ReplaceAll(line, "\\\n", " "), "#")
	line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
	head, value, assigns := strings.Cut(line, "=")
	if name := strings.TrimRight(head, ":?+ \t"); assigns && !strings.Contains(name, ":") {
		if strings.HasSuffix(head, "+") {
			value = "$(" + name + ") " + value
		}
		m.variables[name] = m.Expand(strings.TrimSpace(value))
		return nil
	}
	if names, includes := strings.CutPrefix(strings.TrimPrefix(line, "-"), "include "); includes {
		m.Includes = append(m.Includes, strings.Fields(m.Expand(names))...)
		return nil
	}
	line, recipe, _ := strings.Cut(line, ";")
	targets, needs, isRule := strings.Cut(m.Expand(line), ":")
	if !isRule {
		return nil
	}
	rule := &makeRule{strings.Fields(needs), []RecipeLine{{recipe, number}}}
	for target := range strings.FieldsSeq(targets) {
		m.rules[target] = append(m.rules[target], rule)
		if m.first == "" && target[0] != '.' {
			m.first = target
		}
	}
	return rule
}

// Expand fills in the variables that are known, and leaves the shell a variable for each of the others.
func (m *Makefile) Expand(text string) string {
	return makeReferences().ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		value := m.variables[reference[2:len(reference)-1]]
		if value == "" || m.TooLong() {
			return "${_}"
		}
		m.filledIn += len(value)
		return value
	})
}

var makeReferences = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$|\$[({][\w.-]+[)}]`) })

// TooLong reports whether Expand has given up on filling variables in.
func (m *Makefile) TooLong() bool { return m.filledIn > MaxSize }

// Plan returns the targets that make builds for some goals, or for the default one, and the lines that it runs for
// them.
func (m *Makefile) Plan(goals []string) (targets []string, lines []RecipeLine) {
	queue := slices.Clone(goals)
	if len(queue) == 0 {
		queue = []string{cmp.Or(m.variables[".DEFAULT_GOAL"], m.first)}
	}
	built, ran := map[string]bool{}, map[*makeRule]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if built[queue[0]] {
			continue
		}
		built[queue[0]], targets = true, append(targets, queue[0])
		for _, rule := range m.rules[queue[0]] {
			if !ran[rule] {
				ran[rule], queue, lines = true, append(queue, rule.needs...), append(lines, rule.recipe...)
			}
		}
	}
	return targets, lines
}
