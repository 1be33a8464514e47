package dataset

import (
	"context"
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parallel"
)

// buckets holds every row, grouped by a counting sort into the batches of a source.
// Within a batch, rows keep the order of the files. Its arrays become those of the
// matrix, or of the log.
type buckets struct {
	events.Source
	keys   []int32
	values []float32
	kinds  []uint8
	// seconds is nil without times. rest holds a stamp's other bits, if any has them.
	seconds, rest []uint32
}

// manyBuckets is about as many places as a core can write to in turn at full speed.
const manyBuckets = 2048

// userSlot is a user's bucket, and the upper part of the user's keys.
type userSlot struct{ bucket, key uint32 }

// distribute moves the rows from blocks to buckets, and gives the rules the range of
// their times. It frees the blocks as fast as it fills the buckets.
func distribute(ctx context.Context, l *loaded, users, items ranked, rules *events.Rules) (*buckets, error) {
	rows := 0
	for _, b := range l.blocks {
		rows += b.rows
	}
	// Each part needs a counter for every user, which bounds their number.
	parts := max(1, min(parallel.Threads(), rows/(2*users.Len()+events.BatchSize)))
	share := func(part int) []block {
		return l.blocks[part*len(l.blocks)/parts : (part+1)*len(l.blocks)/parts]
	}
	counts := make([][]uint32, parts)
	parallel.Run(parts, func(part int) { counts[part] = countUsers(share(part), users) })

	s := &buckets{keys: memory.Spillable[int32](rows), values: memory.Spillable[float32](rows)}
	s.Source = events.Source{Users: users.IDs, Items: items.IDs, Load: s.load}
	if l.stamps.hi > 0 {
		s.seconds = memory.Spillable[uint32](rows)
	}
	if l.fractions || l.stamps.hi>>stampBits>>32 > 0 {
		s.rest = memory.Spillable[uint32](rows)
	}
	if l.layout.has(eventRole) {
		s.kinds = memory.Spillable[uint8](rows)
	}
	for _, done := range []func(){memory.Scatter(s.keys), memory.Scatter(s.values), memory.Scatter(s.seconds), memory.Scatter(s.rest), memory.Scatter(s.kinds)} {
		defer done()
	}
	slots, next := s.plan(counts, max(events.BatchSize, rows/manyBuckets))
	byCode := make([]userSlot, len(users.index))
	for code, user := range users.index {
		byCode[code] = slots[user]
	}
	_, kinds := l.kinds.sorted()
	extents := make([]extent, parts)
	parallel.Run(parts, func(part int) {
		var cells [roleCount][]uint64
		blocks := share(part)
		for i := 0; i < len(blocks) && ctx.Err() == nil; i++ {
			for role := range cells {
				if role != eventRole || s.kinds != nil {
					cells[role] = blocks[i].unpack(role, cells[role])
				}
			}
			memory.Free(blocks[i].data)
			blocks[i].data = nil
			for row, code := range cells[eventRole] {
				cells[eventRole][row] = uint64(kinds[code])
				if stamp := cells[timeRole][row]; rules.Kind(kinds[code]).Weight != 0 {
					extents[part].add(extent{stamp, stamp})
				}
			}
			s.place(&cells, byCode, items.index, next[part])
		}
	})
	all := l.stamps
	if s.kinds != nil { // events without weight must not move the window
		all = extent{}
		for _, e := range extents {
			all.add(e)
		}
	}
	rules.Oldest, rules.Newest = microsOf(all.lo), microsOf(all.hi)
	return s, ctx.Err()
}

func microsOf(stamp uint64) int64 {
	return int64(stamp>>stampBits)*events.Second + int64(stamp&(1<<stampBits-1))
}

func countUsers(blocks []block, users ranked) []uint32 {
	counts := make([]uint32, users.Len())
	var codes []uint64
	for i := range blocks {
		codes = blocks[i].unpack(userRole, codes)
		for start, end := 0, 0; start < len(codes); start = end {
			end = runEnd(codes, start)
			counts[users.index[codes[start]]] += uint32(end - start)
		}
	}
	return counts
}

