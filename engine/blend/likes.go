package blend

import (
	"context"
	"sort"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parallel"
)

// likes is the part of a log that shows interest, in the forms that tables are built from.
type likes struct {
	// byUser holds the stored value of each liked pair, up to the limit of rowLimit.
	byUser *matrix.CSR
	// sequence is empty without times.
	sequence sequence
	counts   []itemCounts
	// isRead reports whether a ranker may read an item's row of a table.
	isRead func(item int32) bool
}

// rowLimit returns how many of a user's items count for Together and Learned, whose work grows
// with the square of that number. It is the most that keeps the pairs within a budget, which
// only very large data or a bot reaches.
func rowLimit(sizes []int) int {
	const maxPairs, minLimit, maxLimit = 1e9, 100, 3000
	return minLimit + sort.Search(maxLimit-minLimit, func(extra int) bool {
		pairs := 0
		for _, size := range sizes {
			pairs += min(size, minLimit+extra) * min(size, minLimit+extra)
		}
		return pairs > maxPairs
	})
}

// readLikes reads a log that may be only a part of d's. Ages count back from now.
func readLikes(ctx context.Context, d Data, log *events.Log, now int64) (*likes, error) {
	stored := d.Interactions.ByUser
	sizes := make([]int, stored.Rows())
	for user := range sizes {
		sizes[user] = min(log.Size(int32(user)), stored.Size(int32(user)))
	}
	limit, pairs := rowLimit(sizes), 0
	for _, size := range sizes {
		pairs += min(size, limit)
	}
	row := matrix.Row{Index: memory.Spillable[int32](pairs), Values: memory.Spillable[float32](pairs)}
	var steps sequence
	if d.Rules.Timed() {
		steps = memory.Spillable[step](log.Len())
	}

	// Each part fills its own stretch of the arrays. Each also has counts for every item, so there are few parts.
	parts := make([]likes, max(1, min(parallel.Threads(), log.Len()/(8*stored.Width+1))))
	cuts, pairsBefore, stepsBefore := stored.Split(len(parts)), 0, 0
	for p := range parts {
		parts[p].byUser = &matrix.CSR{Width: stored.Width, Offsets: []int64{0}, Index: row.Index[pairsBefore:][:0], Values: row.Values[pairsBefore:][:0]}
		parts[p].sequence = steps[min(stepsBefore, len(steps)):][:0]
		for user := cuts[p]; user < cuts[p+1]; user++ {
			pairsBefore, stepsBefore = pairsBefore+min(sizes[user], limit), stepsBefore+log.Size(user)
		}
	}
	parallel.Run(len(parts), func(p int) {
		part, reader := &parts[p], newHistoryReader(d.Rules, stored.Width)
		part.counts = memory.Alloc[itemCounts](stored.Width)
		for user := cuts[p]; user < cuts[p+1] && ctx.Err() == nil; user++ {
			if log.Size(user) > 0 {
				part.addUser(reader, log.History(user), stored.Row(user), limit, now)
			}
			part.byUser.Offsets = append(part.byUser.Offsets, int64(part.byUser.Entries()))
		}
	})
	for i := range parts[1:] {
		parts[0].join(&parts[1+i])
	}
	all := parts[0]
	return &all, ctx.Err()
}

func (l *likes) addUser(r *historyReader, h events.History, row matrix.Row, limit int, now int64) {
	// An item is counted once for each user, and kept if it is also within the limit.
	const counted, kept = isLiked + 1, isLiked + 2
	r.begin(row)
	defer r.end(row)
	liked, timed := r.likes(&h), r.rules.Timed()
	// Past the limit the newest items are kept or, without times, evenly spaced ones.
	room, stride := limit, 1
	if !timed {
		stride = (len(liked) + limit - 1) / limit
	}
	for n, i := range liked {
		item := h.Items[i]
		if l.counts[item].events++; r.state[item] != isLiked {
			continue
		}
		if timed && h.Time(int(i)) != 0 {
			l.counts[item].addTrend(now - h.Time(int(i)))
		}
		if r.state[item] = counted; room > 0 && (stride == 1 || n%stride == 0) {
			r.state[item], room = kept, room-1
		}
	}
	for e, item := range row.Index {
		switch c := &l.counts[item]; r.state[item] {
		case kept:
			l.byUser.Index, l.byUser.Values = append(l.byUser.Index, item), append(l.byUser.Values, row.Values[e])
			fallthrough
		case counted:
			c.users, c.raters = c.users+1, c.raters+1
		case disliked:
			c.raters++
		}
	}
	if timed {
		l.sequence = l.sequence.addUser(&h, liked)
	}
}

func (l *likes) free() {
	l.byUser.Free()
	memory.Free(l.sequence)
}

// join moves a later stretch of the same arrays up to the end of l's.
func (l *likes) join(other *likes) {
	m := l.byUser
	for _, end := range other.byUser.Offsets[1:] {
		m.Offsets = append(m.Offsets, int64(m.Entries())+end)
	}
	m.Index, m.Values = append(m.Index, other.byUser.Index...), append(m.Values, other.byUser.Values...)
	l.sequence = append(l.sequence, other.sequence...)
	for item := range l.counts {
		l.counts[item].add(&other.counts[item])
	}
}
