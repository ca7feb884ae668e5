package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/internal/secret"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
)

// Change is a write as guard itself worked it out.
type Change struct {
	Policy       *policy.Policy
	Before, Want document.Value
}

// comparison is one postcondition beside one read.
type comparison struct {
	*policy.Postcondition
	expected, observed document.Value
	holds              bool
}

func (c Change) compare(condition *policy.Postcondition, state State) comparison {
	result := comparison{Postcondition: condition, observed: state.Stable.At(*condition.Path)}
	switch condition.Equals {
	case policy.Requested:
		result.expected = c.Want.At(*condition.Path)
	case policy.Unchanged:
		result.expected = c.Before.At(*condition.Path)
	default:
		result.expected, result.observed = condition.Schema.Source, state.Whole.At(*condition.Path)
		result.holds = result.observed.Exists() && condition.Schema.Check(result.observed) == nil
		return result
	}
	// A path that is missing from both sides may be a typo, which must not pass for a proof.
	result.holds = result.expected.Equal(result.observed) && result.observed.Exists()
	return result
}

func (c comparison) problem() string {
	switch {
	case c.holds:
		return ""
	case c.Schema != nil:
		return fmt.Sprintf("%s reads %s, must match %s", place(*c.Path), brief(c.observed), brief(c.expected))
	case !c.expected.Exists() && !c.observed.Exists():
		return fmt.Sprintf("%s is missing from both sides", *c.Path)
	}
	verb := "requested"
	if c.Equals == policy.Unchanged {
		verb = "was"
	}
	var places []string
	for _, d := range document.Diff(c.expected, c.observed) {
		at := place(*c.Path + d.Path)
		places = append(places, fmt.Sprintf("%s reads %s, %s %s", at, brief(d.After), verb, brief(d.Before)))
	}
	return text.List(places)
}

// place names a path in a message.
func place(path document.Pointer) string { return cmp.Or(string(path), "the target") }

// Holds reports whether one read satisfies every postcondition.
func (c Change) Holds(state State) bool {
	return !slices.ContainsFunc(c.Policy.Conditions(), func(condition *policy.Postcondition) bool {
		return !c.compare(condition, state).holds
	})
}

// Landed reports whether one read shows the change, and no other.
func (c Change) Landed(state State) bool { return state.Stable.Equal(c.Want) && c.Holds(state) }

// Verify is step 6, given the last read and whether enough reads in a row were good.
func (c Change) Verify(last State, settled bool, secrets secret.Detector) receipt.Reading {
	drift := c.drift(last.Stable)
	reading := receipt.Reading{
		Status: receipt.Fail, Drift: document.Paths(drift),
		Expected: map[string]document.Value{}, Observed: map[string]document.Value{},
	}
	for _, condition := range c.Policy.Conditions() {
		result := c.compare(condition, last)
		result.observed = c.showable(result, last, secrets)
		reading.Expected[condition.Name], reading.Observed[condition.Name] = result.expected, result.observed
		rule := verdict.Postcondition(condition.Name)
		reading.Checks = append(reading.Checks, rule.Unless(result.holds, "%s", result.problem()))
	}
	reading.Checks = append(reading.Checks, verdict.NothingElseChanged.Unless(len(drift) == 0, "%s", Moved(drift)))
	if settled {
		reading.Status = receipt.Pass
	} else if c.Landed(last) {
		reading.Checks = append(reading.Checks, verdict.Postcondition("settle").Check(
			fmt.Sprintf("the postconditions did not hold for %d reads in a row", c.Policy.Settle.Stable)))
	}
	return reading
}

// showable is what a postcondition found, less the hidden fields. One of those shows only if it is itself what failed.
func (c Change) showable(result comparison, last State, secrets secret.Detector) document.Value {
	switch path := *result.Path; {
	case !c.Policy.Hides(path):
		return last.Stable.At(path)
	case result.holds || secrets.Find(path, result.observed) != "":
		return document.Of(redact.Mask)
	}
	return result.observed
}

