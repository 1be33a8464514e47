package evaluate

import (
	"slices"

	"kindred.dev/kindred/engine/events"
	"kindred.dev/kindred/engine/matrix"
	"kindred.dev/kindred/engine/model"
	"kindred.dev/kindred/engine/neighbours"
	"kindred.dev/kindred/engine/recommend"
)

// visitor stands for a user whom the training data lacks.
const visitor = neighbours.NoRow

// testCase is one request, and what its answer must hold. An item that
// has no id in the training data has a number past those that do.
type testCase struct {
	user int32
	// recent is the request's history.
	recent events.History
	// row, unless nil, takes the place of all that the model has of the user.
	row *matrix.Row
	// relevant holds the items that count as hits, in order.
	relevant []int32
	// hidden holds the values to predict.
	hidden matrix.Row
}

// caseMaker turns the events that users had after training into cases.
type caseMaker struct {
	round
	options   Options
	lists     bool
	transform matrix.Transform
	// hiddenRules merges hidden events into raw values, with no decay.
	hiddenRules events.Rules
	updater     events.Updater
	// trained says which items have an event in training. With a catalogue, the model knows the others too.
	trained    []bool
	hasCatalog bool
	// seenAt holds userStamp for each item that the current user has seen. The stamp changes with
	// each user, so nothing need be cleared.
	seenAt    []int
	userStamp int

	// These count users: those scored as visitors, strangers with nothing to send, and those with only repeats to find.
	visitors, strangers, repeaters int
}

func newCaseMaker(data *model.Model, train *events.Log, o Options) *caseMaker {
	r := data.Interactions
	c := &caseMaker{
		round: round{lengths: o.At}, options: o, lists: o.wantsLists(r), transform: r.Transform, hiddenRules: data.Rules,
		trained: make([]bool, r.Items.Len()), hasCatalog: data.Catalog != nil, seenAt: make([]int, r.Items.Len()),
	}
	c.hiddenRules.HalfLife, c.hiddenRules.Transform = 0, matrix.Raw
	for user := range int32(train.Users()) {
		for _, item := range train.History(user).Items {
			c.trained[item] = true
		}
	}
	return c
}

// full reports whether as many users are scored as were asked for.
func (c *caseMaker) full() bool { return c.options.Users > 0 && c.users >= c.options.Users }

// add makes the cases of a user, who had past in training and future after it.
func (c *caseMaker) add(user int32, past, future events.History) {
	if future.Len() == 0 {
		return
	}
	c.userStamp++
	c.see(past)
	start, repeaters := len(c.cases), c.repeaters
	switch {
	case c.options.Protocol == NextItem:
		c.addPrefixes(user, keep(future, c.isTrained))
	case user != visitor || future.Times == nil:
		c.addCase(user, events.History{}, future)
	default:
		c.addVisitor(future)
	}
	c.repeaters = min(c.repeaters, repeaters+1)
	if slices.ContainsFunc(c.cases[start:], func(t testCase) bool { return len(t.relevant) > 0 || !c.lists }) {
		c.users, c.repeaters = c.users+1, repeaters
		if user == visitor {
			c.visitors++
		}
	}
}

// addVisitor has a stranger's last basket predicted from their earlier events.
func (c *caseMaker) addVisitor(future events.History) {
	last := future.Before(future.Times[future.Len()-1])
	if last == 0 || !c.lists {
		c.strangers++
		return
	}
	recent := keep(future.Slice(0, last), func(item int32) bool { return c.isTrained(item) || c.hasCatalog && int(item) < len(c.trained) })
	c.see(future.Slice(0, last)) // an item that the model lacks is no less seen
	c.addCase(visitor, recent, future.Slice(last, future.Len()))
}

// addPrefixes has each basket predicted from all that came before it.
func (c *caseMaker) addPrefixes(user int32, future events.History) {
	for start, end := 0, 0; start < future.Len(); start = end {
		end = future.Before(future.Time(start) + 1)
		basket := future.Slice(start, end)
		if user != visitor || start > 0 {
			c.addCase(user, future.Slice(0, start), basket)
		}
		c.see(basket)
	}
}

func (c *caseMaker) addCase(user int32, recent, hidden events.History) {
	t := testCase{user: user, recent: recent.Slice(max(0, recent.Len()-recommend.MaxHistory), recent.Len())}
	merged, repeats := c.updater.Update(&c.hiddenRules, events.Profile{}, events.History{}, hidden).Row, false
	for e, item := range merged.Index {
		switch {
		case !c.isRelevant(merged.Values[e]):
		case !c.options.Repeats && int(item) < len(c.seenAt) && c.seenAt[item] == c.userStamp:
			repeats = true // the list may not hold it, so it is neither a hit nor a miss
		default:
			t.relevant = append(t.relevant, item)
		}
	}
	if repeats {
		c.repeaters++
	}
	if recent.Len() == 0 { // ratings are predicted from the stored history alone
		t.hidden = matrix.Row{Index: slices.Clone(merged.Index), Values: make([]float32, merged.Len())}
		for e, value := range merged.Values {
			t.hidden.Values[e] = c.transform.Apply(value)
		}
	}
	if len(t.relevant)+t.hidden.Len() > 0 {
		c.cases = append(c.cases, t)
	}
}

func (c *caseMaker) isRelevant(raw float32) bool {
	if from := c.options.RelevantFrom; from != nil {
		return c.transform.Apply(raw) >= float32(*from)
	}
	return c.hiddenRules.Likes(raw)
}

func (c *caseMaker) isTrained(item int32) bool { return int(item) < len(c.trained) && c.trained[item] }

func (c *caseMaker) see(h events.History) {
	for i, item := range h.Items {
		for int(item) >= len(c.seenAt) { // only a test set has such an item
			c.seenAt = append(c.seenAt, 0)
		}
		if c.hiddenRules.Kind(h.Kind(i)).Seen {
			c.seenAt[item] = c.userStamp
		}
	}
}

// keep returns the events of some items.
func keep(h events.History, wanted func(item int32) bool) (kept events.History) {
	if !slices.ContainsFunc(h.Items, func(item int32) bool { return !wanted(item) }) {
		return h
	}
	kept.AppendIf(h, wanted)
	return kept
}

// whyNobody explains that no case is left to score.
func (c *caseMaker) whyNobody() error {
	switch from := c.options.RelevantFrom; {
	case c.repeaters > 0:
		return nothingHidden("each has already seen all their hidden items; evaluation.repeats (--repeats) scores the lists that allow those")
	case len(c.cases) > 0 && from != nil:
		return nothingHidden("no hidden value is %v or more; lower evaluation.relevantFrom (--relevant-from)", *from)
	case len(c.cases) > 0:
		return nothingHidden("every hidden item is disliked or rated low; evaluation.relevantFrom (--relevant-from) says from which value one is a hit")
	}
	return nothingHidden("none has enough interactions to hold some out; raise the fraction or give a test set")
}
