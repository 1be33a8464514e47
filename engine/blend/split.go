package blend

import (
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"kindred.dev/kindred/engine/events"
)

// split divides the data for a fit. Tables are built from the earlier events, and the
// weights are fitted to predict the later ones.
type split struct {
	earlier *events.Log
	// rules are the data's, with the range of times of earlier.
	rules events.Rules
	cases []fitCase
}

const (
	// laterShare is the share of the events that is held out.
	laterShare = 0.1
	// minCases is the fewest cases that are worth a fit.
	minCases = 200
	maxCases = 8000
	// maxTargets and casesPerUser keep heavy users from drowning the rest.
	maxTargets   = 32
	casesPerUser = 12
)

// sampleUsers returns the log of the users whose ids have the lowest hashes: enough for tables
// that are much like those of everyone.
func sampleUsers(d Data) *events.Log {
	share := max(2e6, 100*float64(d.Interactions.Items.Len())) / float64(max(1, d.Log.Len()))
	if share >= 1 {
		return d.Log
	}
	return d.Log.Prefixes(func(user int32, h events.History) int {
		if unitHash(d.Interactions.Users.At(user), 0) < share {
			return h.Len()
		}
		return 0
	}).Compact()
}

// unitHash maps text to [0, 1).
func unitHash(text string, seed uint64) float64 {
	return float64(xxh3.HashStringSeed(text, seed)>>11) / (1 << 53)
}

// newSplits cuts at a date. Where there are no times, or so few users after the date that the
// weights would overfit, it also holds out pairs at random.
func newSplits(d Data) (splits []split) {
	const enoughUsers, casesForEach = 300, 14
	log, wanted := sampleUsers(d), maxCases
	if s, users := splitByDate(d, log); len(s.cases) > 0 {
		splits, wanted = append(splits, s), casesForEach*(enoughUsers-users)
	}
	if wanted > 0 {
		s := splitAtRandom(d, log)
		s.cases = s.cases[:min(wanted, len(s.cases))]
		splits = append(splits, s)
	}
	return splits
}

// splitByDate holds out the latest events. It also counts the users among those who have
// several baskets, since a single one leaves no history to predict from.
func splitByDate(d Data, log *events.Log) (s split, users int) {
	var times []int64
	every, seen := 1+log.Len()/100_000, 0
	for user := range int32(log.Users()) {
		for _, time := range log.History(user).Times {
			if seen++; seen%every == 0 && time >= d.Rules.WindowStart() {
				times = append(times, time)
			}
		}
	}
	if slices.Sort(times); len(times) == 0 {
		return s, 0
	}
	cut := times[int(float64(len(times))*(1-laterShare))]
	if cut <= times[len(times)/2] {
		return s, 0 // most events share a few times
	}
	s.earlier = log.Before(cut)
	s.rules = d.Rules.For(s.earlier)
	var returning atomic.Int64
	s.cases = makeCases(d, log, func(c *caseMaker, user int32) {
		if h := log.History(user); h.Before(cut) < h.Len() {
			if c.addLaterEvents(user, h, h.Before(cut)); h.Times[0] < h.Times[h.Len()-1] {
				returning.Add(1)
			}
		}
	})
	return s, int(returning.Load())
}

// splitAtRandom holds out pairs of a user and an item, by a hash of their ids.
func splitAtRandom(d Data, log *events.Log) split {
	users, items := d.Interactions.Users, d.Interactions.Items
	heldOut := func(user, item int32) bool {
		return unitHash(items.At(item), xxh3.HashString(users.At(user))) < laterShare
	}
	s := split{earlier: log.Filter(func(user, item int32) bool { return !heldOut(user, item) }), rules: *d.Rules}
	s.cases = makeCases(d, log, func(c *caseMaker, user int32) {
		h, earlier := log.History(user), s.earlier.History(user)
		if h.Len() == earlier.Len() {
			return
		}
		c.begin(user)
		targets := c.targets(slices.DeleteFunc(c.likedItems(h), func(item int32) bool { return !heldOut(user, item) }))
		c.add(fitCase{stored: earlier, known: earlier, targets: targets})
		for _, length := range [...]int{1, 2 + c.random.IntN(4), max(6, earlier.Len()>>c.random.IntN(3))} {
			if earlier.Len() >= length {
				c.add(c.visitor(earlier, length, targets))
			}
		}
	})
	return s
}
