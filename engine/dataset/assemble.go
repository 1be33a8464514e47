package dataset

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
)

// rulesFor settles what the values mean, and notes it in the summary.
func rulesFor(l *loaded, s *Summary) rules {
	o := l.options
	weighted := len(o.EventWeights) > 0
	s.Kind, s.Duplicates, s.Values = Ratings, cmp.Or(o.Duplicates, Latest), matrix.Raw
	switch events := !l.layout.has(valueRole); {
	case weighted, events && o.Duplicates == Sum:
		s.Kind, s.Duplicates, s.Values = Counts, cmp.Or(o.Duplicates, Sum), matrix.Log
	case l.layout.counts() && o.Scale == nil:
		s.Kind, s.Duplicates, s.Values = Counts, cmp.Or(o.Duplicates, Sum), matrix.Binary
		if o.HalfLife != "" {
			s.Values = matrix.Log // binary values would undo the decay
		}
	case events:
		s.Kind = Events
	}
	s.Values = cmp.Or(o.Values, s.Values)

	r := rules{duplicates: s.Duplicates, positive: s.Kind == Counts, minValue: float32(math.Inf(-1)), limits: o.Limits, newest: l.stamps.hi}
	if o.MinValue != nil {
		r.minValue = float32(*o.MinValue)
	}
	r.halfLife, _ = seconds("halfLife", o.HalfLife) // Validate has passed both
	if window, _ := seconds("window", o.Window); window > 0 && window < float64(r.newest>>stampBits) {
		r.from = r.newest - uint64(window)<<stampBits
	}
	return r
}

// least returns the least value that is kept, or nil if all are.
func (r rules) least() *float32 {
	switch {
	case r.positive:
		return new(max(r.minValue, math.SmallestNonzeroFloat32))
	case r.minValue > -math.MaxFloat32:
		return &r.minValue
	}
	return nil
}

// assemble makes the matrix of raw values, and counts in l and s what it leaves out.
func assemble(ctx context.Context, l *loaded, users, items ranked, s *Summary) (*matrix.Interactions, error) {
	all, err := distribute(ctx, l, users, items)
	if err != nil {
		return nil, err
	}
	r := &matrix.Interactions{Users: users.IDs, Items: items.IDs, Transform: matrix.Raw}
	r.ByUser = &matrix.CSR{Offsets: make([]int64, users.Len()+1), Index: all.keys, Values: all.values}
	timed := l.stamps.lo < l.stamps.hi
	if timed && l.options.KeepTimes {
		r.Times = gradual[int64](len(all.keys))
	}
	rules := rulesFor(l, s)
	r.Least = rules.least()
	total, err := mergeAll(ctx, all, rules, r)
	if err != nil {
		return nil, err
	}
	s.Memory = memoryOf(all, r)
	s.DuplicateRows, s.Found.Users = total.repeats, total.foundUsers
	s.Found.Interactions = int64(len(all.keys)) - total.repeats - total.skipped[outsideWindow]
	for why, count := range total.skipped {
		l.skipped[why] += count
	}

	places := make([]int32, items.Len())
	for item, t := range total.items {
		if t.users > 0 || t.dropped {
			s.Found.Items++
		}
		if places[item] = -1; int(t.users) < max(1, l.options.Limits.MinUsersPerItem) {
			l.skipped[smallItem] += int64(t.users)
			continue
		}
		places[item] = int32(r.ByUser.Width)
		r.ByUser.Width++
		if timed {
			r.Trend = append(r.Trend, float32(t.trend)/(1<<trendBits))
		}
	}
	compact(r, all.list, places)
	return r, nil
}

// mergeAll leaves the size of each row where r's offsets will have its end.
func mergeAll(ctx context.Context, all *buckets, rules rules, r *matrix.Interactions) (*tally, error) {
	var mutex sync.Mutex
	var mergers []*merger
	// Each merger has a tally for every item, which bounds their number.
	workers := max(1, min(parallel.Threads(), len(all.keys)/(4*r.Items.Len())))
	err := parallel.Limited(ctx, workers, len(all.list), 1, func() func(int) {
		m := &merger{buckets: all, rules: rules, sizes: r.ByUser.Offsets[1:], times: r.Times}
		m.items = make([]itemTally, r.Items.Len())
		mutex.Lock()
		defer mutex.Unlock()
		mergers = append(mergers, m)
		return func(i int) { m.merge(&all.list[i]) }
	})
	total := mergers[0].tally
	for _, m := range mergers[1:] {
		total.repeats += m.repeats
		total.foundUsers += m.foundUsers
		for why, count := range m.skipped {
			total.skipped[why] += count
		}
		for item, t := range m.items {
			sum := &total.items[item]
			*sum = itemTally{sum.users + t.users, sum.dropped || t.dropped, sum.trend + t.trend}
		}
	}
	return &total, err
}

