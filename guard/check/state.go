package check

import (
	"fmt"
	"slices"

	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
)

// InPlace reports whether the target already is as the candidate asks, so that there is nothing to write. For a
// candidate that has run, the state that its write reached counts too: a removal from a list leaves no other trace.
func (f *Facts) InPlace(state State, reached document.Value) bool {
	pending := slices.ContainsFunc(candidate.Ops(f.Diff), func(op document.Op) bool { return !state.Stable.Holds(op) })
	if pending && !state.Stable.Equal(reached) {
		return false
	}
	return Change{Policy: f.Policy, Before: state.Stable, Want: state.Stable}.Holds(state)
}

// Rivals returns the older open candidates for the same state of the same target.
func (f *Facts) Rivals(stateHash string) []*receipt.Candidate {
	var rivals []*receipt.Candidate
	for _, other := range f.Ledger.Candidates {
		if other.Seq() < f.Entry.Seq() && other.Target == f.Target && f.isOpen(other, stateHash) {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

// isOpen takes a candidate for another target at its word, since only this target has been read.
func (f *Facts) isOpen(other *receipt.Candidate, stateHash string) bool {
	return other.Open(f.Now, f.Policy.Evidence.MaxAge) && (other.Target != f.Target || other.ConfigHash == stateHash)
}

// Collides reports whether another candidate patches a path at, above or below one of this one's.
func (f *Facts) Collides(other *candidate.Frozen) bool {
	mine, theirs := footprint(f.Diff), footprint(other.Diff)
	return reaches(mine, theirs) || reaches(theirs, mine)
}

// footprint counts an append as a change to its whole list.
func footprint(patch []candidate.Operation) map[document.Pointer]bool {
	touched := map[document.Pointer]bool{}
	for _, path := range paths(patch) {
		if path.LastToken() == document.End {
			path = path.Parent()
		}
		touched[path] = true
	}
	return touched
}

// reaches reports whether one of the paths lies at or below one of the parents.
func reaches(paths, parents map[document.Pointer]bool) bool {
	for path := range paths {
		for path != "" && !parents[path] {
			path = path.Parent()
		}
		if parents[path] {
			return true
		}
	}
	return false
}

// Current fails for a candidate that a later one has replaced, or that has to wait for an older one.
func (f *Facts) Current(collidesWith string) verdict.Check {
	if later := f.Entry.SupersededBy; later != nil {
		return verdict.NoParallelChange.Check(later.ID + " supersedes this candidate")
	}
	return verdict.NoParallelChange.Unless(collidesWith == "",
		"the older open candidate %s patches an overlapping path", collidesWith)
}

// AgainstState is step 3 for a change that is not in place yet. It sets Want, if the patch applies.
// Seen is the state that the agent saw, if guard still has that.
func (f *Facts) AgainstState(state State, seen document.Value, collidesWith string) []verdict.Check {
	hash := document.Hash(state.Stable)
	checks := []verdict.Check{f.Current(collidesWith), verdict.KeyUnique.Check(f.keyTaken(hash)...)}
	if hash != f.ConfigHash {
		problem := "it now has the hash " + hash
		if seen.Exists() {
			problem = Moved(document.Diff(f.Policy.Stable(seen), state.Stable)) + ", so " + problem
		}
		return append(checks, verdict.HashMatches.Check(problem))
	}
	want, changes, err := state.Stable.Patch(candidate.Ops(f.Diff))
	if err != nil {
		return append(checks, verdict.HashMatches.Check("the patch does not apply: "+err.Error()))
	}
	f.Before, f.Want = state.Stable, f.Policy.Stable(want)
	restored, undone, err := f.Want.Patch(candidate.Ops(f.Rollback))
	return append(checks,
		verdict.HashMatches.Check(),
		verdict.KeepsControls.Check(append(f.losses(changes), f.hiddenLosses(state.Whole)...)...),
		verdict.RollbackRestores.Check(f.notRestored(state.Stable, restored, err)...),
		verdict.RollbackNarrow.Check(f.widerRollback(changes, undone)...),
		verdict.Rehearsed.Check(f.rehearse(state)...),
	)
}

func (f *Facts) keyTaken(stateHash string) []string {
	for _, other := range f.Ledger.Candidates {
		misused := other.IdempotencyKey == f.IdempotencyKey && other.DiffHash != f.Entry.DiffHash
		if misused && (other.Ran() || f.isOpen(other, stateHash)) {
			return []string{fmt.Sprintf("the key belongs to %s, which has a different diff", other.ID)}
		}
	}
	return nil
}

// losses names what the patch would take away without leave.
func (f *Facts) losses(changes []document.Difference) (problems []string) {
	for i, change := range changes {
		op := f.Diff[i].Op
		if document.Overlaps(change.Path, f.Policy.Controls) {
			problems = append(problems, fmt.Sprintf("%s touches one of the policy's controls", op))
		}
		if op.Op == document.Add && change.Before.Exists() {
			replacement := document.Op{Op: document.Replace, Path: op.Path, Value: op.Value}
			if err := f.Policy.Permits(replacement, f.Intent); err != nil {
				problems = append(problems, fmt.Sprintf("%s would overwrite %s, and %v", op, brief(change.Before), err))
			}
		}
		for _, lost := range change.Dropped() {
			removal := document.Op{Op: document.Remove, Path: lost.Path, Value: lost.Before}
			if err := f.Policy.Permits(removal, f.Intent); err != nil {
				problems = append(problems, fmt.Sprintf("%s would drop %s, and %v", op, brief(lost.Before), err))
			}
		}
	}
	return problems
}

// hiddenLosses names the hidden fields that the calls could not carry through the patch: one whose parent goes, which
// no undo would bring back, and one in a list whose entries may change places, which would end up in another entry.
func (f *Facts) hiddenLosses(whole document.Value) (problems []string) {
	if !f.Policy.WriteCarriesHidden() && !f.Policy.UndoCarriesHidden() {
		return nil
	}
	patched, _, _ := whole.Patch(candidate.Ops(f.Diff)) // if it fails, every field counts as touched
	sent := f.Policy.Complete(f.Want, whole)
	for _, field := range f.Policy.HiddenFields(whole) {
		touched := !patched.At(field.Path).Equal(field.After)
		if touched && (whole.InList(field.Path) || !sent.At(field.Path).Exists()) {
			problems = append(problems, fmt.Sprintf("the patch would lose or move the hidden field %s", field.Path))
		}
	}
	return problems
}

func (f *Facts) notRestored(before, restored document.Value, err error) (problems []string) {
	if err != nil {
		return []string{"the rollback does not apply to the patched state: " + err.Error()}
	}
	for _, change := range document.Diff(before, f.Policy.Stable(restored)) {
		problem := fmt.Sprintf("%s would be left as %s, not %s", change.Path, brief(change.After), brief(change.Before))
		problems = append(problems, problem)
	}
	return problems
}

func (f *Facts) widerRollback(changes, undone []document.Difference) (problems []string) {
	if len(f.Rollback) > len(f.Diff) {
		problem := fmt.Sprintf("the rollback has %d operations and the diff %d", len(f.Rollback), len(f.Diff))
		problems = append(problems, problem)
	}
	patched := map[document.Pointer]bool{}
	for _, change := range changes {
		patched[change.Path] = true
	}
	for i, path := range paths(f.Rollback) {
		if i < len(undone) {
			path = undone[i].Path // an append, as the index that it became
		}
		if !patched[path] {
			problems = append(problems, fmt.Sprintf("the rollback touches %s, and the diff does not", path))
		}
	}
	return problems
}

// rehearse finds now what would otherwise come out after the write: a postcondition that the wanted state cannot meet,
// or a call that cannot carry it or undo it.
func (f *Facts) rehearse(state State) (problems []string) {
	change := Change{Policy: f.Policy, Before: state.Stable, Want: f.Want}
	for _, condition := range f.Policy.Conditions() {
		if condition.Schema != nil && f.Policy.HidesPartOf(*condition.Path) {
			continue
		}
		if f.Policy.Hides(*condition.Path) {
			const format = "%s would fail: %s is ignored, so the policy can only check it with a schema"
			problems = append(problems, fmt.Sprintf(format, condition.Name, *condition.Path))
		} else if problem := change.compare(condition, State{Whole: f.Want, Stable: f.Want}).problem(); problem != "" {
			problems = append(problems, condition.Name+" would fail: "+problem)
		}
	}
	values := policy.Values{ETag: "etag", Ticket: f.Ticket, RequestID: "id"}
	values.Desired = f.Policy.Complete(f.Want, state.Whole)
	if _, err := f.Policy.Write.Render(values); err != nil {
		problems = append(problems, "the write cannot be made: "+err.Error())
	}
	values.Desired = state.Whole
	if _, err := f.Policy.Undo.Render(values); err != nil {
		problems = append(problems, "the write could not be undone: "+err.Error())
	}
	return problems
}
