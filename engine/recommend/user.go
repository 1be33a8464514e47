package recommend

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/selection"
)

// MaxHistory bounds the events of a request.
const MaxHistory = 10_000

// User is someone to list items for.
type User struct {
	// Query is the user's row, as far as it may lead to other users' items.
	neighbours.Query
	profile events.Profile
	// stored holds the events that the model was built from, if it keeps them, and sent those added since.
	stored, sent events.History
}

// Event is something that a user did since the model was built. Only Item is needed.
type Event struct {
	Item string
	// Value is a rating or a quantity, as a row of the data set would hold it.
	Value *float64
	// Kind is the kind of event, as the data set names it.
	Kind string
	// Time is zero for what has just happened.
	Time time.Time
}

// Of returns the event as one of a user's.
func (e Event) Of(user string) events.Event {
	event := events.Event{User: user, Item: e.Item, Kind: e.Kind, Value: events.NoValue, Time: max(0, e.Time.UnixMicro())}
	if e.Value != nil {
		event.Value = float32(*e.Value)
	}
	return event
}

// LastStored returns the time of the user's newest event in the model, or 0 if it keeps none.
func (u *User) LastStored() int64 {
	if u.stored.Len() == 0 {
		return 0
	}
	return u.stored.Time(u.stored.Len() - 1)
}

// Nobody is a user with no history.
func Nobody() User { return User{Query: neighbours.Query{Self: neighbours.NoRow}} }

// User returns user i with their stored history.
func (r *Recommender) User(i int32) User {
	profile := events.ProfileOf(r.model.Interactions, i)
	selection.Prefetch(profile.Row)
	return User{Query: neighbours.Query{Self: i, Row: profile.Row}, profile: profile, stored: r.model.Log.History(i)}
}

// UserOf returns a user who has just the items of a row, as an evaluation that hides some needs.
func UserOf(q neighbours.Query) User {
	return User{Query: q, profile: events.Profile{Row: q.Row, Seen: q.Row.Index}}
}

// FindUser returns the user with an id, or Nobody.
func (r *Recommender) FindUser(id string) (User, bool) {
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

// WithEvents is WithHistory for a request's events, oldest first. If all of them have
// times, those give the order. It also counts the events whose item is unknown, which are skipped.
func (r *Recommender) WithEvents(user User, sent []Event) (_ User, unknown int, _ error) {
	return r.WithLogged(user, nil, sent)
}

// WithLogged is WithEvents with a live log's events before the request's. It uses up logged.
func (r *Recommender) WithLogged(user User, logged []events.Event, sent []Event) (_ User, unknown int, _ error) {
	if len(sent) > MaxHistory {
		return user, 0, invalid("history", "%d events are more than the limit of %d; send the latest", len(sent), MaxHistory)
	}
	all := slices.Grow(logged, len(sent))
	for i, event := range sent {
		if event.Item == "" {
			return user, 0, invalid("history", "event %d names no item", i+1)
		}
		if event.Value != nil && !(math.Abs(*event.Value) <= events.MaxValue) {
			return user, 0, invalid("history", "the value %g of event %d is beyond ±%g", *event.Value, i+1, events.MaxValue)
		}
		all = append(all, event.Of(""))
	}
	n := len(all)
	if n == 0 {
		return user, 0, nil
	}
	if !slices.ContainsFunc(all, func(e events.Event) bool { return e.Time == 0 }) {
		slices.SortStableFunc(all, func(a, b events.Event) int { return cmp.Compare(a.Time, b.Time) })
	}
	h := events.History{Items: make([]int32, 0, n), Values: make([]float32, 0, n), Times: make([]int64, 0, n), Kinds: make([]uint8, 0, n)}
	for _, event := range all {
		item, ok := r.items.Find(event.Item)
		if !ok {
			continue
		}
		kind := uint8(events.NoKind)
		if event.Kind != "" {
			kind = r.model.Rules.FindKind(event.Kind)
		}
		h.Items, h.Values = append(h.Items, item), append(h.Values, event.Value)
		h.Times, h.Kinds = append(h.Times, event.Time), append(h.Kinds, kind)
	}
	return r.WithHistory(user, h), n - h.Len(), nil
}

var updaters = sync.Pool{New: func() any { return new(events.Updater) }}

// WithHistory returns a stored user, or Nobody, with later events. They count by the rules of the build.
func (r *Recommender) WithHistory(user User, sent events.History) User {
	if sent.Len() == 0 {
		return user
	}
	updater := updaters.Get().(*events.Updater)
	defer updaters.Put(updater)
	updated, own := updater.Update(&r.model.Rules, user.profile, user.stored, sent), user.profile.Row
	user.sent, user.profile = sent, events.Profile{Row: cloneRow(updated.Row), Seen: slices.Clone(updated.Seen)}

	user.Row = user.profile.Row
	private := func(item int32) bool {
		if !r.isPrivate(item) {
			return false
		}
		_, isOwn := own.Find(item)
		return !isOwn
	}
	if slices.ContainsFunc(sent.Items, private) {
		user.Row = matrix.Row{}
		for e, item := range updated.Row.Index {
			if !private(item) {
				user.Row.Index, user.Row.Values = append(user.Row.Index, item), append(user.Row.Values, updated.Row.Values[e])
			}
		}
	}
	return user
}

func cloneRow(row matrix.Row) matrix.Row {
	return matrix.Row{Index: slices.Clone(row.Index), Values: slices.Clone(row.Values)}
}

// isPrivate reports whether an item has just one user. Its neighbours are then that user's
// history, so it leads to none of them.
func (r *Recommender) isPrivate(item int32) bool {
	return !r.unguarded && r.model.Interactions.ByItem().Size(item) == 1
}

// isStored reports whether the user's history is the one that the model was built from.
func (r *Recommender) isStored(user neighbours.Query) bool {
	if user.Self == neighbours.NoRow {
		return false
	}
	stored := r.model.Interactions.ByUser.Row(user.Self)
	return slices.Equal(stored.Index, user.Row.Index) && slices.Equal(stored.Values, user.Row.Values)
}