// memoryOf estimates the peak: the buckets, the ids in the dictionary and in order, and the buffers.
func memoryOf(all *buckets, r *matrix.Interactions) int64 {
	const perID, buffers = 100, 24 << 20
	rows := 8*len(all.keys) + max(4*(len(all.seconds)+len(all.rest)), 8*len(r.Times))
	return int64(buffers + rows + perID*(r.Users.Len()+r.Items.Len()) + 3*(len(r.Users.Text)+len(r.Items.Text)))
}

// compact closes the gaps that merging left. It moves the items to their places,
// and removes those with none and the users who are left with no entry.
func compact(r *matrix.Interactions, list []bucket, places []int32) {
	m, renumber := r.ByUser, r.ByUser.Width < len(places)
	sizes := slices.Clone(m.Offsets[1:])
	m.Offsets = m.Offsets[:1]
	to := 0
	for _, b := range list {
		from := b.start
		for user := b.firstUser; user < b.firstUser+b.users; user++ {
			size := int(sizes[user])
			kept := size
			if renumber {
				kept = renumberRow(r, from, size, places)
			}
			if from != to {
				moveEntries(r, to, from, kept)
			}
			if from, to, sizes[user] = from+size, to+kept, int64(kept); kept > 0 {
				m.Offsets = append(m.Offsets, int64(to))
			}
		}
	}
	m.Index, m.Values, r.Times = shrink(m.Index, to), shrink(m.Values, to), shrink(r.Times, to)
	r.Users = subset(r.Users, m.Rows(), func(user int32) bool { return sizes[user] > 0 })
	r.Items = subset(r.Items, m.Width, func(item int32) bool { return places[item] >= 0 })
}

func renumberRow(r *matrix.Interactions, start, size int, places []int32) (kept int) {
	index := r.ByUser.Index[start : start+size]
	for i, item := range index {
		if index[i] = places[item]; index[i] >= 0 {
			if kept < i {
				moveEntries(r, start+kept, start+i, 1)
			}
			kept++
		}
	}
	return kept
}

func moveEntries(r *matrix.Interactions, to, from, count int) {
	copy(r.ByUser.Index[to:], r.ByUser.Index[from:from+count])
	copy(r.ByUser.Values[to:], r.ByUser.Values[from:from+count])
	if r.Times != nil {
		copy(r.Times[to:], r.Times[from:from+count])
	}
}

// shrink cuts an array to a length, and frees the rest.
func shrink[T number](numbers []T, length int) []T {
	if numbers == nil {
		return nil
	}
	if length > len(numbers)/2 {
		release(numbers[length:])
		return numbers[:length:length]
	}
	release(numbers[length:])
	defer release(numbers)
	return slices.Clone(numbers[:length]) // so that the collector knows of it too
}

// subset returns the count ids that are kept.
func subset(ids matrix.IDs, count int, keep func(int32) bool) matrix.IDs {
	if count == ids.Len() {
		return ids
	}
	kept := matrix.IDs{Offsets: make([]int64, 1, count+1)}
	for i := range int32(ids.Len()) {
		if keep(i) {
			kept.Text = append(kept.Text, ids.At(i)...)
			kept.Offsets = append(kept.Offsets, int64(len(kept.Text)))
		}
	}
	return kept
}

// transform sets the scale, and flattens the values in place.
func transform(r *matrix.Interactions, o Options, s *Summary) {
	m := r.ByUser
	r.Scale = matrix.ScaleOf(m.Values)
	if o.Scale != nil {
		// Sums and decayed values may leave the scale that each row was within.
		if float32(r.Scale.Min) >= float32(o.Scale.Min) {
			r.Scale.Min = o.Scale.Min
		}
		if float32(r.Scale.Max) <= float32(o.Scale.Max) {
			r.Scale.Max = o.Scale.Max
		}
	}
	if s.RawScale = r.Scale; o.KeepRaw || s.Values == matrix.Raw {
		return
	}
	t := s.Values
	m.EachRow(func(_ int32, row matrix.Row) {
		for i, value := range row.Values {
			row.Values[i] = t.Apply(value)
		}
	})
	r.Transform, r.Scale = t, matrix.Scale{Min: float64(t.Apply(float32(r.Scale.Min))), Max: float64(t.Apply(float32(r.Scale.Max)))}
}
