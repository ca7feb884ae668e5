package analyzer

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// addBaseline adds all of a baseline that a verdict can depend on.
func (all settings) addBaseline(run *evals.Run) {
	// One file may hold several series, so a value is added to any that is already there.
	add := func(name, value string) {
		s := setting{run.File, name}
		all[s] = settingValue{value: strings.TrimPrefix(all[s].value+" and "+value, " and ")}
	}
	for metric, value := range run.Metrics {
		add("the baseline of "+metric, text.Number(value))
	}
	for metric, lower := range run.LowerIsBetter {
		if lower {
			add("the direction of "+metric, "lower is better")
		}
	}
	if run.Attempts > 1 {
		add("the baseline's number of runs", fmt.Sprint(run.Attempts))
	}
	if len(run.Rows.Tags) > 0 {
		add("the baseline's tags",
			fmt.Sprintf("%s (checksum %s)", text.Count(len(run.Rows.Tags), "tag"), tagsChecksum(run)))
	}
	if run.KeepsAnswers {
		add("the baseline's answers", "kept")
	}
	agent, dataset := cmp.Or(run.Target.Name, run.Target.Raw, "the agent"), cmp.Or(run.Dataset, "its dataset")
	add("the baseline run",
		fmt.Sprintf("%s on %s (%s, checksum %s)", agent, dataset, text.Count(run.ItemsTotal, "row"),
			drawsChecksum(run)))
}

func tagsChecksum(run *evals.Run) string {
	sum := xxhash.New()
	for _, tag := range run.Rows.SortedTags() {
		fmt.Fprintf(sum, "%q", tag)
		addColumns(sum, run.Rows.Tags[tag])
	}
	return fmt.Sprintf("%016x", sum.Sum64())
}

func drawsChecksum(run *evals.Run) string {
	sum, rows := xxhash.New(), &run.Rows
	fmt.Fprintf(sum, "%q %q", evals.Key(run), run.Unfinished)
	fmt.Fprint(sum, run.Verdict, run.VerdictFromRows, run.LowerIsBetter, run.Setup)
	for _, t := range run.Thresholds {
		fmt.Fprint(sum, t.Metric, t.Operator, t.Value)
	}
	if run.TimeFrom == "" { // a time from outside the file differs between clones
		fmt.Fprint(sum, run.Time.Unix())
	}
	addColumns(sum, rows.Input, []uint64(rows.ID), rows.Errored, []bool(rows.Ungraded), []bool(rows.Cached),
		rows.Latency)
	for _, metric := range slices.Sorted(maps.Keys(rows.Scores)) {
		fmt.Fprintf(sum, "%q", metric)
		addColumns(sum, rows.Scores[metric].Values, rows.Scores[metric].Errored)
	}
	return fmt.Sprintf("%016x", sum.Sum64())
}

// addColumns takes slices of numbers or booleans.
func addColumns(sum *xxhash.Digest, columns ...any) {
	for _, column := range columns {
		fmt.Fprint(sum, binary.Size(column), ":")
		_ = binary.Write(sum, binary.LittleEndian, column) // a hash takes all that it is given
	}
}
