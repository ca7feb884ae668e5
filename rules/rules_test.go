package rules

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/agentops/agentops/sources"
)

// today is the clock of every example.
var today = time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)

// tables has an exported method for each rule, which returns the rule and its examples:
//
//	func (tables) UnpinnedAgent() (Rule, []example)
type tables struct{}

type example struct {
	name  string
	given given
	want  want
}

// given changes inputs that start with default settings, every source ok and no signals.
type given func(t *testing.T, in *Inputs)

// want is an outcome and, for Fired, a test that returns what is wrong with the findings.
type want struct {
	outcome Outcome
	check   func([]Finding) string
}

var (
	passes        = want{outcome: Passed}
	notApplicable = want{outcome: NotApplicable}
	notChecked    = want{outcome: NotChecked}
)

// fires wants one finding for each severity given.
func fires(severities ...Severity) want {
	return want{Fired, func(findings []Finding) string {
		var got []Severity
		for _, f := range findings {
			got = append(got, f.Severity)
		}
		if !slices.Equal(got, severities) {
			return fmt.Sprintf("severities are %v, want %v", got, severities)
		}
		return ""
	}}
}

// with also wants something of the first finding.
func (w want) with(what string, holds func(Finding) bool) want {
	return want{w.outcome, func(findings []Finding) string {
		if !holds(findings[0]) {
			return fmt.Sprintf("want %s, got %+v", what, findings[0])
		}
		return w.check(findings)
	}}
}

func (w want) at(file string, line int) want {
	place := sources.Location{File: file, Line: line}
	return w.with("location "+place.String(), func(f Finding) bool { return f.At == place })
}

func all(steps ...given) given {
	return func(t *testing.T, in *Inputs) {
		for _, step := range steps {
			step(t, in)
		}
	}
}

func everyTable() map[string][]example {
	byRule := map[string][]example{}
	for _, method := range reflect.ValueOf(tables{}).Methods() {
		rule, examples := method.Interface().(func() (Rule, []example))()
		byRule[rule.ID] = append(byRule[rule.ID], examples...)
	}
	return byRule
}

func TestRules(t *testing.T) {
	byRule := everyTable()
	for _, rule := range All() {
		t.Run(rule.ID, func(t *testing.T) {
			for _, outcome := range []Outcome{Fired, Passed} {
				if !slices.ContainsFunc(byRule[rule.ID], func(e example) bool { return e.want.outcome == outcome }) {
					t.Errorf("no example ends as %s", outcome)
				}
			}
			for _, e := range byRule[rule.ID] {
				t.Run(e.name, func(t *testing.T) { e.run(t, rule) })
			}
		})
		delete(byRule, rule.ID)
	}
	for id := range byRule {
		t.Errorf("%s has examples but is not in the list", id)
	}
}

func (e example) run(t *testing.T, rule Rule) {
	in := Inputs{
		Signals: &sources.Signals{Status: map[sources.ID]sources.Status{}},
		Config:  DefaultConfig(), Now: today, LookbackDays: 7,
	}
	for _, id := range sources.IDs() {
		in.Status[id] = sources.Status{State: sources.OK}
	}
	e.given(t, &in)
	got := rule.Run(in)
	if got.Outcome != e.want.outcome {
		t.Fatalf("ended as %s, want %s: %+v", got.Outcome, e.want.outcome, got)
	}
	if e.want.check != nil {
		if problem := e.want.check(got.Findings); problem != "" {
			t.Error(problem)
		}
	}
	seen := map[[2]string]bool{}
	for _, f := range got.Findings {
		if f.Title == "" || f.Summary == "" || f.Recommendation == "" ||
			f.Source == "" || f.Origin == "" || f.Severity == 0 {
			t.Errorf("a field is empty in %+v", f)
		}
		if identity := [2]string{f.ID, f.Subject}; seen[identity] {
			t.Errorf("two findings are both %v", identity)
		} else {
			seen[identity] = true
		}
	}
}
