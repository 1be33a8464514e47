package blend

import (
	"context"
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
)

// likes is the part of a log that shows interest, in the forms that tables are built from.
type likes struct {
	// byUser holds the stored value of each liked pair.
	byUser *matrix.CSR
	// sequence is empty without times.
	sequence sequence
	counts   []itemCounts
}

// readLikes reads a log that may be only a part of d's. Ages count back from now.
func readLikes(ctx context.Context, d Data, log *events.Log, now int64) (*likes, error) {
	stored := d.Interactions.ByUser
	// Each part has counts for every item, which bounds their number.
	parts := make([]likes, max(1, min(parallel.Threads(), stored.Entries()/(8*stored.Width+1))))
	cuts := stored.Split(len(parts))
	parallel.Run(len(parts), func(p int) {
		part, reader := &parts[p], newHistoryReader(d.Rules, stored.Width)
		part.counts, part.byUser = make([]itemCounts, stored.Width), &matrix.CSR{Offsets: []int64{0}}
		size := 0
		for user := cuts[p]; user < cuts[p+1]; user++ {
			size += log.Size(user)
		}
		part.byUser.Index, part.byUser.Values = matrix.Alloc[int32](size)[:0], matrix.Alloc[float32](size)[:0]
		if d.Rules.Timed() {
			part.sequence = matrix.Alloc[step](size)[:0]
		}
		for user := cuts[p]; user < cuts[p+1] && ctx.Err() == nil; user++ {
			part.addUser(reader, log.History(user), stored.Row(user), now)
		}
	})
	all := &parts[0]
	for i := range parts[1:] {
		all.join(&parts[1+i])
	}
	all.byUser.Width = stored.Width
	return all, ctx.Err()
}

func (l *likes) addUser(r *historyReader, h events.History, row matrix.Row, now int64) {
	m := l.byUser
	if h.Len() == 0 {
		m.Offsets = append(m.Offsets, int64(len(m.Index)))
		return
	}
	const counted = isLiked + 1
	r.begin(row)
	liked := r.likes(&h)
	for _, i := range liked {
		item := h.Items[i]
		if l.counts[item].events++; r.state[item] != counted && h.Time(int(i)) != 0 && r.rules.Timed() {
			l.counts[item].addTrend(now - h.Time(int(i)))
		}
		r.state[item] = counted
	}
	for e, item := range row.Index {
		switch c := &l.counts[item]; r.state[item] {
		case counted:
			c.users, c.judges = c.users+1, c.judges+1
			m.Index, m.Values = append(m.Index, item), append(m.Values, row.Values[e])
		case disliked:
			c.judges++
		}
	}
	m.Offsets = append(m.Offsets, int64(len(m.Index)))
	r.end(row)
	if r.rules.Timed() {
		l.sequence = l.sequence.addUser(&h, liked)
	}
}

func (l *likes) join(other *likes) {
	m := l.byUser
	for _, end := range other.byUser.Offsets[1:] {
		m.Offsets = append(m.Offsets, int64(len(m.Index))+end)
	}
	m.Index, m.Values = slices.Concat(m.Index, other.byUser.Index), slices.Concat(m.Values, other.byUser.Values)
	l.sequence = slices.Concat(l.sequence, other.sequence)
	for item := range l.counts {
		l.counts[item].add(&other.counts[item])
	}
	*other = likes{}
}
