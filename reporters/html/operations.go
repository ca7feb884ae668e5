package html

import (
	"cmp"
	"fmt"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

func (a Analysis) pipelines() Panel {
	p := Panel{Title: "CI/CD"}
	if a.Readiness == nil {
		return p
	}
	for _, key := range []rules.CheckKey{rules.PullRequestCheck, rules.DeployCheck} {
		check := a.Readiness.Check(key)
		p.Items = append(p.Items, Item{Tone: statusTone(check.Status), Label: check.Name, Detail: check.Summary})
	}
	var files []string
	for _, workflow := range a.Signals.Workspace.CI.Where(sources.Workflow.IsScheduledDoctor) {
		files = append(files, workflow.File)
	}
	scheduled := Item{Tone: Unknown, Label: "Scheduled Doctor", Detail: "None found."}
	if len(files) > 0 {
		scheduled.Tone, scheduled.Detail = Good, text.List(files)
	}
	p.Items = append(p.Items, scheduled)
	return p
}

func (a Analysis) telemetry() Panel {
	p := Panel{Title: "Telemetry readiness"}
	if t := a.Signals.Cloud.Telemetry; a.Signals.Status[sources.MonitorID].State == sources.OK {
		p.Note = fmt.Sprintf("%s and %s in %s", text.Count(int(t.Requests), "request"),
			text.Count(int(t.Errors), "error"), text.Count(a.lookbackDays(), "day"))
		if t.P95Seconds != nil {
			p.Note += "; p95 " + text.Number(*t.P95Seconds) + " s"
		}
		p.Note += "."
	}
	names := map[sources.ID]string{
		sources.MonitorID: "Azure Monitor", sources.FoundryID: "Foundry", sources.ResourcesID: "Azure resources",
	}
	for _, source := range summary.Sources(a.Result) {
		if name := names[source.Name]; name != "" {
			tone := cmp.Or(map[sources.State]Tone{sources.OK: Good, sources.Failed: Critical}[source.Status], Unknown)
			label := name + ": " + string(source.Status)
			p.Items = append(p.Items, Item{Tone: tone, Label: label, Detail: source.Explanation()})
		}
	}
	return p
}

// lookbackDays is the window over which the telemetry was read.
func (a Analysis) lookbackDays() int {
	if recall := a.Options.Recall; recall != nil {
		return recall.LookbackDays
	}
	return a.Config.LookbackDays
}

func (a Analysis) links() Panel {
	p := Panel{Title: "Foundry and the Azure portal"}
	for _, link := range summary.Links(a.Result) {
		p.Items = append(p.Items, Item{Tone: outward, Label: link.Label, Href: address(link.URL)})
	}
	if len(p.Items) == 0 {
		p.Note = "Links to this project's own pages appear once Doctor has read Foundry or Azure."
		p.Items = []Item{
			{Tone: outward, Label: "Foundry", Href: "https://ai.azure.com/"},
			{Tone: outward, Label: "Azure portal", Href: "https://portal.azure.com/"},
		}
	}
	return p
}
