package analyzer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace"
)

// A setting is one thing that a gate says. Settings are compared as parsed, so comments and line ends do not count.
type setting struct{ file, name string }

type settings map[setting]settingValue

type settingValue struct {
	value string
	line  int
}

// differences returns the settings on which two gates disagree, in order.
func differences(before, after settings) []setting {
	either := maps.Clone(before)
	maps.Copy(either, after)
	maps.DeleteFunc(either, func(s setting, _ settingValue) bool { return before[s].value == after[s].value })
	return slices.SortedFunc(maps.Keys(either), func(a, b setting) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.name, b.name))
	})
}

func describeChanges(changed []setting, before, after settings) []sources.GateChange {
	var changes []sources.GateChange
	for _, s := range changed {
		was, is := before[s].value, after[s].value
		what := fmt.Sprintf("changes %s from %s to %s", s.name, was, is)
		switch {
		case was == "":
			what = fmt.Sprintf("adds %s: %s", s.name, is)
		case is == "":
			what = fmt.Sprintf("removes %s: %s", s.name, was)
		}
		at := sources.Location{File: s.file, Line: after[s].line}
		changes = append(changes, sources.GateChange{At: at, What: what})
	}
	return changes
}

func (g *gate) settings() settings {
	all := settings{}
	g.addConfig(all, "", reflect.ValueOf(g.config))
	for _, w := range g.waivers {
		name := "the waiver for " + w.Scope()
		// Of two waivers for the same thing, the later one decides.
		until := "until " + w.Expires.Format(time.DateOnly)
		if until > all[setting{WaiversFile, name}].value {
			all[setting{WaiversFile, name}] = settingValue{until, w.At.Line}
		}
	}
	for _, t := range g.thresholds {
		name := "the threshold for " + t.Metric
		all[setting{workspace.ProjectFile, name}] = settingValue{fmt.Sprint(t.Operator, t.Value), t.At.Line}
	}
	baselines := g.baselines()
	for _, run := range baselines.runs {
		all.addBaseline(run)
	}
	for _, broken := range baselines.unreadable {
		all[setting{broken.At.File, "the baseline"}] = settingValue{value: "an unreadable file"}
	}
	return all
}

func (g *gate) addConfig(all settings, key string, value reflect.Value) {
	if value.Kind() != reflect.Struct {
		all[setting{g.configFile, key}] = settingValue{showSetting(value), g.lines[key]}
		return
	}
	for field, fieldValue := range value.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		g.addConfig(all, strings.Trim(key+"."+name, "."), fieldValue)
	}
}

// showSetting is empty for one that is not set, and differs for any two that differ.
func showSetting(value reflect.Value) string {
	list, isList := value.Interface().([]string)
	switch {
	case isList && len(list) == 0:
		return ""
	case isList && slices.ContainsFunc(list, func(entry string) bool { return strings.Contains(entry, " ") }):
		return fmt.Sprintf("%q", list)
	}
	return fmt.Sprint(value)
}

// thresholdDifferences returns the old thresholds that own changes or removes, and the metrics that only own bounds.
func thresholdDifferences(old, own *gate) (overridden []evals.Threshold, added []string) {
	for _, t := range old.thresholds {
		isKept := func(o evals.Threshold) bool {
			return o.Metric == t.Metric && o.Operator == t.Operator && o.Value == t.Value
		}
		if !slices.ContainsFunc(own.thresholds, isKept) {
			overridden = append(overridden, t)
		}
	}
	var recorded []evals.Threshold
	for _, run := range old.baselines().runs {
		recorded = append(recorded, run.Thresholds...)
	}
	for _, t := range own.thresholds {
		same := func(o evals.Threshold) bool { return o.Metric == t.Metric }
		if slices.ContainsFunc(old.thresholds, same) {
			continue
		}
		added = append(added, t.Metric)
		// A new threshold replaces the runner's default, which a baseline has on record.
		if i := slices.IndexFunc(recorded, same); i >= 0 {
			overridden = append(overridden, recorded[i])
		}
	}
	return overridden, added
}
