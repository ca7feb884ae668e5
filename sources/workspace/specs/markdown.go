package specs

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"

	"github.com/agentops/agentops/internal/text"
)

// block is a paragraph, a heading or a list item's own text. Code blocks and comments are examples, and make none.
type block struct {
	text   string
	line   int
	inList bool
	chore  bool // it stands in a checklist that each contributor ticks anew, and that the file itself keeps open
}

// checkNesting refuses lists and quotes so deep that the parser, which takes the square of their depth, would hang.
func checkNesting(name, source string) error {
	const deepest = 500
	number := 0
	for line := range strings.Lines(source) {
		number++
		markers := line[:len(line)-len(strings.TrimLeft(line, ">-*+.)0123456789 \t"))]
		if len(markers) > deepest && strings.Count(markers, ">")+len(strings.Fields(markers)) > deepest {
			return fmt.Errorf("%s:%d: nested deeper than the limit of %d levels", name, number, deepest)
		}
	}
	return nil
}

// parseBlocks parses only the structure. Names are read from the text as it was typed, since inline Markdown would take
// __init__.py for bold type.
func parseBlocks(source []byte) []block {
	structure := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	var blocks []block
	var checklist checklists
	line, counted := 1, 0
	_ = ast.Walk(structure.Parse(mdtext.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		kind := node.Kind()
		isText := kind == ast.KindParagraph || kind == ast.KindTextBlock || kind == ast.KindHeading
		if !entering || !isText || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		start := node.Lines().At(0).Start
		line, counted = line+bytes.Count(source[counted:start], []byte("\n")), start
		content := text.ReplaceSpans(string(node.Lines().Value(source)), "<!--", "-->", " ", "\n")
		checklist.see(node, content)
		startsItem := node.Parent().Kind() == ast.KindListItem && node.PreviousSibling() == nil
		blocks = append(blocks, block{content, line, startsItem, checklist.inside()})
		return ast.WalkSkipChildren, nil
	})
	return blocks
}

// checklists follows the headings and the sentences that lead into lists.
type checklists struct {
	level  int // of the heading that opened one; 0 outside
	leadIn bool
}

func (c *checklists) see(node ast.Node, content string) {
	if heading, ok := node.(*ast.Heading); ok {
		c.leadIn = false
		if heading.Level <= c.level {
			c.level = 0
		}
		if c.level == 0 && opensChores(content) {
			c.level = heading.Level
		}
	} else if node.Parent().Kind() == ast.KindDocument {
		c.leadIn = strings.HasSuffix(strings.TrimRight(content, "* \r\n"), ":") && opensChores(content)
	}
}

// opensChores tells "PR checklist" and "Before you commit" from "Launch checklist", which is done once.
func opensChores(title string) bool {
	title = " " + strings.ToLower(title)
	occasions := []string{
		" pr ", "pull request", "commit", "submi", "merg", "push", "review", "contribut", " new ", " each ", " every ",
	}
	return text.ContainsAny(title, "definition of done", "before you") ||
		text.ContainsAny(title, "checklist", "before ") && text.ContainsAny(title, occasions...)
}

func (c *checklists) inside() bool { return c.level > 0 || c.leadIn }

// task returns whether the block is a task, and whether it is ticked.
func (b block) task() (isTask, done bool) {
	if !b.inList || len(b.text) < 4 || !unicode.IsSpace(rune(b.text[3])) {
		return false, false
	}
	done = strings.EqualFold(b.text[:3], "[x]")
	return done || b.text[:3] == "[ ]", done
}
