package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agentops/agentops/guard/document"
)

// Governs reports whether a candidate's environment and tool are the policy's.
func (p *Policy) Governs(environment, tool string) bool {
	return p.Target.Environment == environment && slices.Contains(p.Target.Tools, tool)
}

// Permits returns why no rule allows an operation, or nil. For a remove, the value is the one that would be lost; while
// that is not known, the pinned fields are not checked.
func (p *Policy) Permits(op document.Op, intent Intent) error {
	refusal := fmt.Errorf("%s fits no allow rule", op)
	for _, rule := range p.Allow {
		if rule.Op != op.Op || !rule.matches(op.Path) {
			continue
		}
		err := rule.accepts(op.Value, intent)
		if err == nil {
			return nil
		}
		refusal = fmt.Errorf("%s: %w", op, err)
	}
	return refusal
}

func (r Rule) matches(path document.Pointer) bool {
	return slices.EqualFunc(slices.Collect(r.Path.Tokens()), slices.Collect(path.Tokens()),
		func(pattern, segment string) bool { return pattern == "*" || pattern == segment })
}

// meets reports whether one path is at, above or below the other. In either, * stands for any segment.
func meets(a, b document.Pointer) bool {
	first, second := slices.Collect(a.Tokens()), slices.Collect(b.Tokens())
	shared := min(len(first), len(second))
	return slices.EqualFunc(first[:shared], second[:shared], func(x, y string) bool {
		return x == y || x == "*" || y == "*"
	})
}

// AlwaysAsks reports whether a change at a path needs an approval of its own, whatever the agent says of its risk.
func (p *Policy) AlwaysAsks(path document.Pointer) bool {
	return slices.ContainsFunc(p.Approval.Always, func(marked document.Pointer) bool { return meets(marked, path) })
}

func (r Rule) accepts(value document.Value, intent Intent) error {
	if !value.Exists() {
		return nil
	}
	if r.Schema != nil {
		if err := r.Schema.Check(value); err != nil {
			return err
		}
	}
	for _, name := range r.Pinned {
		field := document.PointerTo([]string{name})
		if got, pinned := value.At(field), intent.Scope.At(field); !pinned.Exists() || !got.Equal(pinned) {
			return fmt.Errorf("%s is %s, and the ticket's scope has %s", name, got, pinned)
		}
	}
	return nil
}

// Verifies reports whether a path lies under a postcondition that compares it with what was requested.
func (p *Policy) Verifies(path document.Pointer) bool {
	for _, condition := range p.Postconditions {
		if condition.Equals == Requested && condition.Path.Contains(path) {
			return true
		}
	}
	return false
}

// Conditions returns all that step 6 checks: the postconditions by name, then each control as unchanged.
func (p *Policy) Conditions() []*Postcondition {
	var conditions []*Postcondition
	for _, name := range slices.Sorted(maps.Keys(p.Postconditions)) {
		conditions = append(conditions, p.Postconditions[name])
	}
	for _, path := range p.Controls {
		conditions = append(conditions, &Postcondition{Name: "control:" + string(path), Path: &path, Equals: Unchanged})
	}
	return conditions
}
