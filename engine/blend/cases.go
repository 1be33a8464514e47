package blend

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/parallel"
)

// fitCase is a history, as in User, and its targets: the items that its user liked next.
type fitCase struct {
	user         int32
	stored, sent events.History
	// known holds the earlier events whose items a list without repeats leaves out.
	known   events.History
	targets []int32
}

// caseMaker gathers cases, a user at a time.
type caseMaker struct {
	data   Data
	reader *historyReader
	user   int32
	row    matrix.Row
	// random is seeded by the user's id, so that their cases depend on nobody else.
	random *rand.Rand
	source *rand.PCG
	cases  []keyedCase
	// maxKey is the greatest key that may still be in the sample.
	maxKey uint64
}

// keyedCase has a random key. The cases with the lowest keys are a uniform sample.
type keyedCase struct {
	fitCase
	key uint64
}

// makeCases returns at most maxCases of the cases that add makes for the users of a log, in random order.
func makeCases(d Data, log *events.Log, add func(c *caseMaker, user int32)) (cases []fitCase) {
	// Each part has a reader with a place for every item, so there are few parts.
	items := d.Interactions.Items.Len()
	parts := make([][]keyedCase, max(1, min(parallel.Threads(), log.Len()/(items+1))))
	parallel.Run(len(parts), func(p int) {
		source := rand.NewPCG(0, 0)
		c := &caseMaker{data: d, reader: newHistoryReader(d.Rules, items), random: rand.New(source), source: source, maxKey: math.MaxUint64}
		for user := log.Users() * p / len(parts); user < log.Users()*(p+1)/len(parts); user++ {
			add(c, int32(user))
		}
		parts[p] = lowestKeys(c.cases)
	})
	for _, keyed := range lowestKeys(slices.Concat(parts...)) {
		cases = append(cases, keyed.fitCase)
	}
	return cases
}

func (c *caseMaker) begin(user int32) {
	c.user, c.row = user, c.data.Interactions.ByUser.Row(user)
	c.source.Seed(xxh3.HashString(c.data.Interactions.Users.At(user)), 1)
}

// addLaterEvents makes the cases of a user whose events from start on are after the cut.
func (c *caseMaker) addLaterEvents(user int32, h events.History, start int) {
	c.begin(user)
	earlier := h.Slice(0, start)
	// A list for a stored user, or for a stranger, must serve until the next build.
	if start > 0 || c.random.IntN(4) == 0 {
		c.add(fitCase{stored: earlier, known: earlier, targets: c.targets(c.likedItems(h.Slice(start, h.Len())))})
	}
	// A request with a history asks for the next basket, and sometimes for what follows too.
	var baskets []int
	for i := max(1, start); i < h.Len(); i++ {
		if h.Times[i] != h.Times[i-1] {
			baskets = append(baskets, i)
		}
	}
	c.random.Shuffle(len(baskets), func(i, j int) { baskets[i], baskets[j] = baskets[j], baskets[i] })
	for _, from := range baskets[:min(len(baskets), casesPerUser)] {
		known := h.Slice(0, from)
		next := fitCase{known: known, targets: c.targets(c.likedItems(h.Slice(from, h.Before(h.Times[from]+1))))}
		if c.random.IntN(4) == 0 {
			next.targets = c.targets(c.likedItems(h.Slice(from, h.Len())))
		}
		if from > start && c.random.IntN(2) == 0 {
			next.stored, next.sent = earlier, h.Slice(start, from)
		} else {
			// Callers often send only the latest events, and without their times.
			next.sent = h.Slice(max(0, from-1<<c.random.IntN(6)), from)
			next.sent.Times = nil
		}
		c.add(next)
	}
}

// visitor returns the case of someone who sends a few of their events.
func (c *caseMaker) visitor(earlier events.History, length int, targets []int32) fitCase {
	chosen := c.random.Perm(earlier.Len())[:length]
	if c.data.Rules.Timed() {
		if slices.Sort(chosen); c.random.IntN(2) == 0 {
			for i := range chosen {
				chosen[i] = i // a new visitor has only their first events to send
			}
		}
	}
	f := fitCase{targets: targets}
	for _, i := range chosen {
		f.sent.Append(earlier.Slice(i, i+1))
	}
	f.sent.Times = nil
	// The user's other items stay candidates, as they would for a real visitor. But a rare one
	// owes its place in the tables to this very user, and would pass for a false lead.
	const rare = 50
	for _, i := range chosen {
		f.known.Append(earlier.Slice(i, i+1))
	}
	for i, item := range earlier.Items {
		if c.data.Interactions.ByItem().Size(item) < rare {
			f.known.Append(earlier.Slice(i, i+1))
		}
	}
	return f
}

func (c *caseMaker) likedItems(h events.History) (items []int32) {
	c.reader.begin(c.row)
	defer c.reader.end(c.row)
	for _, i := range c.reader.likes(&h) {
		items = append(items, h.Items[i])
	}
	return items
}

// targets returns at most maxTargets of some items, each once.
func (c *caseMaker) targets(items []int32) []int32 {
	slices.Sort(items)
	items = slices.Compact(items)
	c.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return slices.Clone(items[:min(len(items), maxTargets)])
}

func (c *caseMaker) add(f fitCase) {
	if f.user = c.user; len(f.targets) == 0 {
		return
	}
	if key := c.random.Uint64(); key <= c.maxKey {
		c.cases = append(c.cases, keyedCase{f, key})
	}
	if len(c.cases) >= 2*maxCases {
		c.cases = lowestKeys(c.cases)
		c.maxKey = c.cases[maxCases-1].key
	}
}

// lowestKeys sorts cases, and returns the first maxCases.
func lowestKeys(cases []keyedCase) []keyedCase {
	slices.SortFunc(cases, func(a, b keyedCase) int { return cmp.Compare(a.key, b.key) })
	return cases[:min(len(cases), maxCases)]
}
