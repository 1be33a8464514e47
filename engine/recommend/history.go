package recommend

import (
	"cmp"
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
)

// The limits of a request's history.
const (
	MaxHistory = 10_000
	MaxValue   = 1e12
)

// Event is something that a user did since the model was built.
type Event struct {
	Item string
	// Value is a rating or count, as the data set would hold it. Without one,
	// the item counts as liked, or keeps the value that the user gave it before.
	Value *float64
}

// Nobody is a user with no history.
func Nobody() neighbours.Query { return neighbours.Query{Self: neighbours.NoRow} }

// User returns user i with their stored history.
func (r *Recommender) User(i int32) neighbours.Query {
	return neighbours.Query{Self: i, Row: r.model.Interactions.ByUser.Row(i)}
}

// FindUser returns the user with an id, or Nobody.
func (r *Recommender) FindUser(id string) (neighbours.Query, bool) {
	if i, ok := r.users.Find(id); ok {
		return r.User(i), true
	}
	return Nobody(), false
}

// FindItem returns the index of the item with an id.
func (r *Recommender) FindItem(id string) (int32, bool) { return r.items.Find(id) }

// SplitItems returns the ids in a list separated by commas. Text that is itself
// an item's id is one id, whatever it holds.
func (r *Recommender) SplitItems(text string) []string { return r.items.Split(text) }

// SplitUsers is SplitItems for users.
func (r *Recommender) SplitUsers(text string) []string { return r.users.Split(text) }

// WithEvents returns user with events added to their history, the later value
// for an item winning. It also counts the events whose item is unknown, which are skipped.
func (r *Recommender) WithEvents(user neighbours.Query, events []Event) (_ neighbours.Query, unknown int, _ error) {
	if len(events) == 0 {
		return user, 0, nil
	}
	if len(events) > MaxHistory {
		return user, 0, invalid("history", "%d events are more than the limit of %d; send the latest", len(events), MaxHistory)
	}
	added := make([]entry, 0, len(events))
	for i, event := range events {
		if event.Item == "" {
			return user, 0, invalid("history", "event %d names no item", i+1)
		}
		if event.Value != nil && !(math.Abs(*event.Value) <= MaxValue) {
			return user, 0, invalid("history", "the value %g of event %d is beyond ±%g", *event.Value, i+1, MaxValue)
		}
		item, ok := r.items.Find(event.Item)
		switch {
		case !ok:
			unknown++
		case event.Value == nil:
			added = append(added, entry{item: item, value: r.liked(), rank: -1})
		default:
			added = append(added, entry{item, r.asStored(float32(*event.Value)), i + 1})
		}
	}
	user.Row = merge(user.Row, added)
	return user, unknown, nil
}

// asStored treats a value as the build treated the data. One that the build
// would have dropped, such as a poor rating or a return, only marks its item as seen.
func (r *Recommender) asStored(value float32) float32 {
	ratings := r.model.Interactions
	if ratings.Least != nil && value < *ratings.Least {
		return 0
	}
	return ratings.Transform.Apply(value)
}

// entry is a value for an item. Of several, the highest rank wins; stored values have rank 0.
type entry struct {
	item  int32
	value float32
	rank  int
}

func merge(stored matrix.Row, added []entry) matrix.Row {
	slices.SortFunc(added, func(a, b entry) int { return cmp.Or(cmp.Compare(a.item, b.item), b.rank-a.rank) })
	added = slices.CompactFunc(added, func(a, b entry) bool { return a.item == b.item })
	size := stored.Len() + len(added)
	row := matrix.Row{Index: make([]int32, 0, size), Values: make([]float32, 0, size)}
	for _, e := range added {
		at, found := slices.BinarySearch(stored.Index, e.item)
		if found && e.rank < 0 {
			continue
		}
		row.Index = append(append(row.Index, stored.Index[:at]...), e.item)
		row.Values = append(append(row.Values, stored.Values[:at]...), e.value)
		if found {
			at++
		}
		stored = matrix.Row{Index: stored.Index[at:], Values: stored.Values[at:]}
	}
	return matrix.Row{Index: append(row.Index, stored.Index...), Values: append(row.Values, stored.Values...)}
}

// isStored reports whether the user's history is the one that the model was built from.
func (r *Recommender) isStored(user neighbours.Query) bool {
	if user.Self == neighbours.NoRow {
		return false
	}
	stored := r.model.Interactions.ByUser.Row(user.Self)
	return slices.Equal(stored.Index, user.Row.Index) && slices.Equal(stored.Values, user.Row.Values)
}

// likedValue is what an event without a value stands for: the upper quartile of
// the stored values, which is 4 for typical stars and 1 for bare events.
func likedValue(ratings *matrix.Interactions) float32 {
	const samples = 1024
	values := ratings.ByUser.Values
	sample := make([]float32, min(samples, len(values)))
	for i := range sample {
		sample[i] = values[i*len(values)/len(sample)]
	}
	slices.Sort(sample)
	if quartile := len(sample) * 3 / 4; len(sample) > 0 && sample[quartile] > 0 {
		return sample[quartile]
	}
	return 1
}
