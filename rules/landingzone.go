package rules

import (
	"cmp"
	"strings"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// LandingZoneFoundID is the rule that lists the signs of an AI Landing Zone.
const LandingZoneFoundID = "opex.ailz_readiness"

var landingZoneReadiness = Rule{
	ID: LandingZoneFoundID, Title: "This is an AI Landing Zone project",
	Category: OperationalExcellence, Severity: Info, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkForLandingZone,
}

func checkForLandingZone(p *Pass) {
	if zone, _ := known(p, p.Workspace.LandingZone); zone != nil {
		p.Report(Finding{
			Subject: "AI Landing Zone", At: zone.At,
			Summary: "Signs of an AI Landing Zone: " + text.List(zone.Signals) + ". Its deployment mode is " +
				zone.DeploymentMode + ".",
			Recommendation: "Run the preflight script, azd provision and an eval on every deployment; opex.ailz_gaps " +
				"says if one is missing.",
			Evidence: zone,
		})
	}
}

var landingZoneGaps = Rule{
	ID: "opex.ailz_gaps", Title: "The AI Landing Zone's way to production has gaps",
	Category: OperationalExcellence, Severity: Warning, Origin: FromRepository,
	Source: "opex_workspace", Needs: fromWorkspace,
	Check: checkLandingZoneGaps,
}

func checkLandingZoneGaps(p *Pass) {
	zone, _ := known(p, p.Workspace.LandingZone)
	if zone == nil {
		p.NotApplicable("this is no AI Landing Zone project")
		return
	}
	if unknown := cmp.Or(zone.WorkflowsUnknown, zone.IsolationUnknown); unknown != "" {
		p.NotChecked(unknown)
	}
	if gaps := p.LandingZoneGaps(); len(gaps) > 0 {
		p.Report(Finding{
			Subject: "AI Landing Zone", At: zone.At,
			Summary: text.Count(len(gaps), "gap") + ": " + strings.Join(gaps, "; ") + ".",
			Recommendation: "Close each gap. 'agentops init' writes agentops.yaml, and 'agentops workflow generate " +
				"--deploy-mode azd' " +
				"a workflow that provisions; for an isolated network, move its jobs to a self-hosted runner.",
			Evidence: struct {
				Gaps      []string             `json:"gaps"`
				Readiness *sources.LandingZone `json:"readiness"`
			}{gaps, zone},
		})
	}
}
