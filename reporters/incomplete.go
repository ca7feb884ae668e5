package reporters

import (
	"fmt"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/version"
	md "github.com/agentops/agentops/reporters/markdown"
	"github.com/agentops/agentops/reporters/summary"
)

// Incomplete is a check that has no result to show. Its outputs take the place of those of the check before it.
type Incomplete struct {
	Reason    error
	At        time.Time
	Workspace string
	Recursive bool // the output is about all the workspaces under Workspace
}

const noVerdict = "Doctor reached no verdict, so this is not a pass."

// Report is report.md.
func (c Incomplete) Report() ([]byte, error) {
	var d md.Document
	d.Line("# AgentOps Doctor Report")
	d.Line("Generated: %s", summary.Clock(c.At))
	d.Line("## Verdict: Incomplete")
	return c.explain(&d), nil
}

// As renders it in a format.
func (c Incomplete) As(format Format) ([]byte, error) {
	switch {
	case format.Name == "text":
		return fmt.Appendf(nil, "Verdict: Incomplete. %s\n  %s\n", noVerdict, c.shortReason()), nil
	case format.Name == "comment":
		var d md.Document
		d.Line(commentMarker)
		d.Line("## AgentOps Doctor: Incomplete")
		return c.explain(&d), nil
	case format.Name == "json" && !c.Recursive:
		return c.json()
	}
	// The others show it as they do any workspace that --recursive could not check.
	reason := fmt.Errorf("%s: %w", summary.Word(analyzer.Incomplete), c.Reason)
	unchecked := analyzer.WorkspaceResult{Path: ".", Err: reason}
	return format.Render(Input{Workspaces: []analyzer.WorkspaceResult{unchecked}, Recursive: c.Recursive})
}

func (c Incomplete) explain(d *md.Document) []byte {
	d.Line(noVerdict)
	d.Item("- %s", c.shortReason())
	return d.Bytes()
}

// shortReason is one line that fits in a comment.
func (c Incomplete) shortReason() string { return text.Excerpt(c.Reason.Error(), 2000) }

// json has the keys of the JSON report that a pipeline decides by.
func (c Incomplete) json() ([]byte, error) {
	head := history.Head{Version: history.Version, Timestamp: summary.Stamp{Time: c.At}, Verdict: analyzer.Incomplete}
	return indented(struct {
		history.Head
		Findings    []analyzer.Finding `json:"findings"`
		Headline    string             `json:"headline"`
		Reason      string             `json:"reason"`
		Error       string             `json:"error"`
		ToolVersion string             `json:"tool_version"`
		Workspace   string             `json:"workspace"`
		ExitCode    int                `json:"exit_code"`
	}{
		Head:     head,
		Headline: summary.Word(analyzer.Incomplete), Reason: noVerdict, Error: c.Reason.Error(),
		ToolVersion: version.Number(), Workspace: c.Workspace, ExitCode: analyzer.Incomplete.ExitCode(),
	})
}
