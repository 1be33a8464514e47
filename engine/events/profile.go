package events

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

// Profile is what is known of one user. Its zero value is a stranger's.
type Profile struct {
	// Row holds the values that the model goes by, and Seen the items to leave out
	// of the user's lists. Both are in item order.
	Row  matrix.Row
	Seen []int32
}

// ProfileOf returns the profile of a stored user.
func ProfileOf(r *matrix.Interactions, user int32) Profile {
	return Profile{r.ByUser.Row(user), r.SeenBy(user)}
}

// Updater adds recent events to profiles. It keeps its memory from call to call, so it
// allocates nothing once warm, and is not safe for concurrent use. The zero value is ready.
type Updater struct {
	pair
	words  []uint64
	result Profile
}

// Update returns a profile as it would be had the data held the recent events too. The
// result is valid until the next call.
//
// A recent event with no time is as new as any before it. One with NoValue counts
// as 1; on ratings it counts as liked, or keeps the rating that the user gave before.
// Limits do not apply, since they choose whom to learn from and not whom to serve.
//
// Past holds the events that made the profile. Where no log was kept it may be
// empty, and each stored value then stands for one event.
func (u *Updater) Update(r *Rules, p Profile, past, recent History) Profile {
	if recent.Len() == 0 {
		return p
	}
	terms := u.terms
	u.pair = newPair(r)
	u.terms = terms
	u.sortByItem(past, recent)

	out := &u.result
	out.Row.Index, out.Row.Values, out.Seen = out.Row.Index[:0], out.Row.Values[:0], out.Seen[:0]
	now := r.Newest
	for _, time := range recent.Times {
		now = max(now, time)
	}
	for words := u.words; len(words) > 0; {
		item := int32(words[0] >> 32)
		stored, found := u.advance(&p, item)
		if found = found && past.Len() == 0; found {
			u.addStored(stored)
		}
		for ; len(words) > 0 && int32(words[0]>>32) == item; words = words[1:] {
			if i := int(uint32(words[0])); i < past.Len() {
				u.add(&past, i, past.Time(i))
			} else {
				u.addRecent(&recent, i-past.Len(), now)
			}
		}
		if found && len(u.terms) > 1 && r.keepsLatest() { // the stored value's time is not known
			u.terms = slices.Delete(u.terms, 0, 1)
		}
		value, _ := u.merged()
		if _, dropped := u.drops(value); len(u.terms) > 0 && !dropped {
			out.Row.Index, out.Row.Values = append(out.Row.Index, item), append(out.Row.Values, r.Transform.Apply(value))
		}
		if u.seen {
			out.Seen = append(out.Seen, item)
		}
	}
	u.advance(&p, math.MaxInt32)
	return *out
}

// sortByItem lists the recent events, and the past events of the same items, by
// item and then by their place in the two histories.
func (u *Updater) sortByItem(past, recent History) {
	u.words = u.words[:0]
	var maybe [256]bool // a Bloom filter, which spares most past events a search
	for i, item := range recent.Items {
		maybe[uint8(item)] = true
		u.words = append(u.words, uint64(item)<<32|uint64(past.Len()+i))
	}
	slices.Sort(u.words)
	touched := u.words
	for i, item := range past.Items {
		if !maybe[uint8(item)] {
			continue
		}
		if at, _ := slices.BinarySearch(touched, uint64(item)<<32); at < len(touched) && int32(touched[at]>>32) == item {
			u.words = append(u.words, uint64(item)<<32|uint64(i))
		}
	}
	slices.Sort(u.words)
}

// advance moves all that is below an item from p to the result, and starts that item's
// pair. It returns the item's stored value, which it takes out of p too.
func (u *Updater) advance(p *Profile, item int32) (stored float32, found bool) {
	out := &u.result
	u.reset()
	at, seen := slices.BinarySearch(p.Seen, item)
	if out.Seen, u.seen = append(out.Seen, p.Seen[:at]...), seen; seen {
		at++
	}
	p.Seen = p.Seen[at:]

	at, found = slices.BinarySearch(p.Row.Index, item)
	out.Row.Index, out.Row.Values = append(out.Row.Index, p.Row.Index[:at]...), append(out.Row.Values, p.Row.Values[:at]...)
	if found {
		stored = p.Row.Values[at]
		at++
	}
	p.Row = matrix.Row{Index: p.Row.Index[at:], Values: p.Row.Values[at:]}
	return stored, found
}

// addStored takes a stored value as an event that needs no more decay.
func (u *Updater) addStored(value float32) {
	u.terms = append(u.terms, term{max(u.Transform.Invert(value), u.least), u.Newest})
}

func (u *Updater) addRecent(h *History, i int, now int64) {
	time := h.Time(i)
	if time == 0 {
		time = now
	}
	rated := len(u.terms) > 0
	if u.add(h, i, time) && rated && u.Ratings != nil && (h.Values == nil || h.Values[i] != h.Values[i]) {
		u.terms = u.terms[:len(u.terms)-1]
	}
}
