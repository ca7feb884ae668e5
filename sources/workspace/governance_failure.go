package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
)

// statement is a key and its value, of which a governance file's own verdict may be one.
type statement struct {
	key, value string
	line       int // 0 in JSON
}

// recordedFailure returns what says that a file's tests failed. A verdict comes before counts and rows, since its
// author may allow a few failures.
func recordedFailure(name string, data []byte, root *yaml.Node) (failure statement, found bool) {
	summary, rows := statementsOf(root, 0)
	if hasExtension(name, ".md", ".txt") {
		summary = firstVerdictLine(string(data))
	}
	if i := slices.IndexFunc(summary, statement.saysFailed); i >= 0 {
		return summary[i], true
	}
	if slices.ContainsFunc(summary, statement.saysPassed) {
		return statement{}, false
	}
	if i := slices.IndexFunc(summary, statement.countsFailures); i >= 0 {
		return summary[i], true
	}
	// In a row, "success" may well be that of the attack.
	i := slices.IndexFunc(rows, func(s statement) bool { return s.saysFailed() && !strings.HasPrefix(s.key, "succe") })
	if i >= 0 {
		return rows[i], true
	}
	return statement{}, false
}

// statementsOf looks only where results are summed up or listed: a policy may hold the same words anywhere else.
func statementsOf(node *yaml.Node, depth int) (summary, rows []statement) {
	const deepest = 2
	sections := []string{"summary", "result", "results", "outcome", "verdict", "overall", "gate", "stats", "counts"}
	for key, value := range yamldoc.Pairs(node) {
		name := text.SnakeCase(key.Value)
		switch {
		case value.Kind == yaml.ScalarNode:
			summary = append(summary, statement{name, strings.ToLower(strings.TrimSpace(value.Value)), key.Line})
		case depth == deepest || !slices.Contains(sections, name):
		case value.Kind == yaml.MappingNode:
			inner, innerRows := statementsOf(value, depth+1)
			summary, rows = append(summary, inner...), append(rows, innerRows...)
		default:
			for _, item := range yamldoc.Items(value) {
				row, _ := statementsOf(item, deepest)
				rows = append(rows, row...)
			}
		}
	}
	return summary, rows
}

// firstVerdictLine finds a line such as "**Result:** failed".
func firstVerdictLine(prose string) []statement {
	pattern := regexp.MustCompile(`^\W*(\w[\w ]*?)[*_ ]*:\W*([a-z]+)\W*$`)
	for i, line := range strings.Split(strings.ToLower(prose), "\n") {
		if parts := pattern.FindStringSubmatch(line); parts != nil {
			s := statement{strings.ReplaceAll(parts[1], " ", "_"), parts[2], i + 1}
			if s.saysFailed() || s.saysPassed() {
				return []statement{s}
			}
		}
	}
	return nil
}

func (s statement) saysFailed() bool {
	return s.says([]string{"false", "no"}, []string{"true", "yes"}, []string{
		"fail", "failed", "failure", "error", "errored", "cancelled", "canceled", "timed_out", "rejected", "not_passed",
	})
}

// saysPassed is false for a status of "success" or "completed", which may only mean that the scan ran.
func (s statement) saysPassed() bool {
	return s.says([]string{"true", "yes"}, []string{"false", "no"}, []string{"pass", "passed"}) &&
		!strings.HasPrefix(s.key, "succe")
}

// says tests the value by the kind of its key: whether it passed, whether it failed, or how it ended.
func (s statement) says(ifPassed, ifFailed, outcomes []string) bool {
	switch strings.TrimPrefix(s.key, "overall_") {
	case "passed", "pass", "all_passed", "gate_passed", "ok", "compliant", "success", "succeeded":
		return slices.Contains(ifPassed, s.value)
	case "failed", "has_violations", "has_failures":
		return slices.Contains(ifFailed, s.value)
	case "status", "result", "outcome", "verdict", "conclusion":
		return slices.Contains(outcomes, strings.NewReplacer(" ", "_", "-", "_").Replace(s.value))
	}
	return false
}

func (s statement) countsFailures() bool {
	count, _ := strconv.Atoi(s.value)
	counters := []string{"failed", "failures", "failed_cases", "failed_tests", "violations", "critical"}
	return count > 0 && slices.Contains(counters, s.key)
}

// String holds only known words and a number, so never the file's own text.
func (s statement) String() string { return fmt.Sprintf("%s: %s", s.key, s.value) }
