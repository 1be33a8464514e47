package events

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"kindred.dev/kindred/engine/internal/radix"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
)

// Source is a data set's events in batches, each small enough to be sorted within a
// core's cache. Both a file's rows and a Log are merged in this form.
type Source struct {
	Users, Items matrix.IDs
	Batches      []Batch
	// Load copies a batch's events into an empty history, once. In place of an item,
	// each has a key: the user, counted from the batch's first, above ItemBits of item.
	Load func(b Batch, to *History)
}

// Batch is a run of users, and the place of their events among all.
type Batch struct {
	FirstUser, Users int
	Start, End       int
}

// BatchSize is the number of events at which a batch is full.
const BatchSize = 1 << 15

// ItemBits is the width of the item in a key.
func ItemBits(items matrix.IDs) int { return bits.Len(uint(max(1, items.Len()) - 1)) }

// Batches cuts the users into batches of about a size, whose keys fit in 32 bits.
func Batches(users, items matrix.IDs, size int, eventsOf func(user int32) int) (batches []Batch) {
	var b Batch
	mostUsers := 1 << (32 - ItemBits(items))
	for user := range users.Len() {
		b.Users++
		b.End += eventsOf(int32(user))
		if b.End-b.Start >= size || b.Users == mostUsers || user == users.Len()-1 {
			batches = append(batches, b)
			b = Batch{FirstUser: user + 1, Start: b.End, End: b.End}
		}
	}
	return batches
}

// Len is the number of events.
func (s *Source) Len() int {
	if len(s.Batches) == 0 {
		return 0
	}
	return s.Batches[len(s.Batches)-1].End
}

// Source returns the events of a log that has the given users and items.
func (l *Log) Source(users, items matrix.IDs) *Source {
	itemBits := ItemBits(items)
	load := func(b Batch, to *History) {
		for user := range b.Users {
			start := to.Len()
			to.Append(l.History(int32(b.FirstUser + user)))
			for i := start; i < to.Len(); i++ {
				to.Items[i] |= int32(user << itemBits)
			}
		}
	}
	return &Source{users, items, Batches(users, items, BatchSize, l.Size), load}
}

// sorter holds one batch, and an order of its events in the lower halves of words.
type sorter struct {
	History
	words, spare []uint64
	itemBits     int
}

// load takes a batch, and sorts it by user and item. Equal events stay in order.
func (s *sorter) load(source *Source, b Batch) {
	s.History = History{s.Items[:0], s.Values[:0], s.Times[:0], s.Kinds[:0]}
	source.Load(b, &s.History)
	s.words, s.spare = slices.Grow(s.words[:0], s.Len())[:s.Len()], slices.Grow(s.spare[:0], s.Len())[:s.Len()]
	for i, key := range s.Items {
		s.words[i] = uint64(uint32(key))<<32 | uint64(i)
	}
	s.itemBits = ItemBits(source.Items)
	s.words, s.spare = radix.Sort(s.words, s.spare, s.itemBits+bits.Len(uint(b.Users-1)))
}

// sortBy sorts stably by a key of at most the given size.
func (s *sorter) sortBy(greatest uint64, key func(i uint32) uint64) {
	for shift := 0; greatest>>shift > 0; shift += 32 {
		for at, word := range s.words {
			s.words[at] = key(uint32(word))>>shift<<32 | uint64(uint32(word))
		}
		s.words, s.spare = radix.Sort(s.words, s.spare, min(32, bits.Len64(greatest>>shift)))
	}
}

// sortByTime goes from the order of load to that of a Log.
func (s *sorter) sortByTime(b Batch) {
	oldest, newest, fractions := s.Times[0], s.Times[0], false
	for _, time := range s.Times {
		oldest, newest, fractions = min(oldest, time), max(newest, time), fractions || time%Second != 0
	}
	if fractions {
		s.sortBy(uint64(newest-oldest), func(i uint32) uint64 { return uint64(s.Times[i] - oldest) })
	} else { // half as many passes
		s.sortBy(uint64(newest-oldest)/Second, func(i uint32) uint64 { return uint64(s.Times[i]-oldest) / Second })
	}
	s.sortBy(uint64(b.Users-1), func(i uint32) uint64 { return uint64(uint32(s.Items[i]) >> s.itemBits) })
}

// sortTies orders the events of one user, item and time by kind and value, so that the
// order of the rows cannot show. Only where the last row decides the pair's value, as
// under Latest, does that value stay last.
func (s *sorter) sortTies(r *Rules, ties []uint64) {
	var last float32
	for _, word := range ties {
		if i := int(uint32(word)); r.Kind(s.Kind(i)).Weight != 0 {
			last = r.Value(&s.History, i)
		}
	}
	decides := func(i int) int {
		if r.keepsLatest() && r.Value(&s.History, i) == last {
			return 1
		}
		return 0
	}
	slices.SortFunc(ties, func(a, b uint64) int {
		i, j := int(uint32(a)), int(uint32(b))
		order := cmp.Or(decides(i)-decides(j), cmp.Compare(s.Kind(i), s.Kind(j)))
		if order == 0 && s.Values != nil {
			return cmp.Compare(s.Values[i], s.Values[j])
		}
		return order
	})
}

// Sort makes the log of a source in the space of to, which has a place for each
// event in each of the source's columns. That may be the memory that Load reads.
func (r *Rules) Sort(ctx context.Context, source *Source, to History) (*Log, error) {
	l := &Log{Offsets: make([]int64, source.Users.Len()+1), Items: to.Items, Values: to.Values, Times: to.Times, Kinds: to.Kinds}
	err := parallel.Each(ctx, len(source.Batches), 1, func() func(int) {
		s := &sorter{}
		return func(i int) {
			b := source.Batches[i]
			if s.load(source, b); len(s.Times) > 0 {
				s.sortByTime(b)
			}
			s.write(r, to.Slice(b.Start, b.End), l.Offsets[b.FirstUser+1:])
		}
	})
	for user := range l.Users() {
		l.Offsets[user+1] += l.Offsets[user]
	}
	return l, err
}

// write puts the events in their order, and counts those of each user.
func (s *sorter) write(r *Rules, to History, sizes []int64) {
	for start, end := 0, 0; start < len(s.words); start = end {
		first := int(uint32(s.words[start]))
		key := uint32(s.Items[first])
		for end < len(s.words) && uint32(s.Items[uint32(s.words[end])]) == key && s.Time(int(uint32(s.words[end]))) == s.Time(first) {
			to.Items[end] = int32(key & (1<<s.itemBits - 1))
			end++
		}
		if sizes[key>>s.itemBits] += int64(end - start); end-start > 1 {
			s.sortTies(r, s.words[start:end])
		}
	}
	gather(to.Values, s.Values, s.words)
	gather(to.Times, s.Times, s.words)
	gather(to.Kinds, s.Kinds, s.words)
}

func gather[T any](to, from []T, order []uint64) {
	for at := range to {
		to[at] = from[uint32(order[at])]
	}
}