// drift is what has changed outside the patch: all that would be left if the patch were taken back.
func (c Change) drift(after document.Value) []document.Difference {
	reverted, _ := document.Revert(c.Before, c.Want, after)
	return document.Diff(c.Before, reverted)
}

// UndoGoal is what the undo of a failed write should leave. It takes back the patch, and restores the paths that the
// policy holds unchanged. Any other difference may be someone's work, and stays.
func (c Change) UndoGoal(last State) document.Value {
	var held []document.Pointer
	for _, condition := range c.Policy.Conditions() {
		if condition.Equals == policy.Unchanged {
			held = append(held, *condition.Path)
		}
	}
	reverted, _ := document.Revert(c.Before, c.Want, last.Stable)
	return reverted.CopyFrom(c.Before, held)
}

// LandedLate reports whether the write has shown up since an undo was sent against a state that lacked some of it.
func (c Change) LandedLate(undone document.Value, last State) bool {
	_, moved := document.Revert(c.Before, c.Want, last.Stable)
	arrived := slices.ContainsFunc(document.Diff(undone, last.Stable), func(d document.Difference) bool {
		return d.After.Equal(c.Want.At(d.Path)) && !d.After.Equal(c.Before.At(d.Path))
	})
	return arrived && len(moved) == 0
}

// Remedy is the decision of step 7.
type Remedy struct {
	Undo   bool
	Result verdict.Result // with Undo, the result if that works
	Reason string
}

// Remedy decides what follows a write. Reads cannot show a write that is saved but not live, or is still on its way,
// so a target that looks as before is no reason to leave the undo out.
func (c Change) Remedy(reply receipt.Reply, reading receipt.Reading, last State) Remedy {
	remedy := Remedy{Result: verdict.Escalated}
	switch {
	case reading.Status == receipt.Pass:
		remedy.Result = verdict.Verified
	case reply.Lost, reply.Refused && c.UndoGoal(last).Equal(last.Stable):
		remedy.Result = verdict.NotApplied
		remedy.Reason = fmt.Sprintf("nothing was written (%s), so there is nothing to undo", reply)
	case reading.Status == receipt.Unknown:
		// A person decides, unless the undo needs hidden fields: those are gone when this run ends.
		remedy.Undo = reading.Unreadable && !reply.Refused && last.Whole.Exists() && c.Policy.UndoCarriesHidden()
		remedy.Reason = reading.Reason
		if remedy.Undo {
			remedy.Reason = "the write was taken back unseen: " + reading.Reason
		}
	case reply.Refused:
		moved := Moved(document.Diff(c.Before, last.Stable))
		remedy.Reason = fmt.Sprintf("the write was refused (%s), and yet %s", reply.Status, moved)
	case len(reading.Drift) > 0:
		remedy.Undo = !c.Holds(last)
		remedy.Reason = "the target also changed outside the patch: " + Moved(c.drift(last.Stable))
	case reply.Unclear:
		remedy.Undo = true
		remedy.Reason = fmt.Sprintf("the write may yet land, whole or in part (%s)", reply.Status)
	default:
		remedy.Undo, remedy.Result = true, verdict.Compensated
	}
	return remedy
}

// Asked says what a change would do.
func Asked(differences []document.Difference) string {
	var places []string
	for _, d := range differences {
		places = append(places, fmt.Sprintf("%s from %s to %s", place(d.Path), brief(d.Before), brief(d.After)))
	}
	return text.List(places)
}

// Moved says how some places have changed.
func Moved(differences []document.Difference) string {
	var places []string
	for _, d := range differences {
		places = append(places, fmt.Sprintf("%s went from %s to %s", place(d.Path), brief(d.Before), brief(d.After)))
	}
	return text.List(places)
}

// Reads says what the target holds wherever that differs from another state.
func Reads(other, state document.Value) string {
	var places []string
	for _, change := range document.Diff(other, state) {
		places = append(places, fmt.Sprintf("%s reads %s", place(change.Path), brief(change.After)))
	}
	return text.List(places)
}
