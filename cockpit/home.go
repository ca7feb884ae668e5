package cockpit

import (
	"slices"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/history"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/rules"
)

// home is the first page: the last check, held against the files as they are now.
func (s snapshot) home() (overview, error) {
	runs := s.runs()
	charts, err := runs.charts()
	if err != nil {
		return overview{}, err
	}
	j := s.journal()
	o := overview{Trends: charts, Notices: slices.Concat(unreadableNotices(runs.unreadable, namedFaults), j.notices())}
	if j.last == nil {
		o.Verdict = firstSteps(runs)
	} else {
		err = o.addCheck(check{journal: j, now: s.now, outdated: s.outdated()})
	}
	if guard := s.guard().panel(s.now); guard.Note != "" || len(guard.Items) > 0 {
		o.Setup = append(o.Setup, guard)
	}
	return o, err
}

// firstSteps stands in for the verdict until there is a check.
func firstSteps(runs *runSet) verdictView {
	v := verdictView{item: item{Tone: unknown, Label: "Not checked yet"}, Reasons: runs.faults}
	doctor := item{Label: "agentops doctor", Detail: "Check the project, then reload this page."}
	switch {
	case len(runs.trends) > 0:
		v.Detail, v.Commands = "There are eval runs, and Doctor has not judged them yet.", []item{doctor}
	case runs.project.Present || len(runs.faults)+len(runs.unreadable) > 0:
		v.Detail = "There is no eval run to show, and no Doctor check."
		v.Commands = []item{{Label: "agentops eval run", Detail: "With Microsoft's Python tool; or put another runner's results in .agentops/results."}, doctor}
	default:
		v.Label, v.Detail = "Nothing here yet", "This folder has no agentops.yaml, no eval run and no Doctor check."
		v.Commands = []item{
			{Label: "agentops init", Detail: "Set up this folder for an agent."}, doctor,
			{Label: "agentops demo", Detail: "Or see Doctor catch a regression in a sample project."},
		}
	}
	return v
}

// outdated lists what has happened since the last check that could change its verdict.
func (s snapshot) outdated() []item {
	runs, j := s.runs(), s.journal()
	const unreported = "The last check did not report it."
	list := slices.Clone(runs.faults)
	if len(list) == 0 && j.last.Standard != "" && j.last.Standard != runs.standard {
		list = append(list, item{Tone: warning, Label: "The agent, a threshold or a baseline has changed", Detail: "The last check went by the earlier ones."})
	}
	for _, t := range runs.trends {
		if run := t.Newest(); t.Current && !covered(j.last, run) {
			list = append(list, item{warning, "Run " + run.ID + " is newer than the last check", "Doctor has not judged this run of " + t.Name + ".", runs.href(run)})
		}
	}
	for _, run := range runs.unreadable {
		if (run.MayBeNewest || run.IsBaseline) && !accountsFor(j.last, "opex.results_unreadable", run.At.File) {
			list = append(list, item{Tone: warning, Label: run.At.File + " cannot be read", Detail: unreported})
		}
	}
	for _, alarm := range s.guard().alarms() {
		if !accountsFor(j.last, alarm.rule, "") {
			list = append(list, item{warning, alarm.what, unreported, "/guard"})
		}
	}
	for _, f := range j.last.Waived {
		if f.Waiver != nil && f.Waiver.Expired(s.now) {
			list = append(list, item{Tone: warning, Label: "The waiver for " + f.Waiver.Scope() + " has expired", Detail: "It ended on " + summary.Day(f.Waiver.Expires) + "."})
		}
	}
	if j.endsBadly {
		list = append(list, item{Tone: warning, Label: "The history ends in a corrupt line", Detail: "It may have been a later check."})
	}
	return slices.Compact(list)
}

// accountsFor reports whether a check found, waived or excluded a rule's finding, in one file or in any.
func accountsFor(last *history.Record, rule, file string) bool {
	return slices.ContainsFunc(last.Exclusions, func(selector string) bool { return rules.Selects(selector, rule) }) ||
		slices.ContainsFunc(slices.Concat(last.Findings, last.Waived), func(f analyzer.Finding) bool {
			return f.ID == rule && (file == "" || f.At.File == redact.String(file))
		})
}

// covered reports whether a check saw a run, or would have had no reason to look at it.
func covered(last *history.Record, run *evals.Run) bool {
	if last.Verdict == "" { // the Python tool does not record what it judged
		return !run.Time.After(last.Timestamp.Time)
	}
	return slices.ContainsFunc(last.Judged, func(judged history.JudgedRun) bool {
		ahead := judged.Time.Sub(run.Time)
		same := ahead.Abs() < time.Millisecond && judged.Digest == history.RunDigest(run)
		return same || ahead > evals.RetiredAfter
	})
}
