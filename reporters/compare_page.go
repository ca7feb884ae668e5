package reporters

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/markdown"
)

// page is the little that a comparison needs of a terminal or of Markdown. Both make their arguments safe, and leave
// out a block with nothing in it.
type page interface {
	facts(lines ...string)
	diagnosis(d *diagnosis.Diagnosis, room depth)
	table(headAndRows [][]string)
	bytes() []byte
}

type textPage struct {
	display Display
	blocks  []string
}

func (p *textPage) facts(lines ...string) {
	var block strings.Builder
	for _, line := range lines {
		block.WriteString(text.Line(line) + "\n")
	}
	if len(lines) > 0 {
		p.blocks = append(p.blocks, block.String())
	}
}

func (p *textPage) diagnosis(d *diagnosis.Diagnosis, room depth) {
	t := terminal{Display: p.display}
	t.diagnosis(d, room)
	p.blocks = append(p.blocks, t.out.String())
}

func (p *textPage) table(rows [][]string) {
	if block := aligned(rows); block != "" {
		p.blocks = append(p.blocks, block)
	}
}

func (p *textPage) bytes() []byte { return []byte(strings.Join(p.blocks, "\n")) }

// aligned is a table for a terminal. It is empty if it has only its heading.
func aligned(rows [][]string) string {
	const widestCell = 120
	if len(rows) == 1 {
		return ""
	}
	var block strings.Builder
	columns := tabwriter.NewWriter(&block, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = text.Excerpt(cell, widestCell)
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	columns.Flush()
	return block.String()
}

type markdownPage struct{ document markdown.Document }

func (p *markdownPage) facts(lines ...string) {
	for _, line := range lines {
		p.document.Item("- %s", line)
	}
}

func (p *markdownPage) diagnosis(d *diagnosis.Diagnosis, room depth) {
	writeDiagnosis(&p.document, d, room)
}

func (p *markdownPage) table(rows [][]string) { writeTable(&p.document, rows) }

func (p *markdownPage) bytes() []byte { return p.document.Bytes() }
