package events

import (
	"context"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/memory"
	"kindred.dev/kindred/engine/parallel"
)

// Report counts what a merge met and left out.
type Report struct {
	Skipped [reasonCount]int64
	// Weightless counts the events that weigh 0, by kind.
	Weightless [NoKind + 1]int64
	// Merged counts the events that joined an earlier one of their pair.
	Merged int64
	// Users, Items and Pairs count what had an event that counts, before any pair was dropped.
	Users, Items int
	Pairs        int64
}

// Merge turns a log into interactions with the same users and items. Rules.For gives
// the rules for a part of a log.
func (r *Rules) Merge(ctx context.Context, l *Log, users, items matrix.IDs) (*matrix.Interactions, error) {
	source := l.Source(users, items)
	merged, _, err := r.MergeRaw(ctx, source, matrix.Row{})
	if err != nil {
		return nil, err
	}
	merged.ApplyTransform(r.Transform)
	return merged, nil
}

// MergeRaw is Merge without the transform. Unless space is empty, the matrix is made in
// it. It then has a place for each event, and may be the memory that the source loads from.
func (r *Rules) MergeRaw(ctx context.Context, source *Source, space matrix.Row) (*matrix.Interactions, *Report, error) {
	if space.Len() == 0 {
		space = matrix.Row{Index: memory.Spillable[int32](source.Len()), Values: memory.Spillable[float32](source.Len())}
	}
	m := &matrix.CSR{Width: source.Items.Len(), Offsets: memory.Alloc[int64](source.Users.Len() + 1), Index: space.Index, Values: space.Values}
	seen := &seenSpace{
		index:   sync.OnceValue(func() []int32 { return memory.Spillable[int32](source.Len()) }),
		batches: make([]matrix.Sets, len(source.Batches)),
	}
	total, err := r.mergeBatches(ctx, source, m, seen)
	if err != nil {
		return nil, nil, err
	}
	merged := &matrix.Interactions{Users: source.Users, Items: source.Items, ByUser: m, Transform: matrix.Raw}
	small := r.tallyItems(total, merged)
	if small != nil || slices.ContainsFunc(seen.batches, func(s matrix.Sets) bool { return s.Offsets != nil }) {
		merged.Seen = seen.join(m, source.Batches)
	}
	compact(m, source.Batches, small)
	m.Index, m.Values = memory.Shrink(space.Index, m.Entries()), memory.Shrink(space.Values, m.Entries())
	merged.Scale = r.scaleOf(m.Values)
	return merged, &total.Report, nil
}

// mergeBatches leaves each batch's entries at its start, and the size of each row
// where m's offsets will have its end.
func (r *Rules) mergeBatches(ctx context.Context, source *Source, m *matrix.CSR, seen *seenSpace) (*tally, error) {
	var mutex sync.Mutex
	var mergers []*merger
	// Each merger has a tally for every item, which bounds their number.
	workers := max(1, min(parallel.Threads(), source.Len()/(4*m.Width+1)))
	err := parallel.Limited(ctx, workers, len(source.Batches), 1, func() func(int) {
		w := &merger{pair: newPair(r), tally: tally{items: make([]itemTally, m.Width)}}
		mutex.Lock()
		defer mutex.Unlock()
		mergers = append(mergers, w)
		return func(i int) {
			b := source.Batches[i]
			w.batch.load(source, b)
			w.merge(matrix.Row{Index: m.Index[b.Start:b.End], Values: m.Values[b.Start:b.End]}, m.Offsets[b.FirstUser+1:][:b.Users])
			if w.differs {
				seen.batches[i] = matrix.Sets{Offsets: slices.Clone(w.seenSets.Offsets), Index: append(seen.index()[b.Start:b.Start], w.seenSets.Index...)}
			}
		}
	})
	total := &tally{items: make([]itemTally, m.Width)}
	for _, w := range mergers {
		total.add(&w.tally)
	}
	return total, err
}

// tallyItems fills in the trend. It returns which items have too few users, or nil if none has.
func (r *Rules) tallyItems(total *tally, merged *matrix.Interactions) (small []bool) {
	if r.Timed() {
		merged.Trend = make([]float32, len(total.items))
	}
	for item, t := range total.items {
		if t.users > 0 || t.dropped {
			total.Items++
		}
		if t.users > 0 && int(t.users) < r.Limits.MinUsersPerItem {
			if small == nil {
				small = make([]bool, len(total.items))
			}
			small[item] = true
			total.Skipped[SmallItem] += int64(t.users)
		} else if merged.Trend != nil {
			merged.Trend[item] = float32(t.trend) / (1 << trendBits)
		}
	}
	return small
}

// seenSpace holds what the users of each batch have seen, where that is not just their rows.
type seenSpace struct {
	// index has a place for each event, and each batch's sets begin at its own.
	index   func() []int32
	batches []matrix.Sets
}

// join closes the gaps between the batches' sets. Where a batch has none
// of its own, those are its rows of m, which is not yet compact.
func (s *seenSpace) join(m *matrix.CSR, batches []Batch) *matrix.Sets {
	all := &matrix.Sets{Offsets: make([]int64, 1, len(m.Offsets)), Index: s.index()[:0]}
	for i, b := range batches {
		own, start := s.batches[i], all.Offsets[b.FirstUser]
		for user := range b.Users {
			size := m.Offsets[b.FirstUser+user+1]
			if own.Offsets != nil {
				size = int64(len(own.Row(int32(user))))
			}
			all.Offsets = append(all.Offsets, all.Offsets[b.FirstUser+user]+size)
		}
		if own.Offsets == nil {
			own.Index = m.Index[b.Start:][:all.Offsets[b.FirstUser+b.Users]-start]
		}
		all.Index = append(all.Index, own.Index...)
	}
	all.Index = memory.Shrink(s.index(), len(all.Index))
	return all
}

// compact closes the gaps between batches, takes out the small items, and turns sizes into offsets.
func compact(m *matrix.CSR, batches []Batch, small []bool) {
	to := 0
	for _, b := range batches {
		from := b.Start
		for user := b.FirstUser; user < b.FirstUser+b.Users; user++ {
			end := from + int(m.Offsets[user+1])
			if small == nil {
				if from != to {
					copy(m.Index[to:], m.Index[from:end])
					copy(m.Values[to:], m.Values[from:end])
				}
				from, to = end, to+end-from
			}
			for ; from < end; from++ {
				if !small[m.Index[from]] {
					m.Index[to], m.Values[to] = m.Index[from], m.Values[from]
					to++
				}
			}
			m.Offsets[user+1] = int64(to)
		}
	}
	m.Index, m.Values = m.Index[:to:to], m.Values[:to:to]
}

// scaleOf returns the declared scale, widened where sums or decayed values have left it.
func (r *Rules) scaleOf(values []float32) matrix.Scale {
	scale := matrix.ScaleOf(values)
	if r.Scale != nil && float32(scale.Min) >= float32(r.Scale.Min) {
		scale.Min = r.Scale.Min
	}
	if r.Scale != nil && float32(scale.Max) <= float32(r.Scale.Max) {
		scale.Max = r.Scale.Max
	}
	return scale
}
