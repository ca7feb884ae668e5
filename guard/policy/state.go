package policy

import (
	"slices"

	"github.com/agentops/agentops/guard/document"
)

// Stable returns what guard hashes, patches, compares and shows of a target: what only keeps, less what is ignored.
func (p *Policy) Stable(whole document.Value) document.Value {
	if len(p.Only) > 0 {
		whole = whole.Only(p.Only)
	}
	return whole.Without(p.Ignore)
}

// Hides reports whether the stable state has nothing of a path.
func (p *Policy) Hides(path document.Pointer) bool {
	return document.Under(path, p.Ignore) || len(p.Only) > 0 && !document.Overlaps(path, p.Only)
}

// HidesPartOf reports whether the stable state may lack something at or below a path.
func (p *Policy) HidesPartOf(path document.Pointer) bool {
	return document.Overlaps(path, p.Ignore) || len(p.Only) > 0 && !document.Under(path, p.Only)
}

// UndoCarriesHidden reports whether the undo sends fields that only a fresh read can supply.
func (p *Policy) UndoCarriesHidden() bool { return slices.ContainsFunc(p.Undo.parts, p.HidesPartOf) }

// WriteCarriesHidden is the same for the write.
func (p *Policy) WriteCarriesHidden() bool { return slices.ContainsFunc(p.Write.parts, p.HidesPartOf) }

// Complete returns a stable state with the hidden fields of a read put back, so that writing it erases none of them.
func (p *Policy) Complete(stable, whole document.Value) document.Value {
	if len(p.Only) > 0 {
		stable = whole.CopyFrom(stable, p.Only)
	}
	return stable.CopyFrom(whole, p.Ignore)
}

// HiddenFields returns the parts of a read that the stable state lacks.
func (p *Policy) HiddenFields(whole document.Value) []document.Difference {
	return document.Diff(p.Stable(whole), whole)
}
