package matrix

import (
	"cmp"
	"slices"
	"sync"
)

// Mode says whether users or items are the rows that get compared.
type Mode string

// The two modes.
const (
	ItemMode Mode = "item"
	UserMode Mode = "user"
)

// Other returns the opposite mode.
func (m Mode) Other() Mode {
	if m == UserMode {
		return ItemMode
	}
	return UserMode
}

// Scale is the range of possible values.
type Scale struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Interactions is a data set: who did what, and how much. A user or an item may have
// no entries, as an unsold product has none. It is never changed once in use,
// and is then safe for concurrent use.
type Interactions struct {
	Users, Items IDs
	// ByUser has a row for each user and a column for each item.
	ByUser *CSR
	// Seen holds the items to leave out of each user's lists, such as those that they
	// returned. It is nil where those are just the items of ByUser; SeenBy covers both.
	Seen *Sets
	// Scale is the declared range of the values, or else their own.
	Scale Scale
	// Transform has been applied to the values. A request's values need it too.
	Transform Transform
	// Trend scores each item's recent activity; nil where the data has no times.
	Trend []float32

	transpose sync.Once
	byItem    *CSR
}

// SeenBy returns the items that a user has seen, in index order.
func (r *Interactions) SeenBy(user int32) []int32 {
	if r.Seen == nil {
		return r.ByUser.Row(user).Index
	}
	return r.Seen.Row(user)
}

// Active counts the users and the items that have an entry.
func (r *Interactions) Active() (users, items int) {
	for user := range int32(r.ByUser.Rows()) {
		users += min(1, r.ByUser.Size(user))
	}
	used := make([]bool, r.ByUser.Width)
	for _, item := range r.ByUser.Index {
		if !used[item] {
			used[item] = true
			if items++; items == len(used) {
				break
			}
		}
	}
	return users, items
}

// Widen adds items that have no entries, in place, and so before r is in use. It renumbers
// r's items, and those in the other arrays that it is given, such as a log's.
func (r *Interactions) Widen(more IDs, others ...[]int32) {
	items, places := r.Items.Union(more)
	if items.Len() == r.Items.Len() {
		return
	}
	others = append(others, r.ByUser.Index)
	if r.Seen != nil {
		others = append(others, r.Seen.Index)
	}
	for _, index := range others {
		for i, item := range index {
			index[i] = places[item]
		}
	}
	if trend := r.Trend; trend != nil {
		r.Trend = make([]float32, items.Len())
		for item, score := range trend {
			r.Trend[places[item]] = score
		}
	}
	r.Items, r.ByUser.Width, r.transpose, r.byItem = items, items.Len(), sync.Once{}, nil
}

// ByItem returns the transpose of ByUser, which is made on first use.
func (r *Interactions) ByItem() *CSR {
	r.transpose.Do(func() { r.byItem = r.ByUser.Transpose() })
	return r.byItem
}

// SetByItem supplies a stored transpose, before the first use of ByItem.
func (r *Interactions) SetByItem(byItem *CSR) {
	r.transpose.Do(func() { r.byItem = byItem })
}

// Rows returns the matrix whose rows are compared in a mode.
func (r *Interactions) Rows(mode Mode) *CSR {
	if mode == UserMode {
		return r.ByUser
	}
	return r.ByItem()
}

// Columns returns the transpose of Rows.
func (r *Interactions) Columns(mode Mode) *CSR {
	if mode == UserMode {
		return r.ByItem()
	}
	return r.ByUser
}

// RowIDs returns the ids of Rows.
func (r *Interactions) RowIDs(mode Mode) IDs {
	if mode == UserMode {
		return r.Users
	}
	return r.Items
}

// Rating is one entry, by name.
type Rating struct {
	User, Item string
	Value      float32
}

// NewInteractions builds a data set from entries in memory. Of repeated pairs the
// last wins. Package dataset reads files, and is far faster on large ones.
func NewInteractions(entries []Rating) *Interactions {
	sorted := slices.Clone(entries)
	slices.Reverse(sorted)
	byPair := func(a, b Rating) int { return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Item, b.Item)) }
	slices.SortStableFunc(sorted, byPair)
	sorted = slices.CompactFunc(sorted, func(a, b Rating) bool { return byPair(a, b) == 0 })

	users, items := make([]string, len(sorted)), make([]string, len(sorted))
	for i, entry := range sorted {
		users[i], items[i] = entry.User, entry.Item
	}
	r := &Interactions{Users: NewIDs(users...), Items: NewIDs(items...), Transform: Raw}
	r.ByUser = &CSR{Width: r.Items.Len(), Offsets: make([]int64, r.Users.Len()+1)}
	for i, entry := range sorted {
		user, _ := r.Users.Find(entry.User)
		item, _ := r.Items.Find(entry.Item)
		r.ByUser.Offsets[user+1] = int64(i + 1)
		r.ByUser.Index = append(r.ByUser.Index, item)
		r.ByUser.Values = append(r.ByUser.Values, entry.Value)
	}
	r.Scale = ScaleOf(r.ByUser.Values)
	return r
}

// ScaleOf returns the range of values.
func ScaleOf(values []float32) Scale {
	if len(values) == 0 {
		return Scale{}
	}
	lo, hi := values[0], values[0]
	for _, value := range values {
		if value < lo {
			lo = value
		}
		if value > hi {
			hi = value
		}
	}
	return Scale{float64(lo), float64(hi)}
}
