package blend

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/selection"
)

// User is someone to rank items for.
type User struct {
	// Stored holds the events that the model was built from, and Sent those of the request,
	// which are later. Sent events without a time are in order, and happened just now.
	Stored, Sent events.History
	// Row is what the rules make of all those events. An item that it lacks was dropped.
	Row matrix.Row
	// Neighbours holds the nearest users, if the main table is of users.
	Neighbours matrix.Row
	// Open, unless nil, holds the only items whose scores are needed.
	Open selection.Bitset
}

// The features of an item of a history.
const (
	entryBias = iota
	// entryRecency is 1/(1 + p), where p baskets are newer, and entryPlace is ln(1 + p).
	// Both are 0 for events with no order.
	entryRecency
	entryPlace
	// entryAge is the logarithm of 1 + the days since its last event.
	entryAge
	// entryBasket is the logarithm of the size of that event's basket.
	entryBasket
	// entryValue is the strength of its strongest event.
	entryValue
	// entryCount is the logarithm of the baskets that hold it, and entryHabit of the same with older ones discounted.
	entryCount
	entryHabit
	// entryLength and entryAlone are the history's historyLength and historySingle.
	entryLength
	entryAlone
	// entryBaskets is the logarithm of the history's baskets.
	entryBaskets
	// entryUsers, entryRepeats and entryTrend are features of the item itself.
	entryUsers
	entryRepeats
	entryTrend
	// entryKind starts a feature for each of the first kinds of event: 1 if the item has had one.
	entryKind
	entryFeatures = entryKind + maxKinds
)

const maxKinds = 6

// EntryFeatures describes an item of a history.
type EntryFeatures [entryFeatures]float32

// The features of a history as a whole.
const (
	historyBias = iota
	// historyLength is the logarithm of its liked items, and historySingle and historyEmpty are 1 if it has one, or none.
	historyLength
	historySingle
	historyEmpty
	// historyAge is the entryAge of its newest item.
	historyAge
	numHistoryFeatures
)

type historyFeatures [numHistoryFeatures]float32

// entry is an item that a user liked, with all its events.
type entry struct {
	item     int32
	features EntryFeatures
	// lastBasket is the last basket that was added to count and habit, numbered from the newest.
	lastBasket   int32
	count, habit float32
}

// historyReader finds what users liked. It is not safe for concurrent use.
type historyReader struct {
	rules *events.Rules
	// state has a place for each item, which is 0 between uses.
	state   []int32
	liked   []int32
	entries []entry
}

// The states of an item while a history is read.
const (
	dropped  = iota // it is not in the user's row
	disliked        // its newest rating is low
	inRow           // no event has shown interest yet
	isLiked         // a state above this is isLiked plus the item's entry, counted from 1
)

func newHistoryReader(rules *events.Rules, items int) *historyReader {
	return &historyReader{rules: rules, state: memory.Alloc[int32](items)}
}

// begin marks the items of a user's row, and end clears the marks.
func (r *historyReader) begin(row matrix.Row) {
	for _, item := range row.Index {
		r.state[item] = inRow
	}
}

func (r *historyReader) end(row matrix.Row) {
	for _, item := range row.Index {
		r.state[item] = dropped
	}
}

// likes returns the numbers of the events that show interest, newest first. A low rating
// also takes back the earlier ratings of its item. Call it between begin and end.
func (r *historyReader) likes(h *events.History) []int32 {
	r.liked = r.liked[:0]
	windowStart := r.rules.WindowStart()
	for i := h.Len() - 1; i >= 0; i-- {
		state := &r.state[h.Items[i]]
		if *state < inRow || h.Time(i) < windowStart && h.Time(i) != 0 {
			continue
		}
		if r.rules.Likes(r.rules.Value(h, i)) {
			r.liked, *state = append(r.liked, int32(i)), max(*state, isLiked)
		} else if *state == inRow && r.rules.Ratings != nil && r.rules.Kind(h.Kind(i)).Weight != 0 {
			*state = disliked
		}
	}
	return r.liked
}

