package evals

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
)

// SuiteStatus says what became of a suite in a check.
type SuiteStatus string

// The statuses. All but the first mean that the suite was not judged.
const (
	SuiteJudged     SuiteStatus = "judged"
	SuiteMissing    SuiteStatus = "missing"    // it has a committed baseline, and no run
	SuiteCovered    SuiteStatus = "covered"    // the same, but a judged series has its cases, so the baseline can go
	SuiteLeftOut    SuiteStatus = "left_out"   // --suite does not name it
	SuiteRetired    SuiteStatus = "retired"    // it has no committed baseline, and its last run no longer counts
	SuiteUnreadable SuiteStatus = "unreadable" // a file that may be a suite's newest run
)

// Suite is one line of the account that a check gives. Its text is not redacted.
type Suite struct {
	Name   string      `json:"name"`  // the subject of its findings
	Label  string      `json:"label"` // for people
	Status SuiteStatus `json:"status"`
	// Reason says why it was not judged, or why a run that is not the newest was. It is a clause, with no full stop.
	Reason string `json:"reason,omitempty"`

	Files  []string  `json:"files,omitempty"` // of its last run: several for shards
	Reruns bool      `json:"-"`               // some of those files run a case again, though no attempts were asked for
	RanAt  time.Time `json:"ran_at,omitzero"`
	ReadAs string    `json:"read_as,omitempty"` // how the columns of a table were taken

	Baseline     string   `json:"baseline,omitempty"`      // the committed file
	BorrowedFrom string   `json:"borrowed_from,omitempty"` // the series that it was accepted for, if that is another
	AbsentCases  int      `json:"absent_cases,omitzero"`   // of that baseline
	Faults       []string `json:"faults,omitempty"`        // see Series.Faults

	fileName string // which stands in for the name of a suite that names no dataset
}

// Matches reports whether a value of --suite names the suite.
func (s Suite) Matches(part string) bool {
	names := strings.Join([]string{s.Name, s.Label, s.BorrowedFrom, s.fileName}, "\n")
	return strings.Contains(strings.ToLower(names), strings.ToLower(strings.TrimSpace(part)))
}

// Account lists every series, every committed baseline that none of the current ones took, and every file that may
// hide a run. Those that were judged come first. It needs results.Series.
func Account(results Results) []Suite {
	var judged, others []Suite
	taken := map[*Run]bool{}
	for _, s := range results.Series {
		switch {
		case s.Current:
			judged, taken[s.Committed] = append(judged, s.Suite()), true
		case s.Committed == nil || s.Borrowed: // otherwise its baseline stands for it
			others = append(others, s.Suite())
		}
	}
	idle := slices.DeleteFunc(slices.Clone(results.Baselines), func(baseline *Run) bool { return taken[baseline] })
	others = append(idleSuites(idle, results.Current()), others...)
	all := slices.Concat(judged, others)
	tellApart(all)
	for i, suite := range all {
		if suite.Status != SuiteJudged && !results.Scope.Includes(suite) {
			all[i].Status, all[i].Reason = SuiteLeftOut, "--suite does not name it"
		}
	}
	for _, file := range results.Unreadable {
		if name := file.At.File; file.MayBeNewest || file.IsBaseline {
			all = append(all, Suite{
				Name: name, Label: name, Status: SuiteUnreadable, Reason: file.Reason, Files: []string{name},
			})
		}
	}
	return all
}

// Suite returns the line of a series in the account.
func (s *Series) Suite() Suite {
	run := s.Newest()
	suite := Suite{
		Name: s.Name, Label: s.Label, Status: SuiteJudged, Reason: s.PassedOver.reason(),
		Files: run.Files(), RanAt: run.Time, ReadAs: run.ReadAs, AbsentCases: s.Shortfall.Absent, Faults: s.Faults,
	}
	suite.Reruns = !run.Fresh && len(run.Parts) > 1 && run.Attempts > max(run.Parts[0].Attempts, 1)
	if run.Dataset == "" && run.File != "" {
		suite.fileName = path.Base(suite.Files[0])
	}
	if !s.Current {
		suite.Status = SuiteRetired
	}
	if s.Committed != nil {
		suite.Baseline = s.Committed.File
	}
	if s.Borrowed {
		suite.BorrowedFrom = nameOf(s.Committed)
	}
	return suite
}

func (c Cause) reason() string {
	return [...]string{
		Retired:     "it has no baseline of its own, and last ran over 24 hours before the newest run",
		NotFresh:    "it is not among the runs that this check made",
		Fuller:      "a newer run has under half of its cases",
		Pinned:      "it is the last run of the version that agentops.yaml pins",
		Named:       "--results names its file",
		OtherModel:  "it is the last run of its model",
		Diluted:     "it is worse by itself than with the earlier file whose cases it reruns",
		MaybeNewest: "the dates do not show that a later run has replaced it",
	}[c]
}

// idleSuites accounts for the baselines that no current series took.
func idleSuites(idle []*Run, current []*Series) (suites []Suite) {
	if len(idle) == 0 {
		return nil
	}
	sets, ran, bySum := caseSets{}, newHolders[uint64](), map[uint64]*Series{}
	byKey, titles := map[string]*Series{}, map[string]int{}
	for _, s := range current {
		set := sets.of(s.Newest())
		ran.add(set.sum, set)
		bySum[set.sum], byKey[Key(s.Newest())] = s, s
		titles[titleOfSeries(s)]++
	}
	for _, baseline := range idle {
		titles[titleOf(baseline)]++
	}
	for _, baseline := range idle {
		suite := Suite{
			Name: nameOf(baseline), Label: titleOf(baseline), Baseline: baseline.File, fileName: baseline.AcceptedFrom,
			Status: SuiteMissing, Reason: "it has a committed baseline, and no run",
		}
		if titles[suite.Label] > 1 && baseline.Target.Raw != "" && baseline.Target.Kind == "" {
			suite.Label += " (" + agentOf(baseline) + ")"
		}
		var covering *Series
		if baseline.Dataset != "" { // a newer baseline of that name is in force
			covering = byKey[Key(baseline)]
		}
		for _, h := range ran.sharing(sets.of(baseline)) {
			s := bySum[h.item]
			if h.mine > 0 && GapLevel(h.mine-h.shared, h.mine) == Fine && !measuresOtherThings(s.Newest(), baseline) {
				covering = cmp.Or(covering, s)
			}
		}
		if covering != nil {
			suite.Status, suite.Reason = SuiteCovered, "it has no run, but that of "+covering.Label+" has its cases"
		}
		suites = append(suites, suite)
	}
	return suites
}

// tellApart adds a file to a name or label that another suite has.
func tellApart(suites []Suite) {
	names, labels, files := map[string]int{}, map[string]int{}, map[string]int{}
	for _, suite := range suites {
		names[suite.Name]++
		labels[suite.Label]++
		files[suite.fileName]++
	}
	for i := range suites {
		suite := &suites[i]
		isBaseline := suite.RanAt.IsZero() && suite.Baseline != ""
		if isBaseline && names[suite.Name] > 1 {
			suite.Name += " (" + suite.Baseline + ")"
		}
		switch {
		case labels[suite.Label] == 1:
		case suite.fileName != "" && files[suite.fileName] == 1:
			suite.Label += " (" + suite.fileName + ")"
		case isBaseline:
			suite.Label += " (" + suite.Baseline + ")"
		}
	}
}
