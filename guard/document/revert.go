package document

import (
	"maps"
	"slices"
	"strconv"
)

// Revert takes the step from before to after back in a third state, and keeps whatever else has happened to that.
// A place that the step changed and that now holds yet another value is put back too, and is listed in moved.
func Revert(before, after, now Value) (reverted Value, moved []Difference) {
	var r reverter
	reverted = r.revert("", before, after, now)
	return reverted, r.moved
}

type reverter struct{ moved []Difference }

func (r *reverter) revert(path Pointer, before, after, now Value) Value {
	switch {
	case before.Equal(after):
		return now
	case now.Equal(after), now.Equal(before):
		return before
	case before.isObject() && after.isObject() && now.isObject():
		return r.revertMembers(path, before, after, now)
	case before.isList() && after.isList() && now.isList():
		return r.revertItems(path, before.items(), after.items(), now.items())
	}
	r.moved = append(r.moved, Difference{Path: path, Before: after, After: now})
	return before
}

func (r *reverter) revertMembers(path Pointer, before, after, now Value) Value {
	members := now.Members()
	names := before.Members()
	maps.Copy(names, after.Members())
	for _, name := range slices.Sorted(maps.Keys(names)) {
		members[name] = r.revert(path.AppendToken(name), before.child(name), after.child(name), members[name])
	}
	maps.DeleteFunc(members, func(_ string, member Value) bool { return !member.Exists() })
	return Of(members)
}

// revertItems goes by content once a list has grown or shrunk, since its elements may then have changed places.
func (r *reverter) revertItems(path Pointer, before, after, now []Value) Value {
	if len(before) != len(after) || len(after) != len(now) {
		if items, ok := revertByContent(before, after, now); ok {
			return Of(items)
		}
	}
	at := func(list []Value, i int) Value {
		if i < len(list) {
			return list[i]
		}
		return Value{}
	}
	var items []Value
	for i := range max(len(before), len(after), len(now)) {
		if item := r.revert(path.AppendToken(strconv.Itoa(i)), at(before, i), at(after, i), at(now, i)); item.Exists() {
			items = append(items, item)
		}
	}
	return Of(items)
}

// revertByContent drops the elements that the step added, and returns those that it removed to their places.
// It fails if an added element is no longer there, or if the step only changed the order.
func revertByContent(before, after, now []Value) (items []Value, ok bool) {
	added, removed := surplus(after, before), surplus(before, after)
	if len(added)+len(removed) == 0 {
		return nil, false
	}
	gone := surplus(after, now)
	items = slices.Clone(now)
	for _, i := range added {
		if _, isGone := slices.BinarySearch(gone, i); isGone {
			return nil, false
		}
		place := slices.IndexFunc(items, after[i].Equal)
		if i < len(items) && items[i].Equal(after[i]) {
			place = i
		}
		items = slices.Delete(items, place, place+1)
	}
	absent := surplus(before, items)
	for _, i := range removed {
		if _, found := slices.BinarySearch(absent, i); found {
			items = slices.Insert(items, min(i, len(items)), before[i])
		}
	}
	return items, true
}

// surplus returns the positions of the elements that a list has more of than another.
func surplus(list, other []Value) (positions []int) {
	unmatched := map[string]int{}
	for _, item := range other {
		unmatched[item.String()]++
	}
	for i, item := range list {
		unmatched[item.String()]--
		if unmatched[item.String()] < 0 {
			positions = append(positions, i)
		}
	}
	return positions
}

func (v Value) items() (items []Value) {
	for _, item := range v.children() {
		items = append(items, item)
	}
	return items
}
