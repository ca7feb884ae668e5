package markdown

import (
	"bytes"
	"strings"

	"github.com/agentops/agentops/internal/text"
)

// Document is Markdown under construction. Its formats and arguments are those of Format.
type Document struct {
	out  bytes.Buffer
	open block // what the last line belongs to
}

type block int

const (
	paragraph block = iota
	list
	table
)

// Line adds a paragraph or a heading.
func (d *Document) Line(format string, args ...any) {
	d.add(paragraph, string(Format(format, args...)))
}

// Item adds a line to a list. The format brings its own marker.
func (d *Document) Item(format string, args ...any) { d.add(list, string(Format(format, args...))) }

// Section adds a heading and a list of texts, or nothing if there are none.
func (d *Document) Section(heading Inline, texts []string) {
	if len(texts) > 0 {
		d.Line("%s", heading)
	}
	for _, item := range texts {
		d.Item("- %s", item)
	}
}

// Table starts a table.
func (d *Document) Table(columns ...string) {
	d.add(paragraph, "| "+strings.Join(columns, " | ")+" |\n|"+strings.Repeat("---|", len(columns)))
	d.open = table
}

// Row adds a row to the table.
func (d *Document) Row(cells ...any) {
	d.add(table, string(Format("|"+strings.Repeat(" %v |", len(cells)), cells...)))
}

// JSON adds encoded JSON as a code block. No line of JSON starts with a backtick, so none can end the block.
func (d *Document) JSON(encoded []byte) { d.add(paragraph, "```json\n"+string(encoded)+"```") }

// Diff adds lines as a code block in the colours of a diff, or nothing if there are none. Each must start with a sign
// or a word of Doctor's own, so that none can end the block.
func (d *Document) Diff(lines []string) {
	if len(lines) == 0 {
		return
	}
	var block strings.Builder
	for _, line := range lines {
		block.WriteString(text.Line(line) + "\n")
	}
	d.add(paragraph, "```diff\n"+block.String()+"```")
}

// Fold hides what write adds behind a caption, which is HTML.
func (d *Document) Fold(caption Inline, write func()) {
	d.Line("<details><summary>%s</summary>", caption)
	write()
	d.Line("</details>")
}

// Within keeps what write adds only if the document then has at most size bytes, and reports whether it did.
func (d *Document) Within(size int, write func()) bool {
	length, open := d.out.Len(), d.open
	write()
	if d.out.Len() > size {
		d.out.Truncate(length)
		d.open = open
		return false
	}
	return true
}

// Len is the size so far, in bytes.
func (d *Document) Len() int { return d.out.Len() }

// Bytes is the document.
func (d *Document) Bytes() []byte { return d.out.Bytes() }

func (d *Document) add(kind block, line string) {
	if d.out.Len() > 0 && (kind == paragraph || kind != d.open) {
		d.out.WriteByte('\n')
	}
	d.out.WriteString(strings.TrimRight(line, " "))
	d.out.WriteByte('\n')
	d.open = kind
}
