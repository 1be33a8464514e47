package evaluate

import (
	"context"
	"fmt"
	"slices"

	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
)

// holdOut splits the interactions of some users, in index order, and drops the rest.
func holdOut(ctx context.Context, r *matrix.Interactions, h hashes, users []int32, o Options) (*Split, error) {
	if o.Split == Time && !slices.ContainsFunc(r.Times, func(t int64) bool { return t != r.Times[0] }) {
		return nil, invalid("the data has no times that tell interactions apart; name its time column, or use the %s split", Random)
	}
	var eligible []int32
	for _, user := range users {
		if heldCount(r, h, user, o.Fraction) > 0 {
			eligible = append(eligible, user)
		}
	}
	if len(eligible) == 0 {
		return nil, fault.New(fault.InvalidData, "%w: none has enough interactions to hold some out; raise the fraction or give a test set", ErrNothingHidden)
	}
	// Users who are not scored keep everything, which costs least and helps sparse data.
	scored := h.sample(eligible, o.Users)
	train, test := newMarks(r, users), newMarks(r, scored)
	err := parallel.Each(ctx, len(scored), 64, func() func(int) {
		var lots, sorted []uint64
		return func(i int) {
			user, held := scored[i], test.of(i)
			lots = drawLots(lots[:0], r, h, user, o.Split)
			sorted = append(sorted[:0], lots...)
			slices.Sort(sorted)
			last := sorted[heldCount(r, h, user, o.Fraction)-1]
			for e, lot := range lots {
				held[e] = lot <= last
			}
			place, _ := slices.BinarySearch(users, user)
			copy(train.of(place), held)
		}
	})
	if err != nil {
		return nil, err
	}
	s := &Split{Train: train.subset(false), options: o}
	s.protocol = o.describe(fmt.Sprintf("split=%s fraction=%v", o.Split, o.Fraction))
	s.rounds = []round{{o.At, align(s.Train, test.subset(true), indices(len(scored)))}}
	return s, s.check()
}

// heldCount rounds a user's share up or down by lot, so that the share is right
// on average where histories are short. One interaction always stays.
func heldCount(r *matrix.Interactions, h hashes, user int32, fraction float64) int {
	n := r.ByUser.Size(user)
	return min(int(float64(fraction*float64(n))+h.chance(user)), n-1)
}

// drawLots appends a number for each of a user's entries. The lowest are held out.
func drawLots(lots []uint64, r *matrix.Interactions, h hashes, user int32, by SplitBy) []uint64 {
	for _, item := range r.ByUser.Row(user).Index {
		lots = append(lots, h.pair(user, item))
	}
	if by == Time {
		const ageBits = 34 // five centuries of seconds; the hash breaks ties
		times := r.Times[r.ByUser.Offsets[user]:r.ByUser.Offsets[user+1]]
		latest := slices.Max(times)
		for e, t := range times {
			lots[e] = min(uint64(latest-t), 1<<ageBits-1)<<(64-ageBits) | lots[e]>>ageBits
		}
	}
	return lots
}
