package summary

import (
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/sources"
)

// Located is words and the place that they are about, if there is one.
func Located(words string, at sources.Location) md.Inline {
	if at.File == "" {
		return md.Text(words)
	}
	return md.Format("%s (%s)", words, md.Code(at.String()))
}

// WriteGaps adds a heading and a table of gaps, or nothing if there are none.
func WriteGaps(d *md.Document, heading md.Inline, gaps []Gap) {
	if len(gaps) > 0 {
		d.Line("%s", heading)
		d.Table("Reason", "Rules")
	}
	for _, gap := range gaps {
		d.Row(gap.Reason, md.Codes(gap.Rules))
	}
}
