package cockpit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

func pipelines(last *history.Record) panel {
	role := func(name string, has func(history.Workflow) bool) item {
		var names []string
		for _, w := range last.Workflows {
			if has(w) {
				names = append(names, w.File)
			}
		}
		if len(names) == 0 {
			return item{Tone: absenceTone(last, name), Label: name, Detail: "None found."}
		}
		return item{Tone: good, Label: name, Detail: text.List(names)}
	}
	gate := role("PR gate", func(w history.Workflow) bool { return w.Gate })
	if i := slices.IndexFunc(last.Findings, func(f analyzer.Finding) bool { return f.ID == "opex.pr_gate_not_enforced" }); i >= 0 {
		gate.Tone, gate.Detail = warning, last.Findings[i].Summary
	}
	return panel{Title: "CI/CD", Items: []item{
		gate,
		role("Deploy workflows", func(w history.Workflow) bool { return w.Deploy }),
		role("Scheduled Doctor", func(w history.Workflow) bool { return w.Scheduled }),
	}}
}

// absenceTone follows the release check of the same name, which knows whether the lack is waived or excluded.
func absenceTone(last *history.Record, name string) tone {
	if last.Readiness != nil && slices.ContainsFunc(last.Readiness.Checks, func(a analyzer.ReleaseCheck) bool { return a.Name == name && a.Status == analyzer.Warning }) {
		return warning
	}
	return unknown
}

func telemetry(last *history.Record) panel {
	p := panel{Title: "Telemetry readiness"}
	if t := last.Telemetry; t != nil {
		p.Note = fmt.Sprintf("%s and %s in %s", text.Count(int(t.Requests), "request"), text.Count(int(t.Errors), "error"), text.Count(last.LookbackDays, "day"))
		if t.P95Seconds != nil {
			p.Note += "; p95 " + text.Number(*t.P95Seconds) + " s"
		}
		p.Note += "."
	}
	names := map[sources.ID]string{sources.MonitorID: "Azure Monitor", sources.FoundryID: "Foundry", sources.ResourcesID: "Azure resources"}
	for _, source := range last.Sources {
		if name := names[source.Name]; name != "" {
			shade := cmp.Or(map[sources.State]tone{sources.OK: good, sources.Failed: critical}[source.Status], unknown)
			p.Items = append(p.Items, item{Tone: shade, Label: name + ": " + string(source.Status), Detail: source.Explanation()})
		}
	}
	return p
}

func links(last *history.Record) panel {
	p := panel{Title: "Foundry and the Azure portal"}
	for _, link := range last.Links {
		p.Items = append(p.Items, item{Tone: outward, Label: link.Label, Href: address(link.URL)})
	}
	if len(p.Items) == 0 {
		p.Note = "Links to this project's own pages appear once Doctor has read Foundry or Azure."
		p.Items = []item{{Tone: outward, Label: "Foundry", Href: "https://ai.azure.com/"}, {Tone: outward, Label: "Azure portal", Href: "https://portal.azure.com/"}}
	}
	return p
}
