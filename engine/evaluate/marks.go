package evaluate

import "kindred.dev/kindred/engine/matrix"

// marks says, for each entry of some users, whether it is hidden.
type marks struct {
	ratings *matrix.Interactions
	users   []int32 // in index order
	offsets []int
	hidden  []bool
}

func newMarks(r *matrix.Interactions, users []int32) marks {
	offsets := make([]int, len(users)+1)
	for i, user := range users {
		offsets[i+1] = offsets[i] + r.ByUser.Size(user)
	}
	return marks{r, users, offsets, make([]bool, offsets[len(users)])}
}

// of returns the marks of the i-th user.
func (m marks) of(i int) []bool { return m.hidden[m.offsets[i]:m.offsets[i+1]] }

// subset returns the hidden entries, or the others, as a data set of their own.
// It has no user or item without an entry, since their number moves some measures.
func (m marks) subset(hidden bool) *matrix.Interactions {
	r := m.ratings
	items, renumbered, entries := m.items(hidden)
	byUser := &matrix.CSR{
		Width:   items.Len(),
		Offsets: make([]int64, 1, len(m.users)+1),
		Index:   matrix.Alloc[int32](entries),
		Values:  matrix.Alloc[float32](entries),
	}
	part := &matrix.Interactions{Users: matrix.NewIDs(), Items: items, ByUser: byUser, Scale: r.Scale, Transform: r.Transform}
	if r.Times != nil {
		part.Times = matrix.Alloc[int64](entries)
	}
	var at int64
	for i, user := range m.users {
		row, start := r.ByUser.Row(user), at
		for e, mark := range m.of(i) {
			if mark != hidden {
				continue
			}
			byUser.Index[at], byUser.Values[at] = renumbered[row.Index[e]], row.Values[e]
			if r.Times != nil {
				part.Times[at] = r.Times[r.ByUser.Offsets[user]+int64(e)]
			}
			at++
		}
		if at > start {
			byUser.Offsets = append(byUser.Offsets, at)
			appendID(&part.Users, r.Users.At(user))
		}
	}
	return part
}

// items returns the items of a subset, the new index of each, and its size.
func (m marks) items(hidden bool) (ids matrix.IDs, renumbered []int32, entries int) {
	used := make([]bool, m.ratings.Items.Len())
	for i, user := range m.users {
		row := m.ratings.ByUser.Row(user)
		for e, mark := range m.of(i) {
			if mark == hidden {
				used[row.Index[e]] = true
				entries++
			}
		}
	}
	ids, renumbered = matrix.NewIDs(), make([]int32, len(used))
	for item := range int32(len(used)) {
		if used[item] {
			renumbered[item] = int32(ids.Len())
			appendID(&ids, m.ratings.Items.At(item))
		}
	}
	return ids, renumbered, entries
}

// appendID adds an id that sorts after all the others.
func appendID(ids *matrix.IDs, id string) {
	ids.Text = append(ids.Text, id...)
	ids.Offsets = append(ids.Offsets, int64(len(ids.Text)))
}
