package evals

import (
	"math"
	"slices"
)

// A slice takes this many cases, and a key with no more values than this.
const (
	MinSliceCases  = 5
	maxSliceValues = 50
)

// slice is the cases that share a tag.
type slice struct {
	tag   Tag
	slots []int32
}

// fallenSlice is one that fell far enough to be tested.
type fallenSlice struct {
	SliceChange
	slots []int32
}

// slicesOf leaves out a tag that every case has, since that is the suite over again.
func (v *view) slicesOf(index *caseIndex) []slice {
	if all, known := v.slices[index]; known || len(v.Rows.Tags) == 0 {
		return all
	}
	slotOf := make([]int32, v.Rows.Len())
	for slot := range index.keys {
		for _, position := range index.rows(slot) {
			slotOf[position] = int32(slot)
		}
	}
	values := map[string]int{}
	for tag := range v.Rows.Tags {
		values[tag.Key]++
	}
	var all []slice
	for _, tag := range v.Rows.SortedTags() {
		if values[tag.Key] > maxSliceValues {
			continue
		}
		slots := make([]int32, len(v.Rows.Tags[tag]))
		for i, position := range v.Rows.Tags[tag] {
			slots[i] = slotOf[position]
		}
		slices.Sort(slots)
		slots = slices.Compact(slots)
		// Two keys may cut the cases in the same way, as a topic and its owner do.
		isKnown := slices.ContainsFunc(all, func(other slice) bool { return slices.Equal(other.slots, slots) })
		if len(slots) >= MinSliceCases && len(slots) < len(index.keys) && !isKnown {
			all = append(all, slice{tag, slots})
		}
	}
	v.slices[index] = all
	return all
}

// measureSlices counts the slices that the metric covers, and keeps those that fell far enough to matter.
func (c *contrast) measureSlices(means []caseMeans) {
	for _, s := range c.now.slicesOf(c.now.index) {
		change := c.measureSlice(s, means)
		if change.Cases < MinSliceCases {
			continue
		}
		c.sliceCount++
		if !Reaches(change.Drop, c.policy.sliceDrop()) {
			continue
		}
		s.slots = c.steadyCases(s)
		change = c.measureSlice(s, means)
		if change.Cases >= MinSliceCases && Reaches(change.Drop, c.policy.sliceDrop()) {
			c.fallen = append(c.fallen, fallenSlice{change, s.slots})
		}
	}
}

func (c *contrast) measureSlice(s slice, means []caseMeans) SliceChange {
	change := SliceChange{Name: s.tag.String(), Tag: s.tag}
	for _, slot := range s.slots {
		if m := means[slot]; !math.IsNaN(m.before) && !math.IsNaN(m.after) {
			change.Cases++
			change.Before += m.before
			change.After += m.after
		}
	}
	change.Before /= float64(max(change.Cases, 1))
	change.After /= float64(max(change.Cases, 1))
	change.Drop = c.drop(change.Before, change.After)
	return change
}

// steadyCases keeps the cases of a slice that have its tag in every draw. A tag that follows from the answer, such as
// failure=wrong_tool, picks out whichever cases were unlucky this time, and those always seem to have fallen.
func (c *contrast) steadyCases(s slice) []int32 {
	slots := slices.Clone(s.slots)
	for _, run := range append([]side{c.now}, c.partners...) {
		tagged := run.Rows.Tags[s.tag]
		lacksTag := func(position int32) bool {
			_, found := slices.BinarySearch(tagged, position)
			return !found
		}
		if len(tagged) > 0 { // else the tag is new
			slots = slices.DeleteFunc(slots, func(slot int32) bool {
				return slices.ContainsFunc(run.rows(int(slot)), lacksTag)
			})
		}
	}
	return slots
}
