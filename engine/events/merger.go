package events

import (
	"math"
	"slices"

	"kindred.dev/kindred/engine/matrix"
)

const (
	// TrendHalfLife is the age, in seconds before the newest event, at which an
	// interaction adds a half to its item's trend.
	TrendHalfLife = 7 * 24 * 60 * 60
	// trendBits is the precision of a trend, which is summed in integers so that
	// the order of the terms cannot show.
	trendBits = 24
)

// merger turns batches into rows of the matrix.
type merger struct {
	pair
	tally
	batch sorter
	// newest holds the time of each of the current user's entries.
	newest []int64
	// seenSets is what the batch's users have seen, and differs says that this is not just their rows.
	seenSets matrix.Sets
	differs  bool
}

// tally is what a merger counts.
type tally struct {
	Report
	items []itemTally
}

type itemTally struct {
	users uint32
	// dropped says that a pair was made, but not kept.
	dropped bool
	trend   uint64
}

func (t *tally) add(other *tally) {
	t.Merged += other.Merged
	t.Users += other.Users
	t.Pairs += other.Pairs
	for why, count := range other.Skipped {
		t.Skipped[why] += count
	}
	for kind, count := range other.Weightless {
		t.Weightless[kind] += count
	}
	for item, o := range other.items {
		sum := &t.items[item]
		*sum = itemTally{sum.users + o.users, sum.dropped || o.dropped, sum.trend + o.trend}
	}
}

// merge writes the rows of the loaded batch one after another, and their sizes.
func (m *merger) merge(to matrix.Row, sizes []int64) {
	words := m.batch.words
	m.newest = slices.Grow(m.newest[:0], len(words))[:len(words)]
	m.seenSets = matrix.Sets{Offsets: append(m.seenSets.Offsets[:0], 0), Index: slices.Grow(m.seenSets.Index[:0], len(words))}
	m.differs = false
	for user := range sizes {
		pairs := m.Pairs
		used, size := m.mergeUser(uint32(user), words, to)
		if m.Pairs > pairs {
			m.Users++
		}
		size = m.admit(to.Index[:size])
		words, to, sizes[user] = words[used:], matrix.Row{Index: to.Index[size:], Values: to.Values[size:]}, int64(size)
		m.seenSets.Offsets = append(m.seenSets.Offsets, int64(len(m.seenSets.Index)))
	}
}

// mergeUser writes the entries of a user whose events are first in words. It returns
// how many words were that user's, and how many entries they made.
func (m *merger) mergeUser(user uint32, words []uint64, to matrix.Row) (used, size int) {
	h, seen, pairs := &m.batch.History, m.seenSets.Index, 0
	itemMask := uint32(1)<<m.batch.itemBits - 1
	lastKey := user<<m.batch.itemBits | itemMask
	// With none of these rules, a pair of one event has that event's value.
	plain := h.Kinds == nil && h.Values != nil && m.windowStart == 0 && m.HalfLife == 0
	for used < len(words) && uint32(words[used]>>32) <= lastKey {
		word, start := words[used], used
		for used++; used < len(words) && words[used]>>32 == word>>32; {
			used++
		}
		item := int32(uint32(word>>32) & itemMask)
		var value float32
		var time int64
		if plain && used == start+1 {
			value, time, seen = h.Values[uint32(word)], h.Time(int(uint32(word))), append(seen, item)
		} else {
			if m.collect(words[start:used]); m.seen {
				seen = append(seen, item)
			}
			if m.differs = m.differs || m.seen != (len(m.terms) > 0); len(m.terms) == 0 {
				continue
			}
			value, time = m.merged()
		}
		pairs++
		if why, dropped := m.drops(value); dropped {
			m.drop(why, item)
			continue
		}
		to.Index[size], to.Values[size], m.newest[size] = item, value, time
		size++
	}
	m.seenSets.Index = seen
	m.Pairs += int64(pairs)
	return used, size
}

// collect starts a pair with some events, and tallies those that do not count.
func (m *merger) collect(words []uint64) {
	h := &m.batch.History
	m.reset()
	for _, word := range words {
		switch i := int(uint32(word)); {
		case m.pair.add(h, i, h.Time(i)):
		case m.Kind(h.Kind(i)).Weight == 0:
			m.Weightless[h.Kind(i)]++
		default:
			m.Skipped[OutsideWindow]++
		}
	}
	m.Merged += int64(max(0, len(m.terms)-1))
}

func (m *merger) drop(why Reason, item int32) {
	m.Skipped[why]++
	m.items[item].dropped, m.differs = true, true
}

// admit applies the limits to a user's entries, tallies those that stay, and returns their number.
func (m *merger) admit(index []int32) int {
	if large := m.Limits.MaxItemsPerUser > 0 && len(index) > m.Limits.MaxItemsPerUser; large || len(index) < m.Limits.MinItemsPerUser {
		why := SmallUser
		if large {
			why = LargeUser
		}
		for _, item := range index {
			m.drop(why, item)
		}
		return 0
	}
	now := m.Newest / Second
	trendStart := max(1, now-trendBits*TrendHalfLife+1) * Second
	for i, item := range index {
		tally := &m.items[item]
		tally.users++
		if time := m.newest[i]; time >= trendStart {
			tally.trend += uint64(math.Exp2(trendBits - float64(now-time/Second)/TrendHalfLife))
		}
	}
	return len(index)
}
