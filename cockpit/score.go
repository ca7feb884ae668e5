package cockpit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/text"
)

// score is one metric of one run, and what the gate holds it to.
type score struct {
	Metric        string
	Measured      bool
	Value         float64
	LowerIsBetter bool
	Change        *evals.MetricChange
	Threshold     *evals.Threshold
	Standing      item
}

func (c charter) score(run point, metric string) score {
	s := score{Metric: metric, LowerIsBetter: evals.LowerIsBetter(run.Run, c.project.Thresholds, metric)}
	s.Value, s.Measured = run.Value(metric)
	if i := slices.IndexFunc(run.assessment.Changes, func(c evals.MetricChange) bool { return c.Metric == metric }); i >= 0 {
		s.Change = &run.assessment.Changes[i]
		if s.Standing = standingOf(*s.Change); s.Standing.Tone == good && run.outcome.Label == incomplete {
			s.Standing = item{Tone: unknown, Label: "Incomplete run"}
		}
	}
	thresholds := slices.Concat(run.Thresholds, c.project.Thresholds) // it ran under its own
	if i := slices.IndexFunc(thresholds, func(t evals.Threshold) bool { return evals.MetricName(t.Metric) == metric }); i >= 0 {
		s.Threshold = &thresholds[i]
		if !s.Threshold.MetBy(s.Value) && (s.Change == nil || s.Change.Level == evals.Fine) {
			s.Standing = item{Tone: warning, Label: "Misses its threshold"}
			if run.Verdict == evals.VerdictFailed {
				s.Standing.Tone = critical
			}
		}
	}
	return s
}

func standingOf(change evals.MetricChange) item {
	if change.Level == evals.Fine {
		return item{Tone: good, Label: regressionWord(change.Level)}
	}
	return item{Tone: levelTone(change.Level), Label: regressionWord(change.Level) + ": " + text.Percent(change.Drop) + " worse"}
}

func regressionWord(level evals.Level) string {
	return [...]string{evals.Fine: "No regression", evals.Mild: "Regression", evals.Severe: "Critical regression"}[level]
}

func (s score) caption() string {
	var parts []string
	if change := s.Change; change != nil {
		parts = append(parts, fmt.Sprintf("%s vs %s", difference(change.Before, change.After), baselineOf(*change)))
	}
	if s.Threshold != nil {
		parts = append(parts, "needs "+bound(*s.Threshold))
	} else if s.LowerIsBetter {
		parts = append(parts, "lower is better")
	}
	return strings.Join(parts, " · ")
}

func baselineOf(change evals.MetricChange) string {
	name := map[evals.BaselineKind]string{
		evals.CommittedBaseline: "committed", evals.RollingBaseline: "rolling", evals.InRunBaseline: "stored",
	}[change.Baseline] + " " + text.Number(change.Before)
	if change.SharedOnly {
		name += " (shared inputs)"
	}
	return name
}

func bound(t evals.Threshold) string {
	return strings.NewReplacer(">=", "≥", "<=", "≤", "==", "=").Replace(t.Operator) + " " + text.Number(t.Value)
}

// versionOf puts a v before a bare number.
func versionOf(run *evals.Run) string {
	if version := run.Target.Version; version != "" && strings.Trim(version, "0123456789.") == "" {
		return "v" + version
	}
	return run.Target.Version
}

const incomplete = "Incomplete"

// outcomeOf is the run's own result, whatever its baselines say.
func outcomeOf(run *evals.Run) item {
	if run.Completeness().Level == evals.Severe {
		return item{Tone: critical, Label: incomplete}
	}
	return [...]item{
		evals.VerdictUnknown: {Tone: unknown, Label: "No verdict"}, evals.VerdictPassed: {Tone: good, Label: "Passed"},
		evals.VerdictSomeRowsFailed: {Tone: warning, Label: "Some rows failed"}, evals.VerdictFailed: {Tone: critical, Label: "Failed"},
	}[run.Verdict]
}

// withRegression lets a regression speak over a run's own result, since "passed" only means that it met its thresholds.
func withRegression(outcome item, assessment evals.Assessment) item {
	level := assessment.Worst()
	if level == evals.Fine || outcome.Tone == critical {
		return outcome
	}
	return item{Tone: levelTone(level), Label: regressionWord(level)}
}

// joined leaves out the empty parts.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
