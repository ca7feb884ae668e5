package document

import "fmt"

// The operations of RFC 6902 that guard accepts.
const (
	Add     = "add"
	Replace = "replace"
	Remove  = "remove"
)

// End is the last segment of a path that appends to a list.
const End = "-"

// Op is one operation of a patch.
type Op struct {
	Op    string  `json:"op"`
	Path  Pointer `json:"path"`
	Value Value   `json:"value,omitzero"`
}

func (o Op) String() string { return o.Op + " " + string(o.Path) }

// Patch applies operations in turn. Guard checks what each one really did, which patch libraries do not tell, so it
// also returns a Difference for each: the position that an append took, and the value that was overwritten.
func (v Value) Patch(ops []Op) (Value, []Difference, error) {
	const root = "root" // a holder makes the whole document a member like any other
	holder := &draft{members: map[string]*draft{root: {whole: v}}}
	changes := make([]Difference, 0, len(ops))
	for _, op := range ops {
		path := "/" + root + op.Path
		change, ok := holder.at(path.Parent()).edit(path.LastToken(), op)
		if !ok || holder.members[root] == nil {
			return Value{}, changes, fmt.Errorf("%s: the document has no such place", op)
		}
		changes = append(changes, change)
	}
	return holder.members[root].value(), changes, nil
}

// Without leaves out the members at some paths. An element of a list becomes null, so the others keep their places.
func (v Value) Without(paths []Pointer) Value {
	d, edited := &draft{whole: v}, false
	for _, path := range paths {
		op := Op{Op: Remove}
		if v.At(path.Parent()).isList() {
			op = Op{Op: Replace, Value: Of(nil)}
		}
		_, found := d.at(path.Parent()).edit(path.LastToken(), op)
		edited = edited || found
	}
	if !edited {
		return v
	}
	return d.value()
}

// Only keeps what lies at some paths, and the way there. Other elements of a list become null, as in Without.
func (v Value) Only(paths []Pointer) Value { return v.only("", paths) }

func (v Value) only(at Pointer, paths []Pointer) Value {
	switch {
	case Under(at, paths):
		return v
	case !Overlaps(at, paths) || v.index == nil:
		return Value{}
	case v.isList():
		var items []Value
		for segment, item := range v.children() {
			items = append(items, item.only(at.AppendToken(segment), paths))
		}
		return Of(items)
	}
	members := map[string]Value{}
	for name, member := range v.children() {
		if kept := member.only(at.AppendToken(name), paths); kept.Exists() {
			members[name] = kept
		}
	}
	return Of(members)
}

// CopyFrom returns a copy that has at some paths what another value has there, be that nothing. It makes no parents.
func (v Value) CopyFrom(other Value, paths []Pointer) Value {
	for _, path := range paths {
		op := Op{Op: Replace, Path: path, Value: other.At(path)}
		switch own := v.At(path); {
		case own.Equal(op.Value):
			continue
		case !own.Exists():
			op.Op = Add
		case !op.Value.Exists():
			op.Op = Remove
		}
		if edited, _, err := v.Patch([]Op{op}); err == nil {
			v = edited
		}
	}
	return v
}

// Masked returns a copy that has a mask in place of each string, number and boolean at or below some paths.
func (v Value) Masked(paths []Pointer, mask Value) Value {
	d := &draft{whole: v}
	for _, path := range paths {
		for below, value := range v.At(path).All() {
			if place := d.at(path + PointerTo(below)); place != nil && value.index == nil {
				*place = draft{whole: mask}
			}
		}
	}
	return d.value()
}

// Undo returns the operation that takes a difference back.
func (d Difference) Undo() Op {
	switch {
	case !d.Before.Exists():
		return Op{Op: Remove, Path: d.Path}
	case !d.After.Exists():
		return Op{Op: Add, Path: d.Path, Value: d.Before}
	}
	return Op{Op: Replace, Path: d.Path, Value: d.Before}
}

// ReplaceText returns a copy in which each string is what replace makes of it.
func (v Value) ReplaceText(replace func(string) Value) Value {
	d := &draft{whole: v}
	for path, value := range v.All() {
		if s, isText := value.AsText(); isText {
			*d.at(PointerTo(path)) = draft{whole: replace(s)}
		}
	}
	return d.value()
}

// Holds reports whether an operation would be needless. An append is, if the list has such an element anywhere.
func (v Value) Holds(op Op) bool {
	parent, last := v.At(op.Path.Parent()), op.Path.LastToken()
	if op.Path == "" || !parent.isList() {
		return v.At(op.Path).Equal(op.Value)
	}
	if last == End && op.Op == Add {
		for _, item := range parent.indexed() {
			if item.Equal(op.Value) {
				return true
			}
		}
	}
	_, isPosition := position(last)
	return isPosition && parent.child(last).Equal(op.Value)
}
