package reporters

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// terminal writes lines for people, safely and, where asked, in colour.
type terminal struct {
	Display
	out bytes.Buffer
}

// painted is text that is already safe, and may hold colour codes.
type painted string

func (t *terminal) paint(s string, attributes ...color.Attribute) painted {
	if !t.Color || s == "" || len(attributes) == 0 {
		return painted(text.Line(s))
	}
	style := color.New(attributes...)
	style.EnableColor()
	return painted(style.Sprint(text.Line(s)))
}

// line writes one line, and makes its arguments safe.
func (t *terminal) line(format string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case int, painted:
		default:
			args[i] = text.Line(fmt.Sprint(arg))
		}
	}
	t.out.Write(bytes.TrimRight(fmt.Appendf(nil, format, args...), " "))
	t.out.WriteByte('\n')
}

// hanging writes a label and words, which on a terminal wrap to the column where they start.
func (t *terminal) hanging(label, words string) {
	words = text.Line(words)
	if t.Width > 0 {
		words = text.Wrap(words, strings.Repeat(" ", len(label)), t.Width)
	}
	t.line("%s%s", painted(label), painted(words))
}

// paragraph writes words after an indent, wrapped on a terminal, or nothing if there are none.
func (t *terminal) paragraph(indent, words string, attributes ...color.Attribute) {
	words = text.Line(words)
	if t.Width > 0 {
		words = text.Wrap(words, indent+"  ", t.Width)
	}
	for line := range strings.Lines(words) {
		t.line("%s%s", painted(indent), t.paint(strings.TrimRight(line, "\n"), attributes...))
		indent = ""
	}
}

// shown is how many of n items to show.
func (t *terminal) shown(n, limit int) int {
	if t.Verbose {
		return n
	}
	return min(n, limit)
}

func severityColor(s rules.Severity) color.Attribute {
	return [...]color.Attribute{rules.Info: color.FgCyan, rules.Warning: color.FgYellow, rules.Critical: color.FgRed}[s]
}

func verdictColor(v analyzer.Verdict) color.Attribute {
	if v == analyzer.Pass {
		return color.FgGreen
	}
	return color.FgRed
}

// fromHere is a path that opens from the current folder: relative if it lies below, else absolute.
func (t *terminal) fromHere(workspace, name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(workspace, name)
	}
	if rel, err := filepath.Rel(t.CurrentFolder, name); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return name
}
