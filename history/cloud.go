package history

import (
	"slices"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/sources"
)

// CloudCheck is what the last check that read the cloud learned there. It is empty if none has.
func (l *Log) CloudCheck() *analyzer.CloudCheck {
	record := l.lastOnline
	if record == nil {
		return &analyzer.CloudCheck{}
	}
	check := &analyzer.CloudCheck{
		Time: record.Timestamp.Time, Findings: slices.Concat(record.Findings, record.Waived),
		Exclusions: record.Exclusions, Links: record.Links, LookbackDays: record.LookbackDays,
		CloudRuns: slices.ContainsFunc(record.Runs, func(run CheckedRun) bool { return run.InCloud }),
		Status:    map[sources.ID]sources.Status{}, NotChecked: map[string]string{},
	}
	for _, source := range record.Sources {
		status := sources.Status{State: source.Status, Detail: source.Detail, NextStep: source.NextStep}
		check.Status[source.Name] = status
	}
	for _, gap := range record.NotChecked {
		for _, rule := range gap.Rules {
			check.NotChecked[rule] = gap.Reason
		}
	}
	if record.Readiness != nil {
		check.Checks = record.Readiness.Checks
	}
	if t := record.Telemetry; t != nil {
		check.Telemetry = sources.Telemetry{Requests: t.Requests, Errors: t.Errors, P95Seconds: t.P95Seconds}
	}
	return check
}
