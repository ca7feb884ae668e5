package document

import (
	"fmt"
	"maps"
)

// Difference is what one place held before and after. Either may be missing.
type Difference struct {
	Path   Pointer `json:"path"`
	Before Value   `json:"before,omitzero"`
	After  Value   `json:"after,omitzero"`
}

func (d Difference) String() string { return fmt.Sprintf("%s: %s -> %s", d.Path, d.Before, d.After) }

// Diff returns the deepest places at which two values differ. Lists are compared position by position.
func Diff(before, after Value) []Difference {
	if before.Equal(after) {
		return nil
	}
	return diff(nil, "", before, after)
}

func diff(changes []Difference, path Pointer, before, after Value) []Difference {
	if before.index == nil || before.text.Kind() != after.text.Kind() {
		return append(changes, Difference{Path: path, Before: before, After: after})
	}
	added := maps.Collect(after.children())
	for segment, child := range before.children() {
		if !child.Equal(added[segment]) {
			changes = diff(changes, path.AppendToken(segment), child, added[segment])
		}
		delete(added, segment)
	}
	for segment, child := range after.children() {
		if added[segment].Exists() {
			changes = append(changes, Difference{Path: path.AppendToken(segment), After: child})
		}
	}
	return changes
}

// Paths returns where some differences are.
func Paths(differences []Difference) []Pointer {
	paths := make([]Pointer, len(differences))
	for i, difference := range differences {
		paths[i] = difference.Path
	}
	return paths
}

// Dropped returns the entries that a change loses: the value that it removes, or the members and elements of the old
// value that the new one lacks. An element may move within its list, but one that was edited counts as lost.
func (d Difference) Dropped() (dropped []Difference) {
	if d.Before.Exists() && !d.After.Exists() {
		return []Difference{d}
	}
	kept := map[string]int{}
	if d.After.isList() {
		for _, item := range d.After.children() {
			kept[item.String()]++
		}
	}
	for segment, child := range d.Before.children() {
		entry := Difference{Path: d.Path.AppendToken(segment), Before: child}
		if d.Before.isObject() {
			entry.After = d.After.child(segment)
		} else if kept[child.String()] > 0 {
			kept[child.String()]--
			continue
		}
		dropped = append(dropped, entry.Dropped()...)
	}
	return dropped
}
