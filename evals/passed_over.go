package evals

import (
	"slices"
	"strings"
	"time"
)

// Cause says why a run is not simply the newest of a current series.
type Cause int

// The causes. The first two are of a whole series, and the others of a part of one that is current.
const (
	Retired     Cause = iota + 1 // it has not run lately, and has no committed baseline
	NotFresh                     // the eval that this check ran did not make it
	Fuller                       // the newest run has under half of its cases, and no baseline to say so
	Pinned                       // it is the last of the version that agentops.yaml pins
	Named                        // --results names its file
	OtherModel                   // it is of another model, which its runner does not take for another agent
	MaybeNewest                  // the clocks do not show that it is older
	// it is the newest file, and has most of the cases of an earlier one that it was pooled with
	Diluted
)

// PassedOver returns the series that are not current and, as series that stop there, the earlier runs which the
// newest of a current series must not hide.
func (r *Results) PassedOver(now time.Time) (all []*Series) {
	for _, s := range r.Series {
		if !s.Current {
			all = append(all, s)
			continue
		}
		if alone := s.newestFileAlone(r.Runs); alone != nil {
			all = append(all, alone)
		}
		for _, earlier := range s.earlierRuns(r.Scope, now) {
			if earlier.Newest().Fresh == s.Newest().Fresh { // a check that made its own runs is about those alone
				all = append(all, earlier)
			}
		}
	}
	return all
}

// Assess compares the newest run of a series that Build left out.
func (r *Results) Assess(s *Series, thresholds []Threshold, policy Policy, lookbackRuns int) {
	whole := *s
	whole.Runs, whole.Current = s.uncut, true
	if s.PassedOver == MaybeNewest { // a download may tie hundreds of runs, and each would walk all before it
		whole.Runs = s.uncut[max(0, len(s.uncut)-lookbackRuns):]
	}
	newComparer(*r, thresholds, policy, lookbackRuns).assessCurrent([]*Series{&whole})
	s.Assessment, s.Shortfall = whole.Assessment, whole.Shortfall
	if s.PassedOver == Diluted { // the pooled run answers for what is absent
		s.Shortfall = s.Whole.Shortfall
	}
}

func (s *Series) earlierRuns(scope Scope, now time.Time) (found []*Series) {
	newest := s.Newest()
	pinSeen, clockSeen, fullerSeen := scope.Pinned.Pins(newest.Target), false, s.Committed != nil || scope.Partial
	models := map[string]bool{"": true, newest.Setup.Model: true}
	for i, run := range slices.Backward(s.uncut[:len(s.uncut)-1]) {
		var cause Cause
		if !fullerSeen && casesIn(run) > 2*casesIn(newest) {
			cause, fullerSeen = Fuller, true
		}
		if !pinSeen && scope.Pinned.Pins(run.Target) {
			cause, pinSeen = Pinned, true
		}
		if !models[run.Setup.Model] && newest.Target.Raw == "" && newest.Setup.Model != "" &&
			newest.Time.Sub(run.Time) <= ShardWindow {
			cause, models[run.Setup.Model] = OtherModel, true
		}
		if isTied(run, newest) || run.MayBeLater && run.WrittenAt.Sub(newest.WrittenAt) > CopiedWithin {
			cause = MaybeNewest
		}
		if !clockSeen && mayHide(newest, run, now) {
			cause, clockSeen = MaybeNewest, !run.IsAhead
		}
		if slices.ContainsFunc(run.Files(), func(file string) bool { return slices.Contains(scope.Named, file) }) {
			cause = Named
		}
		if cause != 0 {
			found = append(found, s.upTo(i, cause))
		}
	}
	return found
}

// newestFileAlone is for a run that lacks a few cases of the one before it. Pooling keeps their failures in sight, but
// the earlier passes would then make new failures look like flakes.
func (s *Series) newestFileAlone(files []*Run) *Series {
	pooled := s.Newest()
	if len(pooled.Parts) < 2 || pooled.Fresh {
		return nil
	}
	i := slices.IndexFunc(files, func(file *Run) bool { return file.File == pooled.File && Key(file) == Key(pooled) })
	if i < 0 {
		return nil
	}
	cases, drawsAgain := 0, 0
	for mine, theirs := range Pairs(files[i], pooled) {
		cases++
		if len(mine) > 0 && len(theirs) > len(mine) {
			drawsAgain++
		}
	}
	if 2*drawsAgain <= cases {
		return nil
	}
	whole := *s
	whole.uncut = append(slices.Clone(s.uncut[:len(s.uncut)-1]), files[i])
	alone := whole.upTo(len(whole.uncut)-1, Diluted)
	alone.Whole = s
	return alone
}

func (s *Series) upTo(last int, cause Cause) *Series {
	runs := slices.Clip(s.uncut[:last+1])
	run := runs[last]
	which := " in " + run.ID
	switch cause {
	case Diluted: // it takes the place of the pooled run
		which = ""
	case Pinned:
		which = " at version " + run.Target.Version
	case OtherModel:
		which = " with " + run.Setup.Model
	}
	earlier := &Series{
		Name: s.Name, Label: s.Label + which, Runs: runs, uncut: runs, PassedOver: cause, Whole: s,
	}
	isMisdated := cause == MaybeNewest && run.TimeFrom != ""
	if cause == Named || cause == Diluted || isMisdated || !predates(run, s.Committed) {
		earlier.Committed, earlier.Borrowed = s.Committed, s.Borrowed
	}
	return earlier
}

func casesIn(run *Run) int { return max(run.Rows.Len(), run.ItemsTotal) / max(run.Attempts, 1) }

// Pins reports whether t names one version of a Foundry agent, and the other target is that version.
func (t Target) Pins(other Target) bool {
	return t.Version != "" && other.Version == t.Version && !strings.EqualFold(t.Version, "latest") &&
		strings.EqualFold(Agent(other), t.Name)
}

// mayHide reports whether a run may have come before another, and is the newest only by a clock that was ahead.
func mayHide(newest, other *Run, now time.Time) bool {
	if other.IsAhead {
		return newest.IsAhead && other.WrittenAt.After(newest.WrittenAt)
	}
	return newest.IsAhead && (newest.Time.After(now) || !other.Time.Before(newest.WrittenAt))
}

// CopiedWithin is how far apart the times of files may be that one download or checkout wrote, in whatever order.
const CopiedWithin = 2 * time.Second

// isTied reports whether neither the dates nor the names of two runs give their order.
func isTied(run, newest *Run) bool {
	gap := newest.Time.Sub(run.Time)
	areCopied := gap <= CopiedWithin && run.TimeFrom != "" && newest.TimeFrom != ""
	return (gap == 0 || areCopied) && WithoutDigits(run.File) != WithoutDigits(newest.File)
}

// WithoutDigits is the same for run-9.json and run-10.json, whose names give their order.
func WithoutDigits(file string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, file)
}

// Files returns the files that a run was made of. A run that is stored in Foundry has none.
func (r *Run) Files() (files []string) {
	for _, part := range r.Parts {
		files = append(files, part.File)
	}
	if r.File != "" && !slices.Contains(files, r.File) {
		files = append(files, r.File)
	}
	return files
}
