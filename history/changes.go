package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/summary"
)

// Changes is how an analysis differs from an earlier check.
type Changes struct {
	Since  time.Time // of that check; zero if there is none
	New    []analyzer.Finding
	Fixed  []analyzer.Finding // the analysis looked for them and found nothing
	Unseen []analyzer.Finding // it waived them, or did not look
	Damage

	OpenSince map[string]time.Time // by fingerprint, for the findings that some check has seen
}

// Changes compares an analysis with the last check.
func (l *Log) Changes(r *analyzer.Result) *Changes { return l.changesSince(l.Last, len(l.Checks)-1, r) }

// LatestChanges is for an analysis that is not itself a check. While it finds just what the last check did, the news is
// how that one differed from the one before.
func (l *Log) LatestChanges(r *analyzer.Result) *Changes {
	if l.Last != nil && slices.Equal(fingerprints(l.Last.Findings), fingerprints(r.Findings)) {
		return l.changesSince(l.previous, len(l.Checks)-2, r)
	}
	return l.Changes(r)
}

func fingerprints(findings []analyzer.Finding) []string {
	list := make([]string, len(findings))
	for i, f := range findings {
		list[i] = f.Fingerprint
	}
	slices.Sort(list)
	return list
}

// changesSince takes a check and its position in the log.
func (l *Log) changesSince(earlier *Record, position int, r *analyzer.Result) *Changes {
	changes := &Changes{Damage: l.Damage, OpenSince: map[string]time.Time{}}
	present := map[string]bool{}
	for _, f := range r.Findings {
		present[f.ID], present[f.Fingerprint] = true, true
		open := cmp.Or(l.open[f.Fingerprint], l.open[f.ID])
		if open != nil {
			changes.OpenSince[f.Fingerprint] = open.since
		}
		if earlier != nil && (open == nil || open.first > position) {
			changes.New = append(changes.New, f)
		}
	}
	if earlier == nil {
		return changes
	}
	changes.Since = earlier.Timestamp.Time
	waived := map[string]bool{}
	for _, f := range r.Waived {
		waived[f.ID], waived[f.Fingerprint] = true, true
	}
	now := entry{Categories: r.Options.Categories, Exclusions: r.Exclusions, NotChecked: summary.NotChecked(r)}
	for _, f := range earlier.Findings {
		switch key := keyOf(f); {
		case present[key.identity()]:
		case waived[key.identity()], !now.lookedFor(key):
			changes.Unseen = append(changes.Unseen, f)
		default:
			changes.Fixed = append(changes.Fixed, f)
		}
	}
	return changes
}
