package evaluate

import (
	"fmt"
	"slices"

	"kindred.dev/kindred/engine/events"
)

// holdOut hides a share of the pairs of each user who is scored, with all their events.
// The others keep everything, which costs least and helps sparse data.
func (d *splitter) holdOut(by SplitBy) error {
	o, log := d.options, d.data.Log
	c := newCaseMaker(d.data, log, o)
	d.train, d.held = log, make([][]int32, len(d.users))
	for _, user := range d.users {
		if c.full() {
			break
		}
		held := d.heldItems(user, by)
		future := keep(log.History(user), func(item int32) bool {
			_, found := slices.BinarySearch(held, item)
			return found
		})
		d.held[user] = held
		c.add(user, events.History{}, future)
	}
	if c.users == 0 {
		return c.whyNobody()
	}
	d.split = &Split{options: o, protocol: o.describe(fmt.Sprintf("split=%s fraction=%v", by, o.Fraction)), rounds: []round{c.round}}
	return nil
}

// heldItems returns a user's items that have the lowest ranks, in order. Their number is rounded
// up or down at random, so that the share is right on average where histories are short.
// One item always stays.
func (d *splitter) heldItems(user int32, by SplitBy) (held []int32) {
	items := d.data.Interactions.ByUser.Row(user).Index
	count := min(int(float64(d.options.Fraction*float64(len(items)))+d.hashes.chance(user)), len(items)-1)
	if count <= 0 {
		return nil
	}
	ranks := make([]uint64, len(items))
	for e, item := range items {
		ranks[e] = d.hashes.pair(user, item)
	}
	if by == Time {
		rankByAge(ranks, items, d.data.Log.History(user))
	}
	last := slices.Sorted(slices.Values(ranks))[count-1]
	for e, rank := range ranks {
		if rank <= last {
			held = append(held, items[e])
		}
	}
	return held
}

// rankByAge puts the age of each item's latest event above its hash, which then breaks ties.
func rankByAge(ranks []uint64, items []int32, h events.History) {
	const ageBits = 34 // five centuries of seconds
	ages, latest := make([]uint64, len(items)), h.Times[h.Len()-1]/events.Second
	for i, item := range h.Items {
		if e, found := slices.BinarySearch(items, item); found {
			ages[e] = min(uint64(latest-h.Times[i]/events.Second), 1<<ageBits-1)
		}
	}
	for e, age := range ages {
		ranks[e] = age<<(64-ageBits) | ranks[e]>>ageBits
	}
}