// read returns the items that a user liked, newest first. They are valid until the next call.
func (r *historyReader) read(user *User, items []ItemFeatures, now int64) ([]entry, historyFeatures) {
	r.entries = r.entries[:0]
	r.begin(user.Row)
	if len(user.Sent.Times) > 0 {
		now = max(now, slices.Max(user.Sent.Times))
	}
	baskets := r.addEvents(&user.Sent, true, now, 0)
	baskets = r.addEvents(&user.Stored, false, now, baskets)
	r.end(user.Row)

	history := historyFeatures{historyBias: 1, historyEmpty: 1}
	if len(r.entries) > 0 {
		history = historyFeatures{historyBias: 1, historyLength: logCount(len(r.entries)) / 2, historyAge: r.entries[0].features[entryAge]}
	}
	if len(r.entries) == 1 {
		history[historySingle] = 1
	}
	for i := range r.entries {
		e := &r.entries[i]
		f, item := &e.features, &items[e.item]
		if e.count > 1 {
			f[entryCount], f[entryHabit] = logCount(int(e.count)), log32(float64(e.habit))
		}
		f[entryLength], f[entryAlone], f[entryBaskets] = history[historyLength], history[historySingle], logCount(int(baskets))/2
		f[entryUsers], f[entryRepeats], f[entryTrend] = item[itemUsers]/2, item[itemRepeats], item[itemTrend+1]
	}
	return r.entries, history
}

// basketFeatures are the features that an entry takes from the newest basket that holds it.
type basketFeatures struct{ recency, place, age, size float32 }

// addEvents adds the likes of h, after the given number of newer baskets, and returns the new
// number. A sent event without a time is a basket of its own.
func (r *historyReader) addEvents(h *events.History, sent bool, now int64, baskets int32) int32 {
	for liked := r.likes(h); len(liked) > 0; baskets++ {
		time, size := h.Time(int(liked[0])), 1
		for (time != 0 || !sent) && size < len(liked) && h.Time(int(liked[size])) == time {
			size++
		}
		shared := basketFeatures{size: logCount(size) / 2}
		if sent || r.rules.Timed() {
			shared.recency, shared.place = 1/float32(1+baskets), logCount(1+int(baskets))
		}
		if time == 0 && !sent {
			time = r.rules.Oldest
		}
		if time != 0 && time < now && r.rules.Timed() {
			shared.age = log32(1+float64(now-time)/day) / 2
		}
		for _, i := range liked[:size] {
			r.addEvent(h, int(i), baskets, &shared)
		}
		liked = liked[size:]
	}
	return baskets
}

func (r *historyReader) addEvent(h *events.History, i int, basket int32, shared *basketFeatures) {
	item := h.Items[i]
	if r.state[item] == isLiked {
		r.entries = append(r.entries, entry{}) // as in selectRows
		e := &r.entries[len(r.entries)-1]
		e.item, e.lastBasket = item, -1
		e.features[entryBias], e.features[entryRecency], e.features[entryPlace] = 1, shared.recency, shared.place
		e.features[entryAge], e.features[entryBasket] = shared.age, shared.size
		r.state[item] = isLiked + int32(len(r.entries))
	}
	e := &r.entries[r.state[item]-isLiked-1]
	if strength := r.strength(r.rules.Value(h, i)); e.count == 0 || strength > e.features[entryValue] {
		e.features[entryValue] = strength
	}
	if e.lastBasket != basket {
		// Each repeat counts by how few baskets lie between it and the newest.
		e.habit += (shared.recency + 0.01) / (e.features[entryRecency] + 0.01)
		e.lastBasket, e.count = basket, e.count+1
	}
	if kind := h.Kind(i); kind < maxKinds {
		e.features[entryKind+int(kind)] = 1
	}
}

// strength is 0 for a typical good rating or a quantity of 1, and seldom beyond ±1.
func (r *historyReader) strength(value float32) float32 {
	switch scale := r.rules.Ratings; {
	case scale != nil:
		return min(2, (value-scale.Liked)/max(scale.Liked-scale.Neutral, 1e-9))
	case value == 1:
		return 0
	case value < 1:
		return max(-5, log32(float64(value)))
	}
	return log32(1 + math.Log(float64(value))) // quantities have a long tail
}

var smallLogs = func() (logs [1024]float32) {
	for n := 1; n < len(logs); n++ {
		logs[n] = log32(float64(n))
	}
	return logs
}()

// logCount is ln n, or 0 for 0.
func logCount(n int) float32 {
	if n < len(smallLogs) {
		return smallLogs[n]
	}
	return log32(float64(n))
}
