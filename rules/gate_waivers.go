package rules

import (
	"fmt"
	"time"

	"github.com/agentops/agentops/sources"
)

var waiverExpired = Rule{
	ID: "opex.waiver_expired", Category: OperationalExcellence, Severity: Warning, Source: "waivers",
	Origin: FromRepository,
	Title:  "A waiver has expired",
	Check: func(p *Pass) {
		reportWaivers(p, func(w *sources.Waiver) bool { return w.Expired(p.Now) },
			"ended on %s and no longer applies.", "Fix what it covered and delete it from %s, or agree on a new date.")
	},
}

var waiverUnused = Rule{
	ID: "opex.waiver_unused", Category: OperationalExcellence, Severity: Info, Source: "waivers",
	Origin: FromRepository,
	Title:  "A waiver matches no finding",
	Check: func(p *Pass) {
		reportWaivers(p, func(w *sources.Waiver) bool { return !w.Expired(p.Now) && !p.NeededWaivers[w] },
			"matches nothing, yet would hide a new fault until %s.",
			"Delete it from %s, or correct its path or subject.")
	},
}

func reportWaivers(p *Pass, offends func(*sources.Waiver) bool, summary, recommendation string) {
	if len(p.Gate.Waivers) == 0 {
		p.NotApplicable("there are no waivers")
	}
	reported := map[string]bool{}
	for _, w := range p.Gate.Waivers {
		if offends(w) && !reported[w.Scope()] {
			reported[w.Scope()] = true
			p.Report(Finding{
				Subject: w.Scope(), At: w.At, Evidence: w,
				Summary:        fmt.Sprintf("The waiver for %s "+summary, w.Scope(), w.Expires.Format(time.DateOnly)),
				Recommendation: fmt.Sprintf(recommendation, w.At),
			})
		}
	}
}
