package cockpit

import (
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/reporters/html"
)

func (p *project) runPage(s snapshot, r *http.Request) response {
	sub, err := s.analysis().subject(r.Context(), "", r.PathValue("id"))
	if err != nil {
		return p.failure(s, err)
	}
	page, err := sub.casePage(r.Context(), sub.listAddress(r), pageNumber(r))
	if err != nil {
		return p.failure(s, err)
	}
	view := html.NewRun(sub.after.summary(), sub.after.Point, sub.Investigation, page)
	view.Links = slices.Concat(sub.comparisons(), view.Links)
	view.Report = runnerReport(s.workspace, sub.after.Run)
	return p.draw(s, "runs", "Run "+view.Name, "run", view)
}

// comparisons are those that a run's page offers.
func (sub subject) comparisons() (links []html.Item) {
	run := sub.after
	if baseline := sub.baselineOf(run); baseline != nil {
		links = append(links, html.Item{
			Label: "Compare with the baseline", Href: compareAddress(baseline.handle, run.handle).String(),
		})
	}
	if before := run.runBefore(); before != nil {
		links = append(links, html.Item{
			Label: "Compare with the run before", Href: compareAddress(sub.handleOf(before), run.handle).String(),
		})
	}
	if run.IsBaseline && run.trend != nil {
		newest := sub.handleOf(run.trend.Newest())
		links = append(links, html.Item{
			Label: "Compare with the newest run", Href: compareAddress(run.handle, newest).String(),
		})
	}
	return links
}

// runnerReport is the start of the report.md that Microsoft's runner writes beside a run, if there is one.
func runnerReport(workspace fs.FS, run *evals.Run) string {
	const mostLines = 500
	if path.Base(run.File) != "results.json" {
		return ""
	}
	data, _ := files.ReadText(workspace, path.Join(path.Dir(run.File), "report.md")) // the page is whole without it
	// Secrets go first, since half of a private key is no longer recognised.
	lines := strings.SplitN(strings.TrimSpace(redact.String(string(data))), "\n", mostLines+1)
	if len(lines) > mostLines {
		lines[mostLines] = "…"
	}
	return strings.Join(lines, "\n")
}