// plan cuts the users into buckets. It returns their slots, and where each part
// starts to write in each bucket.
func (s *buckets) plan(counts [][]uint32, size int) (slots []userSlot, next [][]int) {
	s.Batches = events.Batches(s.Users, s.Items, size, func(user int32) (rows int) {
		for _, part := range counts {
			rows += int(part[user])
		}
		return rows
	})
	slots, next = make([]userSlot, s.Users.Len()), make([][]int, len(counts))
	itemBits := events.ItemBits(s.Items)
	for i, b := range s.Batches {
		at := b.Start
		for part := range counts {
			next[part] = append(next[part], at)
			for user, count := range counts[part][b.FirstUser:][:b.Users] {
				slots[b.FirstUser+user] = userSlot{uint32(i), uint32(user << itemBits)}
				at += int(count)
			}
		}
	}
	return slots, next
}

// place fills one array at a time, which keeps fewer pages in use at once. It uses up cells.
func (s *buckets) place(cells *[roleCount][]uint64, slots []userSlot, items []uint32, next []int) {
	places := cells[userRole]
	keys, codes := s.keys, cells[itemRole][:len(places)]
	for row, user := range places {
		slot := slots[user]
		places[row], codes[row] = uint64(slot.bucket), uint64(slot.key|items[codes[row]])
	}
	for row := 0; row < len(places); {
		bucket := places[row]
		at := next[bucket]
		for ; row < len(places) && places[row] == bucket; row++ {
			places[row], keys[at] = uint64(at), int32(codes[row])
			at++
		}
		next[bucket] = at
	}
	values, seconds, rest := s.values, s.seconds, s.rest
	for row, cell := range cells[valueRole][:len(places)] {
		values[places[row]] = valueOf(cell)
	}
	for row, kind := range cells[eventRole] {
		s.kinds[places[row]] = uint8(kind)
	}
	if seconds != nil {
		for row, stamp := range cells[timeRole][:len(places)] {
			seconds[places[row]] = uint32(stamp >> stampBits)
		}
	}
	if rest != nil {
		for row, stamp := range cells[timeRole][:len(places)] {
			rest[places[row]] = uint32(stamp>>32)&^(1<<stampBits-1) | uint32(stamp)&(1<<stampBits-1)
		}
	}
}

// load copies a bucket's rows, and frees their times.
func (s *buckets) load(b events.Batch, to *events.History) {
	to.Items, to.Values = append(to.Items, s.keys[b.Start:b.End]...), append(to.Values, s.values[b.Start:b.End]...)
	if s.kinds != nil {
		to.Kinds = append(to.Kinds, s.kinds[b.Start:b.End]...)
	}
	if s.seconds == nil {
		return
	}
	times := slices.Grow(to.Times, to.Len())[:to.Len()]
	for i, second := range s.seconds[b.Start:b.End] {
		times[i] = int64(second) * events.Second
	}
	memory.Free(s.seconds[b.Start:b.End])
	if s.rest != nil {
		for i, rest := range s.rest[b.Start:b.End] {
			times[i] += microsOf(uint64(rest&^(1<<stampBits-1))<<32 | uint64(rest&(1<<stampBits-1)))
		}
		memory.Free(s.rest[b.Start:b.End])
	}
	to.Times = times
}

// log sorts the rows in place.
func (s *buckets) log(ctx context.Context, rules *events.Rules, withValues bool) (*events.Log, error) {
	space := events.History{Items: s.keys, Kinds: s.kinds}
	if withValues {
		space.Values = s.values
	} else {
		defer memory.Free(s.values)
	}
	if s.seconds != nil {
		space.Times = memory.Spillable[int64](len(s.keys))
	}
	return rules.Sort(ctx, &s.Source, space)
}
