package document

import (
	"slices"
	"strconv"
)

// draft is a value that is being edited. Only what lies on the way to an edit is taken apart, into members or items.
type draft struct {
	whole   Value
	members map[string]*draft
	items   []*draft
}

// at returns nil where there is nothing.
func (d *draft) at(path Pointer) *draft {
	for segment := range path.Tokens() {
		d = d.child(segment)
	}
	return d
}

func (d *draft) child(segment string) *draft {
	switch {
	case d == nil:
		return nil
	case d.whole.isObject():
		d.members = map[string]*draft{}
		for name, member := range d.whole.children() {
			d.members[name] = &draft{whole: member}
		}
		d.whole = Value{}
	case d.whole.isList():
		d.items = []*draft{}
		for _, item := range d.whole.children() {
			d.items = append(d.items, &draft{whole: item})
		}
		d.whole = Value{}
	}
	if i, ok := position(segment); ok && i < len(d.items) {
		return d.items[i]
	}
	return d.members[segment]
}

func (d *draft) value() Value {
	switch {
	case d == nil:
		return Value{}
	case d.members != nil:
		return Of(d.members)
	case d.items != nil:
		return Of(d.items)
	}
	return d.whole
}

func (d *draft) MarshalJSON() ([]byte, error) { return d.value().MarshalJSON() }

// edit applies an operation to one child.
func (d *draft) edit(segment string, op Op) (change Difference, ok bool) {
	change = Difference{Path: op.Path, Before: d.child(segment).value(), After: op.Value}
	if d == nil || d.whole.Exists() || op.Op != Add && !change.Before.Exists() {
		return change, false
	}
	if d.items != nil && segment == End {
		segment = strconv.Itoa(len(d.items))
		change.Path = op.Path.Parent().AppendToken(segment)
	}
	switch i, isPosition := position(segment); {
	case d.members != nil && op.Op == Remove:
		delete(d.members, segment)
	case d.members != nil:
		d.members[segment] = &draft{whole: op.Value}
	case !isPosition || i > len(d.items):
		return change, false
	case op.Op == Add:
		d.items, change.Before = slices.Insert(d.items, i, &draft{whole: op.Value}), Value{}
	case op.Op == Remove:
		d.items = slices.Delete(d.items, i, i+1)
	default:
		d.items[i] = &draft{whole: op.Value}
	}
	return change, true
}
